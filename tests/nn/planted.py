"""A task in which only known edges carry the information that is needed."""

import torch
from scipy.stats import mannwhitneyu

import gnnq
from gnnq.nn import GraphQNetwork
from gnnq.policy.networks import LAYERS
from gnnq.training.optimizers import make_optimizer

SLOTS = 6


def planted_auc(recipe, seed, updates):
    """Each slot's actions are worth the inputs of one other slot, drawn at random.

    No input tells which slot a node is, so only the edges can. It trains with the recipe's own
    layer, optimiser and KL weight, and returns how well the probabilities rank the planted edges.
    """
    recipe = gnnq.load_recipe(recipe)
    torch.manual_seed(seed)
    sources = (torch.arange(SLOTS) + torch.randint(1, SLOTS, (SLOTS,))) % SLOTS
    layer = LAYERS[recipe.layer]
    network = GraphQNetwork((3, 3), (7, 3), SLOTS, layer, recipe.width, 1, True, shared_head=True)
    network.edges.temperature = recipe.edge_temperature
    network.edges.cutoff = recipe.edge_cutoff
    network.generator.manual_seed(seed)
    optimizer = make_optimizer(network, recipe)
    for _ in range(updates):
        x = torch.rand(recipe.batch_size, 1 + SLOTS, 3)
        wanted = x[:, 1:][:, sources].flatten(1)
        error = (network(x.flatten(1))[:, : 3 * SLOTS] - wanted).square().mean()
        optimizer.zero_grad()
        (error + recipe.edge_kl * network.edges.kl(recipe.edge_prior)).backward()
        optimizer.step()
    is_planted = torch.zeros(1 + SLOTS, 1 + SLOTS, dtype=torch.bool)
    is_planted[1 + torch.arange(SLOTS), 1 + sources] = True
    p = network.edges.probabilities.detach()
    planted, others = p[is_planted], p[~is_planted & ~torch.eye(1 + SLOTS, dtype=torch.bool)]
    return float(mannwhitneyu(planted, others).statistic) / (len(planted) * len(others))
