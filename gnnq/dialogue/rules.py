"""Rule policies over summary actions, and the one place where the system decides and speaks."""

from enum import IntEnum

from gnnq.dialogue.action_sets import perform
from gnnq.dialogue.actions import (
    QUESTIONS,
    General,
    Question,
    general_action,
    is_sensible,
    question_action,
)
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.chance import below
from gnnq.dialogue.compiled import Array, Record, rule
from gnnq.dialogue.handcrafted import handcrafted
from gnnq.dialogue.lookup import Table
from gnnq.dialogue.state import Method, concrete_count
from gnnq.dialogue.survey import survey
from gnnq.dialogue.tracker import questioned_slot


class Rule(IntEnum):
    """Given in place of a summary action, these leave the choice to compiled rules."""

    HANDCRAFTED = -1
    HEURISTIC = -2
    RANDOM = -3


@rule
def choose(ontology: Record, table: Table, state: Record, action: int, mask: Array) -> int:
    """The summary action that a `Rule` picks from `mask`. Any other action stays as it is."""
    if action == Rule.HEURISTIC:
        return _heuristic(ontology, table, state, mask)
    return _random(state, mask) if action == Rule.RANDOM else action


@rule
def speak(ontology: Record, table: Table, state: Record, action: int, mask: Array) -> int:
    """Carry out a summary action or a `Rule`'s choice, and return the action."""
    action = choose(ontology, table, state, action, mask)
    if action == Rule.HANDCRAFTED:
        handcrafted(ontology, table, state)
    else:
        perform(ontology, table, state, action)
    return action


@rule
def _random(state: Record, mask: Array) -> int:
    allowed = 0
    for action in range(len(mask)):
        allowed += int(mask[action])
    skip = below(state.rng, allowed)
    for action in range(len(mask)):
        skip -= int(mask[action])
        if skip < 0:
            return action
    return 0


@rule
def _heuristic(ontology: Record, table: Table, state: Record, mask: Array) -> int:
    """The allowed action that is most pressing."""
    survey(ontology, table, state)
    best, highest = 0, -1.0
    for action in range(len(mask)):
        if mask[action]:
            urgency = _urgency(ontology, state, action)
            if urgency > highest:
                best, highest = action, urgency
    return best


@rule
def _urgency(ontology: Record, state: Record, action: int) -> float:
    """Serve the user's wish; else check a shaky value; else offer, or ask what tells most."""
    if action == general_action(ontology, General.INFORM):
        told = concrete_count(state) + state.accepted.count / 2  # a dontcare counts a third
        is_ready = not state.discriminable or told >= 4
        return 6.0 if is_ready else 3.0 if is_sensible(ontology, state, action) else 1.5
    if action == general_action(ontology, General.INFORM_ALTERNATIVES):
        return 9.0 if state.mode == Method.BY_ALTERNATIVES else 0.0
    if action == general_action(ontology, General.REQMORE):
        return 1.2 if is_sensible(ontology, state, action) and not state.repeated else 0.0
    if action > general_action(ontology, General.INFORM):
        return 9.0 if is_sensible(ontology, state, action) else 0.0
    slot = action // QUESTIONS
    known, accepted = state.slots[slot], is_accepted(ontology, state, slot)
    just_asked = slot == questioned_slot(ontology, state.spoken)
    if action == question_action(slot, Question.CONFIRM):
        return 8.0 - known.p1 if 0.3 < known.p1 < 0.55 and known.checks < 2 else 0.0
    if action == question_action(slot, Question.SELECT):
        return 0.0
    if accepted or known.entropy == 0 or known.requests >= 2:
        return (1.0 - known.p1) * (0.1 if just_asked else 1.0)
    return 4.0 + known.entropy / (1.0 + known.entropy) - 0.9 * known.requests
