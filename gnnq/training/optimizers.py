"""How weights move: the optimiser, and running averages of a network."""

import copy
from typing import Any

import torch
from torch import Tensor

from gnnq.catalog.settings import DQNRecipe, GradientRecipe
from gnnq.nn.q_network import QNetwork


def make_optimizer(
    network: QNetwork, recipe: GradientRecipe, fused: bool = True
) -> torch.optim.Optimizer:
    is_half = network.some_weight.dtype == torch.half
    weights = dict(network.named_parameters())
    groups: list[dict[str, Any]] = []
    if isinstance(recipe, DQNRecipe) and recipe.learn_edges and recipe.edge_learning_rate:
        # A logit must move by several units, a weight by a fraction of one. Decay would undo it.
        logits = [weights.pop("edges.logits")]
        groups = [{"params": logits, "lr": recipe.edge_learning_rate, "weight_decay": 0.0}]
    return torch.optim.AdamW(
        [{"params": list(weights.values())}, *groups],
        recipe.learning_rate,
        eps=1e-3 if is_half else 1e-8,  # in half precision, squared gradients round to 0
        weight_decay=recipe.weight_decay,
        fused=fused,
    )


def set_learning_rate(
    optimizer: torch.optim.Optimizer, recipe: GradientRecipe, dialogues: int
) -> None:
    if recipe.learning_rate_halflife:
        rates = [recipe.learning_rate, getattr(recipe, "edge_learning_rate", 0.0)]
        for group, rate in zip(optimizer.param_groups, rates, strict=False):
            group["lr"] = rate / recipe.slowdown_at(dialogues)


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
