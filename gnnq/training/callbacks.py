"""Callbacks: torch's settings for small networks, a progress bar, and saving along the way."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gnnq.nn.threads import one_thread
from gnnq.training.plan import CHECKPOINT_FILE

SAVE_EVERY = 30.0  # seconds
WORK_PER_SAVE = 50.0  # but saving takes no more than 2% of the time


@contextmanager
def small_network_settings() -> Iterator[None]:
    """One thread, and no denormal numbers.

    Adam's moments for idle weights decay into denormals, on which a CPU is many times slower.
    """
    torch.set_flush_denormal(True)
    try:
        with one_thread():
            yield
    finally:
        torch.set_flush_denormal(False)


class SmallNetworkSettings(Callback):
    """Keeps `small_network_settings` for as long as training lasts."""

    def __init__(self) -> None:
        self.settings = ExitStack()

    def on_train_start(self, *_: Any) -> None:
        self.settings.enter_context(small_network_settings())

    def on_train_end(self, *_: Any) -> None:
        self.settings.close()

    def on_exception(self, *_: Any) -> None:
        self.settings.close()


class DialogueProgress(Callback):
    """Shows the dialogues played, their recent success and the latest validation."""

    def __init__(self) -> None:
        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
        score = TextColumn("{task.description}")
        self.bar = Progress(
            "dialogues", *columns, score, console=Console(stderr=True), refresh_per_second=4
        )
        self.task = self.bar.add_task("")

    def on_train_start(self, trainer: Any, module: Any) -> None:
        self.bar.reset(self.task, total=trainer.datamodule.dialogues, completed=module.dialogues)
        self.bar.start()

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        self.bar.update(self.task, completed=module.dialogues)

    def on_validation_end(self, trainer: Any, module: Any) -> None:
        if not trainer.sanity_checking:
            success, reward = (
                trainer.callback_metrics[f"val/{name}"] for name in ("success", "reward")
            )
            lately = trainer.datamodule.rollouts.metrics()["success"]
            text = f"success {lately:.0%}; validation {success:.0%}, reward {reward:.2f}"
            self.bar.update(self.task, description=text)

    def on_train_end(self, *_: Any) -> None:
        self.bar.stop()

    def on_exception(self, *_: Any) -> None:
        if self.bar.live.is_started:
            self.bar.stop()


class PeriodicSave(Callback):
    """Saves the checkpoint and the policy every so often, at the end, and on Ctrl-C or SIGTERM."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.due, self.signal = 0.0, 0
        self.handlers: dict[int, Any] = {}

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.due = time.monotonic() + SAVE_EVERY
        self.handlers = {n: signal.signal(n, self._note) for n in (signal.SIGINT, signal.SIGTERM)}

    def _note(self, number: int, frame: object) -> None:
        self.signal = number  # acted on between two updates, where the state is whole

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if self.signal or trainer.should_stop or time.monotonic() > self.due:
            started = time.monotonic()
            try:
                trainer.save_checkpoint(self.folder / CHECKPOINT_FILE, weights_only=False)
                module.policy.save(self.folder / "policy", overwrite=True)
            except PermissionError as error:  # on Windows, a reader that keeps a file open
                if self.signal or trainer.should_stop:
                    raise
                print(f"gnnq: not saved this time: {error}", file=sys.stderr)
            self.due = time.monotonic() + max(
                SAVE_EVERY, WORK_PER_SAVE * (time.monotonic() - started)
            )
        if self.signal:
            advice = f"Go on with: gnnq train --resume {self.folder}"
            print(
                f"Stopped and saved after {module.dialogues:,} dialogues. {advice}", file=sys.stderr
            )
            sys.exit(128 + self.signal)

    def on_train_end(self, *_: Any) -> None:
        for number, handler in self.handlers.items():
            signal.signal(number, handler)

    def on_exception(self, *_: Any) -> None:
        self.on_train_end()
