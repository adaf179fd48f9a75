import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gnnq
from gnnq.cli import COMMANDS

BIKES = Path("docs/examples/bikes.csv").resolve()
QUICK = "--dialogues 30 --early-updates 0"


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, command):
    assert command in cli("--help")[1]
    code, output, _ = cli(f"{command} --help")
    assert code == 0
    assert COMMANDS[command] in output


def test_evaluate_prints_one_json_object(cli):
    code, output, _ = cli(
        "evaluate handcrafted --env 2 --dialogues 300 --seed 4 --error-rate 0.1 --json"
    )
    assert code == 0
    assert json.loads(output) == vars(
        gnnq.evaluate("handcrafted", env=2, dialogues=300, seed=4, error_rate=0.1)
    )


def test_train_then_fine_tune(cli):
    code, output, _ = cli(
        f"train --config gnn-m-c {QUICK} --width 8 --learning_rate 1e-2 --out first"
    )
    assert code == 0
    assert "handcrafted" in output
    assert "user:" in output
    recipe = gnnq.load("first/policy").record.recipe
    assert (recipe["width"], recipe["learning_rate"]) == (8, 0.01)
    assert "val/reward" in next(Path("first").rglob("metrics.csv")).read_text()
    assert not Path("first/wandb").exists()
    assert cli(f"train --from first --domain {BIKES} --env 1 3 {QUICK}")[0] == 0
    assert gnnq.load("runs/1").record.dialogues == 60
    assert cli("train --resume first --dialogues 40")[0] == 0
    assert gnnq.load("first").record.dialogues == 40


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evalute random", "Did you mean 'evaluate'"),
        ("evaluate handcrafed", "Did you mean 'handcrafted'"),
        ("evaluate gnn-plus.univresal", "Did you mean 'gnn-plus.universal'"),
        ("evaluate random --domain demo-laptop", "Did you mean 'demo-laptops'"),
        ("evaluate random --domain Laptops11", "gnnq data fetch"),
        ("evaluate random --domain shop.csv", "no file shop.csv"),
        ("evaluate random --env 9", "1 to 6"),
        ("evaluate random --dialogues many", "dialogues"),
        ("evaluate damaged", "damaged or cut short"),
        ("evaluate gnn-m.Laptops11", "is for the slots"),
        ("evaluate", "policy"),
        ("train --config gnn-pls", "Did you mean 'gnn-plus'"),
        ("train --config bad.yaml", "Did you mean 'width'"),
        ("train --epsilon 3", "epsilon: Input should be less than or equal to 1"),
        ("train --seed -1", "negative"),
        (f"train --seed {10**30}", "below 2**63"),
        (f"evaluate random --seed {10**30}", "below 2**63"),
        (f"benchmark --domains demo-laptops --seeds 0 {10**30}", "below 2**63"),
        (f"evaluate random --dialogues {10**30}", "up to 10**12"),
        ("train --layer torch_geometric.nn.GINConv", "built as Layer(width, width"),
        ("train --layer torch_geometric.nn.GATv2Conv --layer_options '{heads: 2}'", "concat"),
        ("train --layer no.such.Layer", "Unknown layer"),
        ("train --out damaged", "exists already"),
        ("train --resume damaged", "not a run"),
        ("train --resume damaged --seed 2", "leave out --seed"),
        ("train --config gnn-plus-taught --teacher heuristc", "Did you mean 'heuristic'"),
        ("train --from heuristic", "no network"),
        ("train --accelerator abacus", "abacus"),
        ("export heuristic --out x", "no PyTorch network"),
        ("zoo gnn-plus.laptops", "Did you mean 'gnn-plus.Laptops11'"),
        ("benchmark --shard 3/2", "I/N"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(cli, monkeypatch, line, message):
    monkeypatch.setenv("GNNQ_DATA", "nowhere")
    shutil.copytree(gnnq.catalog.shipped("zoo") / "gnn-plus.universal", "damaged")
    Path("damaged/policy.safetensors").write_bytes(b"half")
    Path("bad.yaml").write_text("widht: 3")
    code, output, errors = cli(line)
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert {path.name for path in Path().iterdir()} == {"damaged", "bad.yaml"}


def test_zoo(cli):
    listed = cli("zoo '*.Laptops11'")[1]
    assert "gnn-a-c.Laptops11" in listed
    assert "universal" not in listed
    assert "Strict success" in cli("zoo gnn-plus.universal")[1]


def test_domain_check_keeps_text_as_text_and_overwrites_nothing(cli):
    Path("t.csv").write_text("name,style\na,[bold]\x1b[2Jx\nb,[/red]\nc,[/red]\n")
    code, output, _ = cli("domain check t.csv --write t.yaml")
    assert code == 0
    assert "[/red], [bold]" in output
    assert "\x1b" not in output
    assert "exists already" in cli("domain check t.csv --write t.yaml")[2]


def test_chat(cli, monkeypatch):
    lines = iter(["thai food", "/beliefs", "/q", "inform(area=", "inform(area=mars)", "bye"])
    monkeypatch.setattr("builtins.input", lambda _: next(lines))
    code, output, _ = cli("chat")
    assert code == 0
    for expected in (
        "food: thai 1.00",
        "request_area",
        "Malformed act",
        "no restaurant with part of town: mars",
        "Goodbye!",
    ):
        assert expected in output


def elsewhere(line, **variables):
    """Runs the installed command, which does not have the working folder on its path."""
    command = [Path(sys.executable).with_name("gnnq"), *line.split()]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_resuming_runs_no_code_from_the_runs_folder_until_the_layer_is_named(cli, monkeypatch):
    layer = "from torch_geometric.nn import SAGEConv as Mine\nopen('ran', 'w').close()\n"
    Path("planted.py").write_text(layer)
    assert cli(f"train --layer planted.Mine {QUICK} --out run")[0] == 0
    for name in ("planted.py", "torch_scatter.py"):  # PyG tries to import the second
        Path("run", name).write_text(layer)
    monkeypatch.chdir("run")
    assert "add --layer planted.Mine" in elsewhere("train --resume .").stderr
    assert "add --layer" in cli("train --from . --out again")[2]
    assert "or --layer" in elsewhere("evaluate .").stderr
    assert not Path("ran").exists()
    assert cli("train --resume . --layer planted.Mine --dialogues 35")[0] == 0


def test_a_policy_runs_on_the_table_that_it_was_trained_on_or_asks_for_it(cli, monkeypatch):
    assert cli(f"train --from gnn-plus.universal --domain {BIKES} {QUICK} --out run")[0] == 0
    monkeypatch.setattr("builtins.input", lambda _: "/quit")
    assert json.loads(cli("evaluate run --dialogues 5 --json")[1])["domain"] == "bikes"
    assert "restaurant" not in cli("chat run/policy")[1]
    assert cli("explain run")[0] == 0
    assert "on bikes" in Path("explain.html").read_text(encoding="utf-8")
    assert gnnq.load("run").start().domain.name == gnnq.evaluate("run", dialogues=5).domain
    shutil.copytree("run/policy", "moved")
    for command in ("evaluate", "chat", "explain"):
        assert "trained on bikes. Name that table with --domain" in cli(f"{command} moved")[2]


def test_output_that_is_not_utf_8(cli):
    Path("t.csv").write_text("name,town\na,Łódź\nb,Łódź\nc,東京\nd,東京\n", encoding="utf-8")
    done = elsewhere("domain check t.csv", PYTHONIOENCODING="ascii")
    assert (done.returncode, "\\u6771" in done.stdout) == (0, True)


def test_each_task_of_a_slurm_job_is_a_run_of_its_own(cli):
    slurm = {"SLURM_NTASKS": "4", "SLURM_PROCID": "2", "SLURM_JOB_NAME": "job", "SLURM_JOB_ID": "1"}
    assert elsewhere(f"train {QUICK} --out run", **slurm).returncode == 0
    assert "val/reward" in next(Path("run").rglob("metrics.csv")).read_text()
    assert Path("run/checkpoint.ckpt").exists()
    sweep = "benchmark --recipes dqn --domains demo-restaurants --envs 1 --seeds 0 --budgets 5"
    assert elsewhere(sweep, **slurm).returncode == 0
