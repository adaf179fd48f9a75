import dataclasses

import pytest

import gnnq


def test_the_four_variants_keep_the_papers_loss_and_differ_only_as_it_says():
    base = gnnq.load_recipe("gnn-m")
    assert (base.double, base.dueling, base.n_step, base.action_gap, base.shared_head) == (
        False,
        False,
        1,
        0,
        False,
    )
    for name, layer, learned in (
        ("gnn-a", "attention", False),
        ("gnn-m-c", "mean", True),
        ("gnn-a-c", "attention", True),
    ):
        edges = (
            {"learn_edges": True, "edge_learning_rate": 0.05, "edge_prior": 0.01, "edge_kl": 1e-6}
            if learned
            else {}
        )
        edges |= {"edge_cutoff": 0.001} if name == "gnn-a-c" else {}
        assert gnnq.load_recipe(name) == dataclasses.replace(base, name=name, layer=layer, **edges)


def test_a_file_builds_on_its_base(tmp_path):
    (tmp_path / "wide.yaml").write_text(
        "base: gnn-a\nwidth: 99\nlearning_rate: 3e-4\n", encoding="utf-16"
    )
    (tmp_path / "mine.yaml").write_text("base: wide.yaml\r\nsteps: 1\r\n", encoding="utf-8-sig")
    recipe = gnnq.load_recipe(tmp_path / "mine.yaml", epsilon=0.5)
    assert recipe == gnnq.load_recipe(
        "gnn-a", name="mine", width=99, learning_rate=3e-4, steps=1, epsilon=0.5
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "should hold"),
        ("width: [", "Cannot read"),
        ("width: wide", "width"),
        ("base: mine.yaml", "own base"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(gnnq.GnnqError, match=message):
        gnnq.load_recipe(tmp_path / "mine.yaml")


def test_a_learner_takes_only_its_own_settings(cli, tmp_path):
    assert "gp_noise is a setting of gp-sarsa, not of dqn" in cli("train --gp-noise 3")[2]
    (tmp_path / "mine.yaml").write_text("base: a2c\ndouble: true\n")
    with pytest.raises(gnnq.GnnqError, match="double is a setting of dqn, companion, not of a2c"):
        gnnq.load_recipe(tmp_path / "mine.yaml")
    assert not hasattr(gnnq.load_recipe("gnn-plus", learner="a2c"), "action_gap")
    assert gnnq.Recipe(learner="enac", damping=2).damping == 2
