"""`DialogueDataModule`: where a learner's dialogues come from."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from lightning.pytorch import LightningDataModule

from gnnq.dialogue.compiled import Array
from gnnq.domain import DomainLike, load_domain
from gnnq.errors import GnnqError, check_seed
from gnnq.evaluation import check_count
from gnnq.simulator.batch import Purpose
from gnnq.simulator.environments import SIMULATOR_VERSION, EnvironmentLike, environment
from gnnq.training import format_1
from gnnq.training.rollouts import Explorer, Rollouts, episode_columns
from gnnq.training.validation import Evaluation


class DialogueDataModule(LightningDataModule):
    """Simulated dialogues for `Trainer.fit`, which stops once exactly `dialogues` are played.

    Args:
        domain: What `gnnq.load_domain` takes, or a list of domains that share the budget.
        env: A benchmark environment from 1 to 6 or an `Environment`, or a list to take in turn.
        dialogues: The training budget.
        seed: Fixes the dialogues, the exploration and a new network's first weights.
        epochs: Into how many epochs the run is cut. Each ends with a validation.
        val_dialogues: The dialogues of a validation, logged as `val/success`, `val/reward`, ...
        test_dialogues: The dialogues of `Trainer.test`.
        settings: Changes to the environments, such as `error_rate=0.2`.
    """

    rollouts: Rollouts

    def __init__(
        self,
        domain: DomainLike | Sequence[DomainLike] = "demo-restaurants",
        env: EnvironmentLike | Sequence[EnvironmentLike] = 3,
        dialogues: int = 4000,
        seed: int = 0,
        epochs: int = 10,
        val_dialogues: int = 250,
        test_dialogues: int = 5000,
        **settings: Any,
    ) -> None:
        super().__init__()
        counts = {"dialogues": dialogues, "epochs": epochs, "val_dialogues": val_dialogues}
        for name, count in (counts | {"test_dialogues": test_dialogues}).items():
            check_count(name, count)
        check_seed(seed)
        self.environments = [environment(each, **settings) for each in _listed(env)]
        self.domains = [load_domain(each) for each in _listed(domain)]
        self.dialogues, self.seed, self.epochs = int(dialogues), int(seed), epochs
        self.val_dialogues, self.test_dialogues = val_dialogues, test_dialogues
        self._progress: list[dict[str, Any]] = []

    def setup(self, stage: str) -> None:
        if stage == "fit":
            vars(self).pop("rollouts", None)

    def train_dataloader(self) -> Rollouts:
        assert self.trainer is not None
        if hasattr(self, "rollouts"):  # with `reload_dataloaders_every_n_epochs`
            return self.rollouts
        trainer, learner = self.trainer, cast(Explorer, self.trainer.lightning_module)
        if self.dialogues < trainer.world_size:
            raise GnnqError("The budget must give each process at least one dialogue.")
        plan = self.domains, self.environments, self.dialogues, self.epochs, self.seed
        self.rollouts = Rollouts(learner, *plan, trainer.global_rank, trainer.world_size)
        if self._progress:
            own, self._progress = self._progress[trainer.global_rank], []
            if "arenas" in own:
                format_1.upgrade_progress(own, episode_columns(learner))
            self.rollouts.resume(own)
            trainer.should_stop = self.rollouts.done
        return self.rollouts

    @property
    def successes(self) -> Array:
        """1 or 0 for each training dialogue that this process has played, in the order begun."""
        return self.rollouts.outcomes.successes if hasattr(self, "rollouts") else np.zeros(0)

    def val_dataloader(self) -> Evaluation:
        return Evaluation(
            self.domains, self.environments, self.val_dialogues, self.seed, Purpose.VALIDATION
        )

    def test_dataloader(self) -> Evaluation:
        return Evaluation(
            self.domains, self.environments, self.test_dialogues, self.seed, Purpose.TEST
        )

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        return batch if device.type == "cpu" else super().transfer_batch_to_device(batch, device, 0)

    def state_dict(self) -> dict[str, Any]:
        progress = self.rollouts.progress() if hasattr(self, "rollouts") else []
        return self._task() | {"progress": progress}

    def _task(self) -> dict[str, Any]:
        """What a run must share with the one that it resumes."""
        return {
            "domains": [domain.fingerprint for domain in self.domains],
            "environments": [each.settings() for each in self.environments],
            "seed": self.seed,
            "number of processes": self.trainer.world_size if self.trainer else 1,
            "simulator version": SIMULATOR_VERSION,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if self.trainer and self.trainer.state.fn == "fit":
            self._progress = state_dict["progress"]
            for name, value in self._task().items():
                if state_dict[name] != value:
                    raise GnnqError(
                        f"Cannot resume: the checkpoint differs in its {name}. To start from its "
                        "weights, use from_pretrained with its policy."
                    )


def _listed(one_or_more: Any) -> list[Any]:
    listed = list(one_or_more) if isinstance(one_or_more, list | tuple | range) else [one_or_more]
    if not listed:
        raise GnnqError("Name at least one domain and one environment.")
    return listed
