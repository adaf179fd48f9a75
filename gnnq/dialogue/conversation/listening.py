"""The tracker of a conversation: wishes of every kind, questions, names and refusals."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, UNKNOWN, Kind, Op
from gnnq.dialogue.beliefs import is_accepted, support
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.conditions import (
    NOTHING,
    collect_terms,
    condition_of,
    drop_stray_nearest,
    forget,
    hear_no,
    hear_wishes,
)
from gnnq.dialogue.conversation.marks import REFUSED, SEEN, mark, refuse_name
from gnnq.dialogue.conversation.prospects import accept_wishes, is_match, look_ahead
from gnnq.dialogue.conversation.thresholds import CLEAR, SURE, score_of
from gnnq.dialogue.conversation.transactions import hear_transactions
from gnnq.dialogue.state import COMPOUND, Method
from gnnq.dialogue.tables import Table, cell, rows_with
from gnnq.dialogue.tracker import begin_turn, questioned_slot, update_beliefs


@jit
def note_subject(ontology: Record, table: Table, frame: Record, marks: Array) -> None:
    """What follows from `frame.spoken`, once it has gone out."""
    if frame.spoken.kind != Kind.INFORM or ontology.num_rows == 0:
        return
    name = acts.offered_name(frame.spoken, ontology.name_slot)
    row = 0 + frame.spoken_row
    if name != NO_VALUE and (row < 0 or cell(ontology, table, row, ontology.name_slot) != name):
        row, frame.spoken_is_offer = row_named(ontology, table, frame, marks, name), 1
    frame.wants_alternatives = frame.surveyed = 0
    if name != NO_VALUE and row >= 0:
        frame.subject, frame.subject_in_doubt = row, 0
        frame.requested[ontology.name_slot] = 0
        mark(ontology, marks, row, SEEN, True)
        if frame.spoken_is_offer:
            frame.subject_was_named = frame.is_new_search = 0
            forget(ontology, frame, ontology.name_slot)


@jit
def row_named(ontology: Record, table: Table, frame: Record, marks: Array, name: int) -> int:
    """Among namesakes: the subject, else one that meets the wishes, else the first."""
    start, stop = rows_with(ontology, table, ontology.name_slot, name)
    if frame.subject >= 0 and cell(ontology, table, frame.subject, ontology.name_slot) == name:
        return int(frame.subject)
    for i in range(start, stop):
        if is_match(ontology, table, frame, marks, 0 + table.postings[i]):
            return int(table.postings[i])
    return int(table.postings[start]) if start < stop else -1


@jit
def converse(ontology: Record, table: Table, frame: Record, marks: Array, nbest: Array) -> None:
    """Update the frame from the hypotheses about the user's answer to `frame.spoken`."""
    is_said_again = begin_turn(ontology, frame, nbest)
    collect_terms(ontology, frame)
    frame.has_absent = frame.overflowed = 0
    bare_no = mentions = orders = 0.0
    for i in range(len(nbest)):
        act, score = nbest[i].act, nbest[i].score
        frame.labels[_weigh(ontology, table, frame, act, score).value] += score
        mentions += score * (act.count > 0)
        orders += score * _has_order(act)
        bare_no += score * (act.kind == Kind.NEGATE and act.count == 0)
        _note_clear_items(ontology, table, frame, marks, nbest, act)
    update_beliefs(ontology, frame)
    accept_wishes(ontology, frame)
    if orders > CLEAR:  # "the cheapest" means the first again, whatever has been offered since
        frame.search_changed, frame.is_new_search, frame.surveyed = 1, 1, 0
    frame.awaits |= mentions > CLEAR
    frame.declined = bare_no > SURE and frame.spoken.kind == Kind.REQMORE
    was_offer = frame.spoken_is_offer and frame.spoken.kind == Kind.INFORM and frame.spoken_row >= 0
    wants_another = frame.kinds[Kind.REQALTS.value] + bare_no * was_offer > CLEAR
    frame.wants_alternatives |= wants_another
    _update_subject(ontology, table, frame, marks)
    look_ahead(ontology, table, frame, marks)
    if ontology.num_transactions > 0:
        hear_transactions(ontology, table, frame, nbest)
    if is_said_again:
        acts.begin(frame.spoken, Kind.REPEAT)


