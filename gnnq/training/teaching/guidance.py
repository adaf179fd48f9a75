"""When the teacher steps in: the companion strategy of Chen et al. (2017)."""

import math
from collections import deque
from typing import Any

from gnnq.catalog.settings import CompanionRecipe

GOLDEN = (math.sqrt(5) - 1) / 2
# The paper's lowest certainty, until a lower one is seen. With only the lowest seen, a falling
# certainty gives the teacher every turn, and the student never gets the turns that would raise it.
LOWEST = 0.41
HANDOVER = 3  # windows


def companion_function(doubt: float) -> float:
    """The supplement's concave phi, from 0 at 0 to 1 at 1. This form of it is exact at both."""
    return doubt * (1 + GOLDEN) / (doubt + GOLDEN)


class TeachingSchedule:
    """Follows the student's certainty from dialogue to dialogue.

    Attributes:
        is_teaching: True until the mean certainty has stayed at the threshold for a whole window.
        certainty: The mean over the latest window of dialogues.
    """

    def __init__(self, recipe: CompanionRecipe) -> None:
        self.recipe, self.is_teaching = recipe, bool(recipe.teacher)
        self.latest: deque[float] = deque(maxlen=recipe.certainty_window)
        self.certainty, self.lowest, self.dialogues, self.assured_for = 0.0, LOWEST, 0, 0

    def add(self, certainty: float) -> None:
        """Take in a finished dialogue's mean certainty."""
        recipe = self.recipe
        self.latest.append(certainty)
        self.certainty, self.dialogues = sum(self.latest) / len(self.latest), self.dialogues + 1
        self.lowest = min(self.lowest, self.certainty)
        is_assured = self.certainty >= recipe.certainty_threshold
        self.assured_for = self.assured_for + 1 if is_assured else 0
        if recipe.example_dialogues:
            self.is_teaching &= self.dialogues < recipe.example_dialogues
        else:
            self.is_teaching &= self.assured_for < recipe.certainty_window or self._least > 0

    @property
    def probability(self) -> float:
        """The chance that the teacher acts."""
        threshold = self.recipe.certainty_threshold
        if not self.is_teaching or self.recipe.example_dialogues:
            return float(self.is_teaching)
        if self.certainty >= threshold or not self.dialogues:
            return self._least
        doubt = (threshold - self.certainty) / (threshold - self.lowest)
        return max(companion_function(doubt), self._least)

    @property
    def _least(self) -> float:
        """A young network may be sure and wrong, so the teacher steps back no faster than this."""
        return max(0.0, 1 - self.dialogues / (HANDOVER * self.recipe.certainty_window))

    def state_dict(self) -> dict[str, Any]:
        state = vars(self) | {"latest": list(self.latest)}
        return {name: value for name, value in state.items() if name != "recipe"}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state, latest=deque(state["latest"], self.recipe.certainty_window))
