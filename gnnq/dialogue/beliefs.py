"""The sparse list of slot beliefs, and the focus rule that updates it."""

from gnnq.dialogue.acts import DONTCARE, NO_VALUE
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.state import MAX_BELIEFS, runner_up


@rule
def support(state: Record, slot: int, value: int, score: float) -> None:
    """Count one hypothesis's score towards `slot=value`."""
    state.slots[slot].evidence += score
    for i in range(state.belief_count):
        if state.beliefs[i].slot == slot and state.beliefs[i].value == value:
            state.beliefs[i].support += score
            return
    belief = state.beliefs[_make_room(state)]
    belief.slot, belief.value, belief.probability, belief.support = slot, value, 0.0, score


@rule
def _make_room(state: Record) -> int:
    if state.belief_count < MAX_BELIEFS:
        state.belief_count += 1
        return int(state.belief_count - 1)
    weakest, least = 0, 2.0
    for i in range(MAX_BELIEFS):
        strength = state.beliefs[i].probability + state.beliefs[i].support
        if strength < least:
            weakest, least = i, strength
    return weakest


@rule
def focus_update(state: Record, slot: int) -> None:
    """b(v) = (1 - all evidence) * b(v) + evidence for v. Beliefs that reach zero leave the list."""
    fade, kept = max(0.0, 1.0 - state.slots[slot].evidence), 0
    for i in range(state.belief_count):
        belief = state.beliefs[i]
        if belief.slot == slot:
            belief.probability = min(1.0, fade * belief.probability + belief.support)
            belief.support = 0.0
        if belief.slot != slot or belief.probability > 0:
            state.beliefs[kept] = belief
            kept += 1
    state.belief_count = kept


@rule
def _beats(p: float, value: int, other_p: float, other_value: int) -> bool:
    """Ties go to the earlier value of the ontology, and dontcare comes last."""
    if p != other_p:
        return p > other_p
    return value != DONTCARE and (other_value == DONTCARE or value < other_value)


@rule
def rank_values(ontology: Record, state: Record, slot: int) -> None:
    """Bring the slot's summary up to date with its beliefs."""
    v1 = v2 = NO_VALUE
    p1 = p2 = p3 = total = dontcare = 0.0
    for i in range(state.belief_count):
        if state.beliefs[i].slot == slot:
            p, value = state.beliefs[i].probability, int(state.beliefs[i].value)
            total += p
            if value == DONTCARE:
                dontcare = p
            if _beats(p, value, p1, v1):
                p1, v1, p2, v2, p3 = p, value, p1, v1, p2
            elif _beats(p, value, p2, v2):
                p2, v2, p3 = p, value, p2
            else:
                p3 = max(p3, p)
    known = state.slots[slot]
    v1 = v1 if p1 > 0 else 0
    known.switched = known.p1 > 0 and v1 != known.v1
    known.v1, known.v2 = v1, v2 if p2 > 0 else runner_up(ontology, slot, v1)
    known.p1, known.p2, known.p3 = p1, p2, p3
    known.dontcare, known.none = dontcare, max(0.0, 1.0 - total)


@rule
def is_accepted(ontology: Record, state: Record, slot: int) -> bool:
    """Whether the slot's top value is sure enough to search by."""
    known, values = state.slots[slot], max(2, ontology.slots[slot].values)
    return bool(known.p1 >= known.none and known.p1 > 1.0 / (values - 0.1))
