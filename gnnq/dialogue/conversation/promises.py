"""The mask of a conversation. Where a promise leaves one answer, it allows only that."""

from gnnq.dialogue.acts import Kind
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.conversation.listening import CLEAR
from gnnq.dialogue.state import COMPOUND, asked_count
from gnnq.dialogue.typed_graph import Verb

FREE = -1  # no promise decides the turn
CERTAIN = 0.99
POSSIBLE = 0.2
MOST_REQUESTS = 2
MOST_CHECKS = 3


@jit
def duty(ontology: Record, frame: Record) -> int:
    """The verb that this turn must have, or `FREE`."""
    if frame.kinds[Kind.BYE.value] > CLEAR or frame.declined:
        return Verb.BYE.value
    if frame.kinds[Kind.REPEAT.value] > CLEAR:
        return Verb.REPEAT.value
    if frame.has_absent:
        return Verb.INFORM.value
    if frame.answer_due:
        return Verb.INFORM_BYNAME.value
    if frame.kinds[Kind.THANKYOU.value] > CLEAR and not frame.stated:
        return Verb.REQMORE.value
    if frame.wants_alternatives and knows_required(ontology, frame):
        return Verb.INFORM_ALTERNATIVES.value
    return FREE


@jit
def knows_required(ontology: Record, frame: Record) -> bool:
    for slot in range(ontology.num_constraints):
        if ontology.slots[slot].required and not is_accepted(ontology, frame, slot):
            return False
    return True


@jit
def is_reasonable(ontology: Record, frame: Record, action: Record) -> bool:
    """Whether the action is among the choices of a `FREE` turn."""
    verb = action.verb
    if verb == Verb.REQUEST:
        return may_request(ontology, frame, 0 + action.slot)
    if verb == Verb.CONFIRM or verb == Verb.SELECT:
        known = frame.slots[action.slot]
        has_rival = known.p2 > 0 and max(known.v1, known.v2) < COMPOUND
        is_doubtful = 0 < known.p1 < CERTAIN and known.checks < MOST_CHECKS
        return bool(is_doubtful and (verb == Verb.CONFIRM or has_rival))
    if verb == Verb.INFORM or verb == Verb.OFFER:
        return _may_offer(ontology, frame)
    if verb == Verb.PARDON:
        return bool(frame.confidence < CERTAIN and not frame.repeated)
    if not frame.offer_matches or frame.is_new_search:
        return False
    if verb == Verb.INFORM_BYNAME:
        asks = frame.kinds[Kind.REQUEST.value] + frame.kinds[Kind.CONFIRM.value]
        return bool(asks + frame.kinds[Kind.REQMORE.value] > POSSIBLE)
    if verb == Verb.INFORM_ALTERNATIVES:
        return bool(frame.kinds[Kind.REQALTS.value] > POSSIBLE and knows_required(ontology, frame))
    return bool(verb == Verb.REQMORE and not frame.stated)


@jit
def may_request(ontology: Record, frame: Record, slot: int) -> bool:
    """Never what is certain, nor what cannot change the offer, nor again and again."""
    known = frame.slots[slot]
    if is_accepted(ontology, frame, slot):
        return bool(known.p1 < CERTAIN and known.requests < MOST_REQUESTS)
    if ontology.slots[slot].required:
        return bool(frame.matches > 0)
    is_awaited = frame.accepted.count > 0 and asked_count(ontology, frame) > 0
    return bool(known.entropy > 0 and known.requests < MOST_REQUESTS and not is_awaited)


@jit
def _may_offer(ontology: Record, frame: Record) -> bool:
    """With no wish at all, it first asks what it may."""
    if frame.matches == 0:
        return True
    is_blind = frame.accepted.count == 0 and frame.subject < 0
    for slot in range(ontology.num_constraints if is_blind else 0):
        if may_request(ontology, frame, slot) and frame.slots[slot].requests == 0:
            return False
    return knows_required(ontology, frame)
