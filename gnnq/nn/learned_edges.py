import math

import torch
from torch import Tensor, nn


class LearnedEdges(nn.Module):
    r"""Edge probabilities, learned by Concrete dropout (Chen et al. 2018, equations 10 to 13).

    In training, each graph of a batch gets edge weights of its own from equation 12. In evaluation
    the weights are the probabilities themselves, so a trained policy is deterministic.

    Args:
        nodes: The number of nodes.
        temperature: The temperature :math:`t`.

    Shapes:
        - **output:** `[graphs, target, source]` in training, else `[target, source]`
    """

    off_diagonal: Tensor

    def __init__(self, nodes: int, temperature: float = 0.1) -> None:
        super().__init__()
        self.temperature = temperature
        self.logits = nn.Parameter(torch.zeros(nodes, nodes))
        self.register_buffer("off_diagonal", 1 - torch.eye(nodes), persistent=False)

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.logits)

    @property
    def probabilities(self) -> Tensor:
        return self.logits.sigmoid() * self.off_diagonal

    def forward(self, graphs: int, generator: torch.Generator | None = None) -> Tensor:
        if not self.training:
            return self.probabilities
        noise = torch.rand(graphs, *self.logits.shape, generator=generator).logit(1e-6)
        relaxed = (self.logits + noise.to(self.logits)) / self.temperature
        return relaxed.sigmoid() * self.off_diagonal

    def kl(self) -> Tensor:
        """Equation 11: the divergence from the prior, in which every edge has probability 0.5."""
        entropy = nn.functional.softplus(self.logits) - self.logits * self.logits.sigmoid()
        return ((math.log(2) - entropy) * self.off_diagonal).sum()

    def extra_repr(self) -> str:
        return f"{len(self.logits)}, temperature={self.temperature}"
