import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gnnq
from gnnq.dialogue.compiled import CACHE
from gnnq.experiments import jobs
from gnnq.experiments.scores import ResultsFile

SWEEP = (
    "benchmark --domains demo-restaurants --envs 1 --seeds 0 1 --budgets 20 40 "
    "--test-dialogues 50 --workers 1"
)
HEAD = """
import sys, ray
head = ray.init("local", num_cpus=1, num_gpus=0, include_dashboard=False, object_store_memory=10**8)
print(head.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""
LAYER = "from torch_geometric.nn import SAGEConv\nclass Mine(SAGEConv): pass\n"


def scores(path="scores.csv"):
    return [
        {k: v for k, v in row.items() if k != "cpu_seconds"}
        for row in ResultsFile(Path(path)).read()
    ]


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


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    """A real Ray on loopback. It reports no usage, and knows its provider, so it asks no cloud."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"HOME": str(tmp_path), "NUMBA_CACHE_DIR": str(CACHE.parent)}
    with subprocess.Popen([sys.executable, "-c", HEAD], env=env, **pipes) as head:
        yield head.stdout.readline().strip()


def test_ray_gives_the_same_rows(cluster, cli):
    assert cluster.startswith("127.0.0.1:")
    Path("far_layer.py").write_text(LAYER)
    Path("mine.yaml").write_text("layer: far_layer.Mine\nwidth: 4")
    code, _, errors = cli(f"{SWEEP} --recipes mine.yaml dqn --ray {cluster} --out ray.csv")
    assert code == 0, errors
    assert cli(f"{SWEEP} --recipes mine.yaml dqn")[0] == 0
    assert len(scores()) == 8
    assert scores("ray.csv") == scores()


@pytest.mark.parametrize(
    ("file", "old", "new", "is_same"),
    [
        ("training/dqn.py", "mse_loss", "huber_loss", False),
        ("catalog/settings.py", "0.99", "0.98", False),
        ("training/dqn.py", "Deep Q-learning", "Deep Q learning", True),
    ],
)
def test_the_hash_follows_defaults_and_code_but_not_prose(
    tmp_path, monkeypatch, file, old, new, is_same
):
    before = jobs.recipe_hash(gnnq.Recipe())
    package = shutil.copytree(Path(gnnq.__file__).parent, tmp_path / "gnnq")
    source = (package / file).read_text()
    assert old in source
    (package / file).write_text(source.replace(old, new))
    monkeypatch.setattr(jobs, "__file__", str(package / "experiments/jobs.py"))
    monkeypatch.setattr(jobs, "_own_code", jobs._own_code.__wrapped__)
    assert (jobs.recipe_hash(gnnq.Recipe()) == before) == is_same
