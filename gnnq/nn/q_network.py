"""What all Q-networks share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_dense_batch

from gnnq.dialogue.typed_graph import NODE_VERBS, TypedGraph, plain_graph
from gnnq.graph import batch_of, split

ACTION_ORDER = [kind.value for kind in NODE_VERBS]
ACTION_COUNTS = [len(NODE_VERBS[kind]) for kind in sorted(NODE_VERBS)]


class QNetwork(nn.Module):
    """Maps observations, a `Data` or a `Batch` to one value for each summary action.

    Attributes:
        inputs: The width of each node type's input.
        dropout: The share of hidden units that is dropped in training.
        generator: The source of any noise that it uses in training.
        edge_lists: Whether observations are turned into a `Batch`, and take the edge-list path.
    """

    def __init__(self, inputs: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.inputs = tuple(inputs)
        self.dropout = dropout
        self.generator = torch.Generator()
        self.edge_lists = False

    @property
    def some_weight(self) -> Tensor:
        """Tells the device and dtype."""
        return next(self.parameters())

    def forward(self, state: Tensor | Data, graph: TypedGraph | None = None) -> Tensor:
        """`[actions]` for a `Data`; `[batch, actions]` for a `Batch` or `[batch, width]`.

        In a `Batch` of graphs of different sizes, the shorter rows end in minus infinity.
        Observations are those of one plain table, unless their `graph` is given.
        """
        if isinstance(state, Tensor):
            return self.from_observations(state, graph)
        q_values = self.from_data(state)
        return q_values if isinstance(state, Batch) else q_values[0]

    def from_observations(self, observations: Tensor, graph: TypedGraph | None = None) -> Tensor:
        return self.from_nodes(self.node_inputs(observations, graph), graph)

    def node_inputs(self, observations: Tensor, graph: TypedGraph | None) -> list[Tensor]:
        if graph is not None:
            return split(observations, self.inputs, graph.counts)
        slots = (observations.size(1) - self.inputs[0]) // self.inputs[1]
        return split(observations, self.inputs, (1, slots))

    def from_nodes(self, xs: Sequence[Tensor], graph: TypedGraph | None = None) -> Tensor:
        """From a `[batch, nodes, width]` tensor for each node type."""
        graph = graph or plain_graph(int(xs[1].size(1)))
        outputs = self.node_outputs(batch_of(xs, graph)).unflatten(0, (-1, len(graph.nodes)))
        return self.in_action_order(outputs.split(list(graph.counts), dim=1))

    def from_data(self, data: Data) -> Tensor:
        outputs, order = self.node_outputs(data), torch.tensor(ACTION_ORDER).argsort()
        graphs = torch.zeros_like(data.node_type) if data.batch is None else data.batch
        nodes = (graphs * len(order) + order.to(graphs)[data.node_type]).argsort(stable=True)
        actions = torch.tensor(ACTION_COUNTS).to(graphs)
        columns = torch.arange(outputs.size(1), device=outputs.device)
        is_action = columns < actions[data.node_type[nodes], None]
        owners = graphs[nodes, None].expand_as(is_action)[is_action]
        values, present = to_dense_batch(outputs[nodes][is_action], owners)
        return self.finish(values, present, outputs, data).masked_fill(~present, -torch.inf)

    def node_outputs(self, data: Data) -> Tensor:
        """`[nodes, outputs]`. A node's actions take the first of its outputs."""
        raise NotImplementedError

    def in_action_order(self, outputs: Sequence[Tensor]) -> Tensor:
        """`[batch, actions]` from a `[batch, nodes, outputs]` tensor for each node type."""
        kinds = [kind for kind in ACTION_ORDER if kind < len(outputs)]
        return torch.cat([outputs[k][..., : ACTION_COUNTS[k]].flatten(1) for k in kinds], dim=1)

    def finish(self, values: Tensor, present: Tensor, outputs: Tensor, data: Data) -> Tensor:
        """A last step over each graph's actions, on the edge-list path."""
        return values

    def sampled_q_values(
        self, observations: Tensor, passes: int, graph: TypedGraph | None = None
    ) -> Tensor:
        """`[passes, batch, actions]`, each pass with dropout of its own, even in evaluation."""
        raise NotImplementedError

    def drop(self, h: Tensor) -> Tensor:
        """Dropout, drawn from `generator`."""
        if not self.dropout:
            return h
        kept = torch.rand(h.shape, generator=self.generator).ge_(self.dropout)
        return h * kept.div_(1 - self.dropout).to(h)


def duel(outputs: Tensor) -> Tensor:
    """Q-values from advantages, followed by the state's value (Wang et al. 2016)."""
    advantages, value = outputs.split([outputs.size(-1) - 1, 1], dim=-1)
    return advantages + (value - advantages.mean(-1, keepdim=True))


def padded(x: Tensor, width: int) -> Tensor:
    return pad(x, (0, width - x.size(-1)))
