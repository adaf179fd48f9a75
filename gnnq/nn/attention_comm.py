from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch_geometric.utils import softmax

from gnnq.graph import EdgeType
from gnnq.nn.comm import Comm, at_least_tiny


class AttentionComm(Comm):
    r"""Attention-Comm, from "Structured Dialogue Policy with Graph Neural Networks" (2018).

    Equations 3 to 8. The softmax runs over all of a node's incoming edges, whatever their type, and
    an edge's weight multiplies its term, so that an absent edge takes no share:

    .. math::
        \hat{k}_{ij} \propto z_{ij}
        \exp((\mathbf{W}_{1u} \mathbf{h}_i)^\top \mathbf{W}_{2u} \mathbf{h}_j)

    Args:
        in_channels: The size of each node's input.
        out_channels: The size of each node's output.
        act: The activation :math:`\sigma`, or None.
        key_channels: The size of the space in which two states are compared.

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
    ) -> None:
        super().__init__(in_channels, out_channels, act)
        self.keys = nn.Parameter(torch.empty(len(EdgeType), key_channels, in_channels))
        self.queries = nn.Parameter(torch.empty(len(EdgeType), key_channels, in_channels))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for weight in (self.keys, self.queries):
            nn.init.uniform_(weight, -(self.in_channels**-0.5), self.in_channels**-0.5)

    def edge_shares(
        self, x: Tensor, edge_index: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        source, target = edge_index
        keys = (x @ self.keys.mT)[edge_type, source]
        queries = (x @ self.queries.mT)[edge_type, target]
        scores = (keys * queries).sum(-1) + _log(edge_weight)
        return softmax(scores, target, num_nodes=len(x)) * (edge_weight > 0)

    def dense_shares(self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None) -> Tensor:
        # Equation 5 is a bilinear form, target @ form @ source, with one form for each edge type.
        i_to_s, s_to_i, s_to_s = (self.queries.mT @ self.keys).unbind()
        probes = torch.cat(
            [(x_i @ s_to_i)[:, None], x_s @ s_to_s, (x_i @ i_to_s.T)[:, None]], dim=1
        )
        from_s, from_i = torch.bmm(probes, x_s.mT).split([x_s.size(1) + 1, 1], dim=1)
        scores = torch.cat([pad(from_i, (1, 0)).mT, from_s], dim=2)
        weight = self.no_self_loops(x_s) if weight is None else weight
        # torch's softmax over a short last dimension is several times slower than over the first.
        shares = (scores + _log(weight)).permute(2, 0, 1).softmax(0).permute(1, 2, 0)
        return (shares * (weight > 0)).contiguous()


def _log(weight: Tensor) -> Tensor:
    absent = torch.finfo(weight.dtype).min / 2  # finite, even with a score added
    return torch.where(weight > 0, at_least_tiny(weight).log(), absent)
