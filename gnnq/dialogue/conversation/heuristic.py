"""How pressing `heuristic` finds each action where the promises leave a choice."""

from gnnq.dialogue.acts import DONTCARE, UNKNOWN, Kind
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.typed_graph import Verb

SHAKY = 0.55
ENOUGH = 1.0  # wishes, of which a "don't care" counts half


@jit
def urgency(ontology: Record, frame: Record, action: Record) -> float:
    """Check what is shaky; ask what is required; offer once enough is known, or else ask."""
    verb = action.verb
    if verb == Verb.INFORM:
        return 6.0 if _is_ready(ontology, frame) else 3.0
    if verb == Verb.REQMORE:
        was_answered = frame.spoken.kind != Kind.NULL and frame.confidence > SHAKY
        return 6.5 if was_answered else 1.0
    if verb == Verb.INFORM_BYNAME:
        return 6.7
    if verb == Verb.CALL:
        return 9.0 if frame.agreement == 0 else 4.0  # a doubtful yes is asked for again
    if verb == Verb.PROPOSE:
        return 5.0
    if verb != Verb.REQUEST and verb != Verb.CONFIRM:
        return 0.0
    known, is_known = frame.slots[action.slot], is_accepted(ontology, frame, action.slot)
    if verb == Verb.CONFIRM and known.p1 == 0:  # a suggestion, in place of the request
        return _request_urgency(ontology, known, action.slot) + 0.0005
    if verb == Verb.CONFIRM:
        is_blamed = frame.matches == 0 and known.blocks and known.p1 < 0.8
        is_shaky = known.p2 > 0.3 or (known.p1 > 0.3 and not is_known)
        return 8.0 - known.p1 if (is_shaky or is_blamed) and known.checks < 2 else 0.0
    is_parameter = action.slot >= ontology.num_requestable
    return 0.0 if is_known and not is_parameter else _request_urgency(ontology, known, action.slot)


@jit
def _request_urgency(ontology: Record, known: Record, slot: int) -> float:
    if ontology.slots[slot].required or slot >= ontology.num_requestable:
        return float(7.0 - 0.01 * known.requests - 0.001 * slot + 0.5 * (known.v1 == UNKNOWN))
    return float(4.0 + known.entropy / (1.0 + known.entropy) - 2.0 * known.requests)


@jit
def _is_ready(ontology: Record, frame: Record) -> bool:
    """An offer draws out a wish that it fails, while a question may find none."""
    told = 0.0
    for slot in range(ontology.num_requestable):
        known = frame.slots[slot]
        if slot != ontology.name_slot and is_accepted(ontology, frame, slot):
            told += 0.5 if known.v1 == DONTCARE else 1.0
    return bool(frame.offers > 0 or frame.matches <= 3 or told >= ENOUGH)
