"""The mask of a conversation. Where a promise leaves one answer, it allows only that."""

from gnnq.dialogue.acts import UNKNOWN, Kind
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.conversation.thresholds import CERTAIN, CLEAR, POSSIBLE, SURE
from gnnq.dialogue.conversation.transactions import (
    is_complete,
    is_missing,
    is_pending,
    may_call,
    need_of,
)
from gnnq.dialogue.state import COMPOUND, asked_count
from gnnq.dialogue.typed_graph import Verb

FREE = -1  # no promise decides the turn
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
    is_for_transaction = is_pending(ontology, frame) and asked_count(ontology, frame) == 0
    if frame.receipt_due or (frame.answer_due and not is_for_transaction):
        return Verb.INFORM_BYNAME.value
    if frame.agreement > SURE:
        return Verb.CALL.value
    if frame.withdrawn or (frame.kinds[Kind.THANKYOU.value] > CLEAR and not frame.awaits):
        return Verb.REQMORE.value
    if frame.wants_alternatives and ontology.num_rows > 0 and knows_required(ontology, frame):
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
    verb, slot = action.verb, 0 + action.slot
    is_question = verb == Verb.REQUEST or verb == Verb.CONFIRM or verb == Verb.SELECT
    if is_pending(ontology, frame):
        if is_question and slot >= ontology.num_requestable and need_of(ontology, frame, slot):
            return _may_ask(frame, slot, 0 + verb, is_missing(ontology, frame, slot))
        if verb == Verb.CALL:
            return bool(slot == frame.intent and may_call(ontology, frame))
        is_needless = frame.agreement == 0 and may_call(ontology, frame)
        is_ours = verb == Verb.PROPOSE and slot == frame.intent
        return bool(is_ours and is_complete(ontology, frame) and not is_needless)
    if ontology.num_rows == 0:
        is_unclear = frame.awaits and frame.intent < 0 and ontology.num_transactions > 1
        return bool(verb == (Verb.CLARIFY.value if is_unclear else Verb.REQMORE.value))
    if is_question:
        is_searched = slot < ontology.num_requestable
        return is_searched and _may_ask(frame, slot, 0 + verb, may_request(ontology, frame, slot))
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
def _may_ask(frame: Record, slot: int, verb: int, is_wanted: bool) -> bool:
    """A request if the slot is wanted, or a check of a doubtful value or of a link's suggestion."""
    known = frame.slots[slot]
    if verb == Verb.REQUEST:
        return is_wanted
    if known.p1 == 0:
        return bool(verb == Verb.CONFIRM and is_wanted and known.is_suggested and known.checks == 0)
    has_rival = known.p2 > 0 and max(known.v1, known.v2) < COMPOUND and known.v2 != UNKNOWN
    is_doubtful = known.p1 < CERTAIN and known.checks < MOST_CHECKS and known.v1 != UNKNOWN
    return bool(is_doubtful and (verb == Verb.CONFIRM or has_rival))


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
