from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch_geometric.nn import Linear
from torch_geometric.utils import softmax

from gnnq.nn.comm import BLOCKS, Comm, at_least_tiny, fully_connected, pick


class AttentionComm(Comm):
    r"""Attention-Comm, from "Structured Dialogue Policy with Graph Neural Networks" (2018).

    Equations 3 to 8. The softmax runs over all of a node's incoming edges, whatever their type, and
    an edge's weight multiplies its term, so that an absent edge takes no share:

    .. math::
        \hat{k}_{ij} \propto z_{ij}
        \exp((\mathbf{W}_{1u} \mathbf{h}_i)^\top \mathbf{W}_{2u} \mathbf{h}_j)

    Args:
        in_channels: The size of each node's input, or -1 to take it from the first input.
        out_channels: The size of each node's output.
        act: The activation :math:`\sigma`, or None.
        key_channels: The size of the space in which two states are compared.
        num_node_types: The number of node types :math:`c`.
        num_relations: The number of edge types :math:`u`.
        bias: Whether each node type has a bias.
        **kwargs: Further arguments of `torch_geometric.nn.MessagePassing`.

    Shapes:
        - **input:** `x` :math:`(|V|, F_{in})`, `edge_index` :math:`(2, |E|)`, `edge_type`
          :math:`(|E|)`, `node_type` :math:`(|V|)`, `edge_weight` :math:`(|E|)` *(optional)*
        - **output:** :math:`(|V|, F_{out})`
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        act: Callable[[Tensor], Tensor] | None = torch.relu,
        key_channels: int = 16,
        num_node_types: int = 2,
        num_relations: int = 3,
        bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            in_channels, out_channels, act, num_node_types, num_relations, bias, **kwargs
        )
        self.key_channels = key_channels
        self.lin_key = Linear(in_channels, num_relations * key_channels, bias=False)
        self.lin_query = Linear(in_channels, num_relations * key_channels, bias=False)

    def edge_shares(
        self, x: Tensor, source: Tensor, target: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        by_relation = (self.num_relations, self.key_channels)
        keys = pick(self.lin_key(x).unflatten(1, by_relation), source, edge_type)
        queries = pick(self.lin_query(x).unflatten(1, by_relation), target, edge_type)
        scores = (keys * queries).sum(-1) + _log(edge_weight)
        return softmax(scores, target, num_nodes=x.size(0)) * (edge_weight > 0)

    def dense_shares(self, xs: Sequence[Tensor], weight: Tensor | None = None) -> Tensor:
        # Equation 5 is a bilinear form, target @ form @ source, with one form for each relation.
        shape = (self.num_relations, self.key_channels, -1)
        forms = (self.lin_query.weight.view(shape).mT @ self.lin_key.weight.view(shape)).unbind()
        cells = {}
        for relation, source, target in BLOCKS:  # the form goes on the I-node, as it is the fewest
            if source < target:
                cells[target, source] = torch.bmm(xs[source] @ forms[relation].T, xs[target].mT).mT
            else:
                cells[target, source] = torch.bmm(xs[target] @ forms[relation], xs[source].mT)
        scores = _assembled(cells, xs)
        weight = fully_connected(xs) if weight is None else weight
        # torch's softmax over a short last dimension is several times slower than over the first.
        shares = (scores + _log(weight)).permute(2, 0, 1).softmax(0).permute(1, 2, 0)
        return (shares * (weight > 0)).contiguous()


def _assembled(cells: dict[tuple[int, int], Tensor], xs: Sequence[Tensor]) -> Tensor:
    """`[batch, target, source]` from its parts by node type, with zeros for those left out."""
    rows = [
        [
            cells[i, j] if (i, j) in cells else x_i.new_zeros(*x_i.shape[:2], x_j.size(1))
            for j, x_j in enumerate(xs)
        ]
        for i, x_i in enumerate(xs)
    ]
    return torch.cat([torch.cat(row, dim=2) for row in rows], dim=1)


def _log(weight: Tensor) -> Tensor:
    absent = torch.finfo(weight.dtype).min / 2  # finite, even with a score added
    return torch.where(weight > 0, at_least_tiny(weight).log(), absent)
