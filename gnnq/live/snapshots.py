"""A dialogue's state as plain data. It names slots, values and rows, so it outlives their codes."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gnnq.dialogue.interpreter import Interpreter
from gnnq.dialogue.reply import Notes
from gnnq.errors import GnnqError, first_line
from gnnq.live import format_1
from gnnq.live.saved_frames import FrameReader, checked, frame_snapshot

FORMAT = 2
STATE_FIELDS = ("masks", "turn", "has_focus", "unclear")


def snapshot(interpreter: Interpreter, wanted_alternatives: bool, done: bool) -> dict[str, Any]:
    system, state = interpreter.system, interpreter.system.states[0]
    names = list(system.domain.domains) or [""]
    domains = dict.fromkeys([*system.in_play(0), interpreter.focus])
    return {
        "format": FORMAT,
        "benchmark": not interpreter.is_conversational,
        "state": {name: int(state[name]) for name in STATE_FIELDS},
        "focus": names[interpreter.focus],
        "frames": {names[domain]: frame_snapshot(interpreter, domain) for domain in domains},
        "notes": interpreter.notes.to_dict() | {"texts": []},
        "wanted_alternatives": wanted_alternatives,
        "done": done,
    }


@contextmanager
def _reading() -> Iterator[None]:
    faults = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
    try:
        yield
    except faults as error:
        raise GnnqError(
            f"This is not a saved dialogue: {first_line(error).rstrip('.')}."
        ) from error


def read(saved: str | dict[str, Any]) -> dict[str, Any]:
    """In today's format."""
    with _reading():
        data = json.loads(saved) if isinstance(saved, str | bytes) else saved
        if data["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"its format is {data['format']}, and this gnnq reads up to {FORMAT}")
        return format_1.upgraded(data) if data["format"] == 1 else data


def restore(interpreter: Interpreter, data: dict[str, Any]) -> tuple[bool, bool]:
    """Fill a fresh state, less what the domain no longer has. Returns the two last entries."""
    with _reading():
        system, state = interpreter.system, interpreter.system.states[0]
        names, notes = list(system.domain.domains) or [""], Notes.from_dict(data["notes"])
        if bool(system.domain.domains) == ("" in data["frames"]):
            raise ValueError("it is for a different number of domains")
        interpreter.notes = notes
        own = [name for name in data["frames"] if name in names]
        readers = [FrameReader(interpreter, names.index(n), data["frames"][n]) for n in own]
        for reader in readers:
            system.touch(0, reader.number)
        for name in STATE_FIELDS:
            state[name] = checked(data["state"][name])
        state["has_focus"] &= data["focus"] in own
        state["focus"] = names.index(data["focus"]) if data["focus"] in own else 0
        for reader in readers:
            reader.restore()
        parts = {part.name for part in system.domain.parts}
        if not system.domain.domains and notes.receipts:  # its file may have been renamed
            notes.receipts = {system.domain.name: next(iter(notes.receipts.values()))}
        notes.receipts = {name: each for name, each in notes.receipts.items() if name in parts}
        notes.offered = [n for n in notes.offered if any(each.name(n) >= 0 for each in readers)]
        notes.key = notes.key or secrets.token_hex(16)
        system.refresh(0)
        for reader in readers:
            reader.restore_turn()
        return bool(data["wanted_alternatives"]), bool(data["done"])
