import inspect

import torch
from torch import Tensor, nn

from gnnq.graph import full_graph


class PlugIn(nn.Module):
    """Lets any PyG layer stand where `MeanComm` does, followed by a ReLU.

    The layer gets `x` and `edge_index`, and whichever of `edge_type`, `node_type` and `edge_weight`
    its `forward` names.
    """

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer
        self.takes = set(inspect.signature(layer.forward).parameters)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        node_type: Tensor,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        offered = {"edge_type": edge_type, "node_type": node_type, "edge_weight": edge_weight}
        taken = {name: value for name, value in offered.items() if name in self.takes}
        return self.layer(x, edge_index, **taken).relu()

    def dense(
        self, x_i: Tensor, x_s: Tensor, weight: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Run a batch of fully connected graphs as one edge list."""
        graphs, nodes = len(x_i), x_s.size(1) + 1
        edge_index, edge_type, node_type = (each.to(x_i.device) for each in full_graph(nodes - 1))
        if weight is not None:
            weight = weight.expand(graphs, -1, -1)[:, edge_index[1], edge_index[0]].flatten()
        firsts = nodes * torch.arange(graphs, device=x_i.device)
        edge_index = (edge_index[:, None] + firsts[:, None]).flatten(1)
        x = torch.cat([x_i[:, None], x_s], dim=1).flatten(0, 1)
        x = self(x, edge_index, edge_type.repeat(graphs), node_type.repeat(graphs), weight)
        x = x.view(graphs, nodes, -1)
        return x[:, 0], x[:, 1:]
