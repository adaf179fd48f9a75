import numpy as np
import pytest
import torch

import gnnq
from gnnq.training.baselines.actor import log_policy
from gnnq.training.replay import Episode


def test_gp_sarsas_posterior_is_that_of_the_temporal_difference_model(fit):
    """r = H Q + H noise, in which H takes each value less the discounted next one."""
    module = gnnq.learner_for("gp-sarsa", discount=0.9, gp_threshold=1e-9)
    fit(module, gnnq.DialogueDataModule(dialogues=1), max_steps=0)
    rng = np.random.default_rng(0)
    states, actions, rewards = rng.random((9, 63)), rng.integers(3, size=9), rng.normal(size=9)
    module.loss([Episode(states, None, actions, rewards, None, None)])
    kernel, h = states @ states.T * (actions[:, None] == actions), np.eye(9) - 0.9 * np.eye(9, k=1)
    gain = kernel @ h.T @ np.linalg.inv(h @ kernel @ h.T + 25 * h @ h.T)
    x = torch.from_numpy(states)
    assert (module.posterior.mean[actions] * x).sum(1).tolist() == pytest.approx(gain @ rewards)
    variances = torch.einsum("ti,tij,tj->t", x, module.posterior.covariance[actions], x)
    assert variances.tolist() == pytest.approx(np.diag(kernel - gain @ h @ kernel))


def test_gp_sarsas_dictionary_stays_sparse(fit):
    module = gnnq.learner_for("gp-sarsa")
    fit(module, gnnq.DialogueDataModule(dialogues=100))
    sizes = module.posterior.span.diagonal(dim1=1, dim2=2).sum(1)
    assert 10 < sizes.max() < 63


def test_enacs_products_are_those_of_the_real_gradients(fit):
    module = gnnq.learner_for("enac")
    fit(module, gnnq.DialogueDataModule(dialogues=1), max_steps=0)
    x, masks = torch.rand(4, module.network.inputs[0]), torch.ones(4, 16, dtype=torch.bool)
    taken = log_policy(module.network(x), masks).diagonal()
    weights = list(module.network.parameters())
    gradients = torch.stack(
        [
            torch.cat([g.flatten() for g in torch.autograd.grad(t, weights, retain_graph=True)])
            for t in taken
        ]
    )
    turns = Episode(x, masks, torch.arange(4), None, None, None)
    torch.testing.assert_close(
        module._log_chances_and_gradient_products(turns)[1], gradients @ gradients.T
    )


@pytest.mark.parametrize("recipe", ["a2c", "enac", "gp-sarsa"])
def test_a_baseline_trains_resumes_and_loads_through_the_command(cli, recipe):
    assert cli(f"train --config {recipe} --dialogues 30 --out run")[0] == 0
    assert cli("train --resume run --dialogues 50")[0] == 0
    policy = gnnq.load("run")
    assert (policy.record.learner, policy.record.dialogues) == (recipe, 50)
    assert (policy.start().respond("hello()").q_values is None) == (recipe != "gp-sarsa")
    with pytest.raises(gnnq.GnnqError, match="learner_for"):
        gnnq.DQN.from_recipe(recipe)
