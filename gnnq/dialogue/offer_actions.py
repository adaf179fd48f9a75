"""The action set `offers-1`, of the restaurant task in Chen et al. (2017).

In order: `repeat`, `request` for each constraint slot, `confirm` and `select` for those and `name`,
and `offer_n` for each n up to the number of those slots. Three constraint slots make 16 actions.
"""

from collections.abc import Sequence

from gnnq.dialogue import acts
from gnnq.dialogue.actions import Question, ask
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, Kind
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.informs import answer_about, offer_alternative, offer_match
from gnnq.dialogue.lookup import Table, first_row_named, search
from gnnq.dialogue.state import Method, asked_count
from gnnq.dialogue.survey import sort_by_belief
from gnnq.dialogue.tracker import update_search

OFFER = len(Question)


def action_names(constraints: Sequence[str]) -> tuple[str, ...]:
    slots = [*constraints, "name"]
    return (
        "repeat",
        *(f"request_{slot}" for slot in constraints),
        *(f"{question}_{slot}" for question in ("confirm", "select") for slot in slots),
        *(f"offer_{n + 1}" for n in range(len(slots))),
    )


@rule
def _parts(ontology: Record, action: int) -> tuple[int, int]:
    """A `Question` and its slot, or `OFFER` and n - 1. `repeat` is a request for slot -1."""
    group, place = action // (ontology.constraints + 1), action % (ontology.constraints + 1)
    return group, place - int(group == Question.REQUEST)


@rule
def is_allowed(ontology: Record, state: Record, action: int) -> bool:
    """With masks on, nothing is checked or searched by that has not been heard."""
    group, place = _parts(ontology, action)
    if not state.masks or group == Question.REQUEST:
        return True
    if group == OFFER:
        return place == 0 or place < _list_constraints(ontology, state, state.scratch)
    return bool((state.slots[place].p1 if group == Question.CONFIRM else state.slots[place].p2) > 0)


@rule
def perform(ontology: Record, table: Table, state: Record, action: int) -> None:
    group, place = _parts(ontology, action)
    if action == 0:
        acts.begin(state.spoken, Kind.REPEAT)
    elif group == OFFER:
        _offer(ontology, table, state, place + 1)
        update_search(ontology, table, state)  # puts `state.accepted` back
    else:
        ask(state, place, group)


@rule
def _list_constraints(ontology: Record, state: Record, query: Record) -> int:
    """The supplement's B.1: every slot whose top value is likelier than "not mentioned"."""
    query.count = 0
    for slot in range(ontology.constraints + 1):
        if state.slots[slot].p1 > state.slots[slot].none:
            acts.add(query, slot, state.slots[slot].v1)
    return int(query.count)


@rule
def _offer(ontology: Record, table: Table, state: Record, n: int) -> None:
    """Speak of an entity that fits the n surest constraints.

    It is a new one if the user wants another. Otherwise it is the one that the user named, else the
    one last offered, as long as they fit, and any open questions about it are answered.
    """
    query = state.accepted
    _list_constraints(ontology, state, query)
    acts.copy(sort_by_belief(state), query)
    query.count = min(n, query.count)
    named = acts.value_of(query, ontology.name)
    is_named = named != NO_VALUE and named != DONTCARE and search(ontology, table, query) > 0
    acts.discard(query, ontology.name)
    if state.mode == Method.BY_ALTERNATIVES:
        state.wants_alternatives = 0
        offer_alternative(ontology, table, state)
    elif is_named and state.mode == Method.BY_NAME:
        answer_about(ontology, table, state, table.found[0])
    else:
        offer_match(ontology, table, state, query, True)
        name = acts.offered_name(state.spoken, ontology.name)
        if name != NO_VALUE and name == state.last_offered and asked_count(ontology, state) > 0:
            answer_about(ontology, table, state, first_row_named(ontology, table, name))
