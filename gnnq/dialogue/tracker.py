"""The focus tracker: from the system's act and the user's n-best list to the next state."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, UNKNOWN, USER_KINDS, Kind, Op
from gnnq.dialogue.beliefs import focus_update, is_accepted, rank_values, support
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.search import discriminable, search
from gnnq.dialogue.state import MAX_OFFERED, METHODS, Method, thanked, tracked_slots, was_offered
from gnnq.dialogue.tables import Table


@jit
def note_system_act(ontology: Record, frame: Record) -> None:
    """Enter `frame.spoken` into the history, once it has gone out."""
    act = frame.spoken
    frame.repeated = act.kind == Kind.REPEAT or acts.equal(act, frame.previous)
    frame.repeats += frame.repeated
    if act.kind == Kind.REPEAT:
        return
    acts.copy(act, frame.previous)
    name = acts.offered_name(act, ontology.name_slot)
    frame.new_offer = name != NO_VALUE and name != frame.last_offered
    if name != NO_VALUE:
        _note_offer(frame, name)
    elif acts.is_none_act(act):
        frame.offered_count = frame.surveyed = 0
    slot = questioned_slot(ontology, act)
    if slot != NO_SLOT and act.kind == Kind.REQUEST:
        frame.slots[slot].requests = min(frame.slots[slot].requests + 1, 100)
    elif slot != NO_SLOT:
        frame.slots[slot].checks = min(frame.slots[slot].checks + 1, 100)


@jit
def _note_offer(frame: Record, name: int) -> None:
    if frame.new_offer:
        frame.offers += 1
        frame.offer_refused = frame.offer_pursued = frame.surveyed = 0
    frame.last_offered = name
    if not was_offered(frame, name):
        frame.offered[frame.offered_count % MAX_OFFERED] = name
        frame.offered_count += 1
        frame.surveyed = 0
    for i in range(1, frame.spoken.count):
        if frame.spoken.items[i].slot >= 0:
            frame.requested[frame.spoken.items[i].slot] = 0


@jit
def questioned_slot(ontology: Record, act: Record) -> int:
    """The slot that a system act requests, confirms or offers a choice on, or `NO_SLOT`."""
    is_question = act.kind == Kind.REQUEST or act.kind == Kind.CONFIRM or act.kind == Kind.SELECT
    slot = int(act.items[0].slot) if is_question and act.count > 0 else NO_SLOT
    has_belief = 0 <= slot < ontology.num_informable or slot >= ontology.num_requestable
    return slot if has_belief else NO_SLOT


@jit
def track(ontology: Record, table: Table, frame: Record, nbest: Array) -> None:
    """Update the frame from the hypotheses about the user's answer, in the benchmark's way."""
    is_said_again = begin_turn(ontology, frame, nbest)
    for i in range(len(nbest)):
        label = _weigh(ontology, frame, nbest[i].act, nbest[i].score)
        frame.labels[label.value] += nbest[i].score
    update_beliefs(ontology, frame)
    update_search(ontology, table, frame)
    if frame.mode == Method.BY_ALTERNATIVES and not thanked(frame):
        frame.wants_alternatives = 1
    if is_said_again:
        acts.begin(frame.spoken, Kind.REPEAT)


@jit
def begin_turn(ontology: Record, frame: Record, nbest: Array) -> bool:
    """Score the kinds of act. True after a `repeat`, when the turn answers the act before."""
    is_said_again = bool(frame.spoken.kind == Kind.REPEAT)
    if is_said_again:
        acts.copy(frame.previous, frame.spoken)
    frame.turn += 1
    for kind in range(USER_KINDS):
        frame.kinds[kind] = 0
    for label in range(METHODS):
        frame.labels[label] = 0
    for slot in range(tracked_slots(ontology, frame)):
        frame.slots[slot].evidence = frame.slots[slot].switched = frame.slots[slot].asked = 0
    frame.confidence = 0
    for i in range(len(nbest)):
        frame.kinds[nbest[i].act.kind] += nbest[i].score
        frame.confidence = max(frame.confidence, nbest[i].score)
    frame.mean_confidence += (frame.confidence - frame.mean_confidence) / frame.turn
    frame.offer_refused = min(1.0, frame.offer_refused + frame.kinds[Kind.REQALTS.value])
    frame.offer_pursued = min(1.0, frame.offer_pursued + frame.kinds[Kind.REQUEST.value])
    return is_said_again


@jit
def _weigh(ontology: Record, frame: Record, act: Record, score: float) -> Method:
    """Take the evidence and the requests from one hypothesis, and return its method label."""
    stated = _collect_statements(ontology, frame, act)
    statements, heard = frame.scratch, frame.spoken
    questioned = questioned_slot(ontology, heard)
    confirmed = heard.items[0].value if heard.kind == Kind.CONFIRM else NO_VALUE
    if act.kind == Kind.AFFIRM and questioned != NO_SLOT and _is_value(confirmed):
        if acts.find(statements, questioned) < 0:
            support(frame, questioned, confirmed, score)
        stated = stated or act.count == 0
    for i in range(statements.count):
        item, overridden = statements.items[i], False
        for later in range(i + 1, statements.count):
            overridden = overridden or statements.items[later].slot == item.slot
        if not overridden:
            support(frame, item.slot, item.value, score)
    asks = _note_requests(ontology, frame, act, score)
    note_doubts(ontology, frame, act, score)
    if act.kind == Kind.REQALTS:
        return Method.BY_ALTERNATIVES
    if act.kind == Kind.BYE:
        return Method.FINISHED
    if acts.find(statements, ontology.name_slot) >= 0:
        return Method.BY_NAME
    if stated:
        return Method.BY_CONSTRAINTS
    return Method.BY_NAME if asks else Method.NONE


@jit
def _is_value(value: int) -> bool:
    return value >= 0 or value == DONTCARE


@jit
def _collect_statements(ontology: Record, frame: Record, act: Record) -> bool:
    """List the act's distinct statements in `frame.scratch`, and say whether it made any."""
    statements, kind, stated = frame.scratch, act.kind, False
    statements.count = 0
    asked = (
        questioned_slot(ontology, frame.spoken) if frame.spoken.kind == Kind.REQUEST else NO_SLOT
    )
    first = 0 if _carries_statements(kind) else 1 if _is_correction(act) else act.count
    for i in range(first, act.count):
        item = act.items[i]
        slot = asked if item.slot == NO_SLOT else item.slot
        stated = stated or (item.slot == NO_SLOT and item.value == DONTCARE)
        is_statement = 0 <= slot < ontology.num_informable and _is_value(item.value)
        if is_statement and item.op == Op.EQUAL and acts.position(statements, slot, item.value) < 0:
            acts.add(statements, slot, item.value)
    if act.count == 0 and asked != NO_SLOT and (kind == Kind.AFFIRM or kind == Kind.NEGATE):
        answer = ontology.slots[asked].yes if kind == Kind.AFFIRM else ontology.slots[asked].no
        if answer != NO_VALUE:
            acts.add(statements, asked, answer)
    return stated or statements.count > 0


