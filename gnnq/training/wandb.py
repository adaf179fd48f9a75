"""What a run adds to Weights & Biases, whenever its Trainer has a `WandbLogger`."""

import dataclasses
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wandb
from lightning.pytorch import Callback
from lightning.pytorch.loggers import WandbLogger

from gnnq.errors import GnnqError, first_line
from gnnq.evaluation import MEASURES, sample_dialogues
from gnnq.training.pictures import edge_figure

if TYPE_CHECKING:
    from gnnq.training.plan import Plan

PROJECT = "gnnq"
SAMPLES = 10
MAX_ARTIFACT_NAME = 128


class WandbExtras(Callback):
    """Curves over dialogues; and at the end sample dialogues, learned edges and the policy."""

    def __init__(self, logger: WandbLogger) -> None:
        self.logger = logger

    def setup(self, trainer: Any, module: Any, stage: str) -> None:
        """Curves are defined by their exact names, as any glob competes with the logger's `*`."""
        curves = [f"{part}/{name}" for part in ("val", "test") for name in MEASURES]
        curves += [f"train/{name}" for name in module.training_curves]
        for name in curves if trainer.is_global_zero else ():
            self.logger.experiment.define_metric(name, step_metric="dialogues")

    def on_train_start(self, trainer: Any, module: Any) -> None:
        data, run = trainer.datamodule, self.logger.experiment
        task = {
            "domain": [each.name for each in data.domains],
            "dialogues": data.dialogues,
            "seed": data.seed,
        }
        if trainer.is_global_zero:
            run.config.update(
                {"task": task | {"env": [e.number for e in data.environments]}},
                allow_val_change=True,
            )

    def on_train_end(self, trainer: Any, module: Any) -> None:
        if not trainer.is_global_zero:
            return
        data, run, policy = trainer.datamodule, self.logger.experiment, module.policy
        samples = sample_dialogues(policy, data.domains[0], data.environments[0], SAMPLES)
        rows: list[Any] = [[each.goal, str(each), each.success, each.reward] for each in samples]
        media: dict[str, Any] = {
            "samples": wandb.Table(["goal", "dialogue", "success", "reward"], rows)
        }
        if module.recipe.learn_edges:
            media["edges"] = wandb.Image(edge_figure(policy))
        run.log(media)
        name = re.sub(r"[^\w.-]", "-", f"policy-{run.id}", flags=re.ASCII)[:MAX_ARTIFACT_NAME]
        artifact = wandb.Artifact(name, "model", metadata={"recipe": module.recipe.name})
        with tempfile.TemporaryDirectory() as folder:
            artifact.add_dir(str(policy.save(folder)))
            run.log_artifact(artifact)


def logger_for(plan: "Plan", folder: Path) -> WandbLogger:
    """The logger of `gnnq train --wandb`. The plan keeps which W&B run that is, for `--resume`."""
    if plan.wandb_project is None:  # a sweep's agent names the run itself
        settings = wandb.setup().settings
        plan = dataclasses.replace(
            plan,
            run_id=settings.run_id or plan.run_id,
            wandb_project=settings.project or PROJECT,
            wandb_entity=settings.entity,
        )
        plan.write(folder)
    return _logger(
        save_dir=folder,
        id=plan.run_id,
        project=plan.wandb_project,
        entity=plan.wandb_entity,
        resume="allow" if _is_sent() else None,
    )


@contextmanager
def grouped_run(group: str, name: str) -> Iterator[WandbLogger]:
    """The logger of one run among those of a sweep."""
    logger, exit_code = _logger(group=group, name=name), 1
    try:
        yield logger
        exit_code = 0
    finally:
        wandb.finish(exit_code)


def _is_sent() -> bool:
    return wandb.setup().settings.mode not in ("offline", "dryrun", "disabled")


def _logger(**options: Any) -> WandbLogger:
    try:
        if _is_sent():
            wandb.login(verify=False)  # asks for a key only at a terminal
    except wandb.Error as error:
        raise GnnqError(
            f"--wandb needs a login ({first_line(error).rstrip('.')}). Run 'wandb login', or set "
            "WANDB_API_KEY, or log to disk with WANDB_MODE=offline."
        ) from error
    options.setdefault("project", wandb.setup().settings.project or PROJECT)
    return WandbLogger(**options)
