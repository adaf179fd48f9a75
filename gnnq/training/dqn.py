"""Deep Q-learning over summary actions."""

import dataclasses
import logging
from typing import Any, Self, cast

import numpy as np
import torch
from lightning.pytorch.utilities import rank_zero_only
from torch import Tensor

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.recipes import (
    Recipe,
    fine_tuning_recipe,
    list_recipes,
    load_recipe,
    recipe_settings,
)
from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError
from gnnq.nn import LearnedEdges
from gnnq.policy.base import best_allowed
from gnnq.policy.loading import PolicyLike, load
from gnnq.policy.neural import LayerClass, NeuralPolicy, run
from gnnq.training.learner import Learner, follow, frozen_copy, learned
from gnnq.training.replay import Choice, Moment, Transitions

Q_LEARNERS = ("dqn", "companion")
MAX_GAP = 0.25  # advantage learning stops widening a gap here, in units of scaled reward


class DQN(Learner):
    """DQN as in equations 1 and 13 of Chen et al. (2018), with a soft target network.

    Masks apply when acting and in the target. The recipe can add double Q-learning, n-step returns
    and advantage learning, which the paper's four variants leave off.

    Example::

        module = gnnq.DQN.from_pretrained("gnn-plus.universal")
        lightning.Trainer().fit(module, datamodule=gnnq.DialogueDataModule(dialogues=1000))
        module.policy.save("my-policy")
    """

    kind = "dqn"
    _full_rate: Recipe | None = None

    @classmethod
    def from_pretrained(
        cls,
        policy: PolicyLike,
        layer: LayerClass | None = None,
        **changes: Any,
    ) -> Self:
        """Start from a policy, with the settings of `fine-tune.yaml` and any `changes`."""
        start = load(policy, layer)
        if not isinstance(start, NeuralPolicy) or start.record.learner not in Q_LEARNERS:
            raise GnnqError(f"{start.name} has no network for DQN. Try gnn-plus.universal.")
        changes = {"learner": cls.kind} | changes
        recipe = fine_tuning_recipe(start.record.recipe, start.record.architecture, changes)
        learner = cls(recipe, layer=layer)
        own = recipe_settings(recipe.name) if recipe.name in list_recipes() else start.record.recipe
        kept = {name: getattr(recipe, name) for name in ("teacher", "action_set")}
        shape = dataclasses.asdict(recipe.architecture)
        learner._full_rate = load_recipe(own | shape | kept, **changes)
        record = dataclasses.replace(start.record, architecture=recipe.architecture, scores=())
        learner._adopt(record, 0, start.network.state_dict())
        return learner

    def training_step(self, batch: Transitions, batch_idx: int) -> Tensor:
        return self.report(self.loss(batch))

    def loss(self, batch: Transitions) -> Tensor:
        taken = batch.actions[:, None]
        q_values = self.network(batch.observations)
        with torch.no_grad():
            next_q = self.target(batch.next_observations)
            chooser = self.network(batch.next_observations) if self.recipe.double else next_q
            best = chooser.masked_fill(~batch.next_masks, -torch.inf).argmax(1, keepdim=True)
            y = batch.returns[:, None] + batch.discounts[:, None] * next_q.gather(1, best)
            if self.recipe.action_gap:
                value = q_values.masked_fill(~batch.masks, -torch.inf).amax(1, keepdim=True)
                y -= self.recipe.action_gap * (value - q_values.gather(1, taken)).clamp(max=MAX_GAP)
        loss = torch.nn.functional.mse_loss(q_values.gather(1, taken), y)
        if self.recipe.learn_edges:
            loss = loss + self.recipe.edge_kl * self._edges.kl()
        return loss

    def explore(self, now: Moment, rng: np.random.Generator) -> tuple[Array, ...]:
        greedy = best_allowed(run(self.network, now.observations), now.masks)
        actions = self.wander(greedy, now.masks, rng)
        return Choice(actions, actions != greedy, np.ones(len(actions)))

    def wander(self, actions: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Each of `actions`, or with chance epsilon a random allowed one."""
        wanders = rng.random(len(masks)) < self.recipe.epsilon_at(self.dialogues)
        return np.where(wanders, best_allowed(rng.random(masks.shape), masks), actions)

    @property
    def _edges(self) -> LearnedEdges:
        return cast(LearnedEdges, self.network.edges)

    def _adopt(self, *args: Any, **kwargs: Any) -> None:
        super()._adopt(*args, **kwargs)
        if self.recipe.learn_edges:
            self._edges.temperature = self.recipe.edge_temperature
        self.target = frozen_copy(self.network)

    def _transfer(self, record: PolicyRecord, seed: int) -> None:
        """MADP's transfer (Chen et al. 2018): keep all that the slots share."""
        if self.recipe.network == "flat":
            raise GnnqError("A flat network cannot move to other slots or values. Use a graph.")
        self.recipe = self._full_rate or self.recipe  # fresh heads have too much to learn gently
        settings = dataclasses.asdict(self.recipe)
        self.save_hyperparameters({"recipe": settings})
        fresh = ("edges.",) if self.recipe.shared_head else ("edges.", "head_s.")
        kept = {k: v for k, v in self.average.state_dict().items() if not k.startswith(fresh)}
        self._adopt(dataclasses.replace(record, recipe=settings), seed, kept)
        rank_zero_only(logging.getLogger("gnnq").warning)(
            f"{self.recipe.name} was trained on other slots. It keeps its shared weights, and what "
            "belongs to single slots (output heads, edge probabilities) starts fresh."
        )

    def on_train_start(self) -> None:
        super().on_train_start()
        self._targets = learned(self.target)

    def after_update(self, updates: int) -> None:
        super().after_update(updates)
        follow(self._targets, self._weights, self.recipe.target_rate)
