"""The system's side of a batch of dialogues, and its compiled entry points."""

import numpy as np

from gnnq.catalog.settings import FEATURE_SETS
from gnnq.custom import label
from gnnq.dialogue import turn
from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.compiled import Array, Record, kernel
from gnnq.dialogue.features import widths, write_features
from gnnq.dialogue.layout import Features, Layout
from gnnq.dialogue.search import first_row_named
from gnnq.dialogue.state import FRAME, STATE
from gnnq.dialogue.tables import tables_of
from gnnq.dialogue.tracker import note_system_act
from gnnq.dialogue.turn import Side
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS, NODE_VERBS, NodeType, graph_of
from gnnq.domain.domain import Domain
from gnnq.errors import GnnqError, unknown

MAX_WIDTH = 20_000
GENERAL = len(NODE_VERBS[NodeType.INDEPENDENT])


class System:
    """What the system knows in `size` dialogues, each in a lane. It holds nothing of the users.

    Attributes:
        domain: What the dialogues are about.
        graph: Its typed graph.
        actions: The names of the summary actions.
        states: A `STATE` for each lane.
        frames: A `FRAME` for each lane and domain.
        masks: Which actions are allowed, `[lanes, actions]`.
    """

    def __init__(self, domain: Domain, size: int, action_set: str = BENCHMARK_ACTIONS) -> None:
        self.domain, self.action_set = domain, action_set
        self.graph = graph_of(domain, action_set)
        self.actions = self.graph.action_names
        self.states = np.zeros(size, STATE)
        self.frames = np.zeros((size, len(domain.parts)), FRAME)
        self.masks = np.zeros((size, len(self.actions)), np.bool_)
        self.arrays = {"states": self.states, "frames": self.frames, "masks": self.masks}
        self.side = Side(*tables_of(domain), self.graph.actions, *self.arrays.values())
        self._bytes = [array.view(np.uint8) for array in self.arrays.values()]
        self._layouts: dict[Features, Layout] = {}

    def layout(self, features: Features) -> Layout:
        """The shape of the observations that a feature set, or your own function, gives."""
        if features not in self._layouts:
            self._layouts[features] = Layout(features, self._widths(features), self.graph)
        return self._layouts[features]

    def _widths(self, features: Features) -> tuple[int, ...]:
        if not isinstance(features, str):
            blank = System(self.domain, 1, self.action_set)
            blank.reset(0)
            return tuple(x.shape[2] for x in blank._own_features(features, np.arange(1)))
        if features not in FEATURE_SETS:
            raise unknown("feature set", features, FEATURE_SETS)
        if features == "plus-1" and self.action_set != BENCHMARK_ACTIONS:
            raise GnnqError(f"The features plus-1 go only with the action set {BENCHMARK_ACTIONS}.")
        if (found := widths(features, self.domain))[0] > MAX_WIDTH:
            raise GnnqError(
                f"The flat vector of {self.domain.name} would have {found[0]:,} entries, and the "
                f"limit is {MAX_WIDTH:,}. Use a graph recipe such as gnn-plus (features plus-1)."
            )
        return found

    def observe(self, features: Features, lanes: Array) -> Array:
        """The observations of the dialogues numbered in `lanes`, `[len(lanes), width]`."""
        if not isinstance(features, str):
            parts = self._own_features(features, lanes)
            return np.concatenate([x.reshape(len(lanes), -1) for x in parts], axis=1)
        layout = self.layout(features)
        out = np.empty((len(lanes), layout.width), np.float32)
        _observe(self.side, lanes, FEATURE_SETS.index(features), layout.spans, out)
        return out

    def node_features(self, features: Features, lanes: Array) -> list[Array]:
        """The same observations as a `[len(lanes), nodes, width]` array for each node type."""
        return self.layout(features).split(self.observe(features, lanes))

    def _own_features(self, function: Features, lanes: Array) -> list[Array]:
        assert callable(function)
        parts = [np.asarray(x, np.float32) for x in function(self, lanes)]
        expected = [(len(lanes), count) for count in self.graph.counts]
        if [x.shape[:-1] for x in parts] != expected:
            raise GnnqError(
                f"The features {label(function)} should be one array for each node type, of the "
                f"shapes {', '.join(f'({n}, {m}, width)' for n, m in expected)}. "
                f"Got {', '.join(str(x.shape) for x in parts[:4])}."
            )
        if not all(np.isfinite(x).all() for x in parts):
            raise GnnqError(f"The features {label(function)} are not all finite.")
        return parts

    def save(self) -> list[Array]:
        """A copy of all that changes, for `restore` within this process."""
        return [array.copy() for array in self._bytes]

    def restore(self, saved: list[Array]) -> None:
        for array, copy in zip(self._bytes, saved, strict=True):
            array[:] = copy

    def frame(self, lane: int) -> Record:
        """The frame of the domain in focus."""
        return self.frames[lane, self.states["focus"][lane]]

    def reset(self, lane: int) -> None:
        _refresh(self.side, lane, True)

    def refresh(self, lane: int) -> None:
        """Work out all that follows from the beliefs, after they were written from outside."""
        _refresh(self.side, lane, False)

    def listen(self, lane: int, nbest: Array) -> None:
        """Take the `spoken` act as said, and track the user's answer to it."""
        _listen(self.side, lane, nbest)

    def choose(self, lanes: Array, actions: Array) -> Array:
        """`actions`, with each `Builtin` replaced by its choice. Nothing is said."""
        actions = actions.astype(np.int64)
        _choose(self.side, lanes, actions)
        return actions

    def speak(self, lane: int, action: int) -> int:
        """Carry out a summary action or a `Builtin`, and return the action taken."""
        return _speak(self.side, lane, int(action))

    def beliefs(self, lane: int, domain: int = 0) -> dict[str, dict[str, float]]:
        """`{slot: {value: probability}}`, strongest first, without zeros or "not mentioned"."""
        part, frame = self.domain.parts[domain], self.frames[lane, domain]
        beliefs: dict[str, dict[str, float]] = {name: {} for name in part.informable}
        listed = frame["beliefs"][: frame["belief_count"]].tolist()
        for p, _, value, slot in sorted(listed, reverse=True):
            word = "dontcare" if value == DONTCARE else part.slots[slot].words[value]
            beliefs[part.slots[slot].name][word] = p
        return beliefs

    def record_named(self, name: int, domain: int = 0) -> dict[str, str] | None:
        """The first row with this name, if there is one."""
        ontology = self.side.ontologies[domain]
        row = first_row_named(ontology, self.side.table, name) if name >= 0 else -1
        return self.domain.parts[domain].record(row) if row >= 0 else None


