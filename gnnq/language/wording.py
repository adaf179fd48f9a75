"""Templates that put the system's acts into English."""

from collections.abc import Sequence

from gnnq.dialogue.notation import Item
from gnnq.domain import Domain
from gnnq.domain.domain import MISSING


def say(kind: str, items: Sequence[Item], domain: Domain) -> str:
    if kind == "request":
        slot = domain.slot(items[0].slot)
        if slot.yes_no:
            return f"{label(slot.name, domain).capitalize()}: yes or no?"
        choices = f" ({_listed(slot.values, 'or')})" if slot.size <= 6 else ""
        return f"What {label(slot.name, domain)} would you like{choices}?"
    if kind == "confirm":
        return f"So, {_wish(items[0], domain)}. Is that right?"
    if kind == "select":
        return f"Which is it, {_listed([_wish(item, domain) for item in items], 'or')}?"
    if kind == "inform":
        return _inform(items, domain)
    return {
        "hello": f"Hello! What kind of {domain.kind} are you looking for?",
        "reqmore": "Can I help with anything else?",
        "repeat": "Sorry, could you say that again?",
        "bye": "Goodbye!",
    }.get(kind, "Sorry, could you put that another way?")


def label(slot: str, domain: Domain) -> str:
    aliases = domain.aliases.get(slot)
    return aliases[0] if aliases else {"addr": "address"}.get(slot, slot.replace("_", " "))


def _inform(items: Sequence[Item], domain: Domain) -> str:
    names, facts = (
        [item for item in items if (item.slot == "name") == side] for side in (True, False)
    )
    if names[0].value != "none":
        listed = [(label(i.slot, domain), _shown(i, domain)) for i in facts]
        details = "; ".join(f"{name}: {value}" for name, value in listed)
        return f"{names[0].value} ({details})." if facts else f"How about {names[0].value}?"
    if len(names) > 1 and not names[1].negated:
        return f"Sorry, I don't know {names[1].value}."
    wishes = [_wish(item, domain) for item in facts if item.value != "dontcare"]
    other, such = "other " * (len(names) > 1), f" with {_listed(wishes, 'and')}" if wishes else ""
    return f"Sorry, there is no {other}{domain.kind}{such}."


def _wish(item: Item, domain: Domain) -> str:
    name = label(item.slot, domain)
    return f"any {name}" if item.value == "dontcare" else f"{name}: {_shown(item, domain)}"


def _shown(item: Item, domain: Domain) -> str | None:
    slot = domain.slot(item.slot)
    if item.value in MISSING:
        return "not known"
    return (
        ("yes" if item.value == slot.words[slot.yes_no[0]] else "no") if slot.yes_no else item.value
    )


def _listed(words: Sequence[str], conjunction: str) -> str:
    return (
        f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
    )