@jit
def _weigh(ontology: Record, table: Table, frame: Record, act: Record, score: float) -> Method:
    """Take the wishes and the questions from one hypothesis, and return its method label."""
    questioned = questioned_slot(ontology, frame.spoken)
    if frame.spoken.kind == Kind.CONFIRM and frame.spoken.count > 0:
        questioned = frame.spoken.items[0].slot
    asks = states = False
    for i in range(act.count):
        item = act.items[i]
        slot = questioned if item.slot == NO_SLOT else 0 + item.slot
        if slot >= 0 and item.value == NO_VALUE:
            frame.requested[slot] = min(1.0, frame.requested[slot] + score)
            frame.slots[slot].asked += score
            asks = True
        elif slot >= 0 and _list_wishes(ontology, table, frame, act, i, slot, questioned):
            hear_wishes(ontology, table, frame, slot, frame.wishes, score)
            states = states or slot != ontology.name_slot
    is_answer = act.kind == Kind.AFFIRM or act.kind == Kind.NEGATE
    if is_answer and questioned >= 0 and not _has_wish(act, questioned):
        states = _hear_answer(ontology, table, frame, act, questioned, score) or states
    if act.kind == Kind.REQALTS:
        return Method.BY_ALTERNATIVES
    if act.kind == Kind.BYE:
        return Method.FINISHED
    if acts.value_of(act, ontology.name_slot) >= 0 or (asks and not states):
        return Method.BY_NAME
    return Method.BY_CONSTRAINTS if states else Method.NONE


@jit
def _has_order(act: Record) -> bool:
    for i in range(act.count):
        if act.items[i].op == Op.LOWEST or act.items[i].op == Op.HIGHEST:
            return True
    return False


@jit
def _has_wish(act: Record, slot: int) -> bool:
    for i in range(act.count):
        if act.items[i].slot in (slot, NO_SLOT) and act.items[i].value != NO_VALUE:
            return True
    return False


@jit
def _list_wishes(
    ontology: Record,
    table: Table,
    frame: Record,
    act: Record,
    start: int,
    slot: int,
    questioned: int,
) -> bool:
    """Put the act's wishes on `slot` into `frame.wishes`, if item `start` is the first of them."""
    wishes = frame.wishes
    wishes.count = 0
    for i in range(act.count):
        item = act.items[i]
        is_own = item.slot == slot or (item.slot == NO_SLOT and slot == questioned)
        if is_own and item.value != NO_VALUE:
            if i < start:
                return False
            is_refused_name = slot == ontology.name_slot and item.op == Op.NOT_EQUAL
            if not (is_refused_name or _is_absent(ontology, table, item)):
                acts.append(wishes, item)
                wishes.items[wishes.count - 1].slot = slot
    drop_stray_nearest(wishes)
    return bool(wishes.count > 0)


@jit
def _is_absent(ontology: Record, table: Table, item: Record) -> bool:
    """Whether it asks for a value that no row has."""
    if item.op != Op.EQUAL or not 0 <= item.slot < ontology.num_requestable:
        return False
    if item.value < 0 or item.slot > ontology.name_slot:
        return bool(item.value == UNKNOWN)
    start, stop = rows_with(ontology, table, item.slot, item.value)
    return start == stop


