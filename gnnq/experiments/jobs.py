"""One training run of a sweep, scored at several budgets."""

import dataclasses
import hashlib
import inspect
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lightning.pytorch.callbacks import LambdaCallback

from gnnq.catalog.recipes import Recipe
from gnnq.domain import Domain
from gnnq.evaluation import evaluate
from gnnq.experiments.scores import MEASURES
from gnnq.policy.loading import import_layer
from gnnq.policy.neural import LAYERS, NeuralPolicy
from gnnq.simulator.environments import SIMULATOR_VERSION
from gnnq.training.data import DialogueDataModule
from gnnq.training.learners import learner_for
from gnnq.training.run import bare_trainer, quiet_lightning


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    domain: Domain
    env: int
    seed: int
    budgets: tuple[int, ...]
    test_dialogues: int

    def identity(self, budget: int) -> dict[str, Any]:
        """The columns that say which result this is. It is reused only if all of them are equal."""
        return {
            "recipe": self.recipe.name,
            "domain": self.domain.name,
            "env": self.env,
            "seed": self.seed,
            "dialogues": budget,
            "recipe_hash": recipe_hash(self.recipe),
            "test_seed": self.seed,
            "test_dialogues": self.test_dialogues,
            "domain_fingerprint": self.domain.fingerprint,
            "simulator_version": SIMULATOR_VERSION,
        }

    def run(self) -> list[dict[str, Any]]:
        """A row for each budget, from the last policy that had learned from no more than that."""
        module, started = learner_for(self.recipe), time.process_time()
        policies: list[tuple[NeuralPolicy, float]] = []

        def keep_policy(*_: Any, is_over: bool = False) -> None:
            for budget in self.budgets[len(policies) :]:
                if is_over or module.dialogues > budget:
                    policies.append((module.policy, time.process_time() - started))

        data = DialogueDataModule(self.domain, self.env, self.budgets[-1], self.seed, epochs=1)
        with quiet_lightning():
            keeper = LambdaCallback(on_train_batch_start=keep_policy)
            bare_trainer(limit_val_batches=0, callbacks=[keeper]).fit(module, datamodule=data)
        keep_policy(is_over=True)
        rows = []
        for budget, (policy, seconds) in zip(self.budgets, policies, strict=True):
            result = evaluate(policy, self.domain, self.env, self.test_dialogues, self.seed)
            scores = {name: round(getattr(result, name), 4) for name in MEASURES}
            rows.append(self.identity(budget) | scores | {"cpu_seconds": round(seconds, 1)})
        return rows


def recipe_hash(recipe: Recipe) -> str:
    """A hash of the settings that are not defaults, and of a plug-in layer's source file."""
    defaults = dataclasses.asdict(Recipe())
    settings = {
        k: v for k, v in dataclasses.asdict(recipe).items() if v != defaults[k] and k != "name"
    }
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    if recipe.layer not in LAYERS:
        digest.update(Path(inspect.getfile(import_layer(recipe.layer))).read_bytes())
    return digest.hexdigest()[:12]
