"""The focus tracker: from the system's act and the user's n-best list to the next state."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, UNKNOWN, USER_KINDS, Kind
from gnnq.dialogue.beliefs import focus_update, is_accepted, rank_values, support
from gnnq.dialogue.compiled import Array, Record, rule
from gnnq.dialogue.lookup import Table, discriminable, search
from gnnq.dialogue.state import MAX_OFFERED, METHODS, Method, thanked, was_offered


@rule
def note_system_act(ontology: Record, state: Record) -> None:
    """Enter `state.spoken` into the history, once it has gone out."""
    act = state.spoken
    state.repeated = act.kind == Kind.REPEAT or acts.equal(act, state.previous)
    state.repeats += state.repeated
    if act.kind == Kind.REPEAT:
        return
    acts.copy(act, state.previous)
    name = acts.offered_name(act, ontology.name)
    state.new_offer = name != NO_VALUE and name != state.last_offered
    if name != NO_VALUE:
        _note_offer(state, name)
    elif acts.is_none_act(act):
        state.offered_count = state.surveyed = 0
    slot = questioned_slot(ontology, act)
    if slot != NO_SLOT and act.kind == Kind.REQUEST:
        state.slots[slot].requests = min(state.slots[slot].requests + 1, 100)
    elif slot != NO_SLOT:
        state.slots[slot].checks = min(state.slots[slot].checks + 1, 100)


@rule
def _note_offer(state: Record, name: int) -> None:
    if state.new_offer:
        state.offers += 1
        state.offer_refused = state.offer_pursued = state.surveyed = 0
    state.last_offered = name
    if not was_offered(state, name):
        state.offered[state.offered_count % MAX_OFFERED] = name
        state.offered_count += 1
        state.surveyed = 0
    for i in range(1, state.spoken.count):
        if state.spoken.items[i].slot >= 0:
            state.requested[state.spoken.items[i].slot] = 0


@rule
def questioned_slot(ontology: Record, act: Record) -> int:
    """The slot that a system act requests, confirms or offers a choice on, or `NO_SLOT`."""
    is_question = act.kind == Kind.REQUEST or act.kind == Kind.CONFIRM or act.kind == Kind.SELECT
    if is_question and act.count > 0 and 0 <= act.items[0].slot < ontology.informable:
        return int(act.items[0].slot)
    return NO_SLOT


@rule
def track(ontology: Record, table: Table, state: Record, nbest: Array) -> None:
    """Update the state from the hypotheses about the user's answer to `state.spoken`."""
    is_said_again = state.spoken.kind == Kind.REPEAT
    if is_said_again:  # so it answers the act before
        acts.copy(state.previous, state.spoken)
    state.turn += 1
    for kind in range(USER_KINDS):
        state.kinds[kind] = 0
    for slot in range(ontology.informable):
        state.slots[slot].evidence = state.slots[slot].switched = 0
    state.confidence = 0
    by_constraints = by_name = unlabelled = 0.0
    for i in range(len(nbest)):
        act, score = nbest[i].act, nbest[i].score
        state.kinds[act.kind] += score
        state.confidence = max(state.confidence, score)
        label = _weigh(ontology, state, act, score)
        by_constraints += score * (label == Method.BY_CONSTRAINTS)
        by_name += score * (label == Method.BY_NAME)
        unlabelled += score * (label == Method.NONE)
    state.mean_confidence += (state.confidence - state.mean_confidence) / state.turn
    state.offer_refused = min(1.0, state.offer_refused + state.kinds[Kind.REQALTS.value])
    state.offer_pursued = min(1.0, state.offer_pursued + state.kinds[Kind.REQUEST.value])
    _update_slots(ontology, state)
    _update_method(state, by_constraints, by_name, unlabelled)
    update_search(ontology, table, state)
    if state.mode == Method.BY_ALTERNATIVES and not thanked(state):
        state.wants_alternatives = 1
    if is_said_again:
        acts.begin(state.spoken, Kind.REPEAT)


@rule
def _weigh(ontology: Record, state: Record, act: Record, score: float) -> Method:
    """Take the evidence and the requests from one hypothesis, and return its method label."""
    stated = _collect_statements(ontology, state, act)
    statements, heard = state.scratch, state.spoken
    questioned = questioned_slot(ontology, heard)
    confirmed = heard.items[0].value if heard.kind == Kind.CONFIRM else NO_VALUE
    if act.kind == Kind.AFFIRM and questioned != NO_SLOT and _is_value(confirmed):
        if acts.find(statements, questioned) < 0:
            support(state, questioned, confirmed, score)
        stated = stated or act.count == 0
    for i in range(statements.count):
        item, overridden = statements.items[i], False
        for later in range(i + 1, statements.count):
            overridden = overridden or statements.items[later].slot == item.slot
        if not overridden:
            support(state, item.slot, item.value, score)
    asks = _note_requests(ontology, state, act, score)
    _note_doubts(ontology, state, act, score)
    if act.kind == Kind.REQALTS:
        return Method.BY_ALTERNATIVES
    if act.kind == Kind.BYE:
        return Method.FINISHED
    if acts.find(statements, ontology.name) >= 0:
        return Method.BY_NAME
    if stated:
        return Method.BY_CONSTRAINTS
    return Method.BY_NAME if asks else Method.NONE


@rule
def _is_value(value: int) -> bool:
    return value >= 0 or value == DONTCARE


