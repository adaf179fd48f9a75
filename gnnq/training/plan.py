"""What `gnnq train` has been asked to do. It is checked before Lightning is imported, and saved."""

import dataclasses
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gnnq.catalog.policies import list_pretrained
from gnnq.catalog.recipes import fine_tuning_recipe, load_recipe, recipe_settings
from gnnq.dialogue.features import layout
from gnnq.domain import Domain, load_domain
from gnnq.errors import GnnqError
from gnnq.evaluation import check_count
from gnnq.files import read_settings, refuse_to_overwrite, validate, write_files
from gnnq.policy.loading import find_policy, read_record
from gnnq.simulator.environments import Environment, environment

PLAN_FILE = "run.json"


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
            if record.architecture.layer not in ("mean", "attention", changes.get("layer")):
                raise GnnqError(
                    f"{start} has a custom layer. If you trust it, "
                    f"add --layer {record.architecture.layer}."
                )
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
    def read(cls, folder: Path) -> "Plan":
        if not (folder / PLAN_FILE).is_file():
            raise GnnqError(f"{folder} is not a run to resume: it has no {PLAN_FILE}.")
        return validate(cls, read_settings(folder / PLAN_FILE), folder / PLAN_FILE)

    @contextmanager
    def written_to(self, folder: Path) -> Iterator[None]:
        """From now on the run can be resumed. An error before it has saved anything undoes that."""
        path, made = folder / PLAN_FILE, [p for p in (folder, *folder.parents) if not p.exists()]
        before = path.read_bytes() if path.exists() else None
        write_files({path: json.dumps(dataclasses.asdict(self), indent=1).encode()})
        try:
            yield
        except GnnqError:
            if before is not None:
                write_files({path: before})
            elif all(
                p.is_dir() or p.name in (PLAN_FILE, "hparams.yaml") for p in folder.rglob("*")
            ):
                path.unlink()
                shutil.rmtree(folder / "logs", ignore_errors=True)
                with suppress(OSError):  # another run may be using a parent
                    for each in made:
                        each.rmdir()
            raise

    def check(self, folder: Path, is_resumed: bool) -> tuple[list[Domain], list[Environment]]:
        """Raise any error that shows without training. Returns the domains and environments."""
        if not is_resumed:
            refuse_to_overwrite(folder, f"go on with --resume {folder}")
        check_count("dialogues", self.dialogues)
        environments = [environment(each, **self.environment) for each in self.env]
        domains = [load_domain(each) for each in self.domain]
        recipe = load_recipe(self.recipe)
        for domain in domains:
            layout(recipe.features, domain, recipe.action_set)
        return domains, environments
