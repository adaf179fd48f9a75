import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from lightning.pytorch.callbacks import ModelCheckpoint

import gnnq
from gnnq.dialogue.layout import Layout
from gnnq.dialogue.typed_graph import plain_graph
from gnnq.training.outcomes import Outcomes, moving_success
from gnnq.training.teaching.guidance import TeachingSchedule, companion_function
from gnnq.training.teaching.pools import Agent, TaughtEpisode, TwoPoolBuffer


def test_the_companion_function_is_the_supplements():
    assert (companion_function(0), companion_function(1)) == (0, 1)
    for x in np.linspace(0, 1, 9):
        theirs = -1 / (x + (math.sqrt(5) - 1) / 2) + (math.sqrt(5) + 1) / 2
        assert companion_function(x) == pytest.approx(theirs, abs=1e-12)


def follow(certainties):
    guidance, seen = TeachingSchedule(gnnq.load_recipe("companion", certainty_window=2)), []
    for certainty in certainties:
        guidance.add(certainty)
        seen.append((guidance.probability, guidance.is_teaching))
    return map(list, zip(*seen, strict=True))


def test_the_teacher_steps_back_and_then_leaves_for_good():
    chances, is_teaching = follow([0.4] * 6 + [0.7, 0.9, 0.3, 0.9, 0.9, 0.9, 0.1, 0.1])
    falling = [companion_function(1 / 2), 0, *[companion_function(1 / 3)] * 2]
    assert chances == pytest.approx([1] * 6 + falling + [0] * 4)
    assert is_teaching == [True] * 11 + [False] * 3


def test_a_student_that_is_sure_from_the_start_takes_over_gradually():
    chances, is_teaching = follow([1.0] * 6)
    assert chances == pytest.approx([5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6, 0])
    assert is_teaching == [True] * 5 + [False]


def test_a_student_whose_certainty_falls_still_gets_turns():
    chances, _ = follow(np.linspace(0.68, 0.55, 20))
    assert chances[-1] < 0.8


def test_both_losses_by_hand():
    successes = [0, 1, 0, 0, 1, 1]
    assert moving_success(successes, 3) == pytest.approx([0, 1 / 2, 1 / 3, 1 / 3, 1 / 3, 2 / 3])
    assert gnnq.safety_loss(successes, 0.5, 3) == pytest.approx(1 / 2 + 3 / 6)
    assert gnnq.efficiency_loss(successes, 0.5, 3) == pytest.approx(1 / 2 + (3 + 4 + 5) / 6)
    with pytest.raises(gnnq.GnnqError, match="from 0 to 1"):
        gnnq.safety_loss(successes, 69.5)


def test_successes_are_in_the_order_begun():
    outcomes = Outcomes()
    for success, number in ((1, 2), (1, 0), (0, 1)):
        outcomes.append(success, 0, number)
    assert outcomes.successes.tolist() == [1, 0, 1]


def episode(agents):
    """Each turn's observation and action tell whose it is."""
    agents, n = np.array(agents), len(agents)
    rewards, verdicts = np.full(n, -1.0), np.where(agents == Agent.TEACHER, 1, -1)
    columns = agents[:, None], np.ones((n, 10), bool), agents, rewards, np.zeros(n, bool)
    return TaughtEpisode(*columns, agents, verdicts, np.ones(n))


@given(st.lists(st.lists(st.sampled_from(Agent), min_size=1, max_size=150), min_size=1, max_size=6))
def test_a_batch_comes_from_one_pool_as_the_replay_wraps(dialogues):
    pools = TwoPoolBuffer(
        Layout("paper-1", (1, 0), plain_graph(1)), gnnq.load_recipe("companion", replay_size=200)
    )
    for agents in dialogues:
        pools.add(episode(agents))
    held = [agent for agents in dialogues for agent in agents][-200:]
    assert len(pools) == len(held) - held.count(Agent.HOST)
    for agent, returns in ((Agent.TEACHER, 0), (Agent.STUDENT, -0.1)):
        pools.guidance.is_teaching = agent == Agent.TEACHER
        if agent in held:
            batch = pools.sample(np.random.default_rng(0))
            assert set(batch.actions.tolist()) == {agent}
            assert batch.returns.numpy() == pytest.approx(returns)


def test_one_pool_mixes_the_two():
    pools = TwoPoolBuffer(
        Layout("paper-1", (1, 0), plain_graph(1)), gnnq.load_recipe("companion-one-pool")
    )
    pools.add(episode([Agent.STUDENT, Agent.TEACHER, Agent.HOST]))
    assert set(pools.sample(np.random.default_rng(0)).actions.tolist()) == {0, 1}


