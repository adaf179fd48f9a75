"""A name that several rows share, as "Ace" for "Ace (north)" and "Ace (south)"."""

import numpy as np

from gnnq.dialogue.acts import MAX_ITEMS, Op
from gnnq.dialogue.hypotheses import place_of
from gnnq.dialogue.notation import Item
from gnnq.dialogue.routing import Said
from gnnq.dialogue.system import System
from gnnq.dialogue.wishes import Coder, codebook
from gnnq.domain import Domain
from gnnq.domain.domain import key


def with_full_names(system: System, lane: int, domain: int, said: Said) -> tuple[Said, set[Item]]:
    """Naming means the likeliest row, and refusing means all. Also returns what was guessed."""
    part, items, guessed = system.domain.parts[domain], [], set()
    if not codebook(part).namesakes:
        return said, set()
    for original, item in said.items:
        rows = _rows(part, item)
        if rows and item.op == "=":
            rows = [_likeliest(system, lane, domain, rows, said)]
            guessed.add(original)
        full = [Item(item.slot, part.record(row)["name"], item.relation) for row in rows]
        items += [(original, each) for each in full or [item]]
    return Said(said.kind, items), guessed


def _rows(part: Domain, item: Item) -> list[int]:
    place, word = len(part.constraints), key(item.value or "")
    if place_of(item.slot, part) != place or word in part.slots[place].codes:
        return []
    rows = codebook(part).namesakes.get(word, [])
    return rows if item.op == "=" or (item.op == "!=" and len(rows) <= MAX_ITEMS // 2) else []


def _likeliest(system: System, lane: int, domain: int, rows: list[int], said: Said) -> int:
    """Best is one that fits the rest of the act, then the subject, then a match."""
    part, frame = system.domain.parts[domain], system.frames[lane, domain]
    merits = np.zeros(len(rows), int)
    for _, item in said.items:
        for value, place, op, *_ in Coder(part, []).item(item) or ():
            if value >= 0 and place < len(part.constraints):
                merits += 4 * ((part.cells[rows, place] == value) == (op == Op.EQUAL))
    if frame["touched"]:
        merits += 2 * np.equal(rows, frame["subject"])
        merits += np.isin(rows, system.rows_meeting_wishes(lane, domain))
    return rows[int(np.argmax(merits))]
