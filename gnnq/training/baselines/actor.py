"""What the policy-gradient learners share: a network's outputs read as a softmax policy."""

import numpy as np
import torch
from torch import Tensor

from gnnq.policy.base import best_allowed
from gnnq.policy.neural import run
from gnnq.training.learner import Learner
from gnnq.training.replay import Choice, Decisions


class Actor(Learner):
    """Samples from its policy in training, or with chance epsilon at random. Tests are greedy."""

    def explore(self, now: Decisions, rng: np.random.Generator) -> Choice:
        logits, masks = (
            torch.from_numpy(run(self.network, now.observations, now.system.graph)),
            now.masks,
        )
        policy = log_policy(logits, torch.from_numpy(masks)).exp().numpy()
        epsilon = self.recipe.epsilon_at(now.dialogues)
        mixed = (1 - epsilon) * policy + epsilon * masks / masks.sum(1, keepdims=True)
        actions = best_allowed(mixed / rng.exponential(size=masks.shape), masks)  # a draw from it
        chances = mixed[np.arange(len(actions)), actions]
        return Choice(actions, np.ones(len(actions), bool), chances)


def log_policy(logits: Tensor, masks: Tensor) -> Tensor:
    return logits.masked_fill(~masks, torch.finfo(logits.dtype).min / 2).log_softmax(-1)