@kernel
def _observe(side: Side, lanes: Array, code: int, spans: Array, out: Array) -> None:
    for i in range(len(lanes)):
        for domain in range(len(spans)):
            ontology, frame = side.ontologies[domain], side.frames[lanes[i], domain]
            x_i = out[i, spans[domain, 0, 0] : spans[domain, 0, 1]]
            x_s = out[i, spans[domain, 1, 0] : spans[domain, 1, 1]]
            mask = side.masks[lanes[i], GENERAL * (domain - len(spans)) :]
            write_features(ontology, side.table, frame, code, mask, x_i, x_s)


@kernel
def _refresh(side: Side, lane: int, reset: bool) -> None:
    if reset:
        turn.reset(side, lane)
    turn.refresh(side, lane)


@kernel
def _listen(side: Side, lane: int, nbest: Array) -> None:
    ontology, frame = turn.ontology_in_focus(side, lane), turn.frame_in_focus(side, lane)
    if frame.turn > 0 or frame.spoken.count > 0:
        note_system_act(ontology, frame)
    turn.listen(side, lane, nbest)


@kernel
def _choose(side: Side, lanes: Array, actions: Array) -> None:
    for i in range(len(lanes)):
        actions[i] = turn.choose(side, lanes[i], actions[i])


@kernel
def _speak(side: Side, lane: int, action: int) -> int:
    return turn.speak(side, lane, action)
