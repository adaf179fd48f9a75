"""Companion teaching with Agent-Aware Dropout DQN (Chen et al. 2017)."""

from typing import Any, ClassVar, Self

import numpy as np
import torch

from gnnq.catalog.settings import CompanionRecipe
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import Layout
from gnnq.dialogue.typed_graph import TypedGraph
from gnnq.policy.base import NO_ADVICE, best_allowed
from gnnq.policy.folders import PolicyLike
from gnnq.policy.networks import ModuleClass
from gnnq.training.dqn import DQN
from gnnq.training.replay import Decisions
from gnnq.training.teaching.pools import Agent, TaughtEpisode, TwoPoolBuffer
from gnnq.training.teaching.student import Student, with_teacher_named


class Companion(Student, DQN):
    """A DQN that votes with dropout, beside a teacher that steps back as the votes agree.

    While it teaches, the teacher takes some turns itself, and judges every action with a small
    reward. It logs `train/certainty` and `train/teaching_probability`. Without a teacher it is the
    paper's dropout DQN. Its `policy` uses no dropout, and so is deterministic.

    Example::

        module = gnnq.Companion.from_recipe("gnn-plus-taught", teacher="heuristic")
        lightning.Trainer().fit(module, datamodule=gnnq.DialogueDataModule())
    """

    kind = "companion"
    recipe: CompanionRecipe
    training_curves = (*DQN.training_curves, "certainty", "teaching_probability")
    episode_type = TaughtEpisode
    extras: ClassVar[tuple[type, ...]] = (np.bool_, np.int8, np.int8, np.float32)

    @classmethod
    def from_pretrained(
        cls,
        policy: PolicyLike,
        layer: ModuleClass | None = None,
        **changes: Any,
    ) -> Self:
        """Start from a policy. It is taught as it was before, or else as in `gnn-plus-taught`."""
        student = super().from_pretrained(policy, layer, **with_teacher_named(changes))
        student._given = changes.get("teacher")
        return student

    def make_memory(self, layout: Layout) -> TwoPoolBuffer:
        return TwoPoolBuffer(layout, self.recipe)

    def explore(self, now: Decisions, rng: np.random.Generator) -> tuple[Array, ...]:
        elected, certainties = self.vote(now.observations, now.masks, now.system.graph)
        actions, guidance = self.epsilon_greedy(elected, now, rng), now.memory.guidance
        advice = self.advice(now) if guidance.is_teaching else np.full_like(actions, NO_ADVICE)
        is_advised = advice != NO_ADVICE
        is_led = is_advised & (rng.random(len(actions)) < guidance.probability)
        actions = np.where(is_led, advice, actions)
        agents = np.where(is_led, Agent.TEACHER.value, Agent.STUDENT.value)
        verdicts = np.where(actions == advice, 1, -1) * is_advised
        return actions, actions != elected, agents, verdicts, certainties

    def vote(
        self, observations: Array, masks: Array, graph: TypedGraph | None = None
    ) -> tuple[Array, Array]:
        """The allowed action that most passes prefer, and its share of the votes."""
        with torch.inference_mode():
            inputs = torch.from_numpy(observations).to(self.network.some_weight)
            values = self.network.sampled_q_values(inputs, self.recipe.votes, graph)
        ballots = best_allowed(values.float().numpy(force=True), masks)
        counts = (ballots[..., None] == np.arange(masks.shape[1])).sum(0)
        return counts.argmax(1), counts.max(1) / self.recipe.votes
