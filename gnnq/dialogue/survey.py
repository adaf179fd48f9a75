"""What the table says about the accepted slots, beyond the number of matches."""

import math

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.lookup import Table, search
from gnnq.dialogue.state import was_offered

SAMPLE = 256  # entropies are taken over at most this many evenly spaced matches


@rule
def survey(ontology: Record, table: Table, state: Record) -> None:
    """Fill in each slot's part in the search, unless nothing has changed since last time."""
    if state.surveyed:
        return
    state.surveyed = 1
    count = search(ontology, table, state.accepted)
    state.unoffered = state.offer_matches = 0
    next_on_offer = table.found[0]
    for k in range(count):
        name = table.cells[table.found[k], ontology.name]
        if name == state.last_offered and not state.offer_matches:
            state.offer_matches, next_on_offer = 1, table.found[k]
        state.unoffered = state.unoffered or not was_offered(state, name)
    for slot in range(ontology.constraints):
        _measure_spread(table, state.slots[slot], slot, count, next_on_offer)
    for i in range(state.accepted.count if count == 0 else 0):
        acts.copy(state.accepted, state.scratch)
        state.scratch.items[i].value = DONTCARE
        state.slots[state.accepted.items[i].slot].blocks = (
            search(ontology, table, state.scratch) > 0
        )


@rule
def _measure_spread(table: Table, known: Record, slot: int, count: int, row: int) -> None:
    known.blocks = known.entropy = known.agreement = 0
    if count == 0:
        return
    stride = (count + SAMPLE - 1) // SAMPLE
    share = 1.0 / ((count + stride - 1) // stride)
    for k in range(0, count, stride):
        table.tally[table.cells[table.found[k], slot]] += 1
    known.agreement = table.tally[table.cells[row, slot]] * share
    for k in range(0, count, stride):
        value = table.cells[table.found[k], slot]
        if table.tally[value] > 0:
            known.entropy -= table.tally[value] * share * math.log(table.tally[value] * share)
            table.tally[value] = 0


@rule
def sort_by_belief(state: Record) -> Record:
    """The accepted slots, surest first, in `state.scratch`."""
    ranked = state.scratch
    ranked.count = state.accepted.count
    for i in range(ranked.count):
        item, place = state.accepted.items[i], i
        while (
            place > 0 and state.slots[ranked.items[place - 1].slot].p1 < state.slots[item.slot].p1
        ):
            ranked.items[place] = ranked.items[place - 1]
            place -= 1
        ranked.items[place] = item
    return ranked
