"""`DialogueDataModule`: where a learner's dialogues come from."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from lightning.pytorch import LightningDataModule

from gnnq.dialogue.compiled import Array
from gnnq.domain import DomainLike, load_domain
from gnnq.errors import GnnqError, check_seed
from gnnq.evaluation import check_count, simulator_for
from gnnq.policy.base import Policy
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import SIMULATOR_VERSION, EnvironmentLike, environment
from gnnq.training.experience import Experience

if TYPE_CHECKING:
    from gnnq.training.learner import Learner


class Exam:
    """The one "batch" of a validation or test: the same dialogues each time, in every domain."""

    def __init__(self, data: "DialogueDataModule", dialogues: int, purpose: Purpose) -> None:
        self.data, self.dialogues, self.purpose = data, dialogues, purpose

    def simulators(self, policy: Policy) -> list[Simulator]:
        data = self.data
        share = -(-self.dialogues // len(data.domains))
        return [
            simulator_for(policy, d, data.environments, share, data.seed, self.purpose)
            for d in data.domains
        ]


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

    experience: Experience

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
            vars(self).pop("experience", None)

    def train_dataloader(self) -> Experience:
        assert self.trainer is not None
        if hasattr(self, "experience"):  # with `reload_dataloaders_every_n_epochs`
            return self.experience
        learner = cast("Learner", self.trainer.lightning_module)
        if self.dialogues < self.trainer.world_size:
            raise GnnqError("The budget must give each process at least one dialogue.")
        plan = self.domains, self.environments, self.dialogues, self.epochs, self.seed
        self.experience = Experience(learner, *plan)
        if self._progress:
            self.experience.resume(self._progress)
            self._progress = []
        return self.experience

    @property
    def successes(self) -> Array:
        """1 or 0 for each training dialogue that this process has played, in the order begun."""
        return self.experience.outcomes.successes if hasattr(self, "experience") else np.zeros(0)

    def val_dataloader(self) -> "_OneBatch":
        return _OneBatch(Exam(self, self.val_dialogues, Purpose.VALIDATION))

    def test_dataloader(self) -> "_OneBatch":
        return _OneBatch(Exam(self, self.test_dialogues, Purpose.TEST))

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        return batch if device.type == "cpu" else super().transfer_batch_to_device(batch, device, 0)

    def state_dict(self) -> dict[str, Any]:
        progress = self.experience.progress() if hasattr(self, "experience") else []
        return self._task() | {"progress": progress}

    def _task(self) -> dict[str, Any]:
        """What a run must share with the one that it resumes."""
        return {
            "domains": [domain.fingerprint for domain in self.domains],
            "environments": [asdict(each) for each in self.environments],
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


class _OneBatch:
    """A loader. Lightning would take a list for several loaders."""

    def __init__(self, exam: Exam) -> None:
        self.exam = exam

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Exam]:
        yield self.exam


def _listed(one_or_more: Any) -> list[Any]:
    listed = list(one_or_more) if isinstance(one_or_more, list | tuple | range) else [one_or_more]
    if not listed:
        raise GnnqError("Name at least one domain and one environment.")
    return listed
