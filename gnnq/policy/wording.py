"""Templates that put the system's acts into English."""

from collections.abc import Sequence

from gnnq.dialogue.notation import Item
from gnnq.domain import Domain
from gnnq.domain.domain import MISSING


def say(kind: str, items: Sequence[Item], domain: Domain) -> str:
    if kind == "request":
        slot = domain.slot(items[0].slot)
        if slot.yes_no:
            return f"Do you need {label(slot.name, domain)}?"
        choices = f" ({_listed(slot.values, 'or')})" if slot.size <= 6 else ""
        return f"What {label(slot.name, domain)} would you like{choices}?"
    if kind == "confirm":
        return f"You want {_wish(items[0], domain)}, is that right?"
    if kind == "select":
        return f"Would you like {_listed([_wish(item, domain) for item in items], 'or')}?"
    if kind == "inform":
        return _inform(items, domain)
    return {
        "hello": f"Hello! What kind of {domain.kind} are you looking for?",
        "reqmore": "Can I help with anything else?",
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
        known = [_wish(item, domain) for item in facts if item.value not in MISSING]
        unknown = [label(item.slot, domain) for item in facts if item.value in MISSING]
        sentences = [f"{names[0].value} has {_listed(known, 'and')}."] if known else []
        sentences += (
            [f"I don't know the {_listed(unknown, 'or')} of {names[0].value}."] if unknown else []
        )
        return " ".join(sentences) or f"How about {names[0].value}?"
    if len(names) > 1 and not names[1].negated:
        return f"Sorry, I don't know {names[1].value}."
    wishes = [_wish(item, domain) for item in facts if item.value != "dontcare"]
    other, such = "other " * (len(names) > 1), f" with {_listed(wishes, 'and')}" if wishes else ""
    return f"Sorry, there is no {other}{domain.kind}{such}."


def _wish(item: Item, domain: Domain) -> str:
    slot, name = domain.slot(item.slot), label(item.slot, domain)
    if item.value == "dontcare":
        return f"any {name}"
    if slot.yes_no:
        return name if item.value == slot.words[slot.yes_no[0]] else f"no {name}"
    return f"{name} {item.value}"


def _listed(words: Sequence[str], conjunction: str) -> str:
    return (
        f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
    )
