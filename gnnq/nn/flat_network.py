from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gnnq.dialogue.typed_graph import TypedGraph
from gnnq.graph import to_observations
from gnnq.nn.q_network import QNetwork, duel


class FlatQNetwork(QNetwork):
    """A multilayer perceptron over the whole observation: the benchmark's DQN.

    Args:
        inputs: The widths of the I-node's input and of an S-node's.
        slots: The number of constraint slots.
        actions: The number of summary actions.
        hidden: The sizes of the hidden layers.
        layer_norm: Normalise each hidden layer.
        dueling: Split the output into value and advantages.
        dropout: The share of each hidden layer that is dropped in training.
    """

    def __init__(
        self,
        inputs: Sequence[int],
        slots: int,
        actions: int,
        hidden: Sequence[int] = (300, 100),
        layer_norm: bool = False,
        dueling: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(inputs, dropout)
        self.dueling = dueling
        sizes = [inputs[0] + slots * inputs[1], *hidden]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.norms = nn.ModuleList(nn.LayerNorm(n) if layer_norm else nn.Identity() for n in hidden)
        self.head = nn.Linear(sizes[-1], actions + dueling)

    @property
    def some_weight(self) -> Tensor:
        return self.head.weight

    def from_data(self, data: Data) -> Tensor:
        return self.from_observations(to_observations(data, *self.inputs))

    def from_nodes(self, xs: Sequence[Tensor]) -> Tensor:
        return self.from_observations(torch.cat([x.flatten(1) for x in xs], dim=1))

    def from_observations(self, observations: Tensor, graph: TypedGraph | None = None) -> Tensor:
        return self._from_inputs(observations, (), self.training)

    def sampled_q_values(
        self, observations: Tensor, passes: int, graph: TypedGraph | None = None
    ) -> Tensor:
        return self._from_inputs(observations, (passes,), True).expand(passes, -1, -1)

    def _from_inputs(self, h: Tensor, passes: tuple[int, ...], drops: bool) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=True):
            h = norm(layer(h).relu())
            if drops:  # the first layer serves all passes
                h = self.drop(h.expand(*passes, -1, -1) if passes else h)
        return duel(self.head(h)) if self.dueling else self.head(h)
