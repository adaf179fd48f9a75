"""What all learners share: a recipe, a network that fits the data, a budget, and validation."""

import copy
import dataclasses
import json
from typing import Any, ClassVar, Self

import numpy as np
import torch
from lightning.pytorch import Callback, LightningModule
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.plugins import TorchCheckpointIO
from torch import Tensor

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.recipes import RecipeLike, load_recipe
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import Layout, layout
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.evaluation import MEASURES, play
from gnnq.files import validate
from gnnq.nn.q_network import QNetwork
from gnnq.policy.base import vocabulary
from gnnq.policy.loading import import_layer
from gnnq.policy.neural import LAYERS, LayerClass, NeuralPolicy, build_network
from gnnq.simulator.environments import SIMULATOR_VERSION
from gnnq.training.callbacks import SmallNetworkSettings
from gnnq.training.checkpoints import AtomicCheckpointIO
from gnnq.training.data import DialogueDataModule, Exam
from gnnq.training.replay import Episode, Moment, Replay


class Learner(LightningModule):
    """A policy in training. Make one with `from_recipe`.

    Attributes:
        recipe: Its settings.
        network: The network that is being trained. It is built when the domain is known.
        average: A running average of that network, which is the policy.
        dialogues: The dialogues that it has played in this run.
    """

    kind: ClassVar[str]  # as in a recipe's `learner`
    episode_type: ClassVar[Any] = Episode  # ends with the columns that `explore` adds to an action
    remarks: ClassVar[tuple[type, ...]] = (np.bool_, np.float32)  # their types
    training_curves: ClassVar[tuple[str, ...]] = ("loss", "success", "reward")
    network: QNetwork
    average: QNetwork

    def __init__(
        self,
        recipe: RecipeLike,
        record: dict[str, Any] | None = None,
        layer: LayerClass | None = None,
    ) -> None:
        super().__init__()
        self.recipe, self.layer = load_recipe(recipe), layer
        if self.recipe.learner != self.kind:
            raise GnnqError(
                f"{self.recipe.name} is a recipe for {self.recipe.learner}, not {self.kind}. "
                "gnnq.learner_for(recipe) picks the right class."
            )
        self.record: PolicyRecord | None = None
        self.dialogues = 0
        self._domains: list[Domain] = []
        self.save_hyperparameters({"recipe": dataclasses.asdict(self.recipe)})
        if record is not None:
            self._adopt(validate(PolicyRecord, record, "checkpoint"), seed=0)

    @classmethod
    def from_recipe(
        cls, recipe: RecipeLike, layer: LayerClass | str | None = None, **changes: Any
    ) -> Self:
        """Start from scratch, with a recipe's name or YAML file and any `changes` to it."""
        if isinstance(layer, str):
            layer, changes = None, changes | {"layer": layer}
        recipe = load_recipe(recipe, **changes)
        if layer is not None and recipe.layer in LAYERS:
            recipe = dataclasses.replace(recipe, layer=f"{layer.__module__}.{layer.__qualname__}")
        return cls(recipe, layer=layer or import_layer(recipe.layer))

    @property
    def policy(self) -> NeuralPolicy:
        """A copy of the policy as it stands, on the CPU."""
        if self.record is None:
            raise GnnqError("There is no policy yet: the network is built when Trainer.fit starts.")
        record = dataclasses.replace(self.record, dialogues=self.record.dialogues + self.dialogues)
        network = copy.deepcopy(self.average).cpu().float().eval().requires_grad_()
        policy = NeuralPolicy(network, record)
        policy.trained_on = list(self._domains)
        return policy

    def forward(self, state: Any) -> Tensor:
        return self.average(state)

    def explore(self, now: Moment, rng: np.random.Generator) -> tuple[Array, ...]:
        """An allowed action for each training dialogue, followed by the `remarks` on them."""
        raise NotImplementedError

    def make_memory(self, shape: Layout) -> Any:
        """Where finished dialogues are kept: `add`, `sample`, `len` and a state dict."""
        return Replay(shape, self.recipe)

    def reseed(self, rng: np.random.Generator) -> None:
        """Tie the network's noise to the run's one generator, which checkpoints hold."""
        if self.recipe.learn_edges or self.recipe.dropout or self.recipe.layer not in LAYERS:
            self.network.generator.manual_seed(int(rng.integers(2**62)))

    # The network

    def setup(self, stage: str) -> None:
        data, strategy = self._data, self.trainer.strategy
        if type(strategy.checkpoint_io) is TorchCheckpointIO:
            strategy.checkpoint_io = AtomicCheckpointIO()
        if stage == "fit" or self.record is None:
            self.prepare(data.domains, data.seed)
            super().train()  # all of it for now, or Lightning warns of the frozen copies

    def prepare(self, domains: list[Domain], seed: int) -> None:
        """Build the network for these domains, or fit the one that it has to them."""
        record = self._record_for(domains)
        self._domains = domains
        if self.record is None:
            self._adopt(record, seed)
        elif (record.slots, record.vocabulary) != (self.record.slots, self.record.vocabulary):
            self._transfer(record, seed)
        else:
            self.record = record

    def _record_for(self, domains: list[Domain]) -> PolicyRecord:
        recipe, first = self.recipe, domains[0]
        needs = {(d.constraints, vocabulary(recipe.features, d)) for d in domains}
        if len(needs) > 1 and not recipe.fits_any_domain:
            raise GnnqError(f"{recipe.name} learns one domain at a time. Use gnn-plus for several.")
        latest = {domain.name: domain.fingerprint for domain in domains}
        earlier = self.record.domains.items() if self.record else ()
        dialogues = self.record.dialogues + self.dialogues if self.record else 0
        self.dialogues = 0
        return PolicyRecord(
            learner=recipe.learner,
            architecture=recipe.architecture,
            action_set=recipe.action_set,
            slots=None if recipe.fits_any_domain else first.constraints,
            inputs=layout(recipe.features, first, recipe.action_set)[1:3],
            vocabulary=vocabulary(recipe.features, first),
            recipe=dataclasses.asdict(recipe),
            domains={name: each for name, each in earlier if name not in latest} | latest,
            dialogues=dialogues,
            simulator_version=SIMULATOR_VERSION,
        )

    def _adopt(
        self, record: PolicyRecord, seed: int, weights: dict[str, Tensor] | None = None
    ) -> None:
        """Build the networks. Those that `weights` leaves out are fresh."""
        self.record, self.network = record, build_network(record, self.layer, seed)
        self.network.load_state_dict(weights or {}, strict=False)
        self.average = frozen_copy(self.network)

    def _transfer(self, record: PolicyRecord, seed: int) -> None:
        raise GnnqError(f"This {self.recipe.name} was trained on other slots or values.")

    def train(self, mode: bool = True) -> Self:
        """Only `network` ever trains, or draws noise."""
        super().train(False)
        self.training = mode
        if self.record is not None:
            self.network.train(mode)
        return self

    # The loop

    @property
    def _data(self) -> DialogueDataModule:
        data = getattr(self.trainer, "datamodule", None)
        if not isinstance(data, DialogueDataModule):
            raise GnnqError("Pass the Trainer datamodule=gnnq.DialogueDataModule(...).")
        return data

    def configure_callbacks(self) -> list[Callback]:
        wanted: list[Callback] = [SmallNetworkSettings()]
        for logger in self.trainer.loggers:
            if isinstance(logger, WandbLogger):
                from gnnq.training.wandb import WandbExtras

                wanted.append(WandbExtras(logger))
        present = set(map(type, vars(self.trainer)["callbacks"]))
        return [each for each in wanted if type(each) not in present]

    def configure_optimizers(self) -> Any:
        """Lightning cannot clip the gradients of a fused optimiser in mixed precision."""
        trainer = self.trainer
        return self.make_optimizer(not (trainer.gradient_clip_val and "mixed" in trainer.precision))

    def make_optimizer(self, fused: bool = True) -> torch.optim.Optimizer:
        recipe, is_half = self.recipe, self.network.some_weight.dtype == torch.half
        return torch.optim.AdamW(
            self.network.parameters(),
            recipe.learning_rate,
            eps=1e-3 if is_half else 1e-8,  # in half precision, squared gradients round to 0
            weight_decay=recipe.weight_decay,
            fused=fused,
        )

    def on_train_start(self) -> None:
        self.train()
        self._weights, self._averaged = learned(self.network), learned(self.average)

    def on_train_end(self) -> None:
        """Let all processes end with the same policy. DDP shares only the gradients."""
        if self.trainer.world_size > 1:
            own = self.dialogues, {k: v.cpu() for k, v in self.average.state_dict().items()}
            self.dialogues, average = self.trainer.strategy.broadcast(own)
            self.average.load_state_dict(average)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        if self.recipe.learning_rate_halflife:
            self.set_learning_rate(self.trainer.optimizers[0])

    def set_learning_rate(self, optimizer: torch.optim.Optimizer) -> None:
        for group in optimizer.param_groups:
            group["lr"] = self.recipe.learning_rate_at(self.dialogues)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        experience = self._data.experience
        self.after_update(-(-experience.batches // self.trainer.accumulate_grad_batches))
        if experience.done:
            self.trainer.should_stop = True

    def after_update(self, updates: int) -> None:
        follow(self._averaged, self._weights, 1 / (1 + self.recipe.averaging * updates))

    def check_loss(self, loss: Tensor) -> Tensor:
        if not loss.isfinite():
            raise GnnqError(
                f"The loss diverged after {self.dialogues} dialogues. Lower the learning rate."
            )
        return loss

    @torch.compiler.disable
    def report(self, loss: Tensor) -> Tensor:
        """Stop if the loss has diverged, and log it as often as the Trainer writes logs."""
        if (self.global_step + 1) % max(vars(self.trainer)["log_every_n_steps"], 1) == 0:
            metrics = {f"train/{name}": value for name, value in self.training_metrics().items()}
            metrics |= {"train/loss": loss.item(), "dialogues": float(self.dialogues)}
            self.log_dict(metrics, batch_size=1)
        return self.check_loss(loss)

    def training_metrics(self) -> dict[str, float]:
        return self._data.experience.outcomes.recent_means(200)

    def validation_step(self, exam: Exam, batch_idx: int) -> None:
        self._examine("val", exam)

    def test_step(self, exam: Exam, batch_idx: int) -> None:
        self._examine("test", exam)

    @torch.compiler.disable
    def _examine(self, stage: str, exam: Exam) -> None:
        assert self.record is not None
        policy = NeuralPolicy(self.average, self.record)
        scores = [play(policy, simulator) for simulator in exam.simulators(policy)]
        means = {f"{stage}/{name}": np.mean([each[name] for each in scores]) for name in MEASURES}
        self.log_dict(means, batch_size=1, sync_dist=True)
        self.log("dialogues", float(self.dialogues), batch_size=1, sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        record = self.record and dataclasses.asdict(self.record)
        checkpoint["hyper_parameters"] = json.loads(json.dumps({**self.hparams, "record": record}))
        checkpoint.pop("hparams_name", None)
        checkpoint["dialogues"] = self.dialogues

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        saved = checkpoint["hyper_parameters"]
        recipe = load_recipe(saved["recipe"])
        for name, value in dataclasses.asdict(self.recipe).items():
            if getattr(recipe, name) != value:
                raise GnnqError(f"The checkpoint has {name}={getattr(recipe, name)}, not {value}.")
        self.record = validate(PolicyRecord, saved["record"], "checkpoint")
        self.dialogues = checkpoint["dialogues"]


def frozen_copy(network: QNetwork) -> QNetwork:
    return copy.deepcopy(network).requires_grad_(False).eval()


def learned(network: QNetwork) -> list[Tensor]:
    """Its weights, and any running statistics such as batch norm's."""
    return [
        each for each in network.state_dict(keep_vars=True).values() if each.is_floating_point()
    ]


@torch.no_grad()
def follow(slow: list[Any], fast: list[Any], rate: float) -> None:
    """Move the weights `slow` towards `fast`."""
    torch._foreach_lerp_(slow, fast, rate)
