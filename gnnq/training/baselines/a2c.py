"""Advantage actor-critic with experience replay."""

import numpy as np
import torch
from torch import Tensor

from gnnq.policy.base import NO_ADVICE
from gnnq.training.baselines.actor import Actor, log_policy
from gnnq.training.replay import Choice, Decisions, Transitions
from gnnq.training.teaching.student import Student


class A2C(Student, Actor):
    """A2C, one of the benchmark's baselines. Replayed turns get truncated importance weights.

    One network is actor and critic: a softmax does not depend on the mean of its inputs, so that
    mean is free to be the state's value. With `dueling` it has an output of its own.

    With a `teacher`, that leads the first `example_dialogues`, and the actor learns to imitate it.
    """

    kind = "a2c"

    def _imitates(self, dialogues: int) -> bool:
        return bool(self.recipe.teacher) and dialogues < self.recipe.example_dialogues

    def explore(self, now: Decisions, rng: np.random.Generator) -> Choice:
        own = super().explore(now, rng)
        if not self._imitates(now.dialogues):
            return own
        advice = self.advice(now)
        led = advice != NO_ADVICE
        return Choice(
            np.where(led, advice, own.actions), own.explored, np.maximum(led, own.chances)
        )

    def loss(self, batch: Transitions) -> Tensor:
        outputs = self.network(batch.observations, batch.graph)
        log_chances = log_policy(outputs, batch.masks)
        taken = log_chances.gather(1, batch.actions[:, None])[:, 0]
        with torch.no_grad():
            target = batch.returns + batch.discounts * self.network(
                batch.next_observations, batch.graph
            ).mean(1)
            weight = (taken.exp() / batch.chances).clamp(max=2)
        advantage = target - outputs.mean(1)
        actor, critic = -taken * advantage.detach(), advantage.square()
        if self._imitates(self.dialogues):
            return (critic - taken).mean()
        entropy = -(log_chances.exp() * log_chances).sum(1)
        return (weight * (actor + critic) - self.recipe.entropy * entropy).mean()
