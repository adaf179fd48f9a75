"""PyDial's handcrafted policy. It builds full acts, and knows no summary actions or masks."""

from gnnq.dialogue import acts
from gnnq.dialogue.actions import ENOUGH_ACCEPTED, ask
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, Kind
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.informs import answer_about, offer_alternative, offer_match
from gnnq.dialogue.search import discriminable, first_row_named, search
from gnnq.dialogue.state import Method, asked_count, thanked
from gnnq.dialogue.survey import sort_by_belief
from gnnq.dialogue.tables import Table
from gnnq.dialogue.typed_graph import Verb

SETTLED = 0.8
MOST_SEARCHED = 10  # on the benchmark, PyDial's search breaks off at this many accepted slots


@jit
def handcrafted(ontology: Record, table: Table, frame: Record) -> None:
    """Write the act of the first stage that has one to `frame.spoken`."""
    if not (
        _act_on_mode(ontology, table, frame)
        or _check_doubtful_slot(ontology, frame)
        or _inform_when_ready(ontology, table, frame)
        or _request_open_slot(ontology, frame)
    ):
        acts.begin(frame.spoken, Kind.REQMORE)


@jit
def _act_on_mode(ontology: Record, table: Table, frame: Record) -> bool:
    if frame.mode == Method.BY_CONSTRAINTS and frame.accepted.count >= ENOUGH_ACCEPTED:
        offer_match(ontology, table, frame, frame.accepted, False)
    elif frame.mode == Method.BY_ALTERNATIVES:
        offer_alternative(ontology, table, frame)
    elif frame.mode == Method.BY_NAME:
        return _named_answer(ontology, table, frame)
    elif frame.mode == Method.FINISHED:
        acts.begin(frame.spoken, Kind.BYE)
    elif thanked(frame) and frame.last_offered != NO_VALUE:
        acts.begin(frame.spoken, Kind.REQMORE)
    else:
        return False
    return True


@jit
def _named_answer(ontology: Record, table: Table, frame: Record) -> bool:
    known = frame.slots[ontology.name_slot]
    name = known.v1 if known.p1 >= SETTLED and known.v1 != DONTCARE else frame.last_offered
    row = -1 if name == NO_VALUE else first_row_named(ontology, table, name)
    if row >= 0:
        answer_about(ontology, table, frame, row)
    return row >= 0


@jit
def _check_doubtful_slot(ontology: Record, frame: Record) -> bool:
    for slot in range(ontology.num_constraints):
        known = frame.slots[slot]
        if 0.3 < known.p1 < SETTLED:
            is_close = known.p1 <= 0.6 and known.p1 - known.p2 < 0.2
            ask(frame, slot, Verb.SELECT.value if is_close else Verb.CONFIRM.value)
            return True
    return False


@jit
def _inform_when_ready(ontology: Record, table: Table, frame: Record) -> bool:
    query = frame.accepted
    is_ready = not frame.discriminable or query.count == ontology.num_constraints
    if ontology.benchmark and query.count >= MOST_SEARCHED:
        query = sort_by_belief(frame)
        query.count = MOST_SEARCHED
        is_ready = not discriminable(ontology, table, query, search(ontology, table, query))
        acts.copy(frame.accepted, query)
        query.count = MOST_SEARCHED - 1
    if not is_ready:
        return False
    just_offered = acts.offered_name(frame.spoken, ontology.name_slot) != NO_VALUE
    if just_offered and asked_count(ontology, frame) > 0:
        return _named_answer(ontology, table, frame)
    offer_match(ontology, table, frame, query, False)
    return True


@jit
def _request_open_slot(ontology: Record, frame: Record) -> bool:
    for slot in range(ontology.num_constraints):
        if frame.slots[slot].p1 < SETTLED:
            ask(frame, slot, Verb.REQUEST.value)
            return True
    return False
