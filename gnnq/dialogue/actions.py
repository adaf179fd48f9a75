"""The benchmark's summary actions, `summary-1`: their names, masks and full acts.

Each constraint slot has the three `Question`s, slot after slot. The `General` ones follow.
"""

from collections.abc import Sequence
from enum import IntEnum

from gnnq.dialogue import acts
from gnnq.dialogue.acts import NO_VALUE, Kind
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.informs import answer_by_name, believed_name, offer_alternative, offer_match
from gnnq.dialogue.lookup import Table
from gnnq.dialogue.state import Method


class Question(IntEnum):
    REQUEST = 0
    CONFIRM = 1
    SELECT = 2


class General(IntEnum):
    INFORM = 0
    INFORM_BYNAME = 1
    INFORM_ALTERNATIVES = 2
    BYE = 3
    REPEAT = 4
    REQMORE = 5
    RESTART = 6


QUESTIONS = len(Question)
GENERAL = len(General)
ENOUGH_ACCEPTED = 4


def action_names(constraints: Sequence[str]) -> tuple[str, ...]:
    questions = [f"{each.name.lower()}_{slot}" for slot in constraints for each in Question]
    return (*questions, *(each.name.lower() for each in General))


@rule
def question_action(slot: int, question: Question) -> int:
    return QUESTIONS * slot + question.value


@rule
def general_action(ontology: Record, general: General) -> int:
    return int(QUESTIONS * ontology.constraints + general.value)


@rule
def is_sensible(ontology: Record, state: Record, action: int) -> bool:
    """Whether the action is allowed when masks are on."""
    general = action - QUESTIONS * ontology.constraints
    if general < 0:
        known = state.slots[action // QUESTIONS]
        return bool((1.0, known.p1, known.p2)[action % QUESTIONS] > 0)
    has_offered = bool(state.last_offered != NO_VALUE)
    if general == General.INFORM:
        is_ready = state.accepted.count >= ENOUGH_ACCEPTED or not state.discriminable
        return bool(state.mode == Method.BY_CONSTRAINTS and is_ready)
    if general == General.INFORM_BYNAME:
        has_name = has_offered or believed_name(ontology, state) != NO_VALUE
        return bool(state.mode == Method.BY_NAME and has_name)
    if general == General.INFORM_ALTERNATIVES:
        return bool(state.wants_alternatives == 1 and has_offered)
    if general == General.BYE:
        return bool(state.mode == Method.FINISHED)
    return bool(general == General.REQMORE and has_offered)


@rule
def is_allowed(ontology: Record, state: Record, action: int) -> bool:
    general = action - QUESTIONS * ontology.constraints
    always_masked = general == General.REPEAT or general == General.RESTART
    is_masked = state.masks or always_masked or (general == General.BYE and state.mask_bye)
    return not is_masked or is_sensible(ontology, state, action)


@rule
def ask(state: Record, slot: int, question: int) -> None:
    act, known = state.spoken, state.slots[slot]
    if question == Question.REQUEST:
        acts.begin(act, Kind.REQUEST)
        acts.add(act, slot, NO_VALUE)
    else:
        acts.begin(act, Kind.CONFIRM if question == Question.CONFIRM else Kind.SELECT)
        acts.add(act, slot, known.v1)
        if question == Question.SELECT:
            acts.add(act, slot, known.v2)


@rule
def perform(ontology: Record, table: Table, state: Record, action: int) -> None:
    """Write the action's full act to `state.spoken`, which for `repeat` it holds already."""
    general = action - QUESTIONS * ontology.constraints
    if general < 0:
        ask(state, action // QUESTIONS, action % QUESTIONS)
    elif general == General.INFORM:
        offer_match(ontology, table, state, state.accepted, True)
    elif general == General.INFORM_BYNAME:
        answer_by_name(ontology, table, state)
    elif general == General.INFORM_ALTERNATIVES:
        state.wants_alternatives = 0
        offer_alternative(ontology, table, state)
    elif general == General.BYE:
        acts.begin(state.spoken, Kind.BYE)
    elif general == General.REQMORE:
        acts.begin(state.spoken, Kind.REQMORE)
    elif general == General.RESTART:
        acts.begin(state.spoken, Kind.NULL)
