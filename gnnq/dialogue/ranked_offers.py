"""The `offer_n` of the action set `offers-1`, from Chen et al. (2017)."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_VALUE
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.informs import answer_about, offer_alternative, offer_match
from gnnq.dialogue.search import first_row_named, search
from gnnq.dialogue.state import Method, asked_count
from gnnq.dialogue.survey import sort_by_belief
from gnnq.dialogue.tables import Table
from gnnq.dialogue.tracker import update_search


@jit
def list_constraints(ontology: Record, frame: Record, query: Record) -> int:
    """The supplement's B.1: every slot whose top value is likelier than "not mentioned"."""
    query.count = 0
    for slot in range(ontology.num_constraints + 1):
        if frame.slots[slot].p1 > frame.slots[slot].none:
            acts.add(query, slot, frame.slots[slot].v1)
    return int(query.count)


@jit
def offer_by_surest(ontology: Record, table: Table, frame: Record, n: int) -> None:
    """Speak of an entity that fits the n surest constraints.

    It is a new one if the user wants another. Otherwise it is the one that the user named, else the
    one last offered, as long as they fit, and any open questions about it are answered.
    """
    query = frame.accepted
    list_constraints(ontology, frame, query)
    acts.copy(sort_by_belief(frame), query)
    query.count = min(n, query.count)
    named = acts.value_of(query, ontology.name_slot)
    is_named = named != NO_VALUE and named != DONTCARE and search(ontology, table, query) > 0
    acts.discard(query, ontology.name_slot)
    if frame.mode == Method.BY_ALTERNATIVES:
        frame.wants_alternatives = 0
        offer_alternative(ontology, table, frame)
    elif is_named and frame.mode == Method.BY_NAME:
        answer_about(ontology, table, frame, table.found[0])
    else:
        offer_match(ontology, table, frame, query, True)
        name = acts.offered_name(frame.spoken, ontology.name_slot)
        if name != NO_VALUE and name == frame.last_offered and asked_count(ontology, frame) > 0:
            answer_about(ontology, table, frame, first_row_named(ontology, table, name))
    update_search(ontology, table, frame)  # puts `frame.accepted` back
