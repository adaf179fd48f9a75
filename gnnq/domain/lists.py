"""Columns whose cells are lists, such as tags."""

import dataclasses
import re
from collections import Counter

from gnnq.domain.columns import Column
from gnnq.domain.domain import Slot, key
from gnnq.domain.numbers import may_be_numbers
from gnnq.domain.spelling import BLANKS

LONGEST_MEMBER = 30
SAMPLE = 2000

_SEPARATOR = re.compile(r"[;|]|,(?!\d{3}\b)")


def members_of(cell: str) -> list[str]:
    """Those of `a, b`, `a; b`, `a|b` or `["a", "b"]`."""
    parts = _SEPARATOR.split(cell.strip("[]{}"))
    members = (part.strip().strip("\"'") for part in parts)
    return [member for member in members if key(member) not in BLANKS]


def looks_like_lists(column: Column) -> bool:
    """Few members make many cells. Unlike in "Leeds, UK", a member's place tells nothing."""
    cells = [list(map(key, members_of(cell))) for cell in column.values[:SAMPLE]]
    counts = Counter(member for cell in cells for member in cell)
    places = {(member, place) for cell in cells for place, member in enumerate(cell)}
    if sum(len(cell) > 1 for cell in cells) < max(1, len(cells) / 5):
        return False
    is_short = sum(map(len, counts)) <= LONGEST_MEMBER * len(counts)
    if not is_short or 3 * sum(count > 1 for count in counts.values()) < len(counts):
        return False
    is_mixed = len(counts) <= len(cells) + 1 and len(places) > len(counts)
    return column.has_lists or (is_mixed and not may_be_numbers(column.values))


def member_column(column: Column) -> tuple[Column, list[str]]:
    """The column with each member in one spelling, and the members."""
    spellings: dict[str, str] = {}
    cells = [
        ", ".join(dict.fromkeys(spellings.setdefault(key(m), m) for m in members_of(cell)))
        for cell in column.values
    ]
    return column.respelled(cells), list(spellings.values())


def with_members(slot: Slot) -> Slot:
    codes = {key(value): code for code, value in enumerate(slot.values)}
    members = (tuple(codes[key(each)] for each in members_of(word)) for word in slot.words)
    return dataclasses.replace(slot, members=tuple(members))
