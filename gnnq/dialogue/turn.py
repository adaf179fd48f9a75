"""The system's turn: listen, choose, speak. Live and simulated dialogues share it."""

from typing import NamedTuple

from gnnq.dialogue import state as frames
from gnnq.dialogue.actions import is_masked, is_sensible, perform
from gnnq.dialogue.acts import Kind
from gnnq.dialogue.beliefs import rank_values
from gnnq.dialogue.compiled import Array, Record, inline, jit
from gnnq.dialogue.conversation.focus import rank_domains
from gnnq.dialogue.conversation.listening import converse, note_subject
from gnnq.dialogue.conversation.promises import FREE, is_reasonable
from gnnq.dialogue.conversation.prospects import accept_wishes, look_ahead
from gnnq.dialogue.conversation.replies import reply, restate
from gnnq.dialogue.conversation.transactions import conclude
from gnnq.dialogue.handcrafted import handcrafted
from gnnq.dialogue.rule_policies import Builtin, heuristic, random_action
from gnnq.dialogue.tables import Table
from gnnq.dialogue.tracker import note_system_act, track, update_search
from gnnq.dialogue.typed_graph import Verb

# In place of an action: say the last act again as it is true now, or say how a call went.
RESTATE, SUCCEED, FAIL = -4, -5, -6


class Side(NamedTuple):
    """The arrays of a `System`."""

    ontologies: Array  # [domains]
    table: Table
    actions: Array  # the typed graph's
    states: Array  # [lanes]
    frames: Array  # [lanes, domains]
    masks: Array  # [lanes, actions]
    marks: Array  # [lanes, bytes]: the rows that are seen and refused


@inline
def ontology_in_focus(side: Side, lane: int) -> Record:
    return side.ontologies[side.states[lane].focus]


@inline
def frame_in_focus(side: Side, lane: int) -> Record:
    return side.frames[lane, side.states[lane].focus]


@inline
def reset(side: Side, lane: int) -> None:
    """Only the first frame is made ready. Any other is when the dialogue first touches it."""
    state = side.states[lane]
    state.focus = state.turn = 0
    state.has_focus, state.unclear = len(side.ontologies) == 1, len(side.ontologies) > 1
    for domain in range(len(side.ontologies)):
        side.frames[lane, domain].touched = 0
    _reset_frame(side, lane, 0)
    for byte in range(side.marks.shape[1] if state.conversational else 0):
        side.marks[lane, byte] = 0


@inline
def _reset_frame(side: Side, lane: int, domain: int) -> None:
    side.frames[lane, domain].conversational = side.states[lane].conversational
    frames.reset(side.ontologies[domain], side.frames[lane, domain])


@inline
def touch(side: Side, lane: int, domain: int) -> None:
    if not side.frames[lane, domain].touched and domain != side.states[lane].focus:
        _reset_frame(side, lane, domain)
    side.frames[lane, domain].touched = 1


@inline
def note_spoken(side: Side, lane: int) -> None:
    """Enter the system's act into the history, once it has gone out."""
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    note_system_act(ontology, frame)
    if frame.conversational:
        note_subject(ontology, side.table, frame, side.marks[lane])
        frame.agreement = 0
        side.states[lane].turn += 1


@inline
def listen(side: Side, lane: int, domain: int, nbest: Array) -> None:
    """Track what the user's answer says about one domain."""
    state, frame = side.states[lane], side.frames[lane, domain]
    if not state.unclear:
        touch(side, lane, domain)
    frame.heard_at = state.turn
    if frame.conversational:
        converse(side.ontologies[domain], side.table, frame, side.marks[lane], nbest)
    else:
        track(side.ontologies[domain], side.table, frame, nbest)


@inline
def refresh(side: Side, lane: int) -> None:
    """Work out all that follows from the beliefs, after they were written from outside."""
    for domain in range(len(side.ontologies)):
        ontology, frame = side.ontologies[domain], side.frames[lane, domain]
        if frame.touched or domain == side.states[lane].focus:
            for slot in range(frames.tracked_slots(ontology, frame)):
                rank_values(ontology, frame, slot)
            if frame.conversational:
                frame.surveyed = 0
                accept_wishes(ontology, frame)
                look_ahead(ontology, side.table, frame, side.marks[lane])
            else:
                update_search(ontology, side.table, frame)
    write_mask(side, lane)


@inline
def write_mask(side: Side, lane: int) -> None:
    """Work out which actions are now allowed."""
    state, mask = side.states[lane], side.masks[lane]
    if not state.conversational:
        ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
        for i in range(len(mask)):
            action = side.actions[i]
            mask[i] = not is_masked(state, action.verb) or is_sensible(ontology, frame, action)
    else:
        _keep_promises(side.ontologies, state, side.frames[lane], side.actions, mask)


@jit
def _keep_promises(
    ontologies: Array, state: Record, own: Array, actions: Array, mask: Array
) -> None:
    highest = rank_domains(ontologies, state, own)
    for i in range(len(mask)):
        action = actions[i]
        ontology, frame = ontologies[action.domain], own[action.domain]
        if frame.rank < highest or not is_masked(state, action.verb):
            mask[i] = frame.rank == highest
        elif frame.due == FREE:
            mask[i] = is_reasonable(ontology, frame, action)
        else:
            is_other = action.verb == Verb.CALL and action.slot != frame.intent
            mask[i] = (action.verb == frame.due and not is_other) or action.verb == Verb.OFFER


@inline
def choose(side: Side, lane: int, action: int) -> int:
    """The summary action that a `Builtin` picks from the mask. Any other action stays as it is."""
    mask = side.masks[lane]
    if action == Builtin.HEURISTIC:
        return heuristic(side.ontologies, side.table, side.frames[lane], side.actions, mask)
    return random_action(frame_in_focus(side, lane), mask) if action == Builtin.RANDOM else action


@inline
def speak(side: Side, lane: int, action: int) -> int:
    """Carry out a summary action or a `Builtin`'s choice, and return the action."""
    action = choose(side, lane, action)
    if action >= 0 and side.states[lane].conversational:
        _move_focus(side, lane, 0 + side.actions[action].domain)
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    if action == Builtin.HANDCRAFTED:
        handcrafted(ontology, side.table, frame)
    elif action == RESTATE:
        restate(ontology, side.table, frame)
    elif action == SUCCEED or action == FAIL:
        conclude(ontology, frame, action == SUCCEED)
    elif frame.conversational:
        reply(ontology, side.table, frame, side.actions[action])
        frame.awaits, frame.spoke_at = 0, side.states[lane].turn + 1
    else:
        perform(ontology, side.table, frame, side.actions[action])
    return action


@inline
def _move_focus(side: Side, lane: int, domain: int) -> None:
    state, left = side.states[lane], frame_in_focus(side, lane)
    if domain != state.focus:
        left.spoken.kind, left.spoken.count, left.agreement = (
            Kind.NULL,
            0,
            0,
        )  # nothing is open there
        touch(side, lane, domain)
        if side.frames[lane, domain].matches < 0:  # a host's mask has led where the user never was
            ontology, frame = side.ontologies[domain], side.frames[lane, domain]
            look_ahead(ontology, side.table, frame, side.marks[lane])
        state.focus = domain
    state.has_focus |= side.frames[lane, domain].touched
