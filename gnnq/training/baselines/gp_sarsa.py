"""Gaussian-process Sarsa."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnq.dialogue.layout import Layout
from gnnq.errors import GnnqError
from gnnq.policy.base import best_allowed
from gnnq.training.baselines.episodes import EpisodeBuffer
from gnnq.training.learner import Learner
from gnnq.training.replay import Choice, Decisions, Episode


class Posterior:
    """Over each action's weights. It needs float64, so it stays on the CPU wherever the rest is."""

    def __init__(self, actions: int, width: int) -> None:
        self.mean = torch.zeros(actions, width, dtype=torch.double, device="cpu")
        self.covariance = torch.eye(width).to(self.mean).repeat(actions, 1, 1)
        self.span = torch.zeros_like(self.covariance)  # the projection on each dictionary's span


class GPSarsa(Learner):
    """GP-Sarsa, with a linear kernel on sorted beliefs times a delta kernel on actions.

    Its temporal-difference model, whose noise is correlated along a dialogue, has the posterior of
    a regression on discounted returns. The delta kernel makes that one regression for each action.
    A state enters the action's dictionary if it lies more than `gp_threshold` outside the
    dictionary's span, and any other state is replaced by its projection on that span.

    The posterior is kept over the weights of the linear kernel, so its mean is a network without
    hidden layers, and that is the policy. It explores by sampling Q from the posterior.
    """

    kind = "gp-sarsa"

    def make_memory(self, layout: Layout) -> EpisodeBuffer:
        return EpisodeBuffer(self.recipe.replay_size, None)

    def setup(self, stage: str) -> None:
        recipe = self.recipe
        if (
            recipe.network != "flat"
            or recipe.hidden
            or recipe.dueling
            or self.trainer.world_size > 1
        ):
            raise GnnqError("GP-Sarsa needs network: flat, hidden: [] and one process.")
        super().setup(stage)

    def _adopt(self, *args: Any, **kwargs: Any) -> None:
        super()._adopt(*args, **kwargs)
        actions, width = self._head.weight.shape
        if actions * width**2 > 50_000_000:
            raise GnnqError("This domain is too large for GP-Sarsa. Use gnn-plus.")
        self.posterior = Posterior(actions, width)
        torch.nn.init.zeros_(self._head.weight)
        torch.nn.init.zeros_(self._head.bias)

    @property
    def _head(self) -> Any:
        return self.network.head

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["posterior"] = vars(self.posterior).copy()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        for name, tensor in vars(self.posterior).items():
            tensor.copy_(checkpoint["posterior"][name])

    def configure_optimizers(self) -> Any:
        """It has nothing to do, but Lightning counts steps by it."""
        return torch.optim.AdamW(self.network.parameters())

    def explore(self, now: Decisions, rng: np.random.Generator) -> Choice:
        x, masks = torch.from_numpy(now.observations).double(), now.masks
        variance = ((x @ self.posterior.covariance) * x).sum(-1).T.clamp(min=0).numpy()
        noise = self.recipe.gp_exploration * np.sqrt(variance) * rng.standard_normal(masks.shape)
        actions = best_allowed((x @ self.posterior.mean.T).numpy() + noise, masks)
        return Choice(actions, np.zeros(len(masks), bool), np.ones(len(masks)))

    @torch.compiler.disable
    def loss(self, episodes: list[Episode]) -> Tensor:
        """Update the posterior. The squared error that it returns leads to no weight."""
        errors = [0.0]
        for episode in episodes:
            value, states = 0.0, torch.from_numpy(episode.observations).double()
            for turn in reversed(range(len(states))):
                value = (
                    episode.rewards[turn] * self.recipe.reward_scale + self.recipe.discount * value
                )
                errors.append(self._observe(states[turn], episode.actions[turn], float(value)))
        self._head.weight.data.copy_(self.posterior.mean)
        return torch.tensor(errors).square().mean().requires_grad_()

    def _observe(self, state: Tensor, action: int, value: float) -> float:
        """Condition the posterior on one return, and say by how much it was mispredicted."""
        mean, covariance, span = (
            self.posterior.mean[action],
            self.posterior.covariance[action],
            self.posterior.span[action],
        )
        projection = span @ state
        outside = state - projection
        if (novelty := float(outside @ outside)) > self.recipe.gp_threshold:
            span.addr_(outside, outside, alpha=1 / novelty)
            projection = state
        gain, error = covariance @ projection, value - float(mean @ projection)
        variance = float(gain @ projection) + self.recipe.gp_noise**2
        mean.add_(gain, alpha=error / variance)
        covariance.addr_(gain, gain, alpha=-1 / variance)
        return error
