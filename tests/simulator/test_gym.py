import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gnnq
from gnnq.policy.base import best_allowed
from gnnq.simulator.environments import SIMULATOR_VERSION

ID = f"gnnq/Dialogue-v{SIMULATOR_VERSION}"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", ["flat-1", "paper-1", "plus-1"])
def test_gymnasiums_checker(features):
    check_env(gymnasium.make(ID, domain="demo-laptops", features=features).unwrapped)


def test_the_vector_environment_scores_as_evaluate_does_and_restarts_on_the_next_step():
    envs, rng = gymnasium.make_vec(ID, 3000, env=3), np.random.default_rng(0)
    assert isinstance(envs, gnnq.DialogueVectorEnv)
    _, info = envs.reset(seed=0)
    returns, is_first, ended = np.zeros(3000), np.ones(3000, bool), np.zeros(3000, bool)
    while is_first.any():
        was_over, masks = ended, info["action_mask"]
        observations, rewards, ended, _, info = envs.step(
            best_allowed(rng.random(masks.shape), masks)
        )
        assert observations in envs.observation_space
        assert not rewards[was_over].any()
        assert (rewards[ended] == 20 * info["success"][ended] - 1).all()
        returns += rewards * is_first
        is_first &= ~ended
    expected = gnnq.evaluate("random", env=3, dialogues=3000)
    assert returns.mean() == pytest.approx(expected.reward, abs=5 * expected.reward_se)


def test_maskable_ppo_learns():
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.evaluation import evaluate_policy

    env = gymnasium.make(ID, env=1, features="plus-1")
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=512, learning_rate=2e-3, n_epochs=4, seed=0
    ).learn(4000)
    assert (
        evaluate_policy(model, model.get_env(), 100)[0] > gnnq.evaluate("random", env=1).reward + 5
    )


def test_a_reset_mask_leaves_the_other_dialogues_alone():
    envs, twin = (gymnasium.make_vec(ID, 4, render_mode=mode) for mode in (None, "ansi"))
    for each in (envs, twin):
        each.reset(seed=0)
        before = each.step(np.zeros(4, int))[0]
    chosen = np.array([True, False, False, True])
    after, _ = envs.reset(options={"reset_mask": chosen})
    assert (before == after).all(1).tolist() == (~chosen).tolist()
    ours, theirs = (each.step(np.ones(4, int))[0] for each in (envs, twin))
    assert (ours == theirs).all(1).tolist() == (~chosen).tolist()
    assert twin.render()[0].startswith("system: confirm(")
