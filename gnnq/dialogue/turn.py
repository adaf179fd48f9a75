"""The system's turn: listen, choose, speak. Live and simulated dialogues share it."""

from typing import NamedTuple

from gnnq.dialogue import state as frames
from gnnq.dialogue.actions import is_masked, is_sensible, perform
from gnnq.dialogue.beliefs import rank_values
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.handcrafted import handcrafted
from gnnq.dialogue.rule_policies import Builtin, heuristic, random_action
from gnnq.dialogue.tables import Table
from gnnq.dialogue.tracker import track, update_search


class Side(NamedTuple):
    """The arrays of a `System`."""

    ontologies: Array  # [domains]
    table: Table
    actions: Array  # the typed graph's
    states: Array  # [lanes]
    frames: Array  # [lanes, domains]
    masks: Array  # [lanes, actions]


@jit
def ontology_in_focus(side: Side, lane: int) -> Record:
    return side.ontologies[side.states[lane].focus]


@jit
def frame_in_focus(side: Side, lane: int) -> Record:
    return side.frames[lane, side.states[lane].focus]


@jit
def reset(side: Side, lane: int) -> None:
    side.states[lane].focus = 0
    for domain in range(len(side.ontologies)):
        frames.reset(side.ontologies[domain], side.frames[lane, domain])


@jit
def listen(side: Side, lane: int, nbest: Array) -> None:
    """Track the user's answer, and work out which actions are now allowed."""
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    track(ontology, side.table, frame, nbest)
    write_mask(side, lane)


@jit
def refresh(side: Side, lane: int) -> None:
    """Work out all that follows from the beliefs, after they were written from outside."""
    for domain in range(len(side.ontologies)):
        ontology, frame = side.ontologies[domain], side.frames[lane, domain]
        for slot in range(ontology.num_informable):
            rank_values(ontology, frame, slot)
        update_search(ontology, side.table, frame)
    write_mask(side, lane)


@jit
def write_mask(side: Side, lane: int) -> None:
    state, mask = side.states[lane], side.masks[lane]
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    for i in range(len(mask)):
        action = side.actions[i]
        mask[i] = action.domain == state.focus and (
            not is_masked(state, action.verb) or is_sensible(ontology, frame, action)
        )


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
    if action != Builtin.HANDCRAFTED:
        side.states[lane].focus = side.actions[action].domain
    ontology, frame = ontology_in_focus(side, lane), frame_in_focus(side, lane)
    if action == Builtin.HANDCRAFTED:
        handcrafted(ontology, side.table, frame)
    else:
        perform(ontology, side.table, frame, side.actions[action])
    return action
