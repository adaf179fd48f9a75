"""What `gnnq train` has been asked to do. It is checked before Lightning is imported, and saved."""

import dataclasses
import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gnnq.catalog.policies import PLAN_FILE, RECORD_FILE, list_pretrained
from gnnq.catalog.recipes import fine_tuning_recipe, load_recipe, recipe_settings
from gnnq.dialogue.features import layout
from gnnq.domain import Domain, load_domain
from gnnq.errors import GnnqError, check_seed
from gnnq.evaluation import check_count
from gnnq.files import read_settings, validate, write_files
from gnnq.policy.loading import find_policy, read_record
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

    @classmethod
    def new(
        cls, config: str | None, start: str | None, changes: dict[str, Any], **settings: Any
    ) -> "Plan":
        """With `start`, a `config` changes the fine-tuning recipe by what it sets itself."""
        if start is None:
            recipe = load_recipe(config or "gnn-plus", **changes)
        else:
            folder = find_policy(start)
            record, start = (
                read_record(folder),
                start if start in list_pretrained() else str(folder.resolve()),
            )
            own = (
                {} if config in (None, record.recipe.get("name")) else recipe_settings(str(config))
            )
            _check_named(start, record.architecture.layer, changes.get("layer"))
            changes = own | changes
            recipe = fine_tuning_recipe(record.recipe, record.architecture, changes)
        if recipe.teacher and Path(recipe.teacher).exists():  # so that it resumes from anywhere
            changes = changes | {"teacher": str(Path(recipe.teacher).resolve())}
            recipe = dataclasses.replace(recipe, teacher=changes["teacher"])
        plan = cls(dataclasses.asdict(recipe), start, changes, **settings)
        paths = [
            str(Path(each).resolve()) if Path(each).is_file() else each for each in plan.domain
        ]
        return dataclasses.replace(plan, domain=paths)

    @classmethod
    def resumed(cls, folder: Path, layer: str | None, dialogues: int | None, wandb: bool) -> "Plan":
        """The plan in `folder`. No file may trigger an import, so the user names the `layer`."""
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
        )

    def write(self, folder: Path) -> None:
        write_files({folder / PLAN_FILE: json.dumps(dataclasses.asdict(self), indent=1).encode()})

    def check(self) -> tuple[list[Domain], list[Environment]]:
        """Raise any error that shows without training. Returns the domains and environments."""
        check_count("dialogues", self.dialogues)
        check_seed(self.seed)
        environments = [environment(each, **self.environment) for each in self.env]
        domains = [load_domain(each) for each in self.domain]
        recipe = load_recipe(self.recipe)
        for domain in domains:
            layout(recipe.features, domain, recipe.action_set)
        return domains, environments


def _check_named(source: object, layer: str, named: str | None) -> None:
    if named not in (None, layer):
        raise GnnqError(f"{source} has the layer {layer}, not {named}.")
    if layer not in ("mean", "attention", named):
        raise GnnqError(f"{source} has a custom layer. If you trust it, add --layer {layer}.")
