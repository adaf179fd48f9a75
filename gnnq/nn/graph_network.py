from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from gnnq.dialogue.typed_graph import TypedGraph, plain_graph, relations_of
from gnnq.graph import batch_of, in_play
from gnnq.nn.comm import Comm, pick
from gnnq.nn.learned_edges import LearnedEdges, SharedEdges
from gnnq.nn.mean_comm import MeanComm
from gnnq.nn.plug_in import PlugIn
from gnnq.nn.q_network import QNetwork, duel, padded


class GraphQNetwork(QNetwork):
    """The Q-network of Figure 2 in Chen et al. (2018): input, communication and output modules.

    A `Data` or `Batch` takes the layers' edge-list path, and so `propagate`. So do dialogues
    with transactions or several domains. Observations of one plain table take the dense path,
    unless `edge_lists` is set or a layer has none.

    Args:
        inputs: The width of each node type's input.
        actions: The number of actions that a node of each type has.
        slots: The number of S-nodes. Only their own heads and learned edges depend on it.
        layer: Makes a communication layer from its input and output sizes.
        width: The size of a node's state.
        steps: The rounds of messages.
        learn_edges: Learn the graph's structure (equations 10 to 13).
        shared_head: One output head for all S-nodes. Equation 9 has one each.
        layer_norm: Normalise the states after each round.
        dueling: The I-node also gives the state's value, and the heads give advantages.
        dropout: The share of each node's last state that is dropped in training.
        shared_edges: Learn a probability for each edge type, not for each edge.
    """

    def __init__(
        self,
        inputs: Sequence[int],
        actions: Sequence[int],
        slots: int,
        layer: Callable[[int, int], nn.Module] = MeanComm,
        width: int = 48,
        steps: int = 2,
        learn_edges: bool = False,
        shared_head: bool = False,
        layer_norm: bool = False,
        dueling: bool = False,
        dropout: float = 0.0,
        shared_edges: bool = False,
    ) -> None:
        super().__init__(inputs, dropout)
        self.dueling = dueling
        self.encoders: Any = nn.ModuleList(nn.Linear(size, width) for size in inputs)
        self.layers: Any = nn.ModuleList(layer(width, width) for _ in range(steps))
        for each in self.layers:
            if isinstance(each, PlugIn):
                each.generator = self.generator
        self.has_dense = all(isinstance(each, Comm) and each.has_dense for each in self.layers)
        norm = nn.LayerNorm if layer_norm else nn.Identity
        self.norms = nn.ModuleList(norm(width) for _ in range(steps))
        self.edges: LearnedEdges | None = None
        if learn_edges:
            self.edges = (
                SharedEdges(relations_of(len(inputs))) if shared_edges else LearnedEdges(slots + 1)
            )
        self.heads: Any = nn.ModuleList([nn.Linear(width, actions[0] + dueling)])
        for count in actions[1 : len(inputs)]:
            self.heads.append(
                nn.Linear(width, count) if shared_head else SlotHeads(slots, width, count)
            )
        with torch.no_grad():  # all actions start out alike
            for parameter in self.heads.parameters():
                parameter.mul_(0.1)

    @property
    def some_weight(self) -> Tensor:
        return next(iter(self.encoders)).weight

    def from_nodes(self, xs: Sequence[Tensor]) -> Tensor:
        states = self._last_states(xs)
        return self._heads(list(map(self.drop, states)) if self.training else states)

    def sampled_q_values(
        self, observations: Tensor, passes: int, graph: TypedGraph | None = None
    ) -> Tensor:
        if graph is not None and not graph.is_plain:
            graphs = in_play(observations, graph, self.inputs)
            h = self.drop(self._propagate(graphs).repeat(passes, 1))
            outputs = self._node_heads(h, graphs.node_type.repeat(passes)).unflatten(
                0, (passes, -1)
            )
            return self.among_all(outputs, graphs, len(observations), graph)
        states = self._last_states(self.node_inputs(observations))
        dropped = [self.drop(h.expand(passes, *h.shape)).flatten(0, 1) for h in states]
        return self._heads(dropped).unflatten(0, (passes, -1))

    def _last_states(self, xs: Sequence[Tensor]) -> Sequence[Tensor]:
        if self.edge_lists or not self.has_dense:
            graph = plain_graph(int(xs[1].size(1)))
            h = self._propagate(batch_of(xs, graph)).unflatten(0, (-1, len(graph.nodes)))
            return h.split(list(graph.counts), dim=1)
        weight = None if self.edges is None else self.edges.dense(xs, self.generator)
        pairs = zip(self.encoders, xs, strict=False)
        states = [encoder(x.contiguous()).relu() for encoder, x in pairs]  # equation 2
        for layer, norm in zip(self.layers, self.norms, strict=True):
            states = layer.dense(states, weight)
            states = list(map(norm, states)) if isinstance(norm, nn.LayerNorm) else states
        return states

    def _heads(self, states: Sequence[Tensor]) -> Tensor:
        general, of_slots = (
            head(h).flatten(1) for head, h in zip(self.heads, states, strict=False)
        )
        joined = torch.cat([of_slots, general], dim=1)
        return duel(joined) if self.dueling else joined

    # The edge-list path

    def message_shares(self, data: Any) -> Tensor:
        """Each round's attention (or the mean's shares) on each edge, `[steps, edges]`."""
        shares: list[Tensor] = []
        self._propagate(data, shares)
        return torch.stack(shares)

    def _propagate(self, data: Any, shares: list[Tensor] | None = None) -> Tensor:
        """The nodes' last states, `[nodes, width]`."""
        pairs = zip(self.encoders, self.inputs, strict=True)
        first = [encoder(data.x[:, :size]) for encoder, size in pairs]
        h, weight = _by_type(first, data.node_type).relu(), data.edge_weight
        if self.edges is not None:
            weight = self.edges.weights(self.edges.logits_of(data), (), self.generator)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            if shares is not None:
                own = h.new_ones(len(data.edge_type)) if weight is None else weight
                shares.append(layer.edge_shares(h, *data.edge_index, data.edge_type, own))
            h = norm(layer(h, data.edge_index, data.edge_type, data.node_type, weight))
        return h

    def node_outputs(self, data: Any) -> Tensor:
        h = self._propagate(data)
        return self._node_heads(self.drop(h) if self.training else h, data.node_type)

    def _node_heads(self, h: Tensor, node_type: Tensor) -> Tensor:
        outputs = [
            head.for_all_nodes(h) if isinstance(head, SlotHeads) else head(h) for head in self.heads
        ]
        return _by_type([padded(each, outputs[0].size(1)) for each in outputs], node_type)

    def action_values(self, outputs: Tensor, graphs: Any, count: int) -> Tensor:
        values = super().action_values(outputs, graphs, count)
        if not self.dueling:
            return values
        owners = graphs.batch[graphs.action_node]
        value = _means(outputs[..., graphs.i_nodes, -1], graphs.batch[graphs.i_nodes], count)
        return values + (value - _means(values, owners, count))[..., owners]


def _means(values: Tensor, owners: Tensor, count: int) -> Tensor:
    if count == 1:
        return values.mean(-1, keepdim=True)
    return scatter(values, owners, values.dim() - 1, count, "mean")


def _by_type(candidates: list[Tensor], node_type: Tensor) -> Tensor:
    """Each node's row from the candidate of its own type."""
    nodes = torch.arange(node_type.size(0), device=node_type.device)
    return pick(torch.stack(candidates), node_type, nodes)


class SlotHeads(nn.Module):
    """A linear output head for each S-node (equation 9)."""

    def __init__(self, slots: int, width: int, actions: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(slots, width, actions).uniform_(-1, 1) * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(slots, 1, actions))

    def forward(self, h_s: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, h_s.transpose(0, 1), self.weight).transpose(0, 1)

    def for_all_nodes(self, h: Tensor) -> Tensor:
        """The same for the `[nodes, width]` of whole graphs, with zeros for the I-nodes."""
        outputs = self(h.unflatten(0, (-1, len(self.weight) + 1))[:, 1:])
        return nn.functional.pad(outputs, (0, 0, 1, 0)).flatten(0, 1)
