"""A live dialogue that keeps its turns, for a `LiveCompanion` to learn from."""

import json
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnq.dialogue.compiled import Array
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
    action is not learned from. What came before a restart is forgotten.
    """

    def __init__(
        self,
        live: "LiveCompanion",
        masks: bool,
        seed: int | None,
        state: str | dict[str, Any] | None,
    ) -> None:
        self.live, self._recorder, self._is_handed_in = live, _Recorder(live), False
        super().__init__(self._recorder, live.domain, masks, seed, state)
        if state is not None:
            self._restore_turns(state if isinstance(state, dict) else json.loads(state))

    def restart(self) -> Reply:
        self._recorder.turns.clear()
        return super().restart()

    def respond(
        self, nbest: NBestLike, heard: ActLike | None = None, allowed: Iterable[str] | None = None
    ) -> Reply:
        reply, turns = super().respond(nbest, heard, allowed), self._recorder.turns
        if heard is not None and self.was_overruled and len(turns) > 1:
            turns[-2] = turns[-2]._replace(explored=True, agents=Agent.HOST.value, verdicts=0)
        return reply

    def to_json(self) -> str:
        turns = {"turns": list(self._recorder.turns), "handed_in": self._is_handed_in}
        return json.dumps(json.loads(super().to_json()) | turns)

    def hand_in(self) -> Lesson | None:
        """All turns, if there were any. A dialogue is handed in once."""
        if self._is_handed_in:
            raise GnnqError("This dialogue's outcome has been reported already.")
        self._is_handed_in = True
        return self._lesson() if self._recorder.turns else None

    def _lesson(self) -> Lesson:
        kinds = (np.float32, np.bool_, np.int64, np.float32, *self.live.student.remarks)
        return Lesson(*map(np.array, zip(*self._recorder.turns, strict=True), kinds))

    def _restore_turns(self, state: dict[str, Any]) -> None:
        self._is_handed_in, shape = bool(state.get("handed_in")), self.live.layout
        try:
            self._recorder.turns.extend(Lesson(*turn) for turn in state.get("turns", ()))
            if self._recorder.turns:
                lesson = self._lesson()
                widths = [column.shape[1:] for column in lesson]
                if widths != [(shape.width,), (shape.actions,)] + [()] * (len(lesson) - 2):
                    raise ValueError("its turns are for other slots or features")
                limits = [
                    (0, 2),
                    (0, 1),
                    (0, shape.actions - 1),
                    (0, 0),
                    (0, 1),
                    (0, 2),
                    (-1, 1),
                    (0, 1),
                ]
                if not all(
                    np.array_equal(c, c.clip(*span)) for c, span in zip(lesson, limits, strict=True)
                ):
                    raise ValueError("its turns are out of range")
        except (TypeError, ValueError, OverflowError) as error:
            raise GnnqError(f"This is not a saved dialogue: {first_line(error)}.") from error