@jit
def _carries_statements(kind: int) -> bool:
    return kind in (
        Kind.INFORM.value,
        Kind.HELLO.value,
        Kind.AFFIRM.value,
        Kind.NEGATE.value,
        Kind.REQALTS.value,
        Kind.REQUEST.value,
    )


@jit
def _is_correction(act: Record) -> bool:
    """Whether the act is deny(s=wrong, s=right), with two different concrete values."""
    wrong, right = act.items[0], act.items[1]
    if act.kind != Kind.DENY or act.count != 2 or wrong.slot != right.slot:
        return False
    is_concrete = wrong.value >= 0 or wrong.value == UNKNOWN
    return bool(is_concrete and right.value >= 0 and wrong.value != right.value)


@jit
def _note_requests(ontology: Record, frame: Record, act: Record, score: float) -> bool:
    """Raise the slots that the act asks about, and say whether there were any."""
    asks = False
    for i in range(act.count):
        item = act.items[i]
        if act.kind == Kind.CONFIRM:
            is_first = acts.position(act, item.slot, item.value) == i
            counts = item.value != NO_VALUE and item.slot < ontology.num_informable and is_first
        else:
            counts = act.kind == Kind.REQUEST and item.value == NO_VALUE
        if counts and item.slot >= 0:
            frame.requested[item.slot] = min(1.0, frame.requested[item.slot] + score)
            asks = True
    return asks


@jit
def note_doubts(ontology: Record, frame: Record, act: Record, score: float) -> None:
    """Keep what the focus rule ignores: a "no" to a confirm, a denial, a check of another value."""
    questioned = questioned_slot(ontology, frame.spoken)
    is_no = act.kind == Kind.NEGATE and frame.spoken.kind == Kind.CONFIRM
    is_indifferent = acts.find(act, NO_SLOT) >= 0 and frame.spoken.kind == Kind.SELECT
    if questioned != NO_SLOT and (is_no or is_indifferent):
        frame.slots[questioned].doubt += score
    elif act.count > 0 and (act.kind == Kind.DENY or act.kind == Kind.CONFIRM):
        item = act.items[0]
        if 0 <= item.slot < ontology.num_informable and item.value != NO_VALUE:
            known = frame.slots[item.slot]
            is_top = known.p1 > 0 and item.value == known.v1
            if is_top == (act.kind == Kind.DENY):
                known.doubt += score


@jit
def update_beliefs(ontology: Record, frame: Record) -> None:
    """Apply the turn's evidence."""
    _update_method(frame)
    questioned = questioned_slot(ontology, frame.spoken)
    for slot in range(tracked_slots(ontology, frame)):
        known = frame.slots[slot]
        if known.evidence > 0:
            focus_update(frame, slot)
            rank_values(ontology, frame, slot)
            known.doubt = 0.0 if known.switched else known.doubt * max(0.0, 1.0 - known.evidence)
            if slot != questioned:
                known.volunteered += (1.0 - known.volunteered) * known.evidence


@jit
def _update_method(frame: Record) -> None:
    labelled, unlabelled = frame.labels, frame.labels[Method.NONE.value]
    method, top = frame.method, Method.BY_CONSTRAINTS.value
    total = method[Method.NONE.value]
    for each in range(1, METHODS):
        method[each] = unlabelled * method[each] + labelled[each]
        total += method[each]
        if method[each] > method[top]:
            top = each
    for each in range(METHODS):
        method[each] /= max(total, 1.0)
    too_weak = top == Method.FINISHED and method[top] <= 0.5
    frame.mode = Method.BY_CONSTRAINTS.value if too_weak else top


@jit
def update_search(ontology: Record, table: Table, frame: Record) -> None:
    """List the accepted slots and, if they have changed, count their matches."""
    accepted = frame.scratch
    acts.begin(accepted, frame.accepted.kind)
    for slot in range(ontology.num_constraints):
        if is_accepted(ontology, frame, slot):
            acts.add(accepted, slot, frame.slots[slot].v1)
    frame.search_changed = not acts.equal(accepted, frame.accepted)
    if frame.search_changed or frame.matches < 0:
        acts.copy(accepted, frame.accepted)
        frame.matches = search(ontology, table, accepted)
        frame.discriminable = discriminable(ontology, table, accepted, frame.matches)
        frame.surveyed = 0
