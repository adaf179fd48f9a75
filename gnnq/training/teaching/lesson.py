"""A live dialogue that keeps its turns, for a `LiveCompanion` to learn from."""

import json
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import Layout
from gnnq.dialogue.system import System
from gnnq.errors import GnnqError, first_line
from gnnq.policy.base import Policy
from gnnq.policy.dialogue import Dialogue, Reply
from gnnq.policy.hypotheses import ActLike, NBestLike
from gnnq.simulator.environments import MAX_TURNS
from gnnq.training.teaching.pools import Agent, Lesson

if TYPE_CHECKING:
    from gnnq.training.teaching.live import LiveCompanion


class _Recorder(Policy):
    """Lets the companion decide, and keeps each turn as a `Lesson` of plain values."""

    def __init__(self, live: "LiveCompanion") -> None:
        recipe = live.student.recipe
        self.name, self.features, self.action_set = recipe.name, recipe.features, recipe.action_set
        self.live = live
        self.turns: deque[Any] = deque(maxlen=MAX_TURNS)

    def decide(self, system: System, lanes: Array) -> tuple[Array, None]:
        observations = system.observe(self.live.layout, lanes)
        actions, *remarks = self.live.explore(system, lanes, observations)
        columns = (observations, system.masks[lanes], actions, np.zeros(1), *remarks)
        self.turns.append(Lesson(*(column[0].tolist() for column in columns)))
        return actions, None


class LessonDialogue(Dialogue):
    """A `Dialogue` from `LiveCompanion.start`. It is learned from up to its last 200 turns.

    A turn that the host replaced, as it tells by `heard=`, counts towards the outcome, but its
    action is not learned from. A restart is one more step of the same dialogue.

    Attributes:
        id: Tells it from other dialogues, and stays the same through `to_json`.
    """

    def __init__(
        self,
        live: "LiveCompanion",
        masks: bool,
        seed: int | None,
        state: str | dict[str, Any] | None,
    ) -> None:
        self.live, self._recorder, self.id = live, _Recorder(live), secrets.randbits(52)
        super().__init__(self._recorder, live.domain, masks, seed, state)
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
        return partial(self.live.start, state=self.to_json())

    def lesson(self) -> Lesson | None:
        """All its turns, without rewards, or None before the first."""
        if not self._recorder.turns:
            return None
        kinds = (np.float32, np.bool_, np.int64, np.float32, *self.live.student.remarks)
        return Lesson(*map(np.array, zip(*self._recorder.turns, strict=True), kinds))

    def _restore_turns(self, state: dict[str, Any]) -> None:
        try:
            self.id = int(np.int64(state.get("id", self.id)))
            self._recorder.turns.extend(Lesson(*turn) for turn in state.get("turns", ()))
            if lesson := self.lesson():
                _check(lesson, self.live.layout)
        except (TypeError, ValueError, OverflowError) as error:
            raise GnnqError(f"This is not a saved dialogue: {first_line(error)}.") from error


def _check(lesson: Lesson, shape: Layout) -> None:
    widths = [(shape.width,), (shape.actions,)] + [()] * (len(lesson) - 2)
    if [column.shape[1:] for column in lesson] != widths:
        raise ValueError("its turns are for other slots or features")
    highest = {"observations": 2, "actions": shape.actions - 1, "agents": max(Agent)}
    for name, column in lesson._asdict().items():
        if not np.all((column >= -(name == "verdicts")) & (column <= highest.get(name, 1))):
            raise ValueError(f"its {name} are out of range")
