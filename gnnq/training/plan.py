"""What `gnnq train` has been asked to do. It is checked before Lightning is imported, and saved."""

import dataclasses
import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gnnq.catalog.policies import PLAN_FILE, RECORD_FILE, list_pretrained, read_record
from gnnq.catalog.recipes import fine_tuning, load_recipe, recipe_settings
from gnnq.catalog.settings import teacher_of
from gnnq.custom import label
from gnnq.dialogue.system import System
from gnnq.domain import Domain, load_domain
from gnnq.errors import GnnqError, check_seed
from gnnq.evaluation import check_count
from gnnq.files import read_settings, validate, write_files
from gnnq.policy.base import features_of
from gnnq.policy.folders import find_policy
from gnnq.simulator.environments import Environment, environment

CHECKPOINT_FILE = "checkpoint.ckpt"


@dataclass(frozen=True)
class Plan:
    recipe: dict[str, Any]
    start: str | None = None
    changes: dict[str, Any] = field(default_factory=dict)  # what the user set, for a `start`
    domain: list[str] = field(default_factory=lambda: ["demo-restaurants"])
    env: list[int] = field(default_factory=lambda: [3])
    environment: dict[str, Any] = field(default_factory=dict)
    dialogues: int = 4000
    seed: int = 0
    wandb: bool = False
    run_id: str = field(default_factory=lambda: secrets.token_hex(6))
    wandb_project: str | None = None
    wandb_entity: str | None = None
    code: dict[str, Any] = field(default_factory=dict)  # the user's own, which is never saved

    @classmethod
    def new(
        cls,
        config: str | None,
        start: str | None,
        changes: dict[str, Any],
        conditions: dict[str, Any],
        **settings: Any,
    ) -> "Plan":
        """With `start`, a `config` changes the fine-tuning recipe by what it sets itself."""
        if start is None:
            recipe = load_recipe(config or "gnn-plus", **changes)
        else:
            folder = find_policy(start)
            record = read_record(folder)
            start = start if start in list_pretrained() else str(folder.resolve())
            own = (
                {} if config in (None, record.recipe.get("name")) else recipe_settings(str(config))
            )
            _check_named(start, record.architecture.layer, changes.get("layer"))
            changes = own | changes
            recipe = fine_tuning(record.recipe, record.architecture, changes).gentle
        if (teacher := teacher_of(recipe)) and Path(teacher).exists():  # to resume from anywhere
            changes = changes | {"teacher": str(Path(teacher).resolve())}
            recipe = load_recipe(recipe, teacher=changes["teacher"])
        code = {name: each for name, each in (changes | conditions).items() if callable(each)}
        changes, conditions = ({k: label(v) for k, v in d.items()} for d in (changes, conditions))
        plan = cls(
            dataclasses.asdict(recipe),
            start,
            changes,
            environment=conditions,
            code=code,
            **settings,
        )
        paths = [
            str(Path(each).resolve()) if Path(each).is_file() else each for each in plan.domain
        ]
        return dataclasses.replace(plan, domain=paths)

    @classmethod
    def resumed(
        cls,
        folder: Path,
        layer: str | None,
        code: dict[str, Any],
        dialogues: int | None,
        wandb: bool,
    ) -> "Plan":
        """The plan in `folder`. No file may trigger an import, so the user names any code."""
        plan = validate(cls, read_settings(folder / PLAN_FILE), folder / PLAN_FILE)
        if (folder / "policy" / RECORD_FILE).exists() and not (folder / CHECKPOINT_FILE).exists():
            raise GnnqError(
                f"{folder} has a policy but no {CHECKPOINT_FILE}, so it cannot be resumed. "
                f"To train its policy further, use --from {folder}."
            )
        _check_named(folder, load_recipe(plan.recipe).layer, layer)
        return dataclasses.replace(
            plan,
            dialogues=plan.dialogues if dialogues is None else dialogues,
            wandb=plan.wandb or wandb,
            code=code,
        )

    def write(self, folder: Path) -> None:
        saved = {name: value for name, value in vars(self).items() if name != "code"}
        write_files({folder / PLAN_FILE: json.dumps(saved, indent=1).encode()})

    def with_code(self, settings: dict[str, Any], *names: str) -> dict[str, Any]:
        """`settings`, with the user's own code in place of its labels."""
        return settings | {name: self.code[name] for name in names if name in self.code}

    def check(self) -> tuple[list[Domain], list[Environment]]:
        """Raise any error that shows without training. Returns the domains and environments."""
        check_count("dialogues", self.dialogues)
        check_seed(self.seed)
        conditions = self.with_code(self.environment, "user", "reward")
        environments = [environment(each, **conditions) for each in self.env]
        domains = [load_domain(each) for each in self.domain]
        recipe = load_recipe(self.recipe)
        features = features_of(recipe, self.code.get("features"))
        for domain in domains:
            System(domain, 1, recipe.action_set).layout(features)
        return domains, environments


def _check_named(source: object, layer: str, named: str | None) -> None:
    if named not in (None, layer):
        raise GnnqError(f"{source} has the layer {layer}, not {named}.")
    if layer not in ("mean", "attention", named):
        raise GnnqError(f"{source} has a custom layer. If you trust it, add --layer {layer}.")
