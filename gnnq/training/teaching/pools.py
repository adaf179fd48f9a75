"""The companion's memory: one replay, in which each turn is the student's or the teacher's."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import torch

from gnnq.catalog.settings import CompanionRecipe
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import Layout
from gnnq.training.replay import Episode, ReplayBuffer, Transitions
from gnnq.training.teaching.guidance import TeachingSchedule


class Agent(IntEnum):
    STUDENT = 0
    TEACHER = 1
    HOST = 2  # it said something else in a live dialogue, so the action is unknown


class TaughtEpisode(NamedTuple):
    """One dialogue of a companion, a row for each turn."""

    observations: Array
    masks: Array
    actions: Array
    rewards: Array
    explored: Array
    agents: Array
    verdicts: Array  # 1 if the teacher would have done the same, -1 if not, 0 if it did not say
    certainties: Array


class TwoPoolBuffer:
    """Draws each batch from the teacher's turns with the teaching probability."""

    def __init__(self, layout: Layout, recipe: CompanionRecipe) -> None:
        self.recipe = recipe
        self.replay = ReplayBuffer(layout, recipe)
        self.guidance = TeachingSchedule(recipe)
        self.pool_of = np.zeros(recipe.replay_size, np.int8)  # for each row of the replay
        # A pool is a ring of the replay's rows, of which those from `first` to `last` still count.
        self.rows = np.zeros((len(Agent), recipe.replay_size), np.int32)
        self.first, self.last = np.zeros((2, len(Agent)), np.int64)

    def __len__(self) -> int:
        return int((self.last - self.first)[: Agent.HOST].sum())

    def add(self, episode: TaughtEpisode) -> None:
        recipe, replay, size = self.recipe, self.replay, self.recipe.replay_size
        for turn, agent in enumerate(episode.agents.tolist(), replay.added):
            pool = Agent.STUDENT.value if agent == Agent.TEACHER and not recipe.two_pools else agent
            if turn >= size:
                self.first[self.pool_of[turn % size]] += 1
            self.pool_of[turn % size], self.rows[pool, self.last[pool] % size] = pool, turn % size
            self.last[pool] += 1
        rewards = episode.rewards + episode.verdicts * (recipe.advice / recipe.reward_scale)
        replay.add(Episode(*episode[:3], rewards, episode.explored, np.ones(len(rewards))))
        self.guidance.add(float(episode.certainties.mean()))

    def sample(self, rng: np.random.Generator) -> Transitions:
        pool = int(rng.random() < self.guidance.probability)
        if self.first[pool] == self.last[pool]:
            pool = 1 - pool
        places = rng.integers(self.first[pool], self.last[pool], self.recipe.batch_size)
        return self.replay.transitions(self.rows[pool, places % self.recipe.replay_size])

    @property
    def metrics(self) -> dict[str, float]:
        guidance = self.guidance
        return {"certainty": guidance.certainty, "teaching_probability": guidance.probability}

    def _arrays(self) -> dict[str, Array]:
        held = len(self.replay)
        filled: dict[str, Array] = {"pool_of": self.pool_of[:held], "rows": self.rows[:, :held]}
        return filled | {"first": self.first, "last": self.last}

    def state_dict(self) -> dict[str, Any]:
        return {
            "replay": self.replay.state_dict(),
            "guidance": self.guidance.state_dict(),
            "pools": {name: torch.tensor(array) for name, array in self._arrays().items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.replay.load_state_dict(state["replay"])
        self.guidance.load_state_dict(state["guidance"])
        for name, array in self._arrays().items():
            array[:] = state["pools"][name].numpy()
