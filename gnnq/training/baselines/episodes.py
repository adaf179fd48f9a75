"""A memory of whole dialogues, for learners that work with full returns."""

from collections import deque
from typing import Any

import numpy as np
import torch

from gnnq.training.replay import Episode


class EpisodeBuffer:
    """Holds the latest `turns` turns. A sample is `batch` dialogues; None takes out all."""

    def __init__(self, turns: int, batch: int | None) -> None:
        self.episodes: deque[Episode] = deque()
        self.capacity, self.batch, self.held, self.added = turns, batch, 0, 0

    def __len__(self) -> int:
        return self.added

    def add(self, episode: Episode) -> None:
        self.episodes.append(Episode(*(column.copy() for column in episode)))
        self.held, self.added = self.held + len(episode.actions), self.added + 1
        while self.held > self.capacity:
            self.held -= len(self.episodes.popleft().actions)

    def sample(self, rng: np.random.Generator) -> list[Episode]:
        if self.batch is None:
            taken, self.episodes, self.held = list(self.episodes), deque(), 0
            return taken
        count = len(self.episodes)
        return [self.episodes[i] for i in rng.choice(count, min(count, self.batch), replace=False)]

    def state_dict(self) -> dict[str, Any]:
        episodes = [
            {name: torch.from_numpy(column) for name, column in episode._asdict().items()}
            for episode in self.episodes
        ]
        return {"episodes": episodes, "added": self.added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for episode in state["episodes"]:
            self.add(Episode(**{name: column.numpy() for name, column in episode.items()}))
        self.added = state["added"]
