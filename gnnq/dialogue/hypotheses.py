"""The forms in which a host program may pass what the user said."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from gnnq.dialogue.notation import Act, Item, parse
from gnnq.domain import Domain, Slot
from gnnq.domain.domain import key
from gnnq.domain.numbers import range_of
from gnnq.domain.spelling import NO, YES, category, slot_name
from gnnq.errors import GnnqError, unknown

ActLike: TypeAlias = str | Act | Mapping[str, Any]
NBestLike: TypeAlias = ActLike | Iterable[ActLike | tuple[ActLike, float]]

MAX_HYPOTHESES = 1000
_FIELDS = ("act", "slots", "score")


def as_act(act: Any) -> Act:
    """An `Act` from a string, or from `{"act": "inform", "slots": {"food": "thai"}}`."""
    if isinstance(act, Act):
        try:
            items = (Item(*item) for item in act.items)
            return Act(act.kind.lower(), tuple(Item(str(s), _text(v), n) for s, v, n in items))
        except (TypeError, AttributeError) as error:
            raise GnnqError("An Act holds its kind as text, and a tuple of Items.") from error
    if isinstance(act, str):
        return parse(act)
    if not isinstance(act, Mapping) or not isinstance(act.get("act"), str):
        raise GnnqError(
            f"Malformed act {str(act)[:80]}. Pass a string such as 'inform(food=thai)', or "
            "{'act': 'inform', 'slots': {'food': 'thai'}}."
        )
    for name in act:
        if name not in _FIELDS:
            raise unknown("field of a hypothesis:", name, _FIELDS)
    if "(" in act["act"]:
        return parse(act["act"])
    slots = act.get("slots") or {}
    try:
        listed = (
            slots.items()
            if isinstance(slots, Mapping)
            else [slots]
            if isinstance(slots, str)
            else slots
        )
        pairs = [(each, None) if isinstance(each, str) else tuple(each[:]) for each in listed]
        found = (item for slot, value in pairs for item in _items(str(slot), value))
        return Act(act["act"].lower(), tuple(found))
    except GnnqError:
        raise
    except (TypeError, ValueError, KeyError) as error:
        raise GnnqError("slots should be {slot: value}, [[slot, value]] or [slot].") from error


def _items(slot: str, value: Any, op: str = "=") -> list[Item]:
    """For a value, a list of values, or a dict from comparisons to either."""
    if isinstance(value, Mapping) and op == "=":
        return [item for sign, each in value.items() for item in _items(slot, each, str(sign))]
    values = value if isinstance(value, list | tuple) else [value]
    return [Item(slot, _text(each), op=op) for each in values]


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def as_nbest(nbest: NBestLike) -> list[tuple[Act, float]]:
    """Scores that sum to 1. A surplus is scaled away, and a shortfall goes to `null()`."""
    if not isinstance(nbest, Iterable | None):
        raise GnnqError(f"An n-best list holds (act, score) pairs, and {nbest!r} is no list.")
    entries: Any = [nbest] if isinstance(nbest, str | Act | Mapping) or _is_pair(nbest) else nbest
    scored = [_scored(entry) for entry in entries or ()]
    if len(scored) > MAX_HYPOTHESES:
        raise GnnqError(f"An n-best list can have at most {MAX_HYPOTHESES:,} hypotheses.")
    scored = [(act, score) for act, score in scored if score > 0]
    total = sum(score for _, score in scored)
    if total > 1 + 1e-9:
        return [(act, score / total) for act, score in scored]
    return [*scored, (Act("null"), 1 - total)] if total < 1 - 1e-9 else scored


def surest_kind(hypotheses: list[tuple[Act, float]]) -> str:
    """The kind of the top hypothesis, if it has at least half of the score."""
    top, score = max(hypotheses, key=lambda each: each[1])
    return top.kind if score >= 0.5 else "null"


def _is_pair(entry: Any) -> bool:
    is_two = isinstance(entry, list | tuple) and not isinstance(entry, Act) and len(entry) == 2
    return is_two and not isinstance(entry[1], str | Mapping | list | tuple)


def _scored(entry: Any) -> tuple[Act, float]:
    act, score = entry if _is_pair(entry) else (entry, 1.0)
    score = act.get("score", score) if isinstance(act, Mapping) else score
    try:
        number = float(score)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number < 1e300:
        raise GnnqError(f"A hypothesis's score must be a probability, not {score!r:.40}.")
    return as_act(act), number


def in_own_terms(act: Act, domain: Domain, is_question: bool = False) -> Act:
    """The act as the domain spells it: `Wi-Fi=true` may be `wi_fi=yes`, and `price=479` a range.

    In the system's question, a binned column means its ranges even without a value.
    """
    return Act(act.kind, tuple(_in_own_terms(item, domain, is_question) for item in act.items))


def _in_own_terms(item: Item, domain: Domain, is_question: bool) -> Item:
    place = place_of(item.slot, domain)
    if place is None or item.op not in ("=", "!="):
        return item
    slot, value = domain.all_slots[place], item.value
    for name, bins in domain.bins.items():
        if slot.name in (name, bins.source) and (value is not None or is_question):
            return Item(name, value and (range_of(value, bins) or value), item.relation)
    return Item(slot.name, value and own_spelling(value, slot), item.relation)


def place_of(name: str, domain: Domain) -> int | None:
    place = domain.places.get(key(name))
    return domain.places.get(key(slot_name(name))) if place is None else place


def own_spelling(value: str, slot: Slot) -> str:
    if key(value) in slot.codes:
        return value
    if slot.yes_no and key(category(value)) in YES | NO:
        return slot.words[slot.yes_no[key(category(value)) in NO]]
    return category(value)
