"""The forms in which a host program may pass what the user said."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from gnnq.dialogue.notation import Act, Item, parse
from gnnq.domain import Domain
from gnnq.domain.domain import key
from gnnq.domain.numbers import range_of
from gnnq.errors import GnnqError, unknown

ActLike: TypeAlias = str | Act | Mapping[str, Any]
NBestLike: TypeAlias = ActLike | Iterable[ActLike | tuple[ActLike, float]]

MAX_HYPOTHESES = 1000
_FIELDS = ("act", "slots", "score")


def as_act(act: Any) -> Act:
    """An `Act` from a string, or from `{"act": "inform", "slots": {"food": "thai"}}`."""
    if isinstance(act, Act):
        return act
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
    if not isinstance(slots, Mapping):  # names alone, as for a request
        slots = dict.fromkeys([slots] if isinstance(slots, str) else slots)
    return Act(act["act"].lower(), tuple(Item(str(s), _text(value)) for s, value in slots.items()))


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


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


def _is_pair(entry: Any) -> bool:
    is_two = isinstance(entry, list | tuple) and not isinstance(entry, Act) and len(entry) == 2
    return is_two and not isinstance(entry[1], str | Mapping | list | tuple)


def _scored(entry: Any) -> tuple[Act, float]:
    act, score = entry if _is_pair(entry) else (entry, 1.0)
    score = act.get("score", score) if isinstance(act, Mapping) else score
    try:
        number = float(score)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < 1e300:
        raise GnnqError(f"A hypothesis's score must be a probability, not {score!r}.")
    return as_act(act), number


def with_ranges(act: Act, domain: Domain) -> Act:
    """The act with each number on a binned slot put as its range: price=479 is a price range."""
    items = list(act.items)
    for slot, bins in domain.bins.items():
        for i, item in enumerate(items):
            if item.value is not None and key(item.slot) in (key(slot), key(bins.source)):
                items[i] = Item(slot, range_of(item.value, bins) or item.value, item.negated)
    return Act(act.kind, tuple(items))
