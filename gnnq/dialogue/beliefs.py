"""The sparse list of slot beliefs, and the focus rule that updates it."""

from gnnq.dialogue.acts import DONTCARE, NO_VALUE
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.state import COMPOUND, MAX_BELIEFS, runner_up


@jit
def support(frame: Record, slot: int, value: int, score: float) -> None:
    """Count one hypothesis's score towards `slot=value`."""
    frame.slots[slot].evidence += score
    credit(frame, slot, value, score)


@jit
def credit(frame: Record, slot: int, value: int, score: float) -> None:
    """Give a condition its share of evidence that has been counted already."""
    for i in range(frame.belief_count):
        if frame.beliefs[i].slot == slot and frame.beliefs[i].condition == value:
            frame.beliefs[i].support += score
            return
    belief = frame.beliefs[_make_room(frame)]
    belief.slot, belief.condition, belief.probability, belief.support = slot, value, 0.0, score


@jit
def _make_room(frame: Record) -> int:
    if frame.belief_count < MAX_BELIEFS:
        frame.belief_count += 1
        return int(frame.belief_count - 1)
    weakest, least = 0, 2.0
    for i in range(MAX_BELIEFS):
        strength = frame.beliefs[i].probability + frame.beliefs[i].support
        if strength < least:
            weakest, least = i, strength
    return weakest


@jit
def focus_update(frame: Record, slot: int) -> None:
    """b(v) = (1 - all evidence) * b(v) + evidence for v. Beliefs that reach zero leave the list."""
    fade, kept = max(0.0, 1.0 - frame.slots[slot].evidence), 0
    for i in range(frame.belief_count):
        belief = frame.beliefs[i]
        if belief.slot == slot:
            belief.probability = min(1.0, fade * belief.probability + belief.support)
            belief.support = 0.0
        if belief.slot != slot or belief.probability > 0:
            frame.beliefs[kept] = belief
            kept += 1
    frame.belief_count = kept


@jit
def _beats(p: float, value: int, other_p: float, other_value: int) -> bool:
    """Ties go to the earlier value of the ontology, and dontcare comes last."""
    if p != other_p:
        return p > other_p
    return value != DONTCARE and (other_value == DONTCARE or value < other_value)


@jit
def rank_values(ontology: Record, frame: Record, slot: int) -> None:
    """Bring the slot's summary up to date with its beliefs."""
    v1 = v2 = NO_VALUE
    p1 = p2 = p3 = total = dontcare = 0.0
    for i in range(frame.belief_count):
        if frame.beliefs[i].slot == slot:
            p, value = frame.beliefs[i].probability, int(frame.beliefs[i].condition)
            total += p
            if value == DONTCARE:
                dontcare = p
            if _beats(p, value, p1, v1):
                p1, v1, p2, v2, p3 = p, value, p1, v1, p2
            elif _beats(p, value, p2, v2):
                p2, v2, p3 = p, value, p2
            else:
                p3 = max(p3, p)
    known = frame.slots[slot]
    v1 = v1 if p1 > 0 else 0
    known.switched = known.p1 > 0 and v1 != known.v1
    known.v1, known.v2 = v1, v2 if p2 > 0 else runner_up(ontology, slot, v1)
    known.p1, known.p2, known.p3 = p1, p2, p3
    known.dontcare, known.none = dontcare, max(0.0, 1.0 - total)


@jit
def is_accepted(ontology: Record, frame: Record, slot: int) -> bool:
    """Whether the slot's top value is sure enough to search by."""
    known, values = frame.slots[slot], max(2, ontology.slots[slot].num_values)
    least = 0.0 if known.v1 >= COMPOUND else 1.0 / (values - 0.1)
    return bool(known.p1 >= known.none and known.p1 > least)
