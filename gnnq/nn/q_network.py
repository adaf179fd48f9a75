"""What all Q-networks share."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_dense_batch

from gnnq.dialogue.typed_graph import NODE_VERBS, TypedGraph, plain_graph
from gnnq.graph import batch_of, in_play, split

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
        if graph is None or graph.is_plain:
            return self.from_nodes(self.node_inputs(observations))
        graphs = in_play(observations, graph, self.inputs)
        return self.among_all(self.node_outputs(graphs), graphs, len(observations), graph)

    def node_inputs(self, observations: Tensor) -> list[Tensor]:
        """Those of one plain table."""
        slots = (observations.size(1) - self.inputs[0]) // self.inputs[1]
        return split(observations, self.inputs[:2], (1, slots))

    def from_nodes(self, xs: Sequence[Tensor]) -> Tensor:
        """From the I-nodes' `[batch, 1, width]` and the S-nodes' `[batch, slots, width]`."""
        graph = plain_graph(int(xs[1].size(1)))
        outputs = self.node_outputs(batch_of(xs, graph)).unflatten(0, (-1, len(graph.nodes)))
        of_slots, general = outputs[:, 1:, : ACTION_COUNTS[1]], outputs[:, 0, : ACTION_COUNTS[0]]
        return torch.cat([of_slots.flatten(1), general], dim=1)

    def from_data(self, data: Data) -> Tensor:
        outputs, types = self.node_outputs(data), data.node_type
        batch = torch.zeros_like(types) if data.batch is None else data.batch
        order = torch.tensor(ACTION_ORDER).argsort().to(types)
        nodes = (batch * len(order) + order[types]).argsort(stable=True)
        columns = torch.arange(outputs.size(1), device=outputs.device)
        is_action = columns < torch.tensor(ACTION_COUNTS).to(types)[types[nodes], None]
        places, columns = is_action.nonzero().T
        i_nodes, graphs = (types == 0).nonzero()[:, 0], getattr(data, "num_graphs", 1)
        actions = SimpleNamespace(
            action_node=nodes[places], action_column=columns, batch=batch, i_nodes=i_nodes
        )
        values = self.action_values(outputs, actions, graphs)
        return to_dense_batch(values, batch[nodes[places]], -torch.inf, batch_size=graphs)[0]

    def node_outputs(self, data: Any) -> Tensor:
        """`[nodes, outputs]`. A node's actions take the first of its outputs."""
        raise NotImplementedError

    def action_values(self, outputs: Tensor, graphs: Any, count: int) -> Tensor:
        """The values of the actions of `count` graphs, end to end."""
        return outputs[..., graphs.action_node, graphs.action_column]

    def among_all(self, outputs: Tensor, graphs: Any, count: int, whole: TypedGraph) -> Tensor:
        """`[..., count, actions]`, with 0 for the actions of domains that are not in play."""
        values = self.action_values(outputs, graphs, count)
        spread = values.new_zeros(*values.shape[:-1], count * len(whole.actions))
        return spread.index_copy(-1, graphs.action_id, values).unflatten(-1, (count, -1))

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