@jit
def _hear_answer(
    ontology: Record, table: Table, frame: Record, act: Record, slot: int, score: float
) -> bool:
    """A yes or a no: to a confirm, or to the request of a yes/no slot."""
    is_yes = act.kind == Kind.AFFIRM
    if frame.spoken.kind == Kind.CONFIRM:
        is_usable = _list_wishes(ontology, table, frame, frame.spoken, 0, slot, slot)
        condition = condition_of(frame, frame.wishes) if is_usable else NOTHING
        if condition != NOTHING and is_yes:
            support(frame, slot, condition, score)
        elif condition != NOTHING:
            hear_no(frame, slot, condition, score)
        return condition != NOTHING
    value = ontology.slots[slot].yes if is_yes else ontology.slots[slot].no
    if frame.spoken.kind != Kind.REQUEST or value == NO_VALUE:
        return False
    frame.wishes.count = 0
    acts.add(frame.wishes, slot, value)
    hear_wishes(ontology, table, frame, slot, frame.wishes, score)
    return True


@jit
def _note_clear_items(
    ontology: Record, table: Table, frame: Record, marks: Array, nbest: Array, act: Record
) -> None:
    """What has no belief, and counts once it is clear: refused names, and absent values."""
    for i in range(act.count):
        item = act.items[i]
        is_name = item.slot == ontology.name_slot
        if (
            is_name
            and item.op == Op.NOT_EQUAL
            and item.value >= 0
            and score_of(nbest, item) > CLEAR
        ):
            refuse_name(ontology, table, marks, item.value, True)
            frame.has_refusals, frame.surveyed = 1, 0
            subject = frame.subject
            if subject >= 0 and cell(ontology, table, subject, item.slot) == item.value:
                frame.subject, frame.wants_alternatives = -1, 1
                forget(ontology, frame, ontology.name_slot)
        elif is_name and item.value == DONTCARE and score_of(nbest, item) > CLEAR:
            for row in range(ontology.num_rows if frame.has_refusals else 0):
                mark(ontology, marks, row, REFUSED, False)
            frame.has_refusals = frame.surveyed = 0
        elif (
            not frame.has_absent
            and _is_absent(ontology, table, item)
            and score_of(nbest, item) > CLEAR
        ):
            frame.absent, frame.has_absent = item, not _has_other_choice(ontology, table, act, item)


@jit
def _has_other_choice(ontology: Record, table: Table, act: Record, item: Record) -> bool:
    for i in range(0 if ontology.slots[item.slot].is_list else act.count):
        other = act.items[i]
        is_value = other.op == Op.EQUAL and other.value != NO_VALUE and other.value != DONTCARE
        if other.slot == item.slot and is_value and not _is_absent(ontology, table, other):
            return True
    return False


@jit
def _update_subject(ontology: Record, table: Table, frame: Record, marks: Array) -> None:
    """A name makes its entity the subject, and does not outlive a new search."""
    name_slot, name = ontology.name_slot, frame.slots[ontology.name_slot]
    asks, frame.stated = False, 0
    for slot in range(ontology.num_requestable):
        asks = asks or (frame.slots[slot].asked > 0 and frame.requested[slot] > CLEAR)
        frame.stated |= slot != name_slot and frame.slots[slot].evidence >= CLEAR
    is_one_name = 0 <= name.v1 < COMPOUND
    is_named = name.evidence > 0 and is_one_name and is_accepted(ontology, frame, name_slot)
    is_searching = frame.search_changed or frame.wants_alternatives
    if frame.stated and not is_match(ontology, table, frame, marks, 0 + frame.subject):
        is_searching = True
    if is_named:
        refuse_name(ontology, table, marks, name.v1, False)
        row = row_named(ontology, table, frame, marks, 0 + name.v1)
        frame.subject_was_named |= row != frame.subject
        frame.subject, frame.wants_alternatives, frame.surveyed = row, 0, 0
        frame.subject_in_doubt = 0
    elif is_searching:
        forget(ontology, frame, name_slot)
        if frame.subject_was_named:
            frame.subject, frame.subject_was_named, frame.surveyed = -1, 0, 0
    frame.subject_in_doubt |= frame.has_absent
    frame.answer_due = frame.subject >= 0 and (is_named or (asks and not is_searching))
    if frame.has_absent and frame.absent.slot == name_slot:  # its questions go with it
        for slot in range(ontology.num_requestable):
            frame.requested[slot] *= frame.slots[slot].asked == 0
