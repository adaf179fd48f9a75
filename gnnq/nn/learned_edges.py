import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gnnq.dialogue.typed_graph import NO_EDGE, PAPER_RELATIONS, EdgeType, plain_graph

I_TO_S, S_TO_I, S_TO_S = EdgeType.I_TO_S.value, EdgeType.S_TO_I.value, EdgeType.S_TO_S.value
PRUNED = -1e4  # a logit whose probability, and gradient, is exactly 0


class LearnedEdges(nn.Module):
    r"""Edge probabilities, learned by Concrete dropout (Chen et al. 2018, equations 10 to 13).

    In training, each graph of a batch gets edge weights of its own from equation 12. In evaluation
    the weights are the probabilities themselves, so a trained policy is deterministic.

    Args:
        nodes: The number of nodes.
        temperature: The temperature :math:`t`.

    Attributes:
        cutoff: A weight that is drawn below this is 0. Otherwise attention can make up for any
            small weight, and so go on using an edge whose probability says that it is useless.

    Shapes:
        - **output:** `[graphs, target, source]` in training, else `[target, source]`
    """

    is_edge: Tensor

    def __init__(self, nodes: int, temperature: float = 0.1) -> None:
        super().__init__()
        self.temperature = temperature
        self.cutoff = 0.0
        self.logits = nn.Parameter(torch.zeros(nodes, nodes))
        self.register_buffer("is_edge", 1 - torch.eye(nodes), persistent=False)

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.logits)

    @property
    def probabilities(self) -> Tensor:
        """`[target, source]`, with the I-node first."""
        return self.logits.sigmoid() * self.is_edge

    def forward(self, graphs: int, generator: torch.Generator | None = None) -> Tensor:
        return self.weights(self.logits, (graphs,), generator) * self.is_edge

    def weights(
        self, logits: Tensor, draws: tuple[int, ...], generator: torch.Generator | None
    ) -> Tensor:
        if not self.training:
            return logits.sigmoid()
        noise = torch.rand(*draws, *logits.shape, generator=generator).logit(1e-6)
        drawn = ((logits + noise.to(logits)) / self.temperature).sigmoid()
        return drawn * (drawn > self.cutoff) if self.cutoff else drawn

    def dense(self, xs: Sequence[Tensor], generator: torch.Generator | None) -> Tensor:
        """The `weight` for a layer's dense path."""
        return self(xs[0].size(0), generator)

    def logits_of(self, data: Data) -> Tensor:
        """The logit of each edge of a `Data` or `Batch`."""
        source, target = data.edge_index % len(self.logits)
        return self.logits[target, source]

    def kl(self, prior: float = 0.5) -> Tensor:
        """Equation 11: the divergence from the prior, in which every edge has this probability."""
        p = self.logits.sigmoid()
        entropy = nn.functional.softplus(self.logits) - self.logits * p
        cross_entropy = -math.log(1 - prior) - p * math.log(prior / (1 - prior))
        return ((cross_entropy - entropy) * self.is_edge).sum()

    @torch.no_grad()
    def prune(self, threshold: float) -> None:
        """Remove for good the edges whose probability is below `threshold`."""
        self.logits[self.logits.sigmoid() < threshold] = PRUNED

    def extra_repr(self) -> str:
        return f"{len(self.logits)}, temperature={self.temperature}"


class SharedEdges(LearnedEdges):
    """The same with one probability for each edge type, so that it fits graphs of any size."""

    def __init__(self, num_relations: int = PAPER_RELATIONS, temperature: float = 0.1) -> None:
        super().__init__(0, temperature)
        self.logits = nn.Parameter(torch.zeros(num_relations))
        self.is_edge = torch.ones(num_relations)

    @property
    def probabilities(self) -> Tensor:
        """`[target, source]` for an I-node and two S-nodes, which stand for any."""
        types = torch.from_numpy(plain_graph(2).edge_types).long()
        return self.logits.sigmoid()[types] * (types != NO_EDGE).to(self.logits)

    def dense(self, xs: Sequence[Tensor], generator: torch.Generator | None) -> Tensor:
        types = edge_types(xs)
        return self.weights(self.logits[types], (xs[0].size(0),), generator) * (types != NO_EDGE)

    def logits_of(self, data: Data) -> Tensor:
        return self.logits[data.edge_type]


def edge_types(xs: Sequence[Tensor]) -> Tensor:
    """Those of the paper's graph as `[target, source]`, with the number of slots free to export."""
    nodes = torch.arange(1 + xs[1].size(1), device=xs[0].device)
    types = torch.where(nodes == 0, I_TO_S, torch.where(nodes[:, None] == 0, S_TO_I, S_TO_S))
    return torch.where(nodes[:, None] == nodes, NO_EDGE, types)
