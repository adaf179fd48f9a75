"""The system's acts in a conversation. Each states all that makes it true."""

from gnnq.dialogue import acts
from gnnq.dialogue.actions import perform
from gnnq.dialogue.acts import (
    ALL_MATCHES,
    DONTCARE,
    NO_NAME,
    NO_VALUE,
    NUMBER,
    RECEIPT,
    TOPIC,
    Kind,
    Op,
)
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.conversation.conditions import append_terms
from gnnq.dialogue.conversation.promises import FREE, duty
from gnnq.dialogue.conversation.thresholds import CLEAR, POSSIBLE
from gnnq.dialogue.conversation.transactions import first_missing, is_pending, may_call, write_call
from gnnq.dialogue.informs import begin_inform
from gnnq.dialogue.search import meets
from gnnq.dialogue.state import COMPOUND
from gnnq.dialogue.tables import Table, cell
from gnnq.dialogue.typed_graph import Verb


@jit
def reply(ontology: Record, table: Table, frame: Record, action: Record) -> None:
    """Write the action's full act to `frame.spoken`."""
    verb, known = 0 + action.verb, frame.slots[action.slot]
    if verb == Verb.OFFER:  # offers-1 has no other way to do its duty
        verb = duty(ontology, frame)
        verb = Verb.INFORM.value if verb == FREE else verb
    is_inform = Verb.INFORM.value <= verb <= Verb.INFORM_ALTERNATIVES.value
    is_transaction = verb == Verb.PROPOSE or verb == Verb.CALL
    if verb == Verb.INFORM_BYNAME and (frame.subject >= 0 or frame.receipt_due):
        _answer(ontology, table, frame)
    elif is_transaction and action.slot == frame.intent and is_pending(ontology, frame):
        _transact(ontology, table, frame, verb == Verb.CALL and may_call(ontology, frame))
    elif (is_inform or is_transaction) and ontology.num_rows > 0:
        offer(ontology, table, frame, verb == Verb.INFORM_ALTERNATIVES)
    elif is_inform or is_transaction:
        acts.begin(frame.spoken, Kind.REQMORE)
    elif verb == Verb.CLARIFY:
        acts.begin(frame.spoken, Kind.REQUEST)
        acts.add(frame.spoken, TOPIC, NO_VALUE)
    elif (verb == Verb.CONFIRM or verb == Verb.SELECT) and known.p1 == 0:
        acts.begin(frame.spoken, Kind.CONFIRM if known.is_suggested else Kind.REQUEST)
        acts.add(frame.spoken, 0 + action.slot, NO_VALUE)
        if known.is_suggested:
            frame.spoken.items[0] = known.suggestion
    elif verb == Verb.CONFIRM or (verb == Verb.SELECT and _has_no_rival(known)):
        acts.begin(frame.spoken, Kind.CONFIRM)
        append_terms(frame, 0 + action.slot, 0 + known.v1, frame.spoken)
    elif verb == Verb.BYE or verb == Verb.REQMORE:
        acts.begin(frame.spoken, Kind.BYE if verb == Verb.BYE else Kind.REQMORE)
    elif verb != Verb.REPEAT:
        perform(ontology, table, frame, action)


@jit
def _has_no_rival(known: Record) -> bool:
    return bool(known.p2 == 0 or max(known.v1, known.v2) >= COMPOUND)


@jit
def _transact(ontology: Record, table: Table, frame: Record, is_agreed: bool) -> None:
    """Whatever the mask was, there is no call that the user has not agreed to."""
    missing = first_missing(ontology, frame)
    if missing >= 0:
        acts.begin(frame.spoken, Kind.REQUEST)
        acts.add(frame.spoken, missing, NO_VALUE)
    else:
        kind = Kind.CALL.value if is_agreed else Kind.PROPOSE.value
        write_call(ontology, table, frame, kind, frame.spoken)
        frame.spoken_row, frame.spoken_is_offer = frame.subject, 0


@jit
def offer(ontology: Record, table: Table, frame: Record, another: bool) -> None:
    """Offer a match, and answer any open questions about it. Or say that there is none."""
    row = frame.next_row if another else frame.best_row
    frame.spoken_row, frame.spoken_is_offer = -1 if frame.has_absent else row, 1
    if frame.has_absent:
        begin_inform(ontology, frame, NO_NAME)
        acts.append(frame.spoken, frame.absent)
    elif row >= 0:
        begin_inform(ontology, frame, cell(ontology, table, row, ontology.name_slot))
        _state_wished_slots(ontology, table, frame)
        for i in range(ontology.num_requestable):
            if frame.requested[ontology.request_order[i]] > CLEAR:
                _state(ontology, table, frame, 0 + ontology.request_order[i])
    else:
        begin_inform(ontology, frame, NO_NAME)
        if frame.matches > 0 or frame.slots[ontology.name_slot].blocks:
            acts.add(frame.spoken, ontology.name_slot, ALL_MATCHES, Op.NOT_EQUAL.value)
        for i in range(frame.accepted.count):
            if frame.accepted.items[i].value != DONTCARE:
                acts.append(frame.spoken, frame.accepted.items[i])


@jit
def _answer(ontology: Record, table: Table, frame: Record) -> None:
    """This turn's questions about the subject. Without any, it says what the subject is like."""
    frame.spoken_row, frame.spoken_is_offer = frame.subject, 0
    acts.begin(frame.spoken, Kind.INFORM)
    if frame.subject >= 0:
        _state(ontology, table, frame, ontology.name_slot)
    is_named, asks = frame.slots[ontology.name_slot].evidence > 0, frame.receipt_due == 1
    if frame.receipt_due:
        acts.add(frame.spoken, RECEIPT, NO_VALUE)
    for i in range(ontology.num_requestable if frame.subject >= 0 else 0):
        slot = 0 + ontology.request_order[i]
        if (is_named or frame.slots[slot].asked > 0) and frame.requested[slot] > POSSIBLE:
            _state(ontology, table, frame, slot)
            asks = True
    for slot in range(0 if asks else ontology.num_constraints):
        if cell(ontology, table, frame.subject, slot) < ontology.slots[slot].present:
            _state(ontology, table, frame, 0 + ontology.slots[slot].exact)


@jit
def _state_wished_slots(ontology: Record, table: Table, frame: Record) -> None:
    for i in range(frame.accepted.count):
        item = frame.accepted.items[i]
        if item.value != DONTCARE:
            slot = ontology.slots[item.slot].exact if item.value == NUMBER else item.slot
            _state(ontology, table, frame, 0 + slot)


@jit
def _state(ontology: Record, table: Table, frame: Record, slot: int) -> None:
    if acts.find(frame.spoken, slot) < 0:
        acts.add(frame.spoken, slot, cell(ontology, table, frame.spoken_row, slot))


@jit
def restate(ontology: Record, table: Table, frame: Record) -> None:
    """Keep the last act true, as the table may have changed since it was said."""
    spoken, row = frame.spoken, frame.spoken_row
    if spoken.kind != Kind.INFORM or frame.has_absent:
        return
    if acts.is_none_act(spoken):
        offer(ontology, table, frame, acts.is_no_more(spoken))
    elif frame.spoken_is_offer and row >= 0 and not meets(ontology, table, 0 + row, frame.accepted):
        offer(ontology, table, frame, False)
