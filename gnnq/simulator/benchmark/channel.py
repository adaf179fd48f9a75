"""The noisy channel: from the user's true act to a scored list of hypotheses."""

import numpy as np

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, TYPE, USER_KINDS, Kind
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.rng import below, branch, chance, normal_pair, uniform, weighted
from gnnq.simulator.benchmark.neighbours import Neighbours, draw_neighbour
from gnnq.simulator.environments import NBEST

TRIES = 200  # a tiny domain may run out of distinct confusions


@jit
def transmit(
    ontology: Record,
    tables: Neighbours,
    conditions: Record,
    act: Record,
    ties: np.uint64,
    rng: Record,
    nbest: Array,
) -> int:
    """Write the hypotheses about `act` to `nbest`, and return their number."""
    if not conditions.noisy:
        acts.copy(act, nbest[0].act)
        nbest[0].score = 1.0
        return 1
    if chance(rng, conditions.error_rate):
        length = 1 + weighted(rng, conditions.incorrect.lengths)
        truth = weighted(rng, conditions.positions)
    else:
        length, truth = 1 + weighted(rng, conditions.correct.lengths), 0
    for i in range(length):
        if i == truth:
            acts.copy(act, nbest[i].act)
            continue
        for _ in range(TRIES):
            _confuse(ontology, tables, act, ties, rng, nbest[i].act)
            if _is_new(act, nbest, i):
                break
    return _score(
        conditions.incorrect if 0 < truth < length else conditions.correct, rng, nbest, length
    )


@jit
def _is_new(truth: Record, nbest: Array, index: int) -> bool:
    candidate = nbest[index].act
    for i in range(index):
        if acts.equal(candidate, nbest[i].act):
            return False
    return bool(candidate.kind != Kind.BYE) and not acts.equal(candidate, truth)


@jit
def _score(profile: Record, rng: Record, nbest: Array, length: int) -> int:
    """Draw six scores. Those beyond the list go to `null()`, which is appended if it is new."""
    total = spare = rest = 0.0
    for i in range(NBEST + 1):
        noise, spare = normal_pair(rng) if i % 2 == 0 else (spare, 0.0)
        deviation = max(profile.deviations[i], 1e-4 if i < length else 1e-5)
        score = int(min(max(profile.means[i] + deviation * noise, 0.01), 0.99) * 1e4 + 0.5) / 1e4
        nbest[i].score = score
        total += score
        rest += score * (i >= length)
    null = 0
    while null < length and nbest[null].act.kind != Kind.NULL:
        null += 1
    if null == length:
        acts.begin(nbest[null].act, Kind.NULL)
        nbest[null].score = 0.0
        length += 1
    nbest[null].score += rest
    for i in range(length):
        nbest[i].score /= total
    return length


@jit
def _confuse(
    ontology: Record, tables: Neighbours, act: Record, ties: np.uint64, rng: Record, out: Record
) -> None:
    """Mishear the kind of act (0.2), its slots (0.3) or one value (0.5)."""
    draw = uniform(rng) if act.count > 0 and act.items[0].slot != NO_SLOT else 0.0
    if draw < 0.2:
        _invent_act(ontology, draw_neighbour(tables, act.kind, ties, rng), rng, out)
        return
    acts.copy(act, out)
    if draw < 0.5:
        for i in range(out.count):
            if out.items[i].slot == TYPE:
                break
            _confuse_slot(ontology, tables, out.items[i], branch(ties, 0), rng)
    else:
        item = out.items[below(rng, out.count)]
        if item.slot >= 0 and item.value != NO_VALUE:
            _confuse_value(ontology, tables, item, branch(ties, 1 + item.slot), rng)


@jit
def _invent_act(ontology: Record, kind: int, rng: Record, out: Record) -> None:
    acts.begin(out, kind)
    if kind == Kind.REQUEST:
        acts.add(out, below(rng, ontology.num_requestable), NO_VALUE)
    elif kind in (
        Kind.INFORM.value,
        Kind.CONFIRM.value,
        Kind.AFFIRM.value,
        Kind.NEGATE.value,
        Kind.REQALTS.value,
    ):
        slot = below(rng, ontology.num_requestable)
        acts.add(out, slot, _random_value(ontology, slot, rng))


@jit
def _confuse_slot(
    ontology: Record, tables: Neighbours, item: Record, ties: np.uint64, rng: Record
) -> None:
    for _ in range(TRIES if ontology.num_requestable > 2 or item.slot == ontology.name_slot else 0):
        slot = draw_neighbour(tables, USER_KINDS + item.slot, ties, rng)
        if slot != ontology.name_slot:
            item.slot = slot
            if item.value != NO_VALUE:
                item.value = _random_value(ontology, slot, rng)
            return


@jit
def _confuse_value(
    ontology: Record, tables: Neighbours, item: Record, ties: np.uint64, rng: Record
) -> None:
    slot = ontology.slots[item.slot]
    if item.slot <= ontology.name_slot and (
        item.value == DONTCARE or 0 <= item.value < slot.num_values
    ):
        place = slot.num_values if item.value == DONTCARE else item.value
        word = USER_KINDS + ontology.num_requestable + slot.first_word + place
        value = draw_neighbour(tables, word, ties, rng)
        item.value = DONTCARE if value == slot.num_values else value
    else:
        item.value = _random_value(ontology, item.slot, rng)


@jit
def _random_value(ontology: Record, slot: int, rng: Record) -> int:
    if slot >= ontology.num_informable:
        return NO_VALUE
    value = below(rng, ontology.slots[slot].num_values + 1)
    return DONTCARE if value == ontology.slots[slot].num_values else value
