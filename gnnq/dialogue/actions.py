"""Summary actions: when each is allowed, and the full act that it stands for."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import NO_VALUE, Kind
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.informs import answer_by_name, believed_name, offer_alternative, offer_match
from gnnq.dialogue.ranked_offers import list_constraints, offer_by_surest
from gnnq.dialogue.state import Method
from gnnq.dialogue.tables import Table
from gnnq.dialogue.typed_graph import Verb

ENOUGH_ACCEPTED = 4


@jit
def is_sensible(ontology: Record, frame: Record, action: Record) -> bool:
    """Whether the action is allowed when masks are on."""
    verb, has_offered = action.verb, bool(frame.last_offered != NO_VALUE)
    if verb == Verb.REQUEST or verb == Verb.PARDON:
        return True
    if verb == Verb.CONFIRM:
        return bool(frame.slots[action.slot].p1 > 0)
    if verb == Verb.SELECT:
        return bool(frame.slots[action.slot].p2 > 0)
    if verb == Verb.INFORM:
        is_ready = frame.accepted.count >= ENOUGH_ACCEPTED or not frame.discriminable
        return bool(frame.mode == Method.BY_CONSTRAINTS and is_ready)
    if verb == Verb.INFORM_BYNAME:
        has_name = has_offered or believed_name(ontology, frame) != NO_VALUE
        return bool(frame.mode == Method.BY_NAME and has_name)
    if verb == Verb.INFORM_ALTERNATIVES:
        return bool(frame.wants_alternatives == 1 and has_offered)
    if verb == Verb.OFFER:  # nothing is searched by that has not been heard
        return bool(action.slot <= max(1, list_constraints(ontology, frame, frame.scratch)))
    if verb == Verb.BYE:
        return bool(frame.mode == Method.FINISHED)
    return bool(verb == Verb.REQMORE and has_offered)


@jit
def is_masked(state: Record, verb: int) -> bool:
    """Whether actions with this verb are allowed only when they are sensible."""
    always = verb == Verb.REPEAT or verb == Verb.RESTART or verb >= Verb.CLARIFY.value
    return bool(state.masks or always or (verb == Verb.BYE and state.mask_bye))


@jit
def ask(frame: Record, slot: int, verb: int) -> None:
    act, known = frame.spoken, frame.slots[slot]
    if verb == Verb.REQUEST:
        acts.begin(act, Kind.REQUEST)
        acts.add(act, slot, NO_VALUE)
    else:
        acts.begin(act, Kind.CONFIRM if verb == Verb.CONFIRM else Kind.SELECT)
        acts.add(act, slot, known.v1)
        if verb == Verb.SELECT:
            acts.add(act, slot, known.v2)


@jit
def perform(ontology: Record, table: Table, frame: Record, action: Record) -> None:
    """Write the action's full act to `frame.spoken`, which for `repeat` it holds already."""
    verb = action.verb
    if verb == Verb.REQUEST or verb == Verb.CONFIRM or verb == Verb.SELECT:
        ask(frame, action.slot, verb)
    elif verb == Verb.INFORM:
        offer_match(ontology, table, frame, frame.accepted, True)
    elif verb == Verb.INFORM_BYNAME:
        answer_by_name(ontology, table, frame)
    elif verb == Verb.INFORM_ALTERNATIVES:
        frame.wants_alternatives = 0
        offer_alternative(ontology, table, frame)
    elif verb == Verb.OFFER:
        offer_by_surest(ontology, table, frame, action.slot)
    elif verb == Verb.BYE:
        acts.begin(frame.spoken, Kind.BYE)
    elif verb == Verb.REQMORE:
        acts.begin(frame.spoken, Kind.REQMORE)
    elif verb == Verb.PARDON:
        acts.begin(frame.spoken, Kind.REPEAT)
    elif verb == Verb.RESTART:
        acts.begin(frame.spoken, Kind.NULL)
