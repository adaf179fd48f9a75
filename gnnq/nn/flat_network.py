from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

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
        inputs: tuple[int, int],
        slots: int,
        actions: int,
        hidden: Sequence[int] = (300, 100),
        layer_norm: bool = False,
        dueling: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(inputs)
        self.dueling, self.dropout = dueling, dropout
        sizes = [inputs[0] + slots * inputs[1], *hidden]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.norms = nn.ModuleList(nn.LayerNorm(n) if layer_norm else nn.Identity() for n in hidden)
        self.head = nn.Linear(sizes[-1], actions + dueling)

    @property
    def some_weight(self) -> Tensor:
        return self.head.weight

    def q_values(self, observations: Tensor, graph: Data | None = None) -> Tensor:
        h = observations
        for layer, norm in zip(self.layers, self.norms, strict=True):
            h = norm(layer(h).relu())
            if self.training and self.dropout:
                kept = torch.rand(h.shape, generator=self.generator) >= self.dropout
                h = h * (kept.to(h) / (1 - self.dropout))
        return duel(self.head(h)) if self.dueling else self.head(h)
