"""An observation as a PyG graph: node 0 is the I-node, and each constraint slot has an S-node."""

import functools
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch_geometric.data import Data


class NodeType(IntEnum):
    INDEPENDENT = 0
    SLOT = 1


class EdgeType(IntEnum):
    I_TO_S = 0
    S_TO_I = 1
    S_TO_S = 2


@functools.cache
def full_graph(slots: int) -> tuple[Tensor, Tensor, Tensor]:
    """`edge_index`, `edge_type` and `node_type` of all edges but self-loops, sorted by target."""
    with torch.inference_mode(False):
        target, source = (~torch.eye(slots + 1, dtype=torch.bool)).nonzero().T
        edge_type = torch.full_like(source, EdgeType.S_TO_S)
        edge_type[source == 0], edge_type[target == 0] = EdgeType.I_TO_S, EdgeType.S_TO_I
        return torch.stack([source, target]), edge_type, torch.arange(slots + 1).clamp(max=1)


def split(observations: Tensor, global_width: int, slot_width: int) -> tuple[Tensor, Tensor]:
    """Observations as the I-node's `[batch, width]` and the S-nodes' `[batch, slots, width]`."""
    return observations[:, :global_width], observations[:, global_width:].unflatten(
        1, (-1, slot_width)
    )


def to_data(observation: Tensor, action_mask: Tensor, global_width: int, slots: int) -> Data:
    """One observation as a graph. The narrower rows of `x` are padded with zeros."""
    slot_width = (len(observation) - global_width) // slots
    width = max(global_width, slot_width)
    x_i = pad(observation[:global_width], (0, width - global_width))
    x_s = pad(observation[global_width:].view(slots, slot_width), (0, width - slot_width))
    edge_index, edge_type, node_type = (each.clone() for each in full_graph(slots))
    return Data(
        x=torch.cat([x_i[None], x_s]),
        node_type=node_type,
        edge_index=edge_index,
        edge_type=edge_type,
        action_mask=action_mask,
    )


def to_observations(data: Data, global_width: int, slot_width: int) -> Tensor:
    """The inverse of `to_data`, for a `Data` or for a `Batch` of graphs of one size."""
    graphs = getattr(data, "num_graphs", 1)
    if graphs > 1 and len(data.ptr.diff().unique()) > 1:
        raise ValueError("The graphs of one batch must all have the same number of slots.")
    x = data.x.view(graphs, -1, data.x.size(1))
    return torch.cat([x[:, 0, :global_width], x[:, 1:, :slot_width].flatten(1)], dim=1)
