from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gnnq.graph import split
from gnnq.nn.learned_edges import LearnedEdges
from gnnq.nn.mean_comm import MeanComm
from gnnq.nn.plug_in import PlugIn
from gnnq.nn.q_network import QNetwork, duel


class GraphQNetwork(QNetwork):
    """The Q-network of Figure 2 in Chen et al. (2018): input, communication and output modules.

    Observations take the layers' dense path. A `Data` or `Batch` takes its own edge list.

    Args:
        inputs: The widths of the I-node's input and of an S-node's.
        actions: The number of actions of the I-node and of an S-node.
        slots: The number of S-nodes. Only their own heads and learned edges depend on it.
        layer: Makes a communication layer from its input and output sizes.
        width: The size of a node's state.
        steps: The rounds of messages.
        learn_edges: Learn the graph's structure (equations 10 to 13).
        shared_head: One output head for all S-nodes. Equation 9 has one each.
        layer_norm: Normalise the states after each round.
        dueling: The I-node also gives the state's value, and the heads give advantages.
        dropout: The share of each node's last state that is dropped in training.
    """

    def __init__(
        self,
        inputs: tuple[int, int],
        actions: tuple[int, int],
        slots: int,
        layer: Callable[[int, int], nn.Module] = MeanComm,
        width: int = 48,
        steps: int = 2,
        learn_edges: bool = False,
        shared_head: bool = False,
        layer_norm: bool = False,
        dueling: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(inputs, dropout)
        self.dueling = dueling
        self.input_i, self.input_s = nn.Linear(inputs[0], width), nn.Linear(inputs[1], width)
        self.layers: Any = nn.ModuleList(layer(width, width) for _ in range(steps))
        for each in self.layers:
            if isinstance(each, PlugIn):
                each.generator = self.generator
        norm = nn.LayerNorm if layer_norm else nn.Identity
        self.norms = nn.ModuleList(norm(width) for _ in range(steps))
        self.edges = LearnedEdges(slots + 1) if learn_edges else None
        self.head_i = nn.Linear(width, actions[0] + dueling)
        self.head_s = (
            nn.Linear(width, actions[1]) if shared_head else SlotHeads(slots, width, actions[1])
        )
        with torch.no_grad():  # all actions start out alike
            for parameter in (*self.head_i.parameters(), *self.head_s.parameters()):
                parameter.mul_(0.1)

    @property
    def some_weight(self) -> Tensor:
        return self.input_i.weight

    def q_values(self, observations: Tensor, graph: Data | None = None) -> Tensor:
        return self.from_nodes(*split(observations, *self.inputs), graph)

    def from_nodes(self, x_i: Tensor, x_s: Tensor, graph: Data | None = None) -> Tensor:
        """Q-values from the I-nodes' `[batch, width]` and the S-nodes' `[batch, slots, width]`."""
        states = self._last_states(x_i, x_s, graph)
        return self._heads(*(map(self.drop, states) if self.training else states))

    def sampled_q_values(self, observations: Tensor, passes: int) -> Tensor:
        states = self._last_states(*split(observations, *self.inputs), None)
        dropped = (self.drop(h.expand(passes, *h.shape)).flatten(0, 1) for h in states)
        return self._heads(*dropped).unflatten(0, (passes, -1))

    def _last_states(self, x_i: Tensor, x_s: Tensor, graph: Data | None) -> tuple[Tensor, Tensor]:
        h_i, h_s, weight = self._embed(x_i, x_s)
        if graph is not None:
            return self._communicate_by_edge(h_i, h_s, weight, graph)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            h_i, h_s = map(norm, layer.dense(h_i, h_s, weight))
        return h_i, h_s

    def _heads(self, h_i: Tensor, h_s: Tensor) -> Tensor:
        outputs = torch.cat([self.head_s(h_s).flatten(1), self.head_i(h_i)], dim=1)
        return duel(outputs) if self.dueling else outputs

    def message_shares(self, observations: Tensor) -> Tensor:
        """Each round's attention (or the mean's shares), `[batch, steps, target, source]`."""
        (h_i, h_s, weight), rounds = self._embed(*split(observations, *self.inputs)), []
        for layer, norm in zip(self.layers, self.norms, strict=True):
            rounds.append(layer.dense_shares(h_i, h_s, weight).expand(len(h_i), -1, -1))
            h_i, h_s = map(norm, layer.dense(h_i, h_s, weight))
        return torch.stack(rounds, dim=1)

    def _embed(self, x_i: Tensor, x_s: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The nodes' first states (equation 2), and the edge weights if they are learned."""
        weight = None if self.edges is None else self.edges(x_i.size(0), self.generator)
        return self.input_i(x_i).relu(), self.input_s(x_s.contiguous()).relu(), weight

    def _communicate_by_edge(
        self, h_i: Tensor, h_s: Tensor, weight: Tensor | None, graph: Data
    ) -> tuple[Tensor, Tensor]:
        graphs, nodes = len(h_i), h_s.size(1) + 1
        h = torch.cat([h_i[:, None], h_s], dim=1).flatten(0, 1)
        source, target = graph.edge_index
        if weight is not None:
            weight = weight.expand(graphs, -1, -1)[target // nodes, target % nodes, source % nodes]
        for layer, norm in zip(self.layers, self.norms, strict=True):
            h = norm(layer(h, graph.edge_index, graph.edge_type, graph.node_type, weight))
        h = h.view(graphs, nodes, -1)
        return h[:, 0], h[:, 1:]


class SlotHeads(nn.Module):
    """A linear output head for each S-node (equation 9)."""

    def __init__(self, slots: int, width: int, actions: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(slots, width, actions).uniform_(-1, 1) * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(slots, 1, actions))

    def forward(self, h_s: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, h_s.transpose(0, 1), self.weight).transpose(0, 1)
