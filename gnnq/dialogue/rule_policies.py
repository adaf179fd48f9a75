"""The built-in rule policies over summary actions."""

from enum import IntEnum

from gnnq.dialogue.actions import is_sensible
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation import heuristic as conversation
from gnnq.dialogue.rng import below
from gnnq.dialogue.state import Method, concrete_count
from gnnq.dialogue.survey import survey
from gnnq.dialogue.tables import Table
from gnnq.dialogue.tracker import questioned_slot
from gnnq.dialogue.typed_graph import Verb


class Builtin(IntEnum):
    """Given in place of a summary action, these leave the choice to compiled rules."""

    HANDCRAFTED = -1
    HEURISTIC = -2
    RANDOM = -3


@jit
def random_action(frame: Record, mask: Array) -> int:
    allowed = 0
    for action in range(len(mask)):
        allowed += int(mask[action])
    skip = below(frame.rng, allowed)
    for action in range(len(mask)):
        skip -= int(mask[action])
        if skip < 0:
            return action
    return 0


@jit
def heuristic(ontologies: Array, table: Table, frames: Array, actions: Array, mask: Array) -> int:
    """The allowed action that is most pressing."""
    best, highest = 0, -1.0
    for i in range(len(mask)):
        if mask[i]:
            ontology, frame = ontologies[actions[i].domain], frames[actions[i].domain]
            if frame.conversational:
                urgency = conversation.urgency(ontology, frame, actions[i])
            else:
                survey(ontology, table, frame)
                urgency = _urgency(ontology, frame, actions[i])
            if urgency > highest:
                best, highest = i, urgency
    return best


@jit
def _urgency(ontology: Record, frame: Record, action: Record) -> float:
    """Serve the user's wish; else check a shaky value; else offer, or ask what tells most."""
    if action.verb == Verb.INFORM:
        told = concrete_count(frame) + frame.accepted.count / 2  # a dontcare counts a third
        is_ready = not frame.discriminable or told >= 4
        return 6.0 if is_ready else 3.0 if is_sensible(ontology, frame, action) else 1.5
    if action.verb == Verb.INFORM_ALTERNATIVES:
        return 9.0 if frame.mode == Method.BY_ALTERNATIVES else 0.0
    if action.verb == Verb.REQMORE:
        return 1.2 if is_sensible(ontology, frame, action) and not frame.repeated else 0.0
    if action.verb > Verb.INFORM.value:
        return 9.0 if is_sensible(ontology, frame, action) else 0.0
    slot = action.slot
    known, accepted = frame.slots[slot], is_accepted(ontology, frame, slot)
    just_asked = slot == questioned_slot(ontology, frame.spoken)
    if action.verb == Verb.CONFIRM:
        return 8.0 - known.p1 if 0.3 < known.p1 < 0.55 and known.checks < 2 else 0.0
    if action.verb == Verb.SELECT:
        return 0.0
    if accepted or known.entropy == 0 or known.requests >= 2:
        return (1.0 - known.p1) * (0.1 if just_asked else 1.0)
    return 4.0 + known.entropy / (1.0 + known.entropy) - 0.9 * known.requests
