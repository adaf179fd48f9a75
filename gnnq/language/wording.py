"""Templates that put the system's acts into English."""

from collections.abc import Sequence
from itertools import groupby

from gnnq.dialogue.notation import ORDERS, Item
from gnnq.domain import Domain
from gnnq.domain.domain import MISSING, key

_BOUNDS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_TIME_BOUNDS = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_QUESTIONS = {
    "integer": "How many {}?",
    "number": "What is the {}?",
    "time": "What {} would you like (such as 18:30)?",
    "date": "What {} date would you like (YYYY-MM-DD)?",
    "text": "What is the {}?",
}
_TRANSACTIONS = {
    "propose": "Shall I {}?",
    "call": "One moment, while I {}.",
    "succeeded": "That is done{}.",
    "failed": "Sorry, that did not work{}. Would you like to change something?",
}


def say(kind: str, items: Sequence[Item], domain: Domain, relax: Sequence[str] = ()) -> str:
    if items and items[0].slot in ("domain", "transaction") and items[0].slot not in domain.places:
        choices = _listed(
            [str(item.value) for item in items if item.value] or [*domain.domains], "or"
        )
        return f"Which would you like: {choices}?"
    if kind in _TRANSACTIONS:
        return _transaction(kind, items, domain)
    if kind == "hello" and domain.is_task and not len(domain):
        topics = [*domain.domains] or [f"the {domain.kind}"]
        return f"Hello! I can help with {_listed(topics, 'and')}. What would you like?"
    if kind == "request":
        slot = domain.slot(items[0].slot)
        if slot.yes_no:
            return f"{label(slot.name, domain).capitalize()}: yes or no?"
        if slot.type:
            return _QUESTIONS[slot.type].format(label(slot.name, domain))
        choices = f" ({_listed(slot.values, 'or')})" if slot.size <= 6 else ""
        return f"What {label(slot.name, domain)} would you like{choices}?"
    if kind == "confirm":
        return f"So, {_listed(_wishes(items, domain), 'and')}. Is that right?"
    if kind == "select":
        return f"Which is it, {_listed([_wishes([item], domain)[0] for item in items], 'or')}?"
    if kind == "inform":
        return _inform(items, domain, relax)
    return {
        "hello": f"Hello! What kind of {domain.kind} are you looking for?",
        "reqmore": "Can I help with anything else?",
        "repeat": "Sorry, could you say that again?",
        "bye": "Goodbye!",
    }.get(kind, "Sorry, could you put that another way?")


def label(slot: str, domain: Domain) -> str:
    aliases = domain.aliases.get(slot)
    return aliases[0] if aliases else {"addr": "address"}.get(slot, slot.replace("_", " "))


def _transaction(kind: str, items: Sequence[Item], domain: Domain) -> str:
    name, *rest = items
    entity = (
        rest.pop(0).value if kind in ("propose", "call") and len(domain) else f"the {domain.kind}"
    )
    details = "; ".join(f"{label(item.slot, domain)}: {item.value}" for item in rest)
    what = f"{label(name.slot, domain)} {entity}" if kind in ("propose", "call") else ""
    return _TRANSACTIONS[kind].format(what + f" ({details})" * bool(details))


def _inform(items: Sequence[Item], domain: Domain, relax: Sequence[str]) -> str:
    names = [item for item in items if item.slot == "name"]
    facts = [item for item in items if item.slot != "name"]
    if not (names and len(domain)):
        return " ".join(f"The {label(item.slot, domain)} is {item.value}." for item in items)
    if names[0].value != "none":
        details = "; ".join(f"{label(i.slot, domain)}: {_shown(i, domain)}" for i in facts)
        return f"{names[0].value} ({details})." if facts else f"How about {names[0].value}?"
    if len(names) > 1 and not names[1].negated:
        return f"Sorry, I don't know {names[1].value}."
    wishes = _wishes([item for item in facts if item.value != "dontcare"], domain)
    other, such = "other " * (len(names) > 1), f" with {_listed(wishes, 'and')}" if wishes else ""
    slots = [label(slot, domain) for slot in relax if slot != "name"]
    advice = f" There is a match if you can change the {_listed(slots, 'or the')}." * bool(slots)
    return f"Sorry, there is no {other}{domain.kind}{such}.{advice}"


def _wishes(items: Sequence[Item], domain: Domain) -> list[str]:
    """A phrase for each slot, such as "food: thai or greek" or "price: at most 500"."""
    phrases = []
    for slot, group in groupby(items, key=lambda item: item.slot):
        own, name = list(group), label(slot, domain)
        values = [_shown(item, domain) for item in own if item.op == "="]
        parts = [_listed(values, "and" if domain.slot(slot).members else "or")] * bool(values)
        parts += [_limit(item, domain) for item in own if item.op != "="]
        is_any = values == ["dontcare"]
        phrases.append(f"any {name}" if is_any else f"{name}: {' and '.join(parts)}")
    return phrases


def _limit(item: Item, domain: Domain) -> str:
    if item.negated:
        return f"not {_shown(item, domain)}"
    numbers = domain.numbers[item.slot]
    words = _TIME_BOUNDS if numbers.is_time or numbers.is_date else _BOUNDS
    return f"{words[item.op]} {item.value}"


def _shown(item: Item, domain: Domain) -> str:
    if key(item.slot) not in domain.places:  # a detail of a transaction
        return str(item.value)
    slot = domain.slot(item.slot)
    if item.value in MISSING:
        return "not known"
    if item.value in ORDERS and slot.name in domain.numbers:
        return f"the {item.value}"
    if slot.yes_no and item.value in slot.values:
        return "yes" if item.value == slot.words[slot.yes_no[0]] else "no"
    return str(item.value)


def _listed(words: Sequence[str], conjunction: str) -> str:
    return (
        f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
    )
