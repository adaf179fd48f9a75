"""Files that earlier releases wrote. The figures are what those releases got from them."""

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
    rewards = data.experience.outcomes.state_dict()[:, 1].tolist()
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
