"""A dialogue's state as plain data. It names slots and values, so it outlives their codes."""

import json
from typing import Any, NamedTuple

import numpy as np

from gnnq.dialogue.acts import DONTCARE, NO_VALUE, offered_name
from gnnq.dialogue.compiled import Record
from gnnq.dialogue.notation import decode, encode, parse
from gnnq.dialogue.state import MAX_BELIEFS, MAX_OFFERED, Method
from gnnq.dialogue.system import System
from gnnq.domain.domain import Slot, key
from gnnq.domain.spelling import is_numbered
from gnnq.errors import GnnqError, first_line

FORMAT = 1
FIELDS = (
    *("turn", "method", "kinds", "confidence", "mean_confidence", "mode"),
    *("wants_alternatives", "repeated", "new_offer", "repeats", "offers"),
    *("offer_refused", "offer_pursued", "search_changed"),
)
SLOT_FIELDS = ("evidence", "doubt", "volunteered", "requests", "checks", "switched")


class Extras(NamedTuple):
    """What a `Dialogue` knows beyond the tracker's state."""

    recent: list[str]
    wanted_alternatives: bool
    done: bool


def snapshot(system: System, extras: Extras) -> dict[str, Any]:
    domain, frame, names = system.domain, system.frames[0, 0], system.domain.slot("name").words
    offered = np.roll(frame.offered[: frame.offered_count], -frame.offered_count)
    tracked = zip(domain.slots[: len(domain.informable)], frame.slots, strict=False)
    return {
        "format": FORMAT,
        "belief": system.beliefs(0),
        "requested": {
            s.name: p for s, p in zip(domain.slots, frame.requested.tolist(), strict=False) if p
        },
        "last_offered": None if frame.last_offered == NO_VALUE else names[frame.last_offered],
        "offered": [names[name] for name in offered],
        "spoken": str(decode(frame.spoken, domain)),
        "previous": str(decode(frame.previous, domain)),
        **extras._asdict(),
        "numbered": _numbered_rows(system),
        "random": str(frame.rng.state),  # as text, since JavaScript would round the number
        "history": {name: frame[name].tolist() for name in FIELDS}
        | {"masks": int(system.states["masks"][0])},
        "slots": {
            slot.name: {name: known[name].tolist() for name in SLOT_FIELDS}
            for slot, known in tracked
        },
    }


def _numbered_rows(system: System) -> dict[str, dict[str, str] | None]:
    """The rows behind the numbered names that the state holds, to recognise them by."""
    domain, frame, place = system.domain, system.frames[0, 0], len(system.domain.constraints)
    beliefs, words = frame.beliefs[: frame.belief_count], domain.slots[place].words
    held = {frame.last_offered, offered_name(frame.spoken, place)}
    held |= {*frame.offered[: frame.offered_count], *beliefs["condition"][beliefs["slot"] == place]}
    numbered = (
        name for name in sorted(held) if name >= 0 and is_numbered(words[name], domain.kind)
    )
    return {words[name]: system.record_named(name) for name in numbered}


def restore(system: System, saved: str | dict[str, Any]) -> Extras:
    """Load a snapshot into a fresh state, less what the domain no longer has."""
    try:
        data = json.loads(saved) if isinstance(saved, str | bytes) else saved
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']}, and this gnnq reads {FORMAT}")
        data = _without_moved_names(system, data)
        _restore_beliefs(system, data)
        _restore_history(system, data)
        return Extras(
            list(map(str, data["recent"])), bool(data["wanted_alternatives"]), bool(data["done"])
        )
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise GnnqError(f"This is not a saved dialogue: {first_line(error)}.") from error


def _without_moved_names(system: System, data: dict[str, Any]) -> dict[str, Any]:
    """Forget a numbered entity, such as "item 2", whose number now belongs to another row."""
    names = system.domain.slot("name")
    moved = {
        n for n, row in data["numbered"].items() if system.record_named(_code(names, n)) != row
    }
    believed = {name: p for name, p in data["belief"].get("name", {}).items() if name not in moved}
    is_about_moved = any(item.value in moved for item in parse(data["spoken"]).items)
    return data | {
        "belief": data["belief"] | {"name": believed},
        "offered": [name for name in data["offered"] if name not in moved],
        "last_offered": None if data["last_offered"] in moved else data["last_offered"],
        "spoken": "reqmore()" if is_about_moved else data["spoken"],
    }


def _code(slot: Slot, value: str | None) -> int:
    if value == "dontcare":
        return DONTCARE
    code = NO_VALUE if value is None else slot.codes.get(key(value), NO_VALUE)
    return code if code < slot.present else NO_VALUE


def _probability(p: Any) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"{p} is no probability")
    return float(p)


def _restore_beliefs(system: System, data: dict[str, Any]) -> None:
    domain, frame, beliefs = system.domain, system.frames[0, 0], []
    for place, slot in enumerate(domain.slots):
        frame.requested[place] = _probability(data["requested"].get(slot.name, 0))
        for value, p in (
            data["belief"].get(slot.name, {}).items() if slot.name in domain.informable else ()
        ):
            if _code(slot, value) != NO_VALUE:
                beliefs.append((_probability(p), 0.0, _code(slot, value), place))
    frame.belief_count = min(len(beliefs), MAX_BELIEFS)
    frame.beliefs[: frame.belief_count] = beliefs[:MAX_BELIEFS]


def _restore_history(system: System, data: dict[str, Any]) -> None:
    domain, frame, names = system.domain, system.frames[0, 0], system.domain.slot("name")
    offered = [code for name in data["offered"] if (code := _code(names, name)) >= 0][-MAX_OFFERED:]
    frame.offered[: len(offered)], frame.offered_count = offered, len(offered)
    frame.last_offered = max(_code(names, data["last_offered"]), NO_VALUE)
    if encode(parse(data["spoken"]), domain, frame.spoken):  # it spoke of what is gone
        encode(parse("reqmore()"), domain, frame.spoken)
    encode(parse(data["previous"]), domain, frame.previous)
    frame.rng.state = int(data["random"])
    _assign(frame, FIELDS, data["history"])
    _assign(system.states[0], ("masks",), data["history"])
    frame.mode = Method(frame.mode)
    system.refresh(0)
    frame.search_changed = data["history"]["search_changed"]
    for slot, known in zip(domain.slots[: len(domain.informable)], frame.slots, strict=False):
        if slot.name in data["slots"]:
            _assign(known, SLOT_FIELDS, data["slots"][slot.name])


def _assign(target: Record, names: tuple[str, ...], values: dict[str, Any]) -> None:
    for name in names:
        if not np.all((np.array(values[name], float) >= 0) & (np.array(values[name], float) < 1e9)):
            raise ValueError(f"{name} is out of range")
        target[name] = values[name]