@rule
def _collect_statements(ontology: Record, state: Record, act: Record) -> bool:
    """List the act's distinct statements in `state.scratch`, and say whether it made any."""
    statements, kind, stated = state.scratch, act.kind, False
    statements.count = 0
    asked = (
        questioned_slot(ontology, state.spoken) if state.spoken.kind == Kind.REQUEST else NO_SLOT
    )
    first = 0 if _carries_statements(kind) else 1 if _is_correction(act) else act.count
    for i in range(first, act.count):
        item = act.items[i]
        slot = asked if item.slot == NO_SLOT else item.slot
        stated = stated or (item.slot == NO_SLOT and item.value == DONTCARE)
        is_statement = 0 <= slot < ontology.informable and _is_value(item.value)
        if is_statement and not item.negated and acts.position(statements, slot, item.value) < 0:
            acts.add(statements, slot, item.value)
    if act.count == 0 and asked != NO_SLOT and (kind == Kind.AFFIRM or kind == Kind.NEGATE):
        answer = ontology.slots[asked].yes if kind == Kind.AFFIRM else ontology.slots[asked].no
        if answer != NO_VALUE:
            acts.add(statements, asked, answer)
    return stated or statements.count > 0


@rule
def _carries_statements(kind: int) -> bool:
    return kind in (
        Kind.INFORM.value,
        Kind.HELLO.value,
        Kind.AFFIRM.value,
        Kind.NEGATE.value,
        Kind.REQALTS.value,
        Kind.REQUEST.value,
    )


@rule
def _is_correction(act: Record) -> bool:
    """Whether the act is deny(s=wrong, s=right), with two different concrete values."""
    wrong, right = act.items[0], act.items[1]
    if act.kind != Kind.DENY or act.count != 2 or wrong.slot != right.slot:
        return False
    is_concrete = wrong.value >= 0 or wrong.value == UNKNOWN
    return bool(is_concrete and right.value >= 0 and wrong.value != right.value)


@rule
def _note_requests(ontology: Record, state: Record, act: Record, score: float) -> bool:
    """Raise the slots that the act asks about, and say whether there were any."""
    asks = False
    for i in range(act.count):
        item = act.items[i]
        if act.kind == Kind.CONFIRM:
            is_first = acts.position(act, item.slot, item.value) == i
            counts = item.value != NO_VALUE and item.slot < ontology.informable and is_first
        else:
            counts = act.kind == Kind.REQUEST and item.value == NO_VALUE
        if counts and item.slot >= 0:
            state.requested[item.slot] = min(1.0, state.requested[item.slot] + score)
            asks = True
    return asks


@rule
def _note_doubts(ontology: Record, state: Record, act: Record, score: float) -> None:
    """Keep what the focus rule ignores: a "no" to a confirm, a denial, a check of another value."""
    questioned = questioned_slot(ontology, state.spoken)
    is_no = act.kind == Kind.NEGATE and state.spoken.kind == Kind.CONFIRM
    is_indifferent = acts.find(act, NO_SLOT) >= 0 and state.spoken.kind == Kind.SELECT
    if questioned != NO_SLOT and (is_no or is_indifferent):
        state.slots[questioned].doubt += score
    elif act.count > 0 and (act.kind == Kind.DENY or act.kind == Kind.CONFIRM):
        item = act.items[0]
        if 0 <= item.slot < ontology.informable and item.value != NO_VALUE:
            known = state.slots[item.slot]
            is_top = known.p1 > 0 and item.value == known.v1
            if is_top == (act.kind == Kind.DENY):
                known.doubt += score


@rule
def _update_slots(ontology: Record, state: Record) -> None:
    questioned = questioned_slot(ontology, state.spoken)
    for slot in range(ontology.informable):
        known = state.slots[slot]
        if known.evidence > 0:
            focus_update(state, slot)
            rank_values(ontology, state, slot)
            known.doubt = 0.0 if known.switched else known.doubt * max(0.0, 1.0 - known.evidence)
            if slot != questioned:
                known.volunteered += (1.0 - known.volunteered) * known.evidence


@rule
def _update_method(state: Record, by_constraints: float, by_name: float, unlabelled: float) -> None:
    finished, by_alternatives = state.kinds[Kind.BYE.value], state.kinds[Kind.REQALTS.value]
    labelled = (0.0, by_constraints, by_name, finished, by_alternatives)
    method, top = state.method, Method.BY_CONSTRAINTS.value
    total = method[Method.NONE.value]
    for each in range(1, METHODS):
        method[each] = unlabelled * method[each] + labelled[each]
        total += method[each]
        if method[each] > method[top]:
            top = each
    for each in range(METHODS):
        method[each] /= max(total, 1.0)
    too_weak = top == Method.FINISHED and method[top] <= 0.5
    state.mode = Method.BY_CONSTRAINTS.value if too_weak else top


@rule
def update_search(ontology: Record, table: Table, state: Record) -> None:
    """List the accepted slots and, if they have changed, count their matches."""
    accepted = state.scratch
    acts.begin(accepted, state.accepted.kind)
    for slot in range(ontology.constraints):
        if is_accepted(ontology, state, slot):
            acts.add(accepted, slot, state.slots[slot].v1)
    state.search_changed = not acts.equal(accepted, state.accepted)
    if state.search_changed or state.matches < 0:
        acts.copy(accepted, state.accepted)
        state.matches = search(ontology, table, accepted)
        state.discriminable = discriminable(ontology, table, accepted, state.matches)
        state.surveyed = 0
