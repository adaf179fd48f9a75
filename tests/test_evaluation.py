import numpy as np
import pytest

import gnnq


@pytest.mark.parametrize("policy", ["handcrafted", "heuristic", "random", "gnn-plus.universal"])
def test_the_score_is_that_of_the_first_dialogues_played_one_by_one(policy):
    """So batching cannot favour short dialogues."""
    result = gnnq.evaluate(policy, env=6, dialogues=270, seed=2)
    played = gnnq.sample_dialogues(policy, env=6, dialogues=270, seed=2)
    rewards = [each.reward for each in played]
    assert result.reward == pytest.approx(np.mean(rewards))
    assert result.reward_se == pytest.approx(np.std(rewards, ddof=1) / 270**0.5)
    assert result.turns == pytest.approx(np.mean([len(each.turns) for each in played]))
    assert result.reward == pytest.approx(20 * result.success - result.turns)


def test_a_seed_fixes_the_result():
    one, same, other = (gnnq.evaluate("random", dialogues=200, seed=seed) for seed in (1, 1, 2))
    assert one == same
    assert one.reward != other.reward


def test_settings_are_free():
    usual = gnnq.evaluate("heuristic", env=1)
    assert gnnq.evaluate("heuristic", env=1, error_rate=0.5).reward < usual.reward - 2
    assert gnnq.evaluate("heuristic", env=1, user="unfriendly").turns > usual.turns
    other = gnnq.evaluate(
        "heuristic", env=1, turn_reward=-0.05, success_reward=1, failure_reward=-3
    )
    assert other.reward == pytest.approx(4 * usual.success - 3 - 0.05 * usual.turns)
    assert (usual.env, other.env) == (1, None)


def test_bye_is_masked_unless_asked():
    masked, free = (
        gnnq.sample_dialogues("random", env=2, dialogues=50, mask_bye=m) for m in (True, False)
    )
    assert "system_bye" not in {each.ending for each in masked}
    assert "system_bye" in {each.ending for each in free}


class Exhausting(gnnq.Policy):
    """Asks twice, then runs through the alternatives and answers about the last."""

    name = "exhausting"

    def decide(self, system, lanes):
        cycle = [0, 3, 11, 11, 11, 11, 11, 11, 10, 10]
        return np.take(cycle, system.frames["turn"][lanes, 0] - 1, mode="wrap"), None


def test_strict_success_fails_only_where_constraints_were_dropped():
    played = gnnq.sample_dialogues(Exhausting(), env=2, dialogues=500)
    lenient = [each for each in played if each.success and not each.strict_success]
    assert lenient
    assert all(any("name!=" in turn.system for turn in each.turns) for each in lenient)
    assert all(each.success for each in played if each.strict_success)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env": 7}, "1 to 6"),
        ({"dialogues": 0}, "above 0"),
        ({"seed": -1}, "negative"),
        ({"error_rate": 15}, "from 0 to 1"),
        ({"eror_rate": 0.1}, "Did you mean 'error_rate'"),
        ({"user": "unfreindly"}, "Did you mean 'unfriendly'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(gnnq.GnnqError, match=message):
        gnnq.evaluate("random", **arguments)
