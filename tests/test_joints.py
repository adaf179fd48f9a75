"""A researcher's own user, reward, features and network, through every interface."""

import gc

import gymnasium
import numpy as np
import pytest
import torch

import gnnq
from gnnq.graph import to_batch
from gnnq.simulator.batch import Simulator
from tests.own_parts import Picky, Sage, no_confirming, with_position

QUICK = {"early_updates": 0, "updates_per_dialogue": 1}
PARTS = {"features": with_position, "network": Sage}


def test_a_users_dialogues_depend_on_the_seed_alone_and_are_judged_by_it():
    env = gnnq.Environment(user=Picky)
    result = gnnq.evaluate("heuristic", env=env, dialogues=300)
    played = gnnq.sample_dialogues("heuristic", env=env, dialogues=300)  # in a single lane
    assert result.success > 0.9 > gnnq.evaluate("heuristic", env=env, max_turns=1).success
    assert result.reward == pytest.approx(np.mean([20 * d.success - len(d.turns) for d in played]))
    assert played[0].turns[-1].user == "bye()"
    assert result.environment["user"] == "custom:Picky"
    assert gnnq.evaluate("heuristic", dialogues=300, user=Picky) == result


def test_a_reward_function_gives_the_score():
    played = gnnq.sample_dialogues("random", dialogues=200)
    confirms = np.mean([sum(t.system.startswith("confirm") for t in d.turns) for d in played])
    plain = gnnq.evaluate("random", dialogues=200)
    own = gnnq.evaluate("random", dialogues=200, reward=no_confirming)
    assert own.reward == pytest.approx(plain.reward - 5 * confirms)
    assert confirms > 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reward": 3}, "takes a function"),
        ({"turn_reward": no_confirming}, "goes in reward="),
        ({"reward": lambda turns: 1.0}, "one finite number for each turn"),
        ({"reward": lambda turns: turns.rewards * np.nan}, "one finite number"),
        ({"user": lambda domain, rng: 3}, "needs respond"),
        ({"user": Picky, "error_rate": 0.1}, "its own errors"),
    ],
)
def test_bad_parts_are_named(settings, message):
    with pytest.raises(gnnq.GnnqError, match=message):
        gnnq.evaluate("heuristic", dialogues=5, **settings)


def test_features_of_the_wrong_shape_are_named():
    with pytest.raises(gnnq.GnnqError, match=r"shapes \(1, 1, width\), \(1, 3, width\)"):
        gnnq.DialogueEnv(features=lambda system, lanes: [np.zeros((1, 5))])


def test_all_four_train_resume_save_and_load_without_an_import_path(fit, tmp_path):
    def run(path=None, **options):
        envs = [gnnq.Environment(user=Picky, reward=no_confirming), 1]
        module = gnnq.DQN.from_recipe("gnn-plus", **PARTS, **QUICK)
        return module, fit(
            module, gnnq.DialogueDataModule(env=envs, dialogues=400), path, **options
        )

    whole, _ = run(limit_val_batches=1)
    run(max_steps=150)[1].save_checkpoint(tmp_path / "half.ckpt")
    resumed, _ = run(tmp_path / "half.ckpt")
    torch.testing.assert_close(whole.state_dict(), resumed.state_dict(), atol=0, rtol=0)
    folder = whole.policy.save(tmp_path / "policy")
    for path in (*folder.iterdir(), tmp_path / "half.ckpt"):
        assert b"own_parts" not in path.read_bytes()
    policy = gnnq.load(folder, **PARTS)
    assert gnnq.evaluate(policy, user=Picky, dialogues=300).success > 0.9
    assert policy.start("demo-laptops").respond("hello()").kind == "request"
    assert gnnq.DQN.from_pretrained(folder, **PARTS).recipe.network == "custom:Sage"
    for name, part in PARTS.items():
        with pytest.raises(gnnq.GnnqError, match=f"needs your own .*, (?!{part.__name__})"):
            gnnq.load(folder, **{name: part})


def test_own_features_export_and_teach(fit, tmp_path):
    student = gnnq.Companion.from_recipe("gnn-plus-taught", features=with_position)
    live = gnnq.LiveCompanion(student, "demo-restaurants", reward=no_confirming)
    dialogue = live.start()
    dialogue.respond([("inform(food=thai)", 0.4)], allowed=["confirm_food"])
    live.finish(live.start(state=dialogue.to_json()), True)
    assert live._outcomes.recent_means(1)["reward"] == 20 - 1 - 5
    live.save(tmp_path / "live")
    with pytest.raises(gnnq.GnnqError, match="needs your own reward"):
        gnnq.LiveCompanion.load(tmp_path / "live", "demo-restaurants", features=with_position)
    exported = gnnq.load(gnnq.export(live.policy, tmp_path / "onnx"), features=with_position)
    ours, theirs = (p.start().respond("hello()").q_values for p in (live.policy, exported))
    assert theirs == pytest.approx(ours, abs=1e-5)


def test_all_four_in_gymnasium():
    options = {"user": Picky, "reward": no_confirming, "features": with_position}
    envs = gymnasium.make_vec("gnnq/Dialogue-v1", 8, render_mode="ansi", **options)
    observations, _ = envs.reset(seed=0)
    assert observations in envs.observation_space
    assert Sage(62, 7)(to_batch(torch.from_numpy(observations), envs.layout)).shape == (8 * 4, 7)
    rewards = envs.step(np.full(8, envs.action_names.index("confirm_food")))[1]
    confirmed = ["confirm(food" in transcript for transcript in envs.render()]
    assert rewards.tolist() == [-6 if each else -1 for each in confirmed] != [-1] * 8
    assert "user:   inform(" in envs.render()[0]


def test_all_four_through_the_commands(cli):
    policy = "--features tests.own_parts.with_position --network tests.own_parts.Sage"
    both = f"{policy} --user tests.own_parts.Picky --reward tests.own_parts.no_confirming"
    assert cli(f"train {both} --dialogues 20 --early-updates 0 --out run")[0] == 0
    assert "needs your own user" in cli(f"train --resume run --dialogues 30 {policy}")[2]
    assert cli(f"train --resume run --dialogues 30 {both}")[0] == 0
    assert cli(f"evaluate run --dialogues 20 {both}")[0] == 0
    assert "--features" in cli("evaluate run --network tests.own_parts.Sage")[2]


def test_a_policy_cannot_reach_the_users_through_its_arguments():
    simulator = Simulator(gnnq.load_domain(), [gnnq.Environment(user=Picky), gnnq.Environment()], 4)
    seen, waiting = {}, [simulator.system]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not callable(each):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    assert not any(isinstance(each, Simulator | Picky) for each in seen.values())
    arrays = [each for each in seen.values() if isinstance(each, np.ndarray)]
    assert any(each is simulator.system.frames for each in arrays)
    for secret in (simulator.users, simulator.lanes, simulator.world.table.found):
        assert not any(np.shares_memory(secret, each) for each in arrays)
