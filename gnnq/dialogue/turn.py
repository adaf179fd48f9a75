"""The system's turn: listen, choose, speak. Live and simulated dialogues share it."""

from typing import NamedTuple

from gnnq.dialogue import state as frames
from gnnq.dialogue.actions import is_masked, is_sensible, perform
from gnnq.dialogue.beliefs import rank_values
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.listening import converse, note_subject
from gnnq.dialogue.conversation.promises import FREE, duty, is_reasonable
from gnnq.dialogue.conversation.prospects import accept_wishes, look_ahead
from gnnq.dialogue.conversation.replies import reply, restate
from gnnq.dialogue.handcrafted import handcrafted
from gnnq.dialogue.rule_policies import Builtin, heuristic, random_action
from gnnq.dialogue.tables import Table
from gnnq.dialogue.tracker import note_system_act, track, update_search
from gnnq.dialogue.typed_graph import Verb

RESTATE = -4  # in place of an action: say the last act again, as it is true now


class Side(NamedTuple):
    """The arrays of a `System`."""

    ontologies: Array  # [domains]
    table: Table
    actions: Array  # the typed graph's
    states: Array  # [lanes]
    frames: Array  # [lanes, domains]
    masks: Array  # [lanes, actions]
    marks: Array  # [lanes, bytes]: the rows that are seen and refused


@jit
def ontology_in_focus(side: Side, lane: int) -> Record:
    return side.ontologies[side.states[lane].focus]


@jit
def frame_in_focus(side: Side, lane: int) -> Record:
    return side.frames[lane, side.states[lane].focus]


@jit
def reset(side: Side, lane: int) -> None:
    state = side.states[lane]
    state.focus = 0
    for domain in range(len(side.ontologies)):
        side.frames[lane, domain].conversational = state.conversational
        frames.reset(side.ontologies[domain], side.frames[lane, domain])
    for byte in range(side.marks.shape[1] if state.conversational else 0):
        side.marks[lane, byte] = 0


@jit
def note_spoken(side: Side, lane: int) -> None:
    """Enter the system's act into the history, once it has gone out."""
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    note_system_act(ontology, frame)
    if frame.conversational:
        note_subject(ontology, side.table, frame, side.marks[lane])


@jit
def listen(side: Side, lane: int, nbest: Array) -> None:
    """Track the user's answer, and work out which actions are now allowed."""
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    if frame.conversational:
        converse(ontology, side.table, frame, side.marks[lane], nbest)
    else:
        track(ontology, side.table, frame, nbest)
    write_mask(side, lane)


@jit
def refresh(side: Side, lane: int) -> None:
    """Work out all that follows from the beliefs, after they were written from outside."""
    for domain in range(len(side.ontologies)):
        ontology, frame = side.ontologies[domain], side.frames[lane, domain]
        for slot in range(frames.tracked_slots(ontology, frame)):
            rank_values(ontology, frame, slot)
        if frame.conversational:
            frame.surveyed = 0
            accept_wishes(ontology, frame)
            look_ahead(ontology, side.table, frame, side.marks[lane])
        else:
            update_search(ontology, side.table, frame)
    write_mask(side, lane)


@jit
def write_mask(side: Side, lane: int) -> None:
    state, mask = side.states[lane], side.masks[lane]
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    due = duty(ontology, frame) if state.conversational else FREE
    for i in range(len(mask)):
        action = side.actions[i]
        if action.domain != state.focus or not is_masked(state, action.verb):
            mask[i] = action.domain == state.focus
        elif not state.conversational:
            mask[i] = is_sensible(ontology, frame, action)
        elif due == FREE:
            mask[i] = is_reasonable(ontology, frame, action)
        else:
            mask[i] = action.verb == due or action.verb == Verb.OFFER


@jit
def choose(side: Side, lane: int, action: int) -> int:
    """The summary action that a `Builtin` picks from the mask. Any other action stays as it is."""
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    if action == Builtin.HEURISTIC:
        return heuristic(ontology, side.table, frame, side.actions, side.masks[lane])
    return random_action(frame, side.masks[lane]) if action == Builtin.RANDOM else action


@jit
def speak(side: Side, lane: int, action: int) -> int:
    """Carry out a summary action or a `Builtin`'s choice, and return the action."""
    action = choose(side, lane, action)
    if action >= 0:
        side.states[lane].focus = side.actions[action].domain
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    if action == Builtin.HANDCRAFTED:
        handcrafted(ontology, side.table, frame)
    elif action == RESTATE:
        restate(ontology, side.table, frame)
    elif frame.conversational:
        reply(ontology, side.table, frame, side.actions[action])
    else:
        perform(ontology, side.table, frame, side.actions[action])
    return action