@pytest.mark.parametrize("recipe", ["companion", "gnn-plus-taught"])
def test_the_plurality_of_the_passes_wins(recipe):
    module = gnnq.Companion.from_recipe(recipe, dropout=0.6)
    module.prepare([gnnq.load_domain()], 0)
    torch.manual_seed(0)
    x = torch.rand(20, module.network.inputs[0] + 3 * module.network.inputs[1]) * 9
    masks = np.arange(16) % 3 > np.zeros((20, 1))
    module.network.generator.manual_seed(1)
    passes = module.network.sampled_q_values(x, 32).detach().numpy()
    module.network.generator.manual_seed(1)
    actions, certainties = module.vote(x.numpy(), masks)
    for i in range(20):
        counts = np.bincount(np.where(masks[i], passes[:, i], -np.inf).argmax(1))
        assert (actions[i], certainties[i]) == (counts.argmax(), counts.max() / 32)
    assert certainties.min() < 1
    module.network.dropout = 0
    torch.testing.assert_close(module.network.sampled_q_values(x, 2)[1], module.network(x))


@pytest.mark.parametrize("recipe", ["companion", "example-actions", "pretrained-a2c"])
def test_at_first_the_teacher_has_the_users_to_itself(fit, recipe):
    def stubborn(now):
        return "repeat"

    data = gnnq.DialogueDataModule(env=2, dialogues=16)
    fit(gnnq.learner_for(recipe, early_updates=0, teacher=stubborn), data)
    assert data.successes.tolist() == [0] * 16
    fit(gnnq.learner_for(recipe, early_updates=0), data)
    assert data.successes.mean() > 0.7


def test_a_student_takes_over_without_failing_its_users(fit):
    module = gnnq.Companion.from_recipe("gnn-plus-taught", early_updates=400, certainty_window=100)
    data = gnnq.DialogueDataModule(dialogues=500)
    logged = fit(module, data).callback_metrics
    assert logged["train/teaching_probability"] == 0
    assert logged["train/certainty"] > 0.7
    assert moving_success(data.successes, 100)[99:].min() > 0.88
    assert gnnq.evaluate(module.policy, dialogues=500).success > 0.92


def test_it_resumes_exactly_and_asks_for_a_teacher_that_no_file_can_hold(fit, tmp_path):
    settings = {"early_updates": 0, "certainty_window": 5, "replay_size": 200, "hidden": [16]}
    whole = gnnq.Companion.from_recipe("companion", teacher=gnnq.load("R2,R3"), **settings)
    saver = ModelCheckpoint(tmp_path, "half", every_n_train_steps=35)
    fit(whole, gnnq.DialogueDataModule(dialogues=60), callbacks=[saver], enable_checkpointing=True)
    path = tmp_path / "half.ckpt"
    with pytest.raises(gnnq.GnnqError, match="Pass teacher= again"):
        fit(gnnq.Companion.load_from_checkpoint(path), gnnq.DialogueDataModule(dialogues=60), path)
    resumed = gnnq.Companion.load_from_checkpoint(path, teacher=gnnq.load("R2,R3"))
    fit(resumed, gnnq.DialogueDataModule(dialogues=60), path)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)


def test_a_zoo_policy_teaches_or_is_taught_from_the_command_line(cli):
    run = "train --dialogues 20 --early-updates 0"
    assert cli(f"{run} --config gnn-plus-taught --teacher gnn-plus.universal --out a")[0] == 0
    assert cli(f"{run} --from gnn-plus.universal --teacher heuristic --out b")[0] == 0
    assert cli(f"{run} --from b --out c")[0] == cli(f"{run} --config companion --out d")[0] == 0
    assert cli(f"{run} --from d --out e")[0] == 0
    records = [gnnq.load(each).record for each in "abce"]
    assert [(each.learner, each.recipe.get("teacher", "")) for each in records] == [
        ("companion", "gnn-plus.universal"),
        ("companion", "heuristic"),
        ("dqn", ""),
        ("dqn", ""),
    ]
    assert gnnq.load("e").action_set == "offers-1"


@pytest.mark.parametrize(
    ("recipe", "teacher", "message"),
    [
        ("gnn-plus-taught", "handcrafted", "no summary actions"),
        ("gnn-plus-taught", "R1,R2,R3", "mix the action sets"),
        ("gnn-plus-taught", "gnn-m.Laptops11", "is for the slots"),
        ("gnn-plus", "heuristic", "takes no teacher"),
    ],
)
def test_teachers_that_cannot_teach(fit, recipe, teacher, message):
    with pytest.raises(gnnq.GnnqError, match=message):
        fit(gnnq.learner_for(recipe, teacher=teacher), gnnq.DialogueDataModule())
