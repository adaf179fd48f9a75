"""Carrying out a `Plan` in a folder: logs, a checkpoint to resume from, and the policy."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightning.pytorch import Trainer
from lightning.pytorch.loggers import CSVLogger, Logger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import MisconfigurationException

from gnnq.domain import Domain
from gnnq.errors import GnnqError, first_line
from gnnq.policy.networks import import_layer
from gnnq.policy.neural import NeuralPolicy
from gnnq.simulator.environments import Environment
from gnnq.training.callbacks import DialogueProgress, PeriodicSave
from gnnq.training.data import DialogueDataModule
from gnnq.training.dqn import DQN
from gnnq.training.learners import learner_for
from gnnq.training.plan import CHECKPOINT_FILE, Plan
from gnnq.training.teaching.companion import Companion


def train(
    plan: Plan,
    folder: Path,
    domains: list[Domain],
    environments: list[Environment],
    accelerator: str = "cpu",
) -> NeuralPolicy:
    """Train, or go on training, until the budget is spent. The policy is in `folder/policy`."""
    checkpoint = folder / CHECKPOINT_FILE
    if plan.start is None:
        module = learner_for(plan.recipe, **plan.with_code({}, "features", "network"))
    else:
        changes = plan.with_code(plan.changes, "features", "network")
        changes["layer"] = import_layer(plan.recipe["layer"])
        kind = Companion if plan.recipe["learner"] == Companion.kind else DQN
        module = kind.from_pretrained(plan.start, **changes)
    data = DialogueDataModule(domains, environments, plan.dialogues, plan.seed)
    loggers: list[Logger] = [CSVLogger(folder, name="logs")]  # a new version each time it resumes
    if plan.wandb:
        from gnnq.training.wandb import logger_for

        loggers.append(logger_for(plan, folder))
    callbacks = [DialogueProgress(), PeriodicSave(folder)]
    with quiet_lightning():
        try:
            trainer = bare_trainer(accelerator, logger=loggers, callbacks=callbacks)
        except (ValueError, MisconfigurationException) as error:
            raise GnnqError(f"Cannot use {accelerator!r}: {first_line(error)}") from error
        resumed = checkpoint if checkpoint.exists() else None
        trainer.fit(module, datamodule=data, ckpt_path=resumed, weights_only=True)
    policy = module.policy
    policy.save(folder / "policy", overwrite=True)
    return policy


def bare_trainer(accelerator: str = "cpu", **options: Any) -> Trainer:
    """A Trainer on one device, without Lightning's own checkpoints, progress bar and summary.

    It is a run of its own even inside a SLURM job, whose tasks Lightning would take for its ranks.
    """
    alone = LightningEnvironment()
    alone.set_global_rank(0)
    off = ("enable_checkpointing", "enable_progress_bar", "enable_model_summary", "logger")
    options = dict.fromkeys(off, False) | options
    return Trainer(accelerator=accelerator, devices=1, max_epochs=-1, plugins=[alone], **options)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Without Lightning's notes and advice, which a command's user cannot act on."""
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
