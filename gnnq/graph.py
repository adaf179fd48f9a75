"""The typed graph as PyG sees it: observations as `Data` and `Batch`, and back."""

import functools
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch_geometric.data import Batch, Data

from gnnq.dialogue import subgraphs
from gnnq.dialogue.layout import Layout
from gnnq.dialogue.typed_graph import NO_EDGE, TypedGraph, plain_graph


class EdgeList(NamedTuple):
    """A graph's edges, sorted by target, and its nodes' types."""

    edge_index: Tensor
    edge_type: Tensor
    node_type: Tensor


@functools.lru_cache(maxsize=256)
def edge_list(graph: TypedGraph) -> EdgeList:
    target, source = np.nonzero(graph.edge_types != NO_EDGE)
    node_types = np.repeat(np.arange(len(graph.counts)), graph.counts)
    with torch.inference_mode(False):
        arrays = np.stack([source, target]), graph.edge_types[target, source], node_types
        return EdgeList(*(torch.tensor(each, dtype=torch.long) for each in arrays))


def full_graph(slots: int) -> EdgeList:
    """The paper's graph: node 0 is the I-node, and every node hears every other."""
    return edge_list(plain_graph(slots))


def split(observations: Tensor, widths: Sequence[int], counts: Sequence[int]) -> list[Tensor]:
    """Observations as a `[batch, nodes, width]` tensor for each node type."""
    shapes = list(zip(counts, widths, strict=True))
    parts = observations.split([count * width for count, width in shapes], dim=1)
    return [part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)]


def _padded(xs: Sequence[Tensor]) -> Tensor:
    """`[batch * nodes, width]`. The narrower types' rows end in zeros."""
    width = max(x.size(2) for x in xs)
    return torch.cat([pad(x, (0, width - x.size(2))) for x in xs], dim=1).flatten(0, 1)


def in_play(observations: Tensor, graph: TypedGraph, widths: tuple[int, ...]) -> Any:
    """The graphs of the domains that each dialogue has touched, with the fields of a `Subgraph`.

    It has a `Data`'s attributes, but is no `Data`, which takes longer to make than a live turn has.
    """
    head = observations[:, : graph.counts[0] * widths[0]].detach() != 0
    parts = subgraphs.in_play(head.numpy(force=True), graph, widths)
    whole = subgraphs.joined(parts, observations.size(1), len(graph.actions))
    fields = {k: torch.from_numpy(v).to(observations.device) for k, v in whole._asdict().items()}
    x = observations.take(fields["inputs"]) * fields["is_input"]
    return SimpleNamespace(x=x, edge_weight=None, **fields)


def to_data(observation: Tensor, layout: Layout, action_mask: Tensor | None = None) -> Data:
    """One observation as a graph."""
    own = in_play(observation[None], layout.graph, layout.widths)
    edges = {name: getattr(own, name).clone() for name in EdgeList._fields}
    return Data(
        own.x, action_mask=None if action_mask is None else action_mask[own.action_id], **edges
    )


def to_batch(observations: Tensor, layout: Layout) -> Batch:
    """A batch of observations as one `Batch`, much faster than `Batch.from_data_list`."""
    if layout.graph.is_plain:
        return batch_of(split(observations, layout.widths, layout.graph.counts), layout.graph)
    return as_batch(in_play(observations, layout.graph, layout.widths))


def as_batch(graphs: Any) -> Batch:
    ptr = pad(graphs.batch.bincount().cumsum(0), (1, 0))
    return Batch(
        **{name: getattr(graphs, name) for name in ("x", "batch", *EdgeList._fields)}, ptr=ptr
    )


def batch_of(xs: Sequence[Tensor], graph: TypedGraph) -> Batch:
    size, nodes, device = xs[0].size(0), len(graph.nodes), xs[0].device
    edge_index, edge_type, node_type = (each.to(device) for each in edge_list(graph))
    ptr = nodes * torch.arange(size + 1, device=device)
    return Batch(
        x=_padded(xs),
        edge_index=(edge_index[:, None] + ptr[:-1, None]).flatten(1),
        edge_type=edge_type.repeat(size),
        node_type=node_type.repeat(size),
        batch=torch.arange(size, device=device)[:, None].expand(-1, nodes).flatten(),
        ptr=ptr,
    )


def to_observations(data: Data, *widths: int) -> Tensor:
    """The inverse of `to_data` and `to_batch`, for graphs of one size."""
    graphs = getattr(data, "num_graphs", 1)
    if graphs > 1 and len(data.ptr.diff().unique()) > 1:
        raise ValueError("The graphs of one batch must all have the same number of slots.")
    rows = (data.x[data.node_type == kind, :width] for kind, width in enumerate(widths))
    return torch.cat([x.reshape(graphs, x.numel() // graphs) for x in rows], dim=1)
