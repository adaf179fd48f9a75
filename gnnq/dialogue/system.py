"""The system's side of a batch of dialogues, and its compiled entry points."""

from collections.abc import Iterator, Sequence

import numpy as np

from gnnq.catalog.settings import FEATURE_SETS
from gnnq.custom import label
from gnnq.dialogue import turn
from gnnq.dialogue.acts import HYPOTHESIS, UNKNOWN, Op
from gnnq.dialogue.compiled import Array, Record, kernel
from gnnq.dialogue.conversation.marks import ROWS_PER_BYTE
from gnnq.dialogue.features import TASKS, widths, write_features
from gnnq.dialogue.layout import Features, Layout
from gnnq.dialogue.notation import Coded, condition_text
from gnnq.dialogue.search import search
from gnnq.dialogue.state import COMPOUND, FRAME, STATE
from gnnq.dialogue.tables import rows_with, tables_of
from gnnq.dialogue.task_features import add_task_features, write_parameters, write_transactions
from gnnq.dialogue.turn import Side
from gnnq.dialogue.typed_graph import (
    BENCHMARK_ACTIONS,
    NODE_VERBS,
    TASK_ACTIONS,
    NodeType,
    graph_of,
)
from gnnq.domain.domain import Domain
from gnnq.errors import GnnqError, unknown

MAX_WIDTH = 20_000
GENERAL = len(NODE_VERBS[NodeType.INDEPENDENT])
NOTE, TRACK, MASK = 1, 2, 4  # the steps of listening
UNSAID = np.zeros(0, HYPOTHESIS)


