"""What the two communication layers share: typed messages and the typed update."""

from collections.abc import Callable

import torch
import torch_geometric.typing
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter, segment

from gnnq.graph import EdgeType, NodeType


def at_least_tiny(x: Tensor) -> Tensor:
    """Safe to divide by, in half precision too."""
    return x.clamp(min=max(1e-12, torch.finfo(x.dtype).tiny))


class Comm(MessagePassing):
    r"""One round of messages, as in equations 3, 4 and 8 of Chen et al. (2018).

    .. math::
        \mathbf{h}'_j = \sigma(\mathbf{W}_{c_j} \mathbf{h}_j + \mathbf{b}_{c_j}
        + \sum_i \hat{k}_{ij} \mathbf{W}_{u_{ij}} \mathbf{h}_i)

    A subclass says how the shares :math:`\hat{k}_{ij}` are found. `forward` takes any graph as an
    edge list. `dense` gives the same results, faster, for a batch of dialogue graphs.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        act: Callable[[Tensor], Tensor] | None = torch.relu,
    ) -> None:
        super().__init__(aggr="sum")
        self.in_channels, self.out_channels, self.act = (
            in_channels,
            out_channels,
            act or nn.Identity(),
        )
        self.i_to_s = nn.Linear(in_channels, out_channels, bias=False)
        self.s_to_i = nn.Linear(in_channels, out_channels, bias=False)
        self.s_to_s = nn.Linear(in_channels, out_channels, bias=False)
        self.keep_i = nn.Linear(in_channels, out_channels)
        self.keep_s = nn.Linear(in_channels, out_channels)

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for module in self.modules():
            if isinstance(module, nn.Linear):
                module.reset_parameters()

    def edge_shares(
        self, x: Tensor, edge_index: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        """Each edge's share of what its target receives, `[edges]`."""
        raise NotImplementedError

    def dense_shares(self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None) -> Tensor:
        """The same as `[..., target, source]`, with the I-node first."""
        raise NotImplementedError

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        node_type: Tensor,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        source, target = edge_index
        weight = x.new_ones(len(source)) if edge_weight is None else edge_weight
        shares = self.edge_shares(x, edge_index, edge_type, weight)
        # One row for each pair of a node and an edge type, so that an edge picks its own.
        messages = torch.stack([self.i_to_s(x), self.s_to_i(x), self.s_to_s(x)], dim=1).flatten(
            0, 1
        )
        typed_index = torch.stack([source * len(EdgeType) + edge_type, target])
        received = self.propagate(
            typed_index, x=messages, shares=shares, size=(len(messages), len(x))
        )
        kept = torch.where((node_type == NodeType.SLOT)[:, None], self.keep_s(x), self.keep_i(x))
        return self.act(kept + received)

    def message(self, x_j: Tensor, shares: Tensor) -> Tensor:
        return shares[:, None] * x_j

    def aggregate(self, inputs: Tensor, index: Tensor, dim_size: int) -> Tensor:
        """Sum by target. On the CPU, torch-scatter serves only `segment`, on sorted edges."""
        if torch_geometric.typing.WITH_TORCH_SCATTER and bool((index[1:] >= index[:-1]).all()):
            nodes = torch.arange(dim_size + 1, device=index.device)
            return segment(inputs, torch.searchsorted(index, nodes))
        return scatter(inputs, index, dim_size=dim_size)

    def dense(
        self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Update the I-nodes `[batch, channels]` and the S-nodes `[batch, slots, channels]`.

        `weight` is `[target, source]` or `[batch, target, source]`, with the I-node first, 0 for an
        absent edge and 0 on the diagonal. Without it, the graph is fully connected.
        """
        shares = self.dense_shares(x_i, x_s, weight).expand(x_s.size(0), -1, -1)
        from_i, from_s = shares.split([1, x_s.size(1)], dim=2)
        for_i, for_s = torch.bmm(from_s, x_s).split([1, x_s.size(1)], dim=1)
        out_i = self.keep_i(x_i) + self.s_to_i(for_i.squeeze(1))
        out_s = self.keep_s(x_s) + self.s_to_s(for_s.contiguous())
        out_s = torch.addcmul(out_s, from_i[:, 1:], self.i_to_s(x_i).unsqueeze(1))
        return self.act(out_i), self.act(out_s)

    @staticmethod
    def no_self_loops(x_s: Tensor) -> Tensor:
        """The `weight` of the fully connected graph."""
        nodes = torch.arange(x_s.size(1) + 1, device=x_s.device)
        return (nodes[:, None] != nodes).to(x_s.dtype)
