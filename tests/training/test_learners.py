import numpy as np
import pytest
import torch

import gnnq
from gnnq.training.replay import Episode, Transitions, n_step_returns

RECIPES = [
    "gnn-m",
    "gnn-a",
    "gnn-m-c",
    "gnn-a-c",
    "gnn-plus",
    "dqn",
    "dqn-tuned",
    "a2c",
    "enac",
    "gp-sarsa",
]


def weights(module):
    return torch.cat([each.flatten() for each in module.state_dict().values()])


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns(fit, recipe):
    rate = {"enac": 0.5, "a2c": 2}.get(recipe, 1)
    faster = {"target_rate": 0.05} if gnnq.load_recipe(recipe).learner == "dqn" else {}
    module = gnnq.learner_for(recipe, early_updates=0, updates_per_dialogue=rate, **faster)
    fit(module, gnnq.DialogueDataModule(env=1, dialogues=400))
    assert gnnq.evaluate(module.policy, env=1, dialogues=500).reward > 8  # random is below 0


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_seed_fixes_the_run_whatever_the_global_seed(fit, recipe):
    runs = []
    for seed, global_seed in ((1, 1), (1, 2), (2, 1)):
        torch.manual_seed(global_seed)
        runs.append(gnnq.learner_for(recipe, early_updates=0))
        fit(runs[-1], gnnq.DialogueDataModule(dialogues=25, seed=seed))
    assert torch.equal(weights(runs[0]), weights(runs[1]))
    assert not torch.equal(weights(runs[0]), weights(runs[2]))


@pytest.mark.parametrize("budget", [1, 2, 17, 101])
@pytest.mark.parametrize("rate", [0.05, 1.5])
def test_the_budget_is_exact(fit, budget, rate):
    module = gnnq.DQN.from_recipe("gnn-plus", early_updates=0, updates_per_dialogue=rate)
    data = gnnq.DialogueDataModule(["demo-restaurants", "generated-1"], [1, 6], budget)
    trainer = fit(module, data)
    collectors = data.rollouts.collectors
    assert sum(each.simulator.queue[0].started for each in collectors) == budget
    assert (
        sum(np.sum(a.memory.columns["discounts"][: len(a.memory)] == 0) for a in collectors)
        == budget
    )
    assert module.policy.record.dialogues == budget
    assert trainer.global_step == module.recipe.updates_after(budget)


def test_only_allowed_actions_are_taken(fit):
    data = gnnq.DialogueDataModule(dialogues=60)
    fit(gnnq.DQN.from_recipe("dqn", epsilon=0.5), data)
    memory = data.rollouts.collectors[0].memory
    rows = np.arange(len(memory))
    assert memory.columns["masks"][rows, memory.columns["actions"][rows]].all()


def test_the_papers_loss_by_hand(fit):
    module = gnnq.DQN.from_recipe("gnn-m-c", early_updates=0)
    fit(module, gnnq.DialogueDataModule(dialogues=20))
    module.eval()
    now, later = torch.rand(2, 2, 63)
    best = module.target(later)[0].argsort(descending=True)
    masks = torch.ones(2, 16, dtype=torch.bool).index_fill(1, best[:3], False)
    batch = Transitions(
        now,
        masks,
        torch.tensor([4, 7]),
        torch.tensor([-0.05, 0.95]),
        torch.tensor([0.99, 0]),
        None,
        later,
        masks,
    )
    q, y = module.network(now), -0.05 + 0.99 * module.target(later)[0, best[3]]
    expected = (
        (y - q[0, 4]) ** 2 + (0.95 - q[1, 7]) ** 2
    ) / 2 + module.recipe.edge_kl * module.network.edges.kl(module.recipe.edge_prior)
    torch.testing.assert_close(module.loss(batch), expected)
    assert module.network.edges.logits.abs().max() > 0


class Fixed(torch.nn.Module):
    """Values that are a multiple of the observations themselves."""

    def __init__(self, *factors):
        super().__init__()
        self.factors = torch.tensor(factors)

    def forward(self, observations, graph):
        return observations * self.factors


