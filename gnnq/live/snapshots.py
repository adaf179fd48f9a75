"""A dialogue's state as plain data. It names slots, values and rows, so it outlives their codes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gnnq.dialogue.interpreter import Interpreter
from gnnq.errors import GnnqError, first_line
from gnnq.live import format_1
from gnnq.live.saved_frames import FrameReader, checked, frame_snapshot

FORMAT = 2


def snapshot(interpreter: Interpreter, wanted_alternatives: bool, done: bool) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "benchmark": not interpreter.is_conversational,
        "masks": int(interpreter.system.states["masks"][0]),
        "focus": "",
        "frames": {"": frame_snapshot(interpreter)},
        "offered": list(interpreter.offered),
        "recent": interpreter.recent,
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
        interpreter.system.states["masks"] = bool(checked(data["masks"]))
        reader = FrameReader(interpreter, data["frames"][""])
        reader.restore()
        interpreter.offered = dict.fromkeys(n for n in data["offered"] if reader.name(n) >= 0)
        interpreter.recent = list(map(str, data["recent"]))
        return bool(data["wanted_alternatives"]), bool(data["done"])
