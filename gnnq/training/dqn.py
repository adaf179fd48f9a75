"""Deep Q-learning over summary actions."""

import dataclasses
import logging
from typing import Any, Self, cast

import numpy as np
import torch
from lightning.pytorch.utilities import rank_zero_only
from torch import Tensor

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.recipes import fine_tuning
from gnnq.catalog.settings import DQNRecipe
from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError
from gnnq.nn import LearnedEdges
from gnnq.policy.base import best_allowed
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load
from gnnq.policy.networks import ModuleClass
from gnnq.policy.neural import NeuralPolicy, run
from gnnq.training.learner import Learner, own_parts
from gnnq.training.optimizers import frozen_copy, learned, polyak_update
from gnnq.training.replay import Choice, Decisions, Transitions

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
    recipe: DQNRecipe
    _full_rate: Any = None

    @classmethod
    def from_pretrained(
        cls,
        policy: PolicyLike,
        layer: ModuleClass | None = None,
        **changes: Any,
    ) -> Self:
        """Start from a policy, with the settings of `fine-tune.yaml` and any `changes`."""
        start = load(policy, layer, **own_parts(changes))
        if not isinstance(start, NeuralPolicy) or start.record.learner not in Q_LEARNERS:
            raise GnnqError(f"{start.name} has no network for DQN. Try gnn-plus.universal.")
        trained_with, architecture = start.record.recipe, start.record.architecture
        recipes = fine_tuning(trained_with, architecture, {"learner": cls.kind} | changes)
        learner = cls(recipes.gentle, layer=layer, **own_parts(changes))
        learner._full_rate = recipes.full_rate
        architecture = recipes.gentle.architecture  # a teacher may have brought dropout
        record = dataclasses.replace(start.record, architecture=architecture, scores=())
        learner._adopt(record, 0, start.network.state_dict())
        return learner

    def loss(self, batch: Transitions) -> Tensor:
        taken = batch.actions[:, None]
        q_values = self.network(batch.observations, batch.graph)
        with torch.no_grad():
            # The TD target. In double Q-learning, the online network picks the next action.
            next_q = self.target(batch.next_observations, batch.graph)
            chooser = (
                self.network(batch.next_observations, batch.graph) if self.recipe.double else next_q
            )
            best = chooser.masked_fill(~batch.next_masks, -torch.inf).argmax(1, keepdim=True)
            y = batch.returns[:, None] + batch.discounts[:, None] * next_q.gather(1, best)
            # Advantage learning (Bellemare et al. 2016) lowers the targets of worse actions.
            if self.recipe.action_gap:
                value = q_values.masked_fill(~batch.masks, -torch.inf).amax(1, keepdim=True)
                y -= self.recipe.action_gap * (value - q_values.gather(1, taken)).clamp(max=MAX_GAP)
        loss = torch.nn.functional.mse_loss(q_values.gather(1, taken), y)
        # Equation 13 adds the learned edges' divergence from their prior.
        if self.recipe.learn_edges:
            loss = loss + self.recipe.edge_kl * self._edges.kl(self.recipe.edge_prior)
        return loss

    def explore(self, now: Decisions, rng: np.random.Generator) -> tuple[Array, ...]:
        greedy = best_allowed(run(self.network, now.observations, now.system.graph), now.masks)
        actions = self.epsilon_greedy(greedy, now, rng)
        return Choice(actions, actions != greedy, np.ones(len(actions)))

    def epsilon_greedy(self, actions: Array, now: Decisions, rng: np.random.Generator) -> Array:
        """Each of `actions`, or with chance epsilon a random allowed one."""
        explores = rng.random(len(actions)) < self.recipe.epsilon_at(now.dialogues)
        return np.where(explores, best_allowed(rng.random(now.masks.shape), now.masks), actions)

    @property
    def _edges(self) -> LearnedEdges:
        return cast(LearnedEdges, self.network.edges)

    def _adopt(self, *args: Any, **kwargs: Any) -> None:
        super()._adopt(*args, **kwargs)
        if self.recipe.learn_edges:
            self._edges.temperature = self.recipe.edge_temperature
            self._edges.cutoff = self.recipe.edge_cutoff
        self.target = frozen_copy(self.network)

    def _transfer(self, record: PolicyRecord, seed: int) -> None:
        """MADP's transfer (Chen et al. 2018): keep all that the slots share."""
        if self.recipe.network == "flat":
            raise GnnqError("A flat network cannot move to other slots or values. Use a graph.")
        self.recipe = self._full_rate or self.recipe  # fresh heads have too much to learn gently
        settings = dataclasses.asdict(self.recipe)
        self.save_hyperparameters({"recipe": settings})
        shared = {"edges.": self.recipe.shared_edges, "heads.1.": self.recipe.shared_head}
        fresh = tuple(prefix for prefix, is_shared in shared.items() if not is_shared)
        kept = {k: v for k, v in self.average.state_dict().items() if not k.startswith(fresh)}
        self._adopt(dataclasses.replace(record, recipe=settings), seed, kept)
        rank_zero_only(logging.getLogger("gnnq").warning)(
            f"{self.recipe.name} was trained on other slots. It keeps its shared weights, and what "
            "belongs to single slots (output heads, edge probabilities) starts fresh."
        )

    def begin_updates(self) -> None:
        super().begin_updates()
        self._targets = learned(self.target)

    def after_update(self, updates: int) -> None:
        super().after_update(updates)
        polyak_update(self._targets, self._weights, self.recipe.target_rate)
