"""The comparison of Chen et al. (2017): how safely and how fast each method learns on line."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from gnnq.catalog.recipes import load_recipe
from gnnq.catalog.settings import Recipe, teacher_of
from gnnq.dialogue.compiled import Array
from gnnq.evaluation import simulator_for, turns_of
from gnnq.experiments.confusion import confusion_matrix
from gnnq.experiments.jobs import Job
from gnnq.experiments.scores import COLUMNS
from gnnq.policy.base import Policy
from gnnq.policy.folders import RULES
from gnnq.policy.loading import load
from gnnq.policy.rule_lists import is_rule_list
from gnnq.simulator.batch import Purpose
from gnnq.training.learners import learner_for
from gnnq.training.outcomes import WINDOW, efficiency_loss, safety_loss
from gnnq.training.rollouts import Update

SERIES = ("certainty", "teaching_probability")
RUN_COLUMNS = (*COLUMNS, *SERIES, "confusion", "successes")
SUMMARY_COLUMNS = (
    *("method", "seed", "safety_loss", "efficiency_loss", "final_success"),
    *("test_success", "dialogues", "recipe_hash", "cpu_seconds"),
)
POINTS = 100  # of each series, evenly spaced over the dialogues


@dataclass(frozen=True)
class OnlineJob(Job):
    """A run whose row also tells how each of its training dialogues went."""

    def rows(self, logger: Any) -> list[dict[str, Any]]:
        started, notes = time.process_time(), dict.fromkeys(RUN_COLUMNS, "")
        if is_rule(self.recipe.name):
            policy = load(self.recipe.name)
            successes = self._play(policy)
        else:
            policy, successes = self._learn(logger, notes)
        notes["successes"] = np.packbits(successes.astype(bool)).tobytes().hex()
        return [notes | self.identities()[-1] | self.scores(policy, time.process_time() - started)]

    def _play(self, policy: Policy) -> Array:
        task = self.domain, [self.env], self.budgets[-1], self.seed, Purpose.TRAINING
        successes = np.zeros(self.budgets[-1])
        for steps in turns_of(policy, simulator_for(policy, *task)):
            successes[steps["number"][steps["success"] > 0]] = 1
        return successes

    def _learn(self, logger: Any, notes: dict[str, str]) -> tuple[Policy, Array]:
        module = learner_for(self.recipe)
        points: list[dict[str, float]] = []

        def watch(update: Update) -> None:
            while len(points) < POINTS * update.dialogues // self.budgets[-1]:
                points.append(update.metrics())

        successes = self.fit(module, watch, logger).successes
        for name in set(SERIES) & set(points[0]):
            notes[name] = _joined(round(point[name], 3) for point in points)
        if teacher := teacher_of(self.recipe):
            task = self.domain, self.env, self.test_dialogues, self.seed
            counts = confusion_matrix(teacher, module.policy, *task)
            notes["confusion"] = _joined(counts.to_numpy().flat)
        return module.policy, successes


def is_rule(method: str) -> bool:
    return method in RULES or is_rule_list(method)


def load_method(method: str) -> Recipe:
    """A recipe, or for a rule policy a mere name."""
    return (
        Recipe(name=load(method).name.replace(",", " ")) if is_rule(method) else load_recipe(method)
    )


def _joined(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))


def successes_of(row: dict[str, str]) -> Array:
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(row["successes"]), np.uint8))
    return bits[: int(row["dialogues"])]


def final_success(row: dict[str, str]) -> float:
    return float(successes_of(row)[-WINDOW:].mean())


def acceptable_rate(rows: Sequence[dict[str, str]], teacher: str) -> float:
    return fmean(successes_of(row).mean() for row in rows if row["recipe"] == teacher)


def summarise(rows: Sequence[dict[str, str]], teacher: str, ideal: str) -> list[dict[str, Any]]:
    """Each run's losses: below the `teacher`'s success, and the `ideal` method's final one."""
    acceptable = acceptable_rate(rows, teacher)
    best = fmean(final_success(row) for row in rows if row["recipe"] == ideal)
    return [
        {
            "method": row["recipe"],
            "safety_loss": round(safety_loss(successes_of(row), acceptable), 1),
            "efficiency_loss": round(efficiency_loss(successes_of(row), best)),
            "final_success": final_success(row),
            "test_success": float(row["success"]),
        }
        | {name: row[name] for name in ("seed", "dialogues", "recipe_hash", "cpu_seconds")}
        for row in rows
    ]