class System:
    """What the system knows in `size` dialogues, each in a lane. It holds nothing of the users.

    Attributes:
        domain: What the dialogues are about.
        graph: Its typed graph.
        actions: The names of the summary actions.
        states: A `STATE` for each lane.
        frames: A `FRAME` for each lane and domain.
        masks: Which actions are allowed, `[lanes, actions]`.
        marks: Which rows each user has seen and refused.
    """

    def __init__(self, domain: Domain, size: int, action_set: str = BENCHMARK_ACTIONS) -> None:
        self.domain, self.action_set = domain, action_set
        self.graph = graph_of(domain, action_set)
        self.actions = self.graph.action_names
        self.states = np.zeros(size, STATE)
        self.frames = np.zeros((size, len(domain.parts)), FRAME)
        self.masks = np.zeros((size, len(self.actions)), np.bool_)
        self.marks = np.zeros((size, sum(map(len, domain.parts)) // ROWS_PER_BYTE + 1), np.uint8)
        self.arrays = {name: getattr(self, name) for name in ("states", "frames", "masks", "marks")}
        self.side = Side(*tables_of(domain), self.graph.actions, *self.arrays.values())
        self._bytes = [array.view(np.uint8) for array in (self.states, self.masks, self.marks)]
        self._frame_bytes = self.frames[..., None].view(np.uint8)
        self._layouts: dict[Features, Layout] = {}

    def layout(self, features: Features) -> Layout:
        """The shape of the observations that a feature set, or your own function, gives."""
        if features not in self._layouts:
            self._layouts[features] = Layout(features, self._widths(features), self.graph)
        return self._layouts[features]

    def _widths(self, features: Features) -> tuple[int, ...]:
        if not isinstance(features, str):
            blank = System(self.domain, 1, self.action_set)
            blank.states["conversational"] = self.domain.is_task
            blank.reset(0)
            return tuple(x.shape[2] for x in blank._own_features(features, np.arange(1)))
        if features not in FEATURE_SETS:
            raise unknown("feature set", features, FEATURE_SETS)
        if self.domain.is_task and features != "tasks-1":
            raise GnnqError(
                f"The features {features} cover one table without transactions, and not "
                f"{self.domain.name}. Use the recipe gnn-tasks (features tasks-1)."
            )
        needed = {"plus-1": BENCHMARK_ACTIONS, "tasks-1": TASK_ACTIONS}.get(features)
        if not self.domain.is_task and self.action_set != (needed or self.action_set):
            raise GnnqError(f"The features {features} go only with the action set {needed}.")
        if self.action_set == TASK_ACTIONS and features != "tasks-1":
            raise GnnqError(f"The action set {TASK_ACTIONS} goes only with the features tasks-1.")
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
        out = (np.zeros if self.domain.domains else np.empty)(
            (len(lanes), layout.width), np.float32
        )
        first = len(NODE_VERBS[NodeType.SLOT]) * self.graph.counts[NodeType.SLOT]
        _observe(self.side, lanes, FEATURE_SETS.index(features), layout.spans, first, out)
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
        """A copy of all that has changed, for `restore` within this process."""
        used = self.frames["touched"].max(0) > 0
        used[self.states["focus"]] = True
        return [used, self._frame_bytes[:, used], *(array.copy() for array in self._bytes)]

    def restore(self, saved: list[Array]) -> None:
        used, self._frame_bytes[:, used], *others = saved
        self.frames["touched"][:, ~used] = 0
        for array, copy in zip(self._bytes, others, strict=True):
            array[:] = copy

    def frame(self, lane: int) -> Record:
        """The frame of the domain in focus."""
        return self.frames[lane, self.states["focus"][lane]]

    def reset(self, lane: int) -> None:
        _refresh(self.side, lane, True)

    def refresh(self, lane: int) -> None:
        """Work out all that follows from the beliefs, after they were written from outside."""
        _refresh(self.side, lane, False)

    def listen(
        self, lane: int, nbest: Array = UNSAID, domain: int = 0, steps: int = NOTE | TRACK | MASK
    ) -> None:
        """Take the `spoken` act as said, track the user's answer to it, and write the mask.

        For an answer about several domains, these are separate `steps`.
        """
        _listen(self.side, lane, domain, nbest, steps)

    def touch(self, lane: int, domain: int) -> None:
        """Make the domain's frame ready to be written from outside."""
        _listen(self.side, lane, domain, UNSAID, 0)

    def in_play(self, lane: int) -> list[int]:
        """The domains that the dialogue has touched, or else the first."""
        return np.flatnonzero(self.frames["touched"][lane]).tolist() or [0]

    def choose(self, lanes: Array, actions: Array) -> Array:
        """`actions`, with each `Builtin` replaced by its choice. Nothing is said."""
        actions = actions.astype(np.int64)
        _choose(self.side, lanes, actions)
        return actions

    def speak(self, lane: int, action: int) -> int:
        """Carry out a summary action or a `Builtin`, and return the action taken."""
        return _speak(self.side, lane, int(action))

    def conditions(self, lane: int, domain: int = 0) -> Iterator[tuple[int, list[Coded], float]]:
        """Each belief's slot, the items of its condition, and its probability. Strongest first."""
        frame = self.frames[lane, domain]
        terms = frame["terms"][: frame["term_count"]].tolist()
        listed = frame["beliefs"][: frame["belief_count"]].tolist()
        for p, _, condition, slot in sorted(listed, key=lambda each: (-each[0], each[3])):
            if condition < COMPOUND:
                yield slot, [(condition, slot, Op.EQUAL, 0, 0.0)], p
            else:
                yield slot, [item for each, item in terms if each == condition], p

    def beliefs(self, lane: int, texts: Sequence[str] = ()) -> dict[str, dict[str, float]]:
        """`{slot: {condition: probability}}`, strongest first, without zeros or "not mentioned".

        Among several domains, it has the slots of those in play, such as `hotel.area`.
        """
        beliefs: dict[str, dict[str, float]] = {}
        for domain in self.in_play(lane):
            part = self.domain.parts[domain]
            prefix = f"{part.name}." if self.domain.domains else ""
            names = [*(part.informable if len(part) else ()), *(p.name for p in part.parameters)]
            beliefs |= {prefix + name: {} for name in names}
            for place, items, p in self.conditions(lane, domain):
                if items[0][0] != UNKNOWN:
                    own = beliefs.setdefault(prefix + part.all_slots[place].name, {})
                    text = condition_text(items, part, texts)
                    own[text] = own.get(text, 0.0) + p
        return beliefs

    def named_values(self, lane: int, values: Array) -> dict[str, float]:
        """A value for each action, by name. Among several domains, only of those in play."""
        if not self.domain.domains:
            return dict(zip(self.actions, values.tolist(), strict=True))
        is_seen = self.frames["touched"][lane] > 0
        is_seen[self.states["focus"][lane]] |= self.states["unclear"][lane] > 0
        own = np.flatnonzero(is_seen[self.graph.actions["domain"]]).tolist()
        return dict(zip(map(self.actions.__getitem__, own), values[own].tolist(), strict=True))

    def rows_named(self, name: int, domain: int = 0) -> list[int]:
        ontology, table = self.side.ontologies[domain], self.side.table
        return table.postings[slice(*rows_with(ontology, table, ontology.name_slot, name))].tolist()

    def rows_meeting_wishes(self, lane: int, domain: int = 0) -> Array:
        """Those that are refused by name are among them."""
        table = self.side.table._replace(found=np.empty_like(self.side.table.found))
        return table.found[: _search(self.side._replace(table=table), lane, domain)]

    def marked_rows(self, lane: int, flag: int, domain: int = 0) -> Array:
        """The rows that are `SEEN`, or `REFUSED`."""
        filled = np.flatnonzero(self.marks[lane])[:, None]
        places = np.arange(ROWS_PER_BYTE)
        rows = (ROWS_PER_BYTE * filled + places)[self.marks[lane, filled] >> 2 * places & flag > 0]
        rows -= self.side.ontologies["first_row"][domain]
        return rows[(rows >= 0) & (rows < len(self.domain.parts[domain]))]


@kernel
def _search(side: Side, lane: int, domain: int) -> int:
    return search(side.ontologies[domain], side.table, side.frames[lane, domain].accepted)


@kernel
def _observe(side: Side, lanes: Array, code: int, spans: Array, first: int, out: Array) -> None:
    """`first` is the id of the first I-node's first action."""
    for i in range(len(lanes)):
        state = side.states[lanes[i]]
        for domain in range(len(spans)):
            ontology, frame = side.ontologies[domain], side.frames[lanes[i], domain]
            if frame.touched or (domain == state.focus and (state.unclear or len(spans) == 1)):
                at = spans[domain]
                x_i, x_s = out[i, at[0, 0] : at[0, 1]], out[i, at[1, 0] : at[1, 1]]
                mask = side.masks[lanes[i], first + GENERAL * domain :]
                write_features(ontology, side.table, frame, code, mask, x_i, x_s)
                if code == TASKS:
                    add_task_features(ontology, state, frame, domain == state.focus, x_i, x_s)
                    write_transactions(ontology, frame, out[i, at[2, 0] : at[2, 1]])
                    write_parameters(ontology, frame, out[i, at[3, 0] : at[3, 1]])


@kernel
def _refresh(side: Side, lane: int, reset: bool) -> None:
    if reset:
        turn.reset(side, lane)
    turn.refresh(side, lane)


@kernel
def _listen(side: Side, lane: int, domain: int, nbest: Array, steps: int) -> None:
    frame = turn.frame_in_focus(side, lane)
    if not steps:
        turn.touch(side, lane, domain)
    if steps & NOTE and (frame.turn > 0 or frame.spoken.count > 0):
        turn.note_spoken(side, lane)
    if steps & TRACK:
        turn.listen(side, lane, domain, nbest)
    if steps & MASK:
        turn.write_mask(side, lane)


@kernel
def _choose(side: Side, lanes: Array, actions: Array) -> None:
    for i in range(len(lanes)):
        actions[i] = turn.choose(side, lanes[i], actions[i])


@kernel
def _speak(side: Side, lane: int, action: int) -> int:
    return turn.speak(side, lane, action)
