"""The system's side of a batch of dialogues, and its compiled entry points."""

import numpy as np

from gnnq.dialogue import rules, state, tracker
from gnnq.dialogue.action_sets import ACTION_SETS, BENCHMARK_ACTIONS, action_names, write_mask
from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.beliefs import rank_values
from gnnq.dialogue.compiled import Array, kernel
from gnnq.dialogue.features import Layout, write_features
from gnnq.dialogue.lookup import Table, database, first_row_named
from gnnq.domain.domain import Domain


class System:
    """The states of `size` dialogues in one domain, and the actions that each allows."""

    def __init__(self, domain: Domain, size: int, action_set: str = BENCHMARK_ACTIONS) -> None:
        self.domain, self.actions = domain, action_names(action_set, domain.constraints)
        self.ontology, self.table = database(domain)
        self.states = np.zeros(size, state.STATE)
        self.states["action_set"] = ACTION_SETS.index(action_set)
        self.masks = np.zeros((size, len(self.actions)), np.bool_)

    def observe(self, layout: Layout, lanes: Array) -> Array:
        """The observations of the dialogues numbered in `lanes`, `[len(lanes), layout.width]`."""
        out = np.empty((len(lanes), layout.width), np.float32)
        _observe(self.ontology, self.table, self.states, self.masks, lanes, layout.code, out)
        return out

    def reset(self, lane: int) -> None:
        _reset(self.ontology, self.states, lane)
        self.refresh(lane)

    def listen(self, lane: int, nbest: Array) -> None:
        """Take the state's `spoken` act as said, and track the user's answer to it."""
        _listen(self.ontology, self.table, self.states, self.masks, lane, nbest)

    def refresh(self, lane: int) -> None:
        """Work out all that follows from the beliefs, after they were written from outside."""
        _refresh(self.ontology, self.table, self.states, self.masks, lane)

    def beliefs(self, lane: int) -> dict[str, dict[str, float]]:
        """`{slot: {value: probability}}`, strongest first, without zeros or "not mentioned"."""
        slots, known = self.domain.slots, self.states[lane]
        beliefs: dict[str, dict[str, float]] = {name: {} for name in self.domain.informable}
        listed = known["beliefs"][: known["belief_count"]].tolist()
        for p, _, value, slot in sorted(listed, reverse=True):
            word = "dontcare" if value == DONTCARE else slots[slot].words[value]
            beliefs[slots[slot].name][word] = p
        return beliefs

    def record_named(self, name: int) -> dict[str, str] | None:
        """The first row with this name, if there is one."""
        row = first_row_named(self.ontology[0], self.table, name) if name >= 0 else -1
        return self.domain.record(row) if row >= 0 else None

    def choose(self, lanes: Array, actions: Array) -> Array:
        """`actions`, with each `Rule` replaced by its choice. Nothing is said."""
        actions = actions.astype(np.int64)
        _choose(self.ontology, self.table, self.states, self.masks, lanes, actions)
        return actions

    def speak(self, lane: int, action: int) -> int:
        """Carry out a summary action or a `Rule`, and return the action taken."""
        return _speak(self.ontology, self.table, self.states, self.masks, lane, int(action))


@kernel
def _observe(
    ontology: Array, table: Table, states: Array, masks: Array, lanes: Array, code: int, out: Array
) -> None:
    for i in range(len(lanes)):
        write_features(ontology[0], table, states[lanes[i]], code, masks[lanes[i]], out[i])


@kernel
def _reset(ontology: Array, states: Array, lane: int) -> None:
    state.reset(ontology[0], states[lane])


@kernel
def _listen(
    ontology: Array, table: Table, states: Array, masks: Array, lane: int, nbest: Array
) -> None:
    if states[lane].turn > 0 or states[lane].spoken.count > 0:
        tracker.note_system_act(ontology[0], states[lane])
    tracker.track(ontology[0], table, states[lane], nbest)
    write_mask(ontology[0], states[lane], masks[lane])


@kernel
def _refresh(ontology: Array, table: Table, states: Array, masks: Array, lane: int) -> None:
    for slot in range(ontology[0].informable):
        rank_values(ontology[0], states[lane], slot)
    tracker.update_search(ontology[0], table, states[lane])
    write_mask(ontology[0], states[lane], masks[lane])


@kernel
def _choose(
    ontology: Array, table: Table, states: Array, masks: Array, lanes: Array, actions: Array
) -> None:
    for i in range(len(lanes)):
        actions[i] = rules.choose(ontology[0], table, states[lanes[i]], actions[i], masks[lanes[i]])


@kernel
def _speak(
    ontology: Array, table: Table, states: Array, masks: Array, lane: int, action: int
) -> int:
    return rules.speak(ontology[0], table, states[lane], action, masks[lane])
