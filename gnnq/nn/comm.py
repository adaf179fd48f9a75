"""What the two communication layers share: typed messages and the typed update."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch_geometric.typing
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.nn.parameter import is_lazy
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.utils import scatter, segment

from gnnq.dialogue.typed_graph import EdgeType, NodeType

# The paper's relations, each with the node types of its sources and targets, in the order summed.
BLOCKS = (
    (EdgeType.S_TO_S.value, NodeType.SLOT.value, NodeType.SLOT.value),
    (EdgeType.I_TO_S.value, NodeType.INDEPENDENT.value, NodeType.SLOT.value),
    (EdgeType.S_TO_I.value, NodeType.SLOT.value, NodeType.INDEPENDENT.value),
)


class Pooled(NamedTuple):
    """What the targets of one relation receive, before the relation's weights are applied.

    That is `states * shares / parts`, less each target's own state divided by `own_parts`.
    """

    states: Tensor  # [batch, targets or 1, channels]
    shares: Tensor | None = None
    parts: int | None = None
    own_parts: int | None = None


def at_least_tiny(x: Tensor) -> Tensor:
    """Safe to divide by, in half precision too."""
    return x.clamp(min=max(1e-12, torch.finfo(x.dtype).tiny))


class Comm(MessagePassing):
    r"""One round of messages, as in equations 3, 4 and 8 of Chen et al. (2018).

    .. math::
        \mathbf{h}'_j = \sigma(\mathbf{W}_{c_j} \mathbf{h}_j + \mathbf{b}_{c_j}
        + \sum_i \hat{k}_{ij} \mathbf{W}_{u_{ij}} \mathbf{h}_i)

    A subclass says how the shares :math:`\hat{k}_{ij}` are found. `forward` takes any graph as an
    edge list. `dense` gives the same results, faster, for a batch of the paper's graphs.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        act: Callable[[Tensor], Tensor] | None = torch.relu,
        num_node_types: int = 2,
        num_relations: int = 3,
        bias: bool = True,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("aggr", "sum")
        super().__init__(**kwargs)
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.act = act or nn.Identity()
        self.num_node_types = num_node_types
        self.num_relations = num_relations
        self.relations: Any = nn.ModuleList(
            Linear(in_channels, out_channels, bias=False) for _ in range(num_relations)
        )
        self.roots: Any = nn.ModuleList(
            Linear(in_channels, out_channels, bias=bias) for _ in range(num_node_types)
        )

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for module in self.modules():
            if isinstance(module, Linear):
                module.reset_parameters()

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        node_type: Tensor,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        _check_range("edge_type", edge_type, "num_relations", self.num_relations)
        _check_range("node_type", node_type, "num_node_types", self.num_node_types)
        weight = x.new_ones(edge_type.size(0)) if edge_weight is None else edge_weight
        size = (x.size(0), x.size(0))
        received = self.propagate(edge_index, size, x=x, edge_type=edge_type, edge_weight=weight)
        nodes = torch.arange(x.size(0), device=x.device)
        return self.act(pick(apply_all(self.roots, x), nodes, node_type) + received)

    def message(
        self,
        x: Tensor,
        edge_index_i: Tensor,
        edge_index_j: Tensor,
        edge_type: Tensor,
        edge_weight: Tensor,
    ) -> Tensor:
        shares = self.edge_shares(x, edge_index_j, edge_index_i, edge_type, edge_weight)
        return shares[:, None] * pick(apply_all(self.relations, x), edge_index_j, edge_type)

    def edge_shares(
        self, x: Tensor, source: Tensor, target: Tensor, edge_type: Tensor, edge_weight: Tensor
    ) -> Tensor:
        """Each edge's share of what its target receives, `[edges]`."""
        raise NotImplementedError

    def aggregate(self, inputs: Tensor, index: Tensor, dim_size: int) -> Tensor:
        """On the CPU, torch-scatter serves only `segment`, on sorted edges."""
        if self.aggr != "sum":
            return super().aggregate(inputs, index, dim_size=dim_size)
        if torch_geometric.typing.WITH_TORCH_SCATTER and bool((index[1:] >= index[:-1]).all()):
            nodes = torch.arange(dim_size + 1, device=index.device)
            return segment(inputs, torch.searchsorted(index, nodes))
        return scatter(inputs, index, dim_size=dim_size)

    @property
    def has_dense(self) -> bool:
        """Whether `dense` computes what `forward` does, which PyG's own arguments can change."""
        return self.aggr in ("sum", "add") and self.flow == "source_to_target"

    def dense(self, xs: Sequence[Tensor], weight: Tensor | None = None) -> list[Tensor]:
        """Update the I-nodes' `[batch, 1, channels]` and the S-nodes' `[batch, slots, channels]`.

        `weight` is `[target, source]` or `[batch, target, source]`, with the I-node first, and
        0 for an absent edge. Without it, every node hears every other.
        """
        pooled, relations, outputs = self.pool(xs, weight), list(self.relations), []
        for node_type, (x, root) in enumerate(zip(xs, self.roots, strict=False)):
            own_weight, bias, terms = root.weight, root.bias, []
            for (number, _, target), (states, shares, parts, own_parts) in zip(
                BLOCKS, pooled, strict=True
            ):
                if target == node_type:
                    relation = relations[number].weight
                    if own_parts is None:
                        term = linear(states, relation)
                    else:  # this term is the same for all nodes, so the bias is cheapest here
                        term, bias = linear(states, relation, bias), None
                        own_weight = own_weight - relation / own_parts
                    term = term if shares is None else term * shares
                    terms.append(term if parts is None else term / parts)
            terms.append(linear(x, own_weight, bias))
            outputs.append(self.act(sum(terms[1:], terms[0])))
        return outputs

    def pool(
        self,
        xs: Sequence[Tensor],
        weight: Tensor | None,
    ) -> list[Pooled]:
        counts, shares = [x.size(1) for x in xs], self.dense_shares(xs, weight)
        from_i, from_s = shares.expand(xs[0].size(0), -1, -1).split(counts, dim=2)
        for_i, for_s = torch.bmm(from_s, xs[1]).split(counts, dim=1)
        return [Pooled(for_s), Pooled(xs[0], from_i[:, 1:]), Pooled(for_i)]

    def dense_shares(self, xs: Sequence[Tensor], weight: Tensor | None = None) -> Tensor:
        """The shares as `[..., target, source]`."""
        raise NotImplementedError


def apply_all(linears: nn.ModuleList, x: Tensor) -> Tensor:
    """`[nodes, len(linears), channels]`, in one product."""
    weights, biases = zip(*((each.weight, each.bias) for each in linears), strict=True)
    if is_lazy(weights[0]):
        return torch.stack([each(x) for each in linears], dim=1)
    bias = None if biases[0] is None else torch.cat(biases)
    return linear(x, torch.cat(weights), bias).unflatten(1, (len(weights), -1))


def pick(x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """`x[rows, columns]`, with a faster gradient."""
    return x.flatten(0, 1).index_select(0, rows * x.size(1) + columns)


def fully_connected(xs: Sequence[Tensor]) -> Tensor:
    """The `weight` with which every node hears every other."""
    nodes = torch.arange(sum(x.size(1) for x in xs), device=xs[0].device)
    return (nodes[:, None] != nodes).to(xs[0].dtype)


def _check_range(name: str, types: Tensor, setting: str, count: int) -> None:
    if not torch.compiler.is_compiling() and types.numel():
        least, most = map(int, types.aminmax())
        if least < 0 or most >= count:
            wrong = least if least < 0 else most
            raise ValueError(f"{name} holds {wrong}, but this layer has {setting}={count}.")
