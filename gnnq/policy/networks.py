"""Building the network that a policy's record describes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import nn

from gnnq.catalog.policies import PolicyRecord
from gnnq.custom import import_named, is_custom, must_be_given
from gnnq.dialogue.layout import FeatureFunction
from gnnq.dialogue.typed_graph import plain_graph, relations_of
from gnnq.errors import GnnqError, first_line
from gnnq.nn import AttentionComm, FlatQNetwork, GraphQNetwork, MeanComm
from gnnq.nn.comm import Comm
from gnnq.nn.own_network import OwnNetwork
from gnnq.nn.plug_in import PlugIn
from gnnq.nn.q_network import ACTION_COUNTS, QNetwork

ModuleClass: TypeAlias = Callable[..., nn.Module]

LAYERS: dict[str, ModuleClass] = {"mean": MeanComm, "attention": AttentionComm}


class Parts(NamedTuple):
    """A researcher's own code. It comes from the caller, never from a file."""

    layer: ModuleClass | None = None
    features: FeatureFunction | None = None
    network: ModuleClass | None = None


def import_layer(name: str) -> ModuleClass:
    usual = "mean, attention, or an import path such as torch_geometric.nn.GATv2Conv"
    return LAYERS[name] if name in LAYERS else import_named("layer", name, usual)


def build_network(record: PolicyRecord, parts: Parts, seed: int = 0) -> QNetwork:
    """A network with fresh weights."""
    shape, slots = record.architecture, len(record.slots or ())
    options: dict[str, Any] = {
        "layer_norm": shape.layer_norm,
        "dueling": shape.dueling,
        "dropout": shape.dropout,
    }
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        if is_custom(shape.network):
            return _own_network(record, parts.network)
        if shape.network == "flat":
            actions = len(plain_graph(slots, record.action_set).actions)
            return FlatQNetwork(record.inputs, slots, actions, shape.hidden, **options)
        return GraphQNetwork(
            record.inputs,
            ACTION_COUNTS,
            slots,
            _layer_maker(record, parts.layer),
            shape.width,
            shape.steps,
            shape.learn_edges,
            shape.shared_head,
            shared_edges=shape.shared_edges,
            **options,
        )


def _own_network(record: PolicyRecord, model: ModuleClass | None) -> QNetwork:
    name = record.architecture.network
    if model is None:
        raise must_be_given("network", name)
    try:
        return OwnNetwork(record.inputs, model)
    except Exception as error:  # it is the user's code, and may raise anything
        raise GnnqError(
            f"Cannot use the network {name}: {first_line(error).rstrip('.')}. It is built as "
            "Model(in_channels, out_channels), and maps a Batch to [nodes, out_channels]."
        ) from error


def _layer_maker(
    record: PolicyRecord, layer: ModuleClass | None
) -> Callable[[int, int], nn.Module]:
    name, options = record.architecture.layer, record.architecture.layer_options
    chosen = LAYERS.get(name, layer)
    if chosen is None:
        raise GnnqError(
            f"This policy uses the layer {name}, and a policy's files import nothing. If you trust "
            f"it, pass gnnq.load(..., layer={name.rpartition('.')[2]}) or --layer {name}."
        )
    if any(isinstance(value, int) and value > 1024 for value in options.values()):
        raise GnnqError("The sizes in layer_options can be at most 1024.")

    is_ours, count = isinstance(chosen, type) and issubclass(chosen, Comm), len(record.inputs)
    types = (
        {"num_node_types": count, "num_relations": relations_of(count)}
        if is_ours and count > 2
        else {}
    )

    def make(in_channels: int, out_channels: int) -> nn.Module:
        try:
            made = chosen(in_channels, out_channels, **types | options)
            return made if isinstance(made, Comm) else PlugIn(made, in_channels, out_channels)
        except Exception as error:  # it is the user's code, and may raise anything
            raise GnnqError(
                f"Cannot use the layer {name}: {first_line(error).rstrip('.')}. It is built as "
                "Layer(width, width, **layer_options). For another signature, name a function "
                "that builds it."
            ) from error

    return make
