"""A policy whose values come from a torch network, and its files."""

import dataclasses
import hashlib
import os
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeAlias

import safetensors.torch
import torch
from torch import nn

from gnnq.catalog.policies import RECORD_FILE, WEIGHTS_FILE, PolicyRecord
from gnnq.dialogue.action_sets import action_count
from gnnq.dialogue.actions import GENERAL, QUESTIONS
from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError, first_line
from gnnq.files import locked, refuse_to_overwrite, write_files
from gnnq.nn import AttentionComm, FlatQNetwork, GraphQNetwork, MeanComm
from gnnq.nn.comm import Comm
from gnnq.nn.plug_in import PlugIn
from gnnq.nn.q_network import QNetwork
from gnnq.nn.threads import one_thread
from gnnq.policy.base import LearnedPolicy

LayerClass: TypeAlias = Callable[..., nn.Module]

LAYERS: dict[str, LayerClass] = {"mean": MeanComm, "attention": AttentionComm}


class NeuralPolicy(LearnedPolicy):
    """A trained network.

    Attributes:
        network: Maps `Dialogue.graph`, a `Batch` of graphs or plain observations to Q-values.
        record: What `policy.json` says about it.
    """

    def __init__(self, network: QNetwork, record: PolicyRecord, name: str | None = None) -> None:
        super().__init__(record, name)
        self.network = network

    def values(self, observations: Array) -> Array:
        return run(self.network, observations)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
        """Write `policy.safetensors` and `policy.json` into `folder`, for `gnnq.load`.

        In a distributed run, every process may save the same policy to the same folder.
        """
        folder = Path(folder)
        weights = safetensors.torch.save(self.network.state_dict())
        record = dataclasses.replace(self.record, checksum=hashlib.sha256(weights).hexdigest())
        contents = {folder / WEIGHTS_FILE: weights, folder / RECORD_FILE: record.to_json()}
        with locked(folder / WEIGHTS_FILE):
            if not (overwrite or _saved_by_another_rank(contents)):
                refuse_to_overwrite(folder, "pass overwrite=True")
            write_files(contents)
        return folder

    @classmethod
    def from_bytes(
        cls, weights: bytes, record: PolicyRecord, name: str, layer: LayerClass | None = None
    ) -> "NeuralPolicy":
        network = build_network(record, layer)
        try:
            network.load_state_dict(safetensors.torch.load(weights))
        except (RuntimeError, safetensors.SafetensorError) as error:
            raise GnnqError(
                f"{name} is damaged: its weights do not fit its {RECORD_FILE}."
            ) from error
        if not all(parameter.isfinite().all() for parameter in network.parameters()):
            raise GnnqError(f"{name} is damaged: some of its weights are not finite.")
        return cls(network.eval(), record, name)


def _saved_by_another_rank(contents: dict[Path, bytes]) -> bool:
    is_distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
    return is_distributed and all(p.is_file() and p.read_bytes() == c for p, c in contents.items())


def run(network: QNetwork, observations: Array) -> Array:
    """The network's outputs, as NumPy in and out, wherever its weights are."""
    # torch gives one observation to one thread anyway, so a live turn leaves the setting alone.
    with torch.inference_mode(), one_thread() if len(observations) > 1 else nullcontext():
        inputs = torch.from_numpy(observations).to(network.some_weight)
        return network(inputs).float().numpy(force=True)


def build_network(record: PolicyRecord, layer: LayerClass | None = None, seed: int = 0) -> QNetwork:
    """A network with fresh weights. A custom layer comes from the caller, never the record."""
    shape, slots = record.architecture, len(record.slots or ())
    options: dict[str, Any] = {
        "layer_norm": shape.layer_norm,
        "dueling": shape.dueling,
        "dropout": shape.dropout,
    }
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        if shape.network == "flat":
            actions = action_count(record.action_set, slots)
            return FlatQNetwork(record.inputs, slots, actions, shape.hidden, **options)
        return GraphQNetwork(
            record.inputs,
            (GENERAL, QUESTIONS),
            slots,
            _layer_maker(record, layer),
            shape.width,
            shape.steps,
            shape.learn_edges,
            shape.shared_head,
            **options,
        )


def _layer_maker(record: PolicyRecord, layer: LayerClass | None) -> Callable[[int, int], nn.Module]:
    name, options = record.architecture.layer, record.architecture.layer_options
    chosen = LAYERS.get(name, layer)
    if chosen is None:
        raise GnnqError(
            f"This policy uses the layer {name}, and a policy's files import nothing. If you trust "
            f"it, pass gnnq.load(..., layer={name.rpartition('.')[2]}) or --layer {name}."
        )
    if any(isinstance(value, int) and value > 1024 for value in options.values()):
        raise GnnqError("The sizes in layer_options can be at most 1024.")

    def make(in_channels: int, out_channels: int) -> nn.Module:
        try:
            made = chosen(in_channels, out_channels, **options)
            return made if isinstance(made, Comm) else PlugIn(made, in_channels, out_channels)
        except Exception as error:  # it is the user's code, and may raise anything
            raise GnnqError(
                f"Cannot use the layer {name}: {first_line(error).rstrip('.')}. It is built as "
                "Layer(width, width, **layer_options). For another signature, name a function "
                "that builds it."
            ) from error

    return make
