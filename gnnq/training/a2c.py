"""Advantage actor-critic with experience replay."""

import torch
from torch import Tensor

from gnnq.training.actor import Actor, log_policy
from gnnq.training.replay import Transitions


class A2C(Actor):
    """A2C, one of the benchmark's baselines. Replayed turns get truncated importance weights.

    One network is actor and critic: a softmax does not depend on the mean of its inputs, so that
    mean is free to be the state's value. With `dueling` it has an output of its own.
    """

    kind = "a2c"

    def training_step(self, batch: Transitions, batch_idx: int) -> Tensor:
        outputs = self.network(batch.observations)
        log_chances = log_policy(outputs, batch.masks)
        taken = log_chances.gather(1, batch.actions[:, None])[:, 0]
        with torch.no_grad():
            target = batch.returns + batch.discounts * self.network(batch.next_observations).mean(1)
            weight = (taken.exp() / batch.chances).clamp(max=2)
        advantage = target - outputs.mean(1)
        actor, critic = -taken * advantage.detach(), advantage.square()
        entropy = -(log_chances.exp() * log_chances).sum(1)
        return self.report((weight * (actor + critic) - self.recipe.entropy * entropy).mean())
