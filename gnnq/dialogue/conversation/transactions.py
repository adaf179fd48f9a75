"""Transactions: from the user's intent, through the read-back, to the call and its outcome."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, RECEIPT, TRANSACTION, UNKNOWN, Kind, Op
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.conditions import append_terms, forget
from gnnq.dialogue.conversation.thresholds import CERTAIN, CLEAR, score_of
from gnnq.dialogue.tables import Need, Table, cell


@jit
def hear_transactions(ontology: Record, table: Table, frame: Record, nbest: Array) -> None:
    """Follow the turn's intents, parameters, and answer to a read-back."""
    frame.withdrawn = frame.receipt_due = frame.agreement = 0
    has_parameter, bare_no = False, 0.0
    for slot in range(ontology.num_requestable, ontology.num_slots):
        has_parameter = has_parameter or frame.slots[slot].evidence >= CLEAR
    if has_parameter or frame.subject != frame.intent_row:
        frame.on_hold = 0
    is_only_purpose = ontology.num_rows == 0 and ontology.num_transactions == 1
    is_sought = has_parameter or (frame.turn == 1 and frame.successes == 0)
    if is_only_purpose and frame.intent < 0 and is_sought:
        frame.intent, frame.intent_is_sure = 0, 0
    for i in range(len(nbest)):
        act = nbest[i].act
        bare_no += nbest[i].score * (act.kind == Kind.NEGATE and act.count == 0)
        for k in range(act.count):
            is_ours = act.items[k].slot == TRANSACTION or act.items[k].slot == RECEIPT
            if is_ours and score_of(nbest, act.items[k]) > CLEAR:
                _hear_item(ontology, frame, act.items[k], score_of(nbest, act.items[k]))
    if frame.spoken.kind == Kind.PROPOSE and is_complete(ontology, frame):
        write_call(ontology, table, frame, Kind.PROPOSE.value, frame.scratch)
        if acts.equal(frame.scratch, frame.spoken) and frame.spoken_row == frame.subject:
            frame.agreement = frame.kinds[Kind.AFFIRM.value]
            if bare_no > CLEAR:
                _hold(frame)
                frame.withdrawn = 1


@jit
def _hear_item(ontology: Record, frame: Record, item: Record, score: float) -> None:
    if item.slot == RECEIPT and frame.successes > 0:
        frame.receipt_due = 1
        if frame.booked_row >= 0 and frame.booked_row != frame.subject:  # it is back on that one
            frame.subject, frame.subject_was_named = frame.booked_row, 1
            frame.offer_matches = frame.surveyed = frame.intent_is_sure = 0
    elif item.slot == TRANSACTION and item.op == Op.EQUAL:
        frame.intent, frame.intent_row = item.value, frame.subject
        frame.intent_is_sure, frame.on_hold = score >= CERTAIN, 0
    elif item.slot == TRANSACTION:
        _close(ontology, frame)
        frame.withdrawn = 1


@jit
def _hold(frame: Record) -> None:
    frame.on_hold, frame.intent_row, frame.intent_is_sure = 1, frame.subject, 0


@jit
def _close(ontology: Record, frame: Record) -> None:
    """The next transaction must not inherit this one's arguments."""
    for slot in range(ontology.num_requestable, ontology.num_slots):
        if need_of(ontology, frame, slot) != Need.NOT.value:
            forget(ontology, frame, slot)
            frame.slots[slot].requests = frame.slots[slot].checks = 0
    frame.intent, frame.on_hold = -1, 0


@jit
def need_of(ontology: Record, frame: Record, slot: int) -> int:
    return int(ontology.transactions[frame.intent].needs[slot]) if frame.intent >= 0 else 0


@jit
def is_pending(ontology: Record, frame: Record) -> bool:
    """Whether the user wants a transaction, and it is clear on which entity."""
    if frame.intent < 0 or frame.on_hold:
        return False
    is_settled = frame.subject_was_named or frame.subject == frame.best_row
    has_entity = frame.subject >= 0 and is_settled and not frame.wants_alternatives
    return bool(ontology.num_rows == 0 or has_entity)


@jit
def is_filled(ontology: Record, frame: Record, slot: int) -> bool:
    value = frame.slots[slot].v1
    return is_accepted(ontology, frame, slot) and bool(value != DONTCARE and value != UNKNOWN)


@jit
def is_missing(ontology: Record, frame: Record, slot: int) -> bool:
    """Whether the transaction waits for it. So it does for any that came with a bad value."""
    need = need_of(ontology, frame, slot)
    if need == Need.NOT.value or is_filled(ontology, frame, slot):
        return False
    is_bad = is_accepted(ontology, frame, slot) and frame.slots[slot].v1 == UNKNOWN
    if is_bad or need != Need.OR_ANOTHER.value:
        return bool(is_bad or need == Need.ALWAYS.value)
    is_declined = is_accepted(ontology, frame, slot)  # then any other is asked for first
    for other in range(ontology.num_requestable, ontology.num_slots):
        is_better = is_declined and not is_accepted(ontology, frame, other)
        if need_of(ontology, frame, other) == need and (
            is_better or is_filled(ontology, frame, other)
        ):
            return False
    return True


@jit
def first_missing(ontology: Record, frame: Record) -> int:
    for slot in range(ontology.num_requestable, ontology.num_slots):
        if is_missing(ontology, frame, slot):
            return slot
    return -1


@jit
def is_complete(ontology: Record, frame: Record) -> bool:
    return is_pending(ontology, frame) and first_missing(ontology, frame) < 0


@jit
def may_call(ontology: Record, frame: Record) -> bool:
    """After a yes to the read-back. Without one, only if the user surely asked for just this."""
    if not is_complete(ontology, frame):
        return False
    if frame.agreement > CLEAR:
        return True
    for slot in range(ontology.num_requestable, ontology.num_slots):
        if need_of(ontology, frame, slot) != Need.NOT.value and 0 < frame.slots[slot].p1 < CERTAIN:
            return False
    is_same = frame.intent_row == frame.subject and not frame.subject_in_doubt
    is_asked_for = frame.intent_is_sure and is_same
    is_open = frame.spoken.kind == Kind.PROPOSE  # a read-back, once begun, needs its answer
    return bool(is_asked_for and not (is_open or ontology.transactions[frame.intent].read_back))


@jit
def write_call(ontology: Record, table: Table, frame: Record, kind: int, act: Record) -> None:
    """The transaction, its entity and its arguments, as a read-back or as the call."""
    act.kind, act.count = kind, 0
    acts.add(act, TRANSACTION, 0 + frame.intent)
    if frame.subject >= 0:
        acts.add(act, ontology.name_slot, cell(ontology, table, frame.subject, ontology.name_slot))
    for slot in range(ontology.num_requestable, ontology.num_slots):
        if need_of(ontology, frame, slot) != Need.NOT.value and is_filled(ontology, frame, slot):
            append_terms(frame, slot, 0 + frame.slots[slot].v1, act)


@jit
def conclude(ontology: Record, frame: Record, success: bool) -> None:
    """The host has told how the call went."""
    frame.spoken.kind, frame.agreement = Kind.SUCCEEDED if success else Kind.FAILED, 0
    frame.spoken.count = min(frame.spoken.count, 1)
    if success:
        frame.booked_row, frame.successes = frame.subject, frame.successes + 1
        _close(ontology, frame)
    else:
        _hold(frame)
