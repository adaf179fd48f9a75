"""One training run of a sweep, scored at several budgets."""

import ast
import dataclasses
import functools
import hashlib
import inspect
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lightning.pytorch.callbacks import LambdaCallback

from gnnq.catalog.settings import Recipe, teacher_of
from gnnq.domain import Domain
from gnnq.evaluation import evaluate
from gnnq.experiments.scores import MEASURES
from gnnq.policy.base import LearnedPolicy, Policy
from gnnq.policy.loading import load
from gnnq.policy.networks import LAYERS, import_layer
from gnnq.simulator.environments import SIMULATOR_VERSION, Environment
from gnnq.training.data import DialogueDataModule
from gnnq.training.learner import Learner
from gnnq.training.learners import learner_for
from gnnq.training.rollouts import Update
from gnnq.training.run import bare_trainer, quiet_lightning

SCORED_CODE = (
    *(f"{name}/**/*.py" for name in ("dialogue", "simulator", "nn", "policy", "training")),
    *("catalog/settings.py", "graph.py", "evaluation.py"),
)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    domain: Domain
    env: Environment
    seed: int
    budgets: tuple[int, ...]
    test_dialogues: int
    wandb_group: str | None = None

    def __str__(self) -> str:
        return f"{self.recipe.name} on {self.domain.name}, Env. {self.env_name}, seed {self.seed}"

    @property
    def env_name(self) -> str:
        """The benchmark's number, or else the settings that are not defaults."""
        changed = " ".join(f"{name}={value}" for name, value in _changes(self.env).items())
        return str(self.env.number or changed)

    def identities(self) -> list[dict[str, Any]]:
        """For each budget, the columns that must all be equal for a result to be reused."""
        shared = {
            "recipe": self.recipe.name,
            "domain": self.domain.name,
            "env": self.env_name,
            "seed": self.seed,
            "recipe_hash": recipe_hash(self.recipe),
            "test_seed": self.seed,
            "test_dialogues": self.test_dialogues,
            "domain_fingerprint": self.domain.fingerprint,
            "simulator_version": SIMULATOR_VERSION,
        }
        return [shared | {"dialogues": budget} for budget in self.budgets]

    def run(self) -> list[dict[str, Any]]:
        if self.wandb_group is None:
            return self.rows(False)
        from gnnq.training.wandb import grouped_run

        with grouped_run(self.wandb_group, str(self)) as logger:
            rows = self.rows(logger)
            for row in rows:
                scores = {f"test/{name}": row[name] for name in MEASURES}
                logger.log_metrics(scores | {"dialogues": row["dialogues"]})
        return rows

    def rows(self, logger: Any) -> list[dict[str, Any]]:
        """A row for each budget, from the last policy that had learned from no more than that."""
        module, started = learner_for(self.recipe), time.process_time()
        policies: list[tuple[Policy, float]] = []

        def keep_policy(update: Update | None = None) -> None:
            for budget in self.budgets[len(policies) :]:
                if update is None or update.dialogues > budget:
                    policies.append((module.policy, time.process_time() - started))

        self.fit(module, keep_policy, logger)
        keep_policy()
        kept = zip(self.identities(), policies, strict=True)
        return [identity | self.scores(*policy) for identity, policy in kept]

    def fit(
        self, module: Learner, watch: Callable[[Update], None], logger: Any
    ) -> DialogueDataModule:
        """Train without validation, calling `watch` before each update."""
        data = DialogueDataModule(self.domain, self.env, self.budgets[-1], self.seed, epochs=1)
        watcher = LambdaCallback(on_train_batch_start=lambda _, __, update, ___: watch(update))
        with quiet_lightning():
            trainer = bare_trainer(limit_val_batches=0, callbacks=[watcher], logger=logger)
            trainer.fit(module, datamodule=data)
        return data

    def scores(self, policy: Policy, seconds: float) -> dict[str, float]:
        result = evaluate(policy, self.domain, self.env, self.test_dialogues, self.seed)
        scores = {name: round(getattr(result, name), 4) for name in MEASURES}
        return scores | {"cpu_seconds": round(seconds, 1)}


def recipe_hash(recipe: Recipe) -> str:
    """`SETTINGS-CODE`: a hash of every setting and a teacher's weights, then one of the source."""
    settings = json.dumps(dataclasses.asdict(recipe) | {"name": None}, sort_keys=True)
    if teacher_of(recipe) and isinstance(teacher := load(teacher_of(recipe)), LearnedPolicy):
        settings += teacher.record.checksum
    code = _own_code()
    if recipe.layer not in LAYERS:
        code += Path(inspect.getfile(import_layer(recipe.layer))).read_bytes().hex()
    return "-".join(hashlib.sha256(each.encode()).hexdigest()[:8] for each in (settings, code))


@functools.cache
def _own_code() -> str:
    """The source on which a run's scores depend, without its comments and docstrings."""
    package, parts = Path(__file__).parents[1], []
    for path in sorted(path for pattern in SCORED_CODE for path in package.glob(pattern)):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = None
        parts.append(ast.unparse(tree))
    return "".join(parts)


def _changes(env: Environment) -> dict[str, Any]:
    defaults = Environment().settings()
    return {name: value for name, value in env.settings().items() if value != defaults.get(name)}
