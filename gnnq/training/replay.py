"""The replay memory, filled one finished dialogue at a time."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gnnq.catalog.settings import DQNRecipe, GradientRecipe
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import Layout
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import TypedGraph


class Decisions(NamedTuple):
    """The dialogues that await a learner's decision, and its memory of their domain."""

    system: System
    lanes: Array
    observations: Array
    masks: Array
    memory: Any
    dialogues: int  # played so far


class Choice(NamedTuple):
    """What a learner does in each of the dialogues that it is playing."""

    actions: Array
    explored: Array  # the action is not its first choice
    chances: Array  # how likely the action was, for learners that correct for it


class Episode(NamedTuple):
    """One dialogue as the learner met it, a row for each turn."""

    observations: Array
    masks: Array
    actions: Array
    rewards: Array
    explored: Array
    chances: Array


class Transitions(NamedTuple):
    """A batch in which the target is `returns + discounts * value(next_observations)`."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    returns: Tensor
    discounts: Tensor  # 0 where the dialogue has ended
    chances: Tensor
    next_observations: Tensor
    next_masks: Tensor
    graph: TypedGraph | None = None


class ReplayBuffer:
    """A ring of turns, in which each observation is held once. Memory is taken as it fills."""

    def __init__(self, layout: Layout, recipe: GradientRecipe) -> None:
        self.recipe, self.graph, self.added = recipe, layout.graph, 0
        size = recipe.replay_size
        self.columns: dict[str, Array] = {
            "observations": np.zeros((size, layout.width), np.float32),
            "masks": np.zeros((size, layout.actions), np.bool_),
            "actions": np.zeros(size, np.int64),
            "returns": np.zeros(size, np.float32),
            "discounts": np.zeros(size, np.float32),
            "chances": np.zeros(size, np.float32),
            "next": np.zeros(size, np.int64),
        }

    def __len__(self) -> int:
        return min(self.added, self.recipe.replay_size)

    def add(self, episode: Episode) -> None:
        returns, discounts, following = n_step_returns(episode, self.recipe)
        rows = (self.added + np.arange(len(returns))) % self.recipe.replay_size
        values: tuple[Any, ...] = (
            *episode[:3],
            returns,
            discounts,
            episode.chances,
            rows[following],
        )
        for column, value in zip(self.columns.values(), values, strict=True):
            column[rows] = value
        self.added += len(rows)

    def sample(self, rng: np.random.Generator) -> Transitions:
        return self.transitions(rng.integers(len(self), size=self.recipe.batch_size))

    def transitions(self, rows: Array) -> Transitions:
        *now, following = (column[rows] for column in self.columns.values())
        later = (self.columns[name][following] for name in ("observations", "masks"))
        return Transitions._make([*map(torch.from_numpy, (*now, *later)), self.graph])

    def state_dict(self) -> dict[str, Any]:
        filled = {name: torch.from_numpy(c[: len(self)]) for name, c in self.columns.items()}
        return filled | {"added": self.added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        for name, column in self.columns.items():
            column[: len(self)] = state[name].numpy()


def n_step_returns(
    episode: Episode, recipe: GradientRecipe
) -> tuple[list[float], list[float], list[int]]:
    """For each turn: the reward up to the turn whose value is used, its discount, and that turn."""
    rewards, explored = episode.rewards.tolist(), episode.explored.tolist()
    returns, discounts, following, length = [], [], [], len(rewards)
    n_step = recipe.n_step if isinstance(recipe, DQNRecipe) else 1
    for start in range(length):
        total, discount, turn = rewards[start], recipe.discount, start + 1
        while turn < min(length, start + n_step) and not explored[turn]:
            total += discount * rewards[turn]
            discount *= recipe.discount
            turn += 1
        returns.append(total * recipe.reward_scale)
        discounts.append(discount if turn < length else 0.0)
        following.append(min(turn, length - 1))
    return returns, discounts, following
