"""What all learners share: a recipe, a network that fits the data, and Lightning's hooks."""

import copy
import dataclasses
from typing import Any, ClassVar, Self

import numpy as np
import torch
from lightning.pytorch import Callback, LightningModule
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.plugins import TorchCheckpointIO
from torch import Tensor

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.recipes import RecipeLike, load_recipe
from gnnq.catalog.settings import GradientRecipe
from gnnq.custom import is_custom
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction, Layout
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.files import validate
from gnnq.nn.q_network import QNetwork
from gnnq.policy.base import features_of
from gnnq.policy.networks import LAYERS, ModuleClass, Parts, build_network, import_layer
from gnnq.policy.neural import NeuralPolicy
from gnnq.training import format_1, records
from gnnq.training.callbacks import SmallNetworkSettings
from gnnq.training.checkpoints import FORMAT, AtomicCheckpointIO, format_of
from gnnq.training.data import DialogueDataModule
from gnnq.training.optimizers import (
    frozen_copy,
    learned,
    make_optimizer,
    polyak_update,
    set_learning_rate,
)
from gnnq.training.replay import Decisions, Episode, ReplayBuffer
from gnnq.training.rollouts import Update
from gnnq.training.validation import Evaluation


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
    extras: ClassVar[tuple[type, ...]] = (np.bool_, np.float32)  # their types
    training_curves: ClassVar[tuple[str, ...]] = ("loss", "success", "reward")
    recipe: Any  # of the learner's own class
    network: QNetwork
    average: QNetwork

    def __init__(
        self,
        recipe: RecipeLike,
        record: dict[str, Any] | None = None,
        layer: ModuleClass | None = None,
        features: FeatureFunction | None = None,
        network: ModuleClass | None = None,
    ) -> None:
        super().__init__()
        self.parts = Parts(layer, features, network)
        own = {"features": features, "network": network}
        self.recipe = load_recipe(recipe, **{name: each for name, each in own.items() if each})
        if self.recipe.learner != self.kind:
            raise GnnqError(
                f"{self.recipe.name} is a recipe for {self.recipe.learner}, not {self.kind}. "
                "gnnq.learner_for(recipe) picks the right class."
            )
        self.features = features_of(self.recipe, features)
        self.record: PolicyRecord | None = None
        self.dialogues = 0
        self._domains: list[Domain] = []
        self.save_hyperparameters({"recipe": dataclasses.asdict(self.recipe)})
        if record is not None:
            self._adopt(validate(PolicyRecord, record, "checkpoint"), seed=0)

    @classmethod
    def from_recipe(
        cls, recipe: RecipeLike, layer: ModuleClass | str | None = None, **changes: Any
    ) -> Self:
        """Start from scratch, with a recipe's name or YAML file and any `changes` to it.

        Among these, `features` may be your own function and `network` your own class.
        """
        if isinstance(layer, str):
            layer, changes = None, changes | {"layer": layer}
        recipe = load_recipe(recipe, **changes)
        if layer is not None and recipe.layer in LAYERS:
            recipe = dataclasses.replace(recipe, layer=f"{layer.__module__}.{layer.__qualname__}")
        return cls(recipe, layer=layer or import_layer(recipe.layer), **own_parts(changes))

    @property
    def policy(self) -> NeuralPolicy:
        """A copy of the policy as it stands, on the CPU."""
        if self.record is None:
            raise GnnqError("There is no policy yet: the network is built when Trainer.fit starts.")
        network = copy.deepcopy(self.average).cpu().float().eval().requires_grad_()
        network.edge_lists = False
        policy = NeuralPolicy(network, self._counted(self.record), features=self.parts.features)
        policy.trained_on = list(self._domains)
        return policy

    def forward(self, state: Any) -> Tensor:
        return self.average(state)

    # What each algorithm brings

    def explore(self, now: Decisions, rng: np.random.Generator) -> tuple[Array, ...]:
        """An allowed action for each training dialogue, followed by the `extras` on them."""
        raise NotImplementedError

    def make_memory(self, layout: Layout) -> Any:
        """Where finished dialogues are kept: `add`, `sample`, `len` and a state dict."""
        return ReplayBuffer(layout, self.recipe)

    def loss(self, batch: Any) -> Tensor:
        """The loss on a sample from that memory."""
        raise NotImplementedError

    # The network

    def prepare(self, domains: list[Domain], seed: int) -> None:
        """Build the network for these domains, or fit the one that it has to them."""
        earlier = self.record and self._counted(self.record)
        record = records.record_for(self.recipe, self.features, domains, earlier)
        self._domains, self.dialogues = domains, 0
        if earlier is None:
            self._adopt(record, seed)
        elif (record.slots, record.vocabulary) != (earlier.slots, earlier.vocabulary):
            self._transfer(record, seed)
        else:
            self.record = record

    def _counted(self, record: PolicyRecord) -> PolicyRecord:
        return dataclasses.replace(record, dialogues=record.dialogues + self.dialogues)

    def _adopt(
        self, record: PolicyRecord, seed: int, weights: dict[str, Tensor] | None = None
    ) -> None:
        """Build the networks. Those that `weights` leaves out are fresh."""
        self.record, self.network = record, build_network(record, self.parts, seed)
        self.network.load_state_dict(weights or {}, strict=False)
        self.network.edge_lists = isinstance(self.recipe, GradientRecipe) and self.recipe.edge_lists
        self.average = frozen_copy(self.network)

    def _transfer(self, record: PolicyRecord, seed: int) -> None:
        raise GnnqError(f"This {self.recipe.name} was trained on other slots or values.")

    def reseed(self, rng: np.random.Generator) -> None:
        """Tie the network's noise to the run's one generator, which checkpoints hold."""
        recipe = self.recipe
        is_own = recipe.layer not in LAYERS or is_custom(recipe.network)
        if recipe.learn_edges or recipe.dropout or is_own:
            self.network.generator.manual_seed(int(rng.integers(2**62)))

    def train(self, mode: bool = True) -> Self:
        """Only `network` ever trains, or draws noise."""
        super().train(False)
        self.training = mode
        if self.record is not None:
            self.network.train(mode)
        return self

    # Updates, with or without a Trainer

    def begin_updates(self) -> None:
        """Call it once the networks are on their device."""
        self.train()
        self._weights, self._averaged = learned(self.network), learned(self.average)

    def checked_loss(self, batch: Any) -> Tensor:
        if not (loss := self.loss(batch)).isfinite():
            raise GnnqError(
                f"The loss diverged after {self.dialogues} dialogues. Lower the learning rate."
            )
        return loss

    def after_update(self, updates: int) -> None:
        polyak_update(self._averaged, self._weights, 1 / (1 + self.recipe.averaging * updates))

    # Lightning's hooks

    def setup(self, stage: str) -> None:
        data, strategy = getattr(self.trainer, "datamodule", None), self.trainer.strategy
        if not isinstance(data, DialogueDataModule):
            raise GnnqError("Pass the Trainer datamodule=gnnq.DialogueDataModule(...).")
        if type(strategy.checkpoint_io) is TorchCheckpointIO:
            strategy.checkpoint_io = AtomicCheckpointIO()
        if stage == "fit" or self.record is None:
            self.prepare(data.domains, data.seed)
            super().train()  # all of it for now, or Lightning warns of the frozen copies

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
        is_clipped = self.trainer.gradient_clip_val and "mixed" in self.trainer.precision
        return make_optimizer(self.network, self.recipe, fused=not is_clipped)

    def on_train_start(self) -> None:
        self.begin_updates()

    def on_train_batch_start(self, update: Update, batch_idx: int) -> None:
        self._update = update
        self.dialogues = update.dialogues
        if isinstance(self.recipe, GradientRecipe):
            set_learning_rate(self.trainer.optimizers[0], self.recipe, self.dialogues)

    def training_step(self, update: Update, batch_idx: int) -> Tensor:
        loss = self.checked_loss(update.samples)
        self._log(update, loss)
        return loss

    @torch.compiler.disable
    def _log(self, update: Update, loss: Tensor) -> None:
        """Only as often as the Trainer writes logs."""
        if (self.global_step + 1) % max(vars(self.trainer)["log_every_n_steps"], 1) == 0:
            metrics = {f"train/{name}": value for name, value in update.metrics().items()}
            metrics |= {"train/loss": loss.item(), "dialogues": float(self.dialogues)}
            self.log_dict(metrics, batch_size=1)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        self.after_update(-(-self._update.number // self.trainer.accumulate_grad_batches))
        if self._update.is_last:
            self.trainer.should_stop = True

    def on_train_end(self) -> None:
        """Let all processes end with the same policy. DDP shares only the gradients."""
        if self.trainer.world_size > 1:
            own = self.dialogues, {k: v.cpu() for k, v in self.average.state_dict().items()}
            self.dialogues, average = self.trainer.strategy.broadcast(own)
            self.average.load_state_dict(average)

    def validation_step(self, evaluation: Evaluation, batch_idx: int) -> None:
        self._evaluate("val", evaluation)

    def test_step(self, evaluation: Evaluation, batch_idx: int) -> None:
        self._evaluate("test", evaluation)

    @torch.compiler.disable
    def _evaluate(self, stage: str, evaluation: Evaluation) -> None:
        assert self.record is not None
        policy = NeuralPolicy(self.average, self.record, features=self.parts.features)
        scores = {f"{stage}/{name}": mean for name, mean in evaluation.scores(policy).items()}
        self.log_dict(scores | {"dialogues": float(self.dialogues)}, batch_size=1, sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["hyper_parameters"] = records.hyper_parameters(self.recipe, self.record)
        checkpoint.pop("hparams_name", None)
        checkpoint.update(dialogues=self.dialogues, format=FORMAT)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.record = records.saved_record(checkpoint["hyper_parameters"], self.recipe)
        self.dialogues = checkpoint["dialogues"]
        if format_of(checkpoint) == 1:
            format_1.upgrade_checkpoint(checkpoint, self.network)


def own_parts(changes: dict[str, Any]) -> dict[str, Any]:
    """Your own features and network, among the changes to a recipe."""
    return {name: changes[name] for name in ("features", "network") if callable(changes.get(name))}
