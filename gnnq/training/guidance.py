"""When the teacher steps in: the companion strategy of Chen et al. (2017)."""

import math
from collections import deque
from typing import Any

from gnnq.catalog.recipes import Recipe

GOLDEN = (math.sqrt(5) - 1) / 2


def companion_function(doubt: float) -> float:
    """The supplement's concave phi, from 0 at 0 to 1 at 1. This form of it is exact at both."""
    return doubt * (1 + GOLDEN) / (doubt + GOLDEN)


class Guidance:
    """Follows the student's certainty from dialogue to dialogue.

    Attributes:
        is_teaching: True until the mean certainty has stayed at the threshold for a whole window.
        certainty: The mean over the latest window of dialogues.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.is_teaching = recipe, bool(recipe.teacher)
        self.latest: deque[float] = deque(maxlen=recipe.certainty_window)
        self.certainty, self.lowest, self.dialogues, self.assured_for = 0.0, 1.0, 0, 0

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
            self.is_teaching &= self.assured_for < recipe.certainty_window

    @property
    def probability(self) -> float:
        """The chance that the teacher acts. An untrained network may be sure, so it starts at 1."""
        recipe, threshold = self.recipe, self.recipe.certainty_threshold
        if not self.is_teaching:
            return 0.0
        if recipe.example_dialogues or self.dialogues < recipe.certainty_window:
            return 1.0
        if self.certainty >= threshold:
            return 0.0
        return companion_function((threshold - self.certainty) / (threshold - self.lowest))

    def state_dict(self) -> dict[str, Any]:
        state = vars(self) | {"latest": list(self.latest)}
        return {name: value for name, value in state.items() if name != "recipe"}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state, latest=deque(state["latest"], self.recipe.certainty_window))
