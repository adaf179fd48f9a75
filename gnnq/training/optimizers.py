"""How weights move: the optimiser, and running averages of a network."""

import copy
from typing import Any

import torch
from torch import Tensor

from gnnq.catalog.settings import GradientRecipe
from gnnq.nn.q_network import QNetwork


def make_optimizer(
    network: QNetwork, recipe: GradientRecipe, fused: bool = True
) -> torch.optim.Optimizer:
    is_half = network.some_weight.dtype == torch.half
    return torch.optim.AdamW(
        network.parameters(),
        recipe.learning_rate,
        eps=1e-3 if is_half else 1e-8,  # in half precision, squared gradients round to 0
        weight_decay=recipe.weight_decay,
        fused=fused,
    )


def set_learning_rate(
    optimizer: torch.optim.Optimizer, recipe: GradientRecipe, dialogues: int
) -> None:
    if recipe.learning_rate_halflife:
        for group in optimizer.param_groups:
            group["lr"] = recipe.learning_rate / recipe.slowdown_at(dialogues)


def frozen_copy(network: QNetwork) -> QNetwork:
    return copy.deepcopy(network).requires_grad_(False).eval()


def learned(network: QNetwork) -> list[Tensor]:
    """Its weights, and any running statistics such as batch norm's."""
    tensors = network.state_dict(keep_vars=True).values()
    return [each for each in tensors if each.is_floating_point()]


@torch.no_grad()
def polyak_update(slow: list[Any], fast: list[Any], tau: float) -> None:
    """Move the weights `slow` towards `fast`."""
    torch._foreach_lerp_(slow, fast, tau)
