from pathlib import Path

from gnnq.experiments.scores import read_scores

SWEEP = (
    "benchmark --domains demo-restaurants --envs 1 --seeds 0 1 --budgets 20 40 "
    "--test-dialogues 50 --workers 1"
)
LAYER = "from torch_geometric.nn import SAGEConv\nclass Mine(SAGEConv): pass\n"


def scores(path="scores.csv"):
    return [{k: v for k, v in row.items() if k != "cpu_seconds"} for row in read_scores(Path(path))]


def test_a_sweep_reuses_only_what_is_unchanged(cli):
    Path("my_layer.py").write_text(LAYER)
    Path("mine.yaml").write_text("layer: my_layer.Mine\nwidth: 4")
    assert "2 runs" in cli(f"{SWEEP} --recipes mine.yaml")[2]
    assert [(row["seed"], row["dialogues"]) for row in scores()] == [
        ("0", "20"),
        ("0", "40"),
        ("1", "20"),
        ("1", "40"),
    ]
    assert "0 runs" in cli(f"{SWEEP} --recipes mine.yaml")[2]
    Path("my_layer.py").write_text(LAYER + "# edited\n")
    assert "2 runs" in cli(f"{SWEEP} --recipes mine.yaml")[2]
    Path("mine.yaml").write_text("layer: my_layer.Mine\nwidth: 5")
    assert "2 runs" in cli(f"{SWEEP} --recipes mine.yaml")[2]
    assert len(scores()) == 4


def test_shards_and_workers_give_the_same_rows_and_a_failure_costs_no_other_run(cli):
    Path("bad.yaml").write_text("learning_rate: 1.0e+12")
    code, _, errors = cli(f"{SWEEP} --recipes bad.yaml dqn --workers 2")
    assert code == 1
    assert "2 of 4 runs failed" in errors
    for shard in ("1/2", "2/2"):
        assert "1 runs" in cli(f"{SWEEP} --recipes dqn --shard {shard} --out parts.csv")[2]
    assert len(scores()) == 4
    assert scores() == scores("parts.csv")


def test_another_file_is_not_overwritten(cli):
    Path("scores.csv").write_text("mine,all mine\n")
    assert cli(SWEEP)[0] == 1
    assert Path("scores.csv").read_text() == "mine,all mine\n"
