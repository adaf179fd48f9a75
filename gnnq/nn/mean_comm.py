from collections.abc import Sequence

from torch import Tensor
from torch_geometric.utils import scatter

from gnnq.nn.comm import Comm, Pooled, at_least_tiny, fully_connected


class MeanComm(Comm):
    r"""Mean-Comm from "Structured Dialogue Policy with Graph Neural Networks" (Chen et al. 2018).

    Equations 3, 4 and 8, in which all incoming messages count alike but for their edge weights:

    .. math::
        \hat{k}_{ij} = z_{ij} / \sum_i z_{ij}

    Args:
        in_channels: The size of each node's input, or -1 to take it from the first input.
        out_channels: The size of each node's output.
        act: The activation :math:`\sigma`, or None.
        num_node_types: The number of node types :math:`c`.
        num_relations: The number of edge types :math:`u`.
        bias: Whether each node type has a bias.
        **kwargs: Further arguments of `torch_geometric.nn.MessagePassing`.

    Shapes:
        - **input:** `x` :math:`(|V|, F_{in})`, `edge_index` :math:`(2, |E|)`, `edge_type`
          :math:`(|E|)`, `node_type` :math:`(|V|)`, `edge_weight` :math:`(|E|)` *(optional)*
        - **output:** :math:`(|V|, F_{out})`
    """

    def edge_shares(
        self, x: Tensor, source: Tensor, target: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        total = scatter(edge_weight, target, dim_size=x.size(0))
        return edge_weight / at_least_tiny(total)[target]

    def dense_shares(self, xs: Sequence[Tensor], weight: Tensor | None = None) -> Tensor:
        weight = fully_connected(xs) if weight is None else weight
        return weight / at_least_tiny(weight.sum(-1, keepdim=True))

    def pool(
        self,
        xs: Sequence[Tensor],
        weight: Tensor | None,
    ) -> list[Pooled]:
        if weight is not None:
            return super().pool(xs, weight)
        # In the full graph, an S-node hears the mean of all S-nodes less its own part in it.
        x_i, x_s = xs
        mean, slots = x_s.mean(1, keepdim=True), x_s.size(1)
        return [Pooled(mean, own_parts=slots), Pooled(x_i, parts=slots), Pooled(mean)]