def loss_of_one_turn(now, action, later, **settings):
    module = gnnq.DQN.from_recipe("gnn-m", **settings)
    module.network, module.target = Fixed(1.0, 1.0, 1.0), Fixed(1.0, 3.0, 9.0)
    now, later, mask = (torch.tensor([each]) for each in (now, later, [True, True, False]))
    reward, discount = torch.tensor([[0.1], [0.5]])
    batch = Transitions(now, mask, torch.tensor([action]), reward, discount, None, later, mask)
    return module.loss(batch).item()


@pytest.mark.parametrize(("double", "next_value"), [(False, 3 * 0.4), (True, 0.6)])
def test_in_double_q_learning_the_online_network_picks_the_next_action(double, next_value):
    loss = loss_of_one_turn([0.0, 0, 0], 0, [0.6, 0.4, 5], double=double)
    assert loss == pytest.approx((0.1 + 0.5 * next_value) ** 2)


@pytest.mark.parametrize(("other", "gap"), [(-1.0, 0), (0.1, 0.1), (2.0, 0.25)])
def test_the_action_gap_lowers_a_worse_actions_target_up_to_a_limit(other, gap):
    loss = loss_of_one_turn([0.0, other, 7], 0, [1.0, 0, 0], action_gap=0.6)
    assert loss == pytest.approx((0.1 + 0.5 - 0.6 * gap) ** 2)


def test_returns_are_cut_at_exploration_and_at_the_end():
    episode = Episode(
        None, None, None, np.array([1.0, 2, 4, 8, 16]), np.array([0, 0, 0, 1, 0], bool), None
    )
    recipe = gnnq.Recipe(n_step=3, discount=0.5, reward_scale=1)
    assert n_step_returns(episode, recipe) == (
        [3, 4, 4, 16, 16],
        [0.125, 0.25, 0.5, 0, 0],
        [3, 3, 3, 4, 4],
    )


def test_a_diverging_loss_stops_with_a_message(fit):
    threads = torch.get_num_threads()
    with pytest.raises(gnnq.GnnqError, match="diverged"):
        fit(
            gnnq.DQN.from_recipe("gnn-m", learning_rate=1e12),
            gnnq.DialogueDataModule(dialogues=100),
        )
    assert torch.get_num_threads() == threads


def test_a_paper_variant_on_new_slots_keeps_its_shared_weights_and_says_so(
    fit, briefly_trained, caplog
):
    start = briefly_trained("gnn-a-c")
    module = gnnq.DQN.from_pretrained(start, learning_rate=0)
    fit(module, gnnq.DialogueDataModule("demo-laptops", dialogues=10))
    before, after = start.network.state_dict(), module.policy.network.state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"edges.logits", "heads.1.weight", "heads.1.bias"}
    assert module.recipe == gnnq.load_recipe("gnn-a-c", learning_rate=0)
    assert "starts fresh" in caplog.text
    assert module.policy.record.dialogues == 30


def test_fine_tuning_keeps_a_good_policy_good(fit):
    module = gnnq.DQN.from_pretrained("gnn-plus.universal")
    before = gnnq.evaluate(module.policy, "demo-laptops").reward
    fit(module, gnnq.DialogueDataModule("demo-laptops", dialogues=200))
    assert gnnq.evaluate(module.policy, "demo-laptops").reward > before - 0.3


def test_what_cannot_be_fine_tuned(fit, briefly_trained):
    with pytest.raises(gnnq.GnnqError, match="no network"):
        gnnq.DQN.from_pretrained("heuristic")
    with pytest.raises(gnnq.GnnqError, match="architecture"):
        gnnq.DQN.from_pretrained("gnn-plus.universal", width=8)
    with pytest.raises(gnnq.GnnqError, match="flat network cannot move"):
        fit(
            gnnq.DQN.from_pretrained(briefly_trained("dqn")),
            gnnq.DialogueDataModule("demo-laptops"),
        )
