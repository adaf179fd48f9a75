"""Whole simulations against the statistics recorded from PyDial."""

import functools
import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.notation import KIND_NAMES
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.state import Method
from gnnq.domain import load_domain
from gnnq.simulator.batch import Simulator
from gnnq.simulator.benchmark.goals import benchmark_goals
from gnnq.simulator.environments import environment
from gnnq.simulator.turn_loop import Ending
from tests.reference import BENCHMARK, DOMAINS, TASKS

POLICIES = ["handcrafted", "random", "scripted"]
DIALOGUES = 4000


def scripted(simulator, rng):
    """The reference's scripted policy: the allowed action with the highest priority."""
    states, n = simulator.system.frames[:, 0], len(simulator.system.domain.constraints)
    top, dontcare = states["slots"]["p1"][:, :n], states["slots"]["dontcare"][:, :n]
    sure = top >= 0.7
    priority = np.zeros(simulator.system.masks.shape)
    general = priority[:, 3 * n :]  # inform, inform_byname, inform_alternatives, ...
    general[:, 2] = 6 * (states["method"][:, Method.BY_ALTERNATIVES] > 0.5)
    general[:, 1] = 5 * (states["method"][:, Method.BY_NAME] > 0.5)
    priority[:, 1 : 3 * n : 3] = 4 * ((top >= 0.3) & ~sure)
    general[:, 0] = 3 * (sure.all(1) | ((sure & (dontcare < 0.7)).sum(1) >= 3))
    priority[np.arange(len(top)), 3 * top.argmin(1)] = 2
    return np.where(
        rng.random(len(top)) < 0.2, Builtin.RANDOM, (priority * simulator.system.masks).argmax(1)
    )


def describe(simulator, running):
    """Per-dialogue and per-act observations of the running lanes as they stand."""
    users, nbests = simulator.users, simulator.nbests
    goal, first = users["constraints"], running[simulator.lanes["turns"][running] == 1]
    dontcares = (goal["items"]["value"][:, :3] == DONTCARE).sum(1)
    lengths = simulator.lanes["hypotheses"]
    listed = np.arange(6) < lengths[:, None]
    acts, truth = nbests["act"], users["reply"][:, None]
    items = [each["items"][..., :12] for each in (acts, truth)]
    codes = [
        np.sort(
            np.where(
                np.arange(12) < act["count"][..., None], i["slot"] * 10_000.0 + i["value"], 1e9
            )
        )
        for act, i in zip((acts, truth), items, strict=True)
    ]
    is_true = listed & (acts["kind"] == truth["kind"]) & (codes[0] == codes[1]).all(-1)
    scores = nbests["score"] * listed
    right = is_true[np.arange(len(scores)), scores.argmax(1)]
    return {
        "goal_constraints": goal["count"][first],
        "goal_dontcares": dontcares[first],
        "goal_requests": users["requests"]["count"][first],
        "user_acts": np.array(KIND_NAMES)[users["reply"]["kind"][running]],
        "nbest_length": lengths[running],
        "top1_error": ~right[running],
        "truth_in_nbest": is_true.any(1)[running],
        "top_confidence_right": scores.max(1)[running][right[running]],
        "top_confidence_wrong": scores.max(1)[running][~right[running]],
    }


@functools.cache
def simulate(env, short, policy):
    """Every observation of `DIALOGUES` dialogues, each with the number of its dialogue."""
    domain, rng, seen = load_domain(DOMAINS[short]), np.random.default_rng(0), []
    seed = (env, list(DOMAINS).index(short), POLICIES.index(policy))
    simulator = Simulator(domain, [environment(env, mask_bye=False)], 500, DIALOGUES, seed)
    names = np.array(simulator.system.actions)
    while not simulator.finished:
        running = simulator.running
        turn = describe(simulator, running)
        if policy == "scripted":
            actions = scripted(simulator, rng)
        else:
            actions = np.full(500, Builtin[policy.upper()])
        steps = simulator.step(actions, refill=False)[running]
        ended = steps[steps["ending"] > 0]
        turn["system_acts"] = np.array(KIND_NAMES)[
            simulator.system.frames[:, 0]["spoken"]["kind"][running]
        ]
        turn["summary_actions"] = names[steps["action"]]
        turn["endings"] = np.array([Ending(e).name.lower() for e in ended["ending"]], str)
        turn |= {
            "success": ended["success"],
            "reward": ended["total_reward"],
            "turns": ended["turns"],
        }
        seen.append(turn)
        simulator.fill()
    return {name: np.concatenate([turn[name] for turn in seen]) for name in seen[0]}


