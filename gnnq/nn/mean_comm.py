from torch import Tensor
from torch.nn.functional import linear
from torch_geometric.utils import scatter

from gnnq.nn.comm import Comm, at_least_tiny


class MeanComm(Comm):
    r"""Mean-Comm from "Structured Dialogue Policy with Graph Neural Networks" (Chen et al. 2018).

    Equations 3, 4 and 8, in which all incoming messages count alike but for their edge weights:

    .. math::
        \hat{k}_{ij} = z_{ij} / \sum_i z_{ij}

    Args:
        in_channels: The size of each node's input.
        out_channels: The size of each node's output.
        act: The activation :math:`\sigma`, or None.

    Shapes:
        - **input:** `x` :math:`(|V|, F_{in})`, `edge_index` :math:`(2, |E|)`, `edge_type`
          :math:`(|E|)`, `node_type` :math:`(|V|)`, `edge_weight` :math:`(|E|)` *(optional)*
        - **output:** :math:`(|V|, F_{out})`
    """

    def edge_shares(
        self, x: Tensor, edge_index: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        total = scatter(edge_weight, edge_index[1], dim_size=len(x))
        return edge_weight / at_least_tiny(total)[edge_index[1]]

    def dense_shares(self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None) -> Tensor:
        weight = self.no_self_loops(x_s) if weight is None else weight
        return weight / at_least_tiny(weight.sum(-1, keepdim=True))

    def dense(
        self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        if weight is not None:
            return super().dense(x_i, x_s, weight)
        # Fully connected, an S-node hears the mean of all S-nodes less its own part in it. That
        # leaves one product over all S-nodes, where the general case has three.
        slots, mean, s_to_s = x_s.size(1), x_s.mean(1), self.s_to_s.weight
        shared = linear(mean, s_to_s, self.keep_s.bias) + self.i_to_s(x_i) / slots
        out_s = linear(x_s, self.keep_s.weight - s_to_s / slots) + shared.unsqueeze(1)
        return self.act(self.keep_i(x_i) + self.s_to_i(mean)), self.act(out_s)
