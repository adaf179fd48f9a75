"""PyDial's handcrafted policy. It builds full acts, and knows no summary actions or masks."""

from gnnq.dialogue import acts
from gnnq.dialogue.actions import ENOUGH_ACCEPTED, Question, ask
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, Kind
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.informs import answer_about, offer_alternative, offer_match
from gnnq.dialogue.lookup import Table, discriminable, first_row_named, search
from gnnq.dialogue.state import Method, asked_count, thanked
from gnnq.dialogue.survey import sort_by_belief

SETTLED = 0.8
MOST_SEARCHED = 10  # on the benchmark, PyDial's search breaks off at this many accepted slots


@rule
def handcrafted(ontology: Record, table: Table, state: Record) -> None:
    """Write the act of the first stage that has one to `state.spoken`."""
    if not (
        _act_on_mode(ontology, table, state)
        or _check_doubtful_slot(ontology, state)
        or _inform_when_ready(ontology, table, state)
        or _request_open_slot(ontology, state)
    ):
        acts.begin(state.spoken, Kind.REQMORE)


@rule
def _act_on_mode(ontology: Record, table: Table, state: Record) -> bool:
    if state.mode == Method.BY_CONSTRAINTS and state.accepted.count >= ENOUGH_ACCEPTED:
        offer_match(ontology, table, state, state.accepted, False)
    elif state.mode == Method.BY_ALTERNATIVES:
        offer_alternative(ontology, table, state)
    elif state.mode == Method.BY_NAME:
        return _named_answer(ontology, table, state)
    elif state.mode == Method.FINISHED:
        acts.begin(state.spoken, Kind.BYE)
    elif thanked(state) and state.last_offered != NO_VALUE:
        acts.begin(state.spoken, Kind.REQMORE)
    else:
        return False
    return True


@rule
def _named_answer(ontology: Record, table: Table, state: Record) -> bool:
    known = state.slots[ontology.name]
    name = known.v1 if known.p1 >= SETTLED and known.v1 != DONTCARE else state.last_offered
    row = -1 if name == NO_VALUE else first_row_named(ontology, table, name)
    if row >= 0:
        answer_about(ontology, table, state, row)
    return row >= 0


@rule
def _check_doubtful_slot(ontology: Record, state: Record) -> bool:
    for slot in range(ontology.constraints):
        known = state.slots[slot]
        if 0.3 < known.p1 < SETTLED:
            is_close = known.p1 <= 0.6 and known.p1 - known.p2 < 0.2
            ask(state, slot, Question.SELECT.value if is_close else Question.CONFIRM.value)
            return True
    return False


@rule
def _inform_when_ready(ontology: Record, table: Table, state: Record) -> bool:
    query = state.accepted
    is_ready = not state.discriminable or query.count == ontology.constraints
    if ontology.benchmark and query.count >= MOST_SEARCHED:
        query = sort_by_belief(state)
        query.count = MOST_SEARCHED
        is_ready = not discriminable(ontology, table, query, search(ontology, table, query))
        acts.copy(state.accepted, query)
        query.count = MOST_SEARCHED - 1
    if not is_ready:
        return False
    just_offered = acts.offered_name(state.spoken, ontology.name) != NO_VALUE
    if just_offered and asked_count(ontology, state) > 0:
        return _named_answer(ontology, table, state)
    offer_match(ontology, table, state, query, False)
    return True


@rule
def _request_open_slot(ontology: Record, state: Record) -> bool:
    for slot in range(ontology.constraints):
        if state.slots[slot].p1 < SETTLED:
            ask(state, slot, Question.REQUEST.value)
            return True
    return False