@functools.cache
def reference(env, short, policy):
    everything = json.loads((BENCHMARK / "reference/statistics.json").read_text())
    return everything[f"env{env}-{short}"][policy]


def z_score(env, short, policy, field):
    ours, theirs = simulate(env, short, policy)[field], reference(env, short, policy)[field]
    if len(ours) == 0:
        return 0.0
    spread = ours.std()  # ours, as a run of 500 without one failure shows no spread
    error = np.hypot(spread / len(ours) ** 0.5, max(theirs["se"], spread / theirs["n"] ** 0.5))
    return (ours.mean() - theirs["mean"]) / max(error, 1e-9)


@pytest.mark.parametrize("field", ["success", "reward", "turns"])
def test_scores_agree_on_every_task_without_pooled_bias(benchmark_data, field):
    z = np.array([[z_score(*task, policy, field) for task in TASKS] for policy in POLICIES])
    pooled = [*(z.sum(1) / len(TASKS) ** 0.5), z.sum() / z.size**0.5]
    print(f"{field}: largest |z| {np.abs(z).max():.2f}, pooled z {np.round(pooled, 2)}")
    assert np.abs(z).max() < 3.5
    assert np.abs(pooled).max() < 3


@pytest.mark.parametrize(
    "field", ["top1_error", "truth_in_nbest", "top_confidence_right", "top_confidence_wrong"]
)
def test_the_channel_agrees(benchmark_data, field):
    z = np.array([z_score(*task, p, field) for task in TASKS if task[0] > 2 for p in POLICIES])
    assert np.abs(z).max() < 3.5
    assert abs(z.sum() / z.size**0.5) < 3


@pytest.mark.parametrize(
    "name",
    ["turns", "endings", "goal_constraints", "goal_dontcares", "goal_requests", "nbest_length"],
)
def test_histograms_of_independent_draws_agree(benchmark_data, name):
    p_values = []
    for task in TASKS:
        for policy in POLICIES:
            ours = Counter(map(str, simulate(*task, policy)[name].tolist()))
            theirs = Counter(reference(*task, policy)["counts"][name])
            common = [bin_ for bin_ in ours | theirs if ours[bin_] + theirs[bin_] >= 40]
            table = np.array([[*(c[b] for b in common), c.total()] for c in (ours, theirs)])
            table[:, -1] -= table[:, :-1].sum(1)
            p_values.append(stats.chi2_contingency(table[:, table.sum(0) > 0]).pvalue)
    print(f"{name}: smallest p {min(p_values):.4f}")
    assert min(p_values) > 0.01 / len(p_values)


@pytest.mark.parametrize("name", ["user_acts", "system_acts", "summary_actions"])
def test_histograms_of_acts_agree(benchmark_data, name):
    """The acts of one dialogue are not independent, so these are compared by their shares."""
    distances = []
    for task in TASKS:
        for policy in POLICIES[name == "summary_actions" :]:
            ours = Counter(simulate(*task, policy)[name].tolist())
            theirs = Counter(reference(*task, policy)["counts"][name])
            gaps = [ours[b] / ours.total() - theirs[b] / theirs.total() for b in ours | theirs]
            distances.append(np.abs(gaps).sum() / 2)
    print(f"{name}: total variation, mean {np.mean(distances):.3f}, largest {max(distances):.3f}")
    assert max(distances) < 0.06
    assert np.mean(distances) < 0.03


@pytest.mark.parametrize(("short", "count"), [("CR", 56), ("SFR", 1748), ("LAP", 2832)])
def test_admissible_goals(benchmark_data, short, count):
    assert len(benchmark_goals(load_domain(DOMAINS[short]))) == count
