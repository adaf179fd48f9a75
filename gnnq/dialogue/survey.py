"""What the table says about the accepted slots, beyond the number of matches."""

import math

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.search import search
from gnnq.dialogue.state import was_offered
from gnnq.dialogue.tables import Table, cell

SAMPLE = 256  # entropies are taken over at most this many evenly spaced matches


@jit
def survey(ontology: Record, table: Table, frame: Record) -> None:
    """Fill in each slot's part in the search, unless nothing has changed since last time."""
    if frame.surveyed:
        return
    frame.surveyed = 1
    count = search(ontology, table, frame.accepted)
    frame.unoffered = frame.offer_matches = 0
    next_on_offer = table.found[0]
    for k in range(count):
        name = cell(ontology, table, table.found[k], ontology.name_slot)
        if name == frame.last_offered and not frame.offer_matches:
            frame.offer_matches, next_on_offer = 1, table.found[k]
        frame.unoffered = frame.unoffered or not was_offered(frame, name)
    for slot in range(ontology.num_constraints):
        measure_spread(ontology, table, frame.slots[slot], slot, count, next_on_offer)
    for i in range(frame.accepted.count if count == 0 else 0):
        acts.copy(frame.accepted, frame.scratch)
        frame.scratch.items[i].value = DONTCARE
        frame.slots[frame.accepted.items[i].slot].blocks = (
            search(ontology, table, frame.scratch) > 0
        )


@jit
def measure_spread(
    ontology: Record, table: Table, known: Record, slot: int, count: int, row: int
) -> None:
    known.blocks = known.entropy = known.agreement = 0
    if count == 0:
        return
    stride = (count + SAMPLE - 1) // SAMPLE
    share = 1.0 / ((count + stride - 1) // stride)
    for k in range(0, count, stride):
        table.tally[cell(ontology, table, table.found[k], slot)] += 1
    known.agreement = table.tally[cell(ontology, table, row, slot)] * share
    for k in range(0, count, stride):
        value = cell(ontology, table, table.found[k], slot)
        if table.tally[value] > 0:
            known.entropy -= table.tally[value] * share * math.log(table.tally[value] * share)
            table.tally[value] = 0


@jit
def sort_by_belief(frame: Record) -> Record:
    """The accepted slots, surest first, in `frame.scratch`."""
    ranked = frame.scratch
    ranked.count = frame.accepted.count
    for i in range(ranked.count):
        item, place = frame.accepted.items[i], i
        while (
            place > 0 and frame.slots[ranked.items[place - 1].slot].p1 < frame.slots[item.slot].p1
        ):
            ranked.items[place] = ranked.items[place - 1]
            place -= 1
        ranked.items[place] = item
    return ranked
