"""A live dialogue that keeps its turns, for a `LiveCompanion` to learn from."""

import json
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.hypotheses import ActLike, NBestLike
from gnnq.dialogue.layout import Layout
from gnnq.dialogue.reply import Reply
from gnnq.dialogue.system import System
from gnnq.domain import Domain
from gnnq.errors import GnnqError, first_line
from gnnq.live.dialogue import Dialogue
from gnnq.policy.base import Policy
from gnnq.simulator.environments import MAX_TURNS
from gnnq.training.rollouts import episode_columns
from gnnq.training.teaching.companion import Companion
from gnnq.training.teaching.pools import Agent, TaughtEpisode


class Host(Protocol):
    """What a recorded dialogue needs of its `LiveCompanion`."""

    student: Companion
    domain: Domain
    layout: Layout

    def explore(self, system: System, lanes: Array, observations: Array) -> tuple[Array, ...]: ...


class _Recorder(Policy):
    """Lets the companion decide, and keeps each turn as a `TaughtEpisode` of plain values."""

    def __init__(self, live: Host) -> None:
        self.live, self.name = live, live.student.recipe.name
        self.features = live.student.features
        self.action_set = live.student.recipe.action_set
        self.turns: deque[Any] = deque(maxlen=MAX_TURNS)

    def decide(self, system: System, lanes: Array) -> tuple[Array, None]:
        observations = system.observe(self.features, lanes)
        actions, *extras = self.live.explore(system, lanes, observations)
        columns = (observations, system.masks[lanes], actions, np.zeros(1), *extras)
        self.turns.append(TaughtEpisode(*(column[0].tolist() for column in columns)))
        return actions, None


class RecordedDialogue(Dialogue):
    """A `Dialogue` from `LiveCompanion.start`. It is learned from up to its last 200 turns.

    A turn that the host replaced, as it tells by `heard=`, counts towards the outcome, but its
    action is not learned from. A restart is one more step of the same dialogue.

    Attributes:
        id: Tells it from other dialogues, and stays the same through `to_json`.
    """

    def __init__(
        self,
        live: Host,
        masks: bool,
        seed: int | None,
        state: str | dict[str, Any] | None,
        benchmark: bool = False,
    ) -> None:
        self.live, self._recorder, self.id = live, _Recorder(live), secrets.randbits(52)
        super().__init__(self._recorder, live.domain, masks, seed, state, benchmark)
        if state is not None:
            self._restore_turns(state if isinstance(state, dict) else json.loads(state))

    def respond(
        self, nbest: NBestLike, heard: ActLike | None = None, allowed: Iterable[str] | None = None
    ) -> Reply:
        reply, turns = super().respond(nbest, heard, allowed), self._recorder.turns
        if heard is not None and self.was_overruled and len(turns) > 1:
            turns[-2] = turns[-2]._replace(explored=True, agents=Agent.HOST.value, verdicts=0)
        return reply

    def to_json(self) -> str:
        turns = {"turns": list(self._recorder.turns), "id": self.id}
        return json.dumps(json.loads(super().to_json()) | turns)

    def _starter(self) -> Callable[[], Dialogue]:
        return partial(RecordedDialogue, self.live, True, None, self.to_json())

    def episode(self) -> TaughtEpisode | None:
        """All its turns, without rewards, or None before the first."""
        if not self._recorder.turns:
            return None
        kinds = episode_columns(self.live.student).values()
        return TaughtEpisode(*map(np.array, zip(*self._recorder.turns, strict=True), kinds))

    def _restore_turns(self, state: dict[str, Any]) -> None:
        try:
            self.id = int(np.int64(state.get("id", self.id)))
            self._recorder.turns.extend(TaughtEpisode(*turn) for turn in state.get("turns", ()))
            if episode := self.episode():
                _check(episode, self.live.layout)
        except (TypeError, ValueError, OverflowError) as error:
            raise GnnqError(f"This is not a saved dialogue: {first_line(error)}.") from error


def _check(episode: TaughtEpisode, shape: Layout) -> None:
    widths = [(shape.width,), (shape.actions,)] + [()] * (len(episode) - 2)
    if [column.shape[1:] for column in episode] != widths:
        raise ValueError("its turns are for other slots or features")
    ranges = {"actions": (0, shape.actions - 1), "agents": (0, max(Agent)), "verdicts": (-1, 1)}
    ranges["observations"] = (0, 2) if isinstance(shape.features, str) else (-(10**9), 10**9)
    for name, column in episode._asdict().items():
        least, most = ranges.get(name, (0, 1))
        if not np.all((column >= least) & (column <= most)):
            raise ValueError(f"its {name} are out of range")
