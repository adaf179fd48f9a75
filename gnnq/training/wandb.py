"""What a run adds to Weights & Biases, whenever its Trainer has a `WandbLogger`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wandb
from lightning.pytorch import Callback
from lightning.pytorch.loggers import WandbLogger
from requests.utils import get_netrc_auth

from gnnq.errors import GnnqError
from gnnq.evaluation import sample_dialogues
from gnnq.training.pictures import edge_figure

if TYPE_CHECKING:
    from gnnq.training.plan import Plan

SAMPLES = 10


class WandbExtras(Callback):
    """Curves over dialogues; and at the end sample dialogues, learned edges and the policy."""

    def __init__(self, logger: WandbLogger) -> None:
        self.logger = logger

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
            for stage in ("train", "val", "test"):
                run.define_metric(f"{stage}/*", step_metric="dialogues")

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
        artifact = wandb.Artifact(
            f"policy-{run.id}", "model", metadata={"recipe": module.recipe.name}
        )
        with tempfile.TemporaryDirectory() as folder:
            artifact.add_dir(str(policy.save(folder)))
            run.log_artifact(artifact)


def logger_for(plan: "Plan", folder: Path) -> WandbLogger:
    """The logger of `gnnq train --wandb`. A resumed run has the same id, and so is the same run."""
    run_id = wandb.setup().settings.run_id or plan.run_id  # a sweep's agent names the run itself
    return _logger(save_dir=folder, id=run_id, resume="allow" if _is_sent() else None)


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
    settings = wandb.setup().settings
    if _is_sent() and not (
        settings.api_key or settings.identity_token_file or get_netrc_auth(settings.base_url)
    ):
        raise GnnqError(
            "--wandb needs a login. Run 'wandb login', or set WANDB_API_KEY, or log to disk with "
            "WANDB_MODE=offline."
        )
    return WandbLogger(project=settings.project or "gnnq", **options)
