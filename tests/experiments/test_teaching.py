from pathlib import Path

import pandas as pd

import gnnq
from gnnq.experiments.jobs import recipe_hash
from gnnq.experiments.summary import OUR_RESULTS
from gnnq.experiments.teaching import load_method


def test_the_comparison_resumes_and_draws_its_plots(cli):
    Path("mine.yaml").write_text("base: example-actions\nearly_updates: 0")
    run = "companion --domain demo-restaurants --dialogues 20 --seeds 0 --test-dialogues 30"
    code, _, errors = cli(f"{run} --workers 1 --methods mine.yaml")
    assert (code, "3 runs" in errors) == (0, True)
    assert "1 runs" in cli(f"{run} --methods mine.yaml r2,r3")[2]
    losses = pd.read_csv("companion/companion.csv", index_col="method")["safety_loss"]
    assert list(losses.index) == ["mine", "R2 R3", "dropout-dqn-32", "R1 R2 R3"]
    assert losses["mine"] == losses["R1 R2 R3"] < losses["dropout-dqn-32"]  # the same users
    assert sorted(each.name for each in Path("companion").glob("*.png")) == [
        "confusion.png",
        "curves.png",
    ]


def test_the_confusion_matrix_shows_where_two_rule_lists_differ():
    counts = gnnq.confusion_matrix("R1,R2,R3", "R1,R4,R2,R3", dialogues=200).stack()
    assert [pair for pair in counts[counts > 0].index if pair[0] != pair[1]] == [
        ("offer_1", "request_area")
    ]


def test_our_results_are_those_of_todays_recipes():
    results = pd.read_csv(OUR_RESULTS / "companion.csv", dtype={"recipe_hash": str})
    assert results["method"].nunique() == 12
    for method, rows in results.groupby("method"):
        assert list(rows["recipe_hash"].str[:8]) == [recipe_hash(load_method(method))[:8]] * 5
