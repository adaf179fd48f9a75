"""Every policy in the zoo is tested, so no change to features or simulator spoils one unseen."""

from statistics import fmean

import pytest
import torch

import gnnq
from gnnq.catalog import shipped
from gnnq.experiments.published import published
from gnnq.simulator.environments import SIMULATOR_VERSION
from tests.reference import DOMAINS

NAMES = gnnq.list_pretrained()


def test_the_zoo_is_complete_and_small():
    recipes = ["gnn-m", "gnn-a", "gnn-m-c", "gnn-a-c", "gnn-plus"]
    assert set(NAMES) == {f"{r}.{d}" for r in recipes for d in DOMAINS.values()} | {
        "gnn-plus.universal"
    }
    assert len(gnnq.list_pretrained("*.laptops11")) == 5
    for name in NAMES:
        assert sum(path.stat().st_size for path in (shipped("zoo") / name).iterdir()) < 1_000_000


@pytest.mark.parametrize("name", NAMES)
def test_the_cards_score_holds_on_other_dialogues(benchmark_data, name):
    policy, card = (
        gnnq.load(name),
        (shipped("zoo") / name / "README.md").read_text(encoding="utf-8"),
    )
    scores = policy.record.scores
    results = [gnnq.evaluate(policy, s["domain"], s["env"], 1500, seed=1) for s in scores]
    for score, result in zip(scores, results, strict=True):
        assert f"{score['reward']:.2f} ± {score['reward_se']:.2f}" in card
        assert (score["simulator_version"], score["domain_fingerprint"]) == (
            SIMULATOR_VERSION,
            result.domain_fingerprint,
        )
    for measure in ("success", "strict_success", "reward"):
        error = sum(
            s[f"{measure}_se"] ** 2 * (1 + s["dialogues"] / 1500) for s in scores
        ) ** 0.5 / len(scores)
        measured = fmean(getattr(result, measure) for result in results)
        assert measured == pytest.approx(fmean(s[measure] for s in scores), abs=4 * error)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("gnn-plus")])
def test_each_paper_variant_beats_its_published_mean(name):
    (recipe, domain), scores = name.split("."), gnnq.load(name).record.scores
    success, reward = map(
        fmean, zip(*(published()[recipe, domain, env] for env in range(1, 7)), strict=True)
    )
    assert fmean(each["success"] for each in scores) > success
    assert fmean(each["reward"] for each in scores) > reward


@pytest.mark.parametrize("name", NAMES)
def test_graphs_and_dense_inputs_give_the_same_values(benchmark_data, name):
    policy = gnnq.load(name)
    domain = policy.record.scores[-1]["domain"]
    dialogue, heard = policy.start(domain, benchmark=True), "hello()"
    for turn in gnnq.sample_dialogues(policy, domain, env=6)[0].turns:
        dense = torch.tensor(list(dialogue.respond(turn.nbest, heard).q_values.values()))
        heard = turn.system
        torch.testing.assert_close(policy.network(dialogue.graph), dense, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("env", [1, 3, 6])
def test_the_universal_policy_beats_the_rules_on_unseen_hotels(benchmark_data, env):
    assert "CamHotels" not in gnnq.load("gnn-plus.universal").record.domains
    ours, *rules = (
        gnnq.evaluate(p, "CamHotels", env).reward
        for p in ("gnn-plus.universal", "handcrafted", "heuristic")
    )
    assert ours > max(rules)
