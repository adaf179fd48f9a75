"""What all Q-networks share."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from gnnq.graph import to_observations


class QNetwork(nn.Module):
    """Maps observations, a `Data` or a `Batch` to one value for each summary action.

    Attributes:
        inputs: The widths of the I-node's input and of an S-node's.
        dropout: The share of hidden units that is dropped in training.
        generator: The source of any noise that it uses in training.
    """

    def __init__(self, inputs: tuple[int, int], dropout: float = 0.0) -> None:
        super().__init__()
        self.inputs, self.dropout = inputs, dropout
        self.generator = torch.Generator()

    @property
    def some_weight(self) -> Tensor:
        """Tells the device and dtype, faster than `parameters()` does."""
        raise NotImplementedError

    def forward(self, state: Tensor | Data) -> Tensor:
        """`[actions]` for a `Data`; `[batch, actions]` for a `Batch` or `[batch, width]`."""
        if isinstance(state, Tensor):
            return self.q_values(state)
        q_values = self.q_values(to_observations(state, *self.inputs), state)
        return q_values if isinstance(state, Batch) else q_values[0]

    def q_values(self, observations: Tensor, graph: Data | None = None) -> Tensor:
        raise NotImplementedError

    def sampled_q_values(self, observations: Tensor, passes: int) -> Tensor:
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
