"""Files that earlier releases wrote. The figures are what those releases got from them."""

import json
import shutil
from pathlib import Path

import pytest

import gnnq

FILES = Path(__file__).parent / "format_1"


def test_a_policy_and_a_saved_dialogue():
    dialogue = gnnq.load(FILES / "policy").start(state=(FILES / "dialogue.json").read_text())
    q_values = dialogue.respond("inform(area=north)").q_values
    assert [q_values["inform"], q_values["bye"]] == pytest.approx([0.0576612, -0.0589823], abs=1e-6)


def test_a_checkpoint_resumes_with_its_open_dialogues(fit):
    module = gnnq.DQN.load_from_checkpoint(FILES / "checkpoint.ckpt", weights_only=True)
    data = gnnq.DialogueDataModule(dialogues=30)
    fit(module, data, FILES / "checkpoint.ckpt")
    rewards = data.rollouts.outcomes.state_dict()[:, 1].tolist()
    assert rewards[:16] == [
        -9,
        10,
        11,
        -13,
        14,
        -15,
        -17,
        -15,
        -17,
        17,
        -17,
        -15,
        -25,
        12,
        -24,
        -21,
    ]
    assert len(data.successes) == 30


def test_a_results_file(cli):
    shutil.copy(FILES / "scores.csv", "old.csv")
    assert "| dqn | 1 | 2 |" in cli("report old.csv --alone")[1]


def test_a_live_companion():
    live = gnnq.LiveCompanion.load(FILES, "demo-restaurants")
    dialogue = live.start()
    dialogue.respond("hello()")
    live.finish(dialogue, False)
    assert live.successes.tolist() == [0, 1, 1, 0]
    assert live.policy.record.dialogues == 4


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Checkpoints of each learner after 5 updates, an export, a run's folder, and their results."""
    folder = tmp_path_factory.mktemp("runs")
    shutil.unpack_archive(FILES / "runs.zip", folder)
    return folder, json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("recipe", ["gnn-a-c", "enac", "gp-sarsa", "companion", "a2c"])
def test_each_learners_checkpoint_ends_where_it_would_have(fit, runs, recipe):
    path, expected = runs[0] / f"{recipe}.ckpt", runs[1][recipe]
    module = type(gnnq.learner_for(recipe)).load_from_checkpoint(path, weights_only=True)
    data = gnnq.DialogueDataModule(expected["domain"], dialogues=12)
    fit(module, data, path)
    assert data.rollouts.outcomes.state_dict()[:, 1].tolist() == expected["rewards"]
    outputs = module.policy.network(module.policy.start(expected["domain"]).graph)
    assert outputs[:4].tolist() == pytest.approx(expected["outputs"], abs=1e-5)


def test_an_export(runs):
    q_values = gnnq.load(runs[0] / "export").start().respond("hello()").q_values
    assert q_values["inform"] == pytest.approx(runs[1]["export"], abs=1e-6)


def test_a_runs_folder(cli, runs):
    assert cli(f"train --resume {runs[0] / 'run'} --dialogues 6")[0] == 0
    assert gnnq.load(runs[0] / "run").record.dialogues == 6
