"""Lightning as its users know it."""

import subprocess
import sys

import lightning
import pytest
import torch
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.cli import LightningCLI
from lightning.pytorch.loggers import TensorBoardLogger

import gnnq


def small(recipe="gnn-a-c", **changes):
    settings = {"early_updates": 0, "updates_per_dialogue": 1, "replay_size": 300}
    return gnnq.DQN.from_recipe(recipe, **settings | changes)


def test_a_plain_trainer_stops_at_the_budget_without_a_stream_of_warnings(
    tmp_path, monkeypatch, recwarn
):
    monkeypatch.chdir(tmp_path)
    module, data = (
        small("gnn-plus"),
        gnnq.DialogueDataModule(dialogues=510, val_dialogues=50, test_dialogues=300),
    )
    trainer = lightning.Trainer()
    trainer.fit(module, datamodule=data)
    assert module.dialogues == 510
    assert trainer.validate(module, datamodule=data)[0]["val/success"] > 0.8
    tested = trainer.test(module, datamodule=data)[0]["test/reward"]
    assert tested == pytest.approx(gnnq.evaluate(module.policy, dialogues=300).reward)
    warned = [str(each.message) for each in recwarn if issubclass(each.category, UserWarning)]
    assert [each for each in warned if not each.startswith("`max_epochs` was not set")] == []


def test_checkpoints_early_stopping_clipping_and_tensorboard(fit, tmp_path):
    best = ModelCheckpoint(tmp_path, monitor="val/reward", mode="max")
    stop = EarlyStopping("val/reward", mode="max", min_delta=100, patience=2)
    module, data = small(), gnnq.DialogueDataModule(dialogues=200, val_dialogues=50)
    options = {"enable_checkpointing": True, "limit_val_batches": 1, "gradient_clip_val": 1.0}
    trainer = fit(
        module, data, callbacks=[best, stop], logger=TensorBoardLogger(tmp_path), **options
    )
    assert trainer.global_step == 60
    assert list(tmp_path.rglob("events.*"))
    loaded = gnnq.DQN.load_from_checkpoint(best.best_model_path, weights_only=True)
    assert trainer.validate(loaded, datamodule=data)[0]["val/reward"] == pytest.approx(
        best.best_model_score.item()
    )
    assert 0 < loaded.policy.record.dialogues < 200


@pytest.mark.parametrize("when", [{"every_n_train_steps": 13}, {"every_n_epochs": 1}])
def test_resuming_from_any_checkpoint_ends_with_the_same_weights(fit, tmp_path, when):
    def data():
        return gnnq.DialogueDataModule(dialogues=52, epochs=3, val_dialogues=5)

    unbroken, saver = (
        small(learning_rate_halflife=20),
        ModelCheckpoint(tmp_path, save_top_k=-1, **when),
    )
    fit(unbroken, data(), callbacks=[saver], enable_checkpointing=True, limit_val_batches=1)
    checkpoints = list(tmp_path.iterdir())
    assert len(checkpoints) >= 3
    for checkpoint in checkpoints:
        resumed = small(learning_rate_halflife=20)
        assert fit(resumed, data(), checkpoint, limit_val_batches=1).global_step == 52
        torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)
        assert resumed.policy.record == unbroken.policy.record


def test_resuming_with_more_budget_or_other_settings(fit, tmp_path):
    path, module = tmp_path / "a.ckpt", small()
    fit(small(), gnnq.DialogueDataModule(dialogues=20)).save_checkpoint(path)
    fit(module, gnnq.DialogueDataModule(dialogues=45), path)
    assert module.policy.record.dialogues == 45
    for module, settings, message in (
        (small(), {"env": 1}, "environments"),
        (small(), {"dialogues": 5}, "past a budget"),
        (small(epsilon=0.9), {}, "epsilon"),
    ):
        with pytest.raises(gnnq.GnnqError, match=message):
            fit(module, gnnq.DialogueDataModule(**settings), path)


DDP = """
import gnnq, lightning, torch
module = gnnq.DQN.from_recipe("gnn-a-c", early_updates=0)
data = gnnq.DialogueDataModule(dialogues=61, epochs=2, val_dialogues=10)
trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp", max_epochs=-1)
trainer.fit(module, datamodule=data)
module.policy.save("policy")
assert gnnq.load("policy").record.dialogues == 61
torch.save([module.state_dict(), data.successes.tolist()], f"rank{trainer.global_rank}.pt")
"""


def test_two_processes_share_one_budget(tmp_path, monkeypatch):
    (tmp_path / "train.py").write_text(DDP)
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    done = subprocess.run(
        [sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    (weights, outcomes), (others, their_outcomes) = (
        torch.load(tmp_path / f"rank{i}.pt") for i in (0, 1)
    )
    torch.testing.assert_close(weights, others, atol=0, rtol=0)
    assert (len(outcomes), len(their_outcomes)) == (31, 30)
    assert outcomes[:30] != their_outcomes


LEARNERS = ["gnn-a-c", "gnn-plus-taught", "a2c", "enac", "gp-sarsa"]


def briefly(recipe):
    return gnnq.learner_for(recipe, early_updates=0, updates_per_dialogue=1)


def test_lightning_cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = "--data.domain=demo-laptops --data.env=[1,3] --data.dialogues=20 --data.epochs=1"
    monkeypatch.setattr("sys.argv", ["main.py", "fit", "--model.recipe=dqn", *data.split()])
    first = LightningCLI(gnnq.DQN, gnnq.DialogueDataModule)
    assert (first.model.dialogues, first.model.policy.start().domain.name) == (20, "demo-laptops")
    path = first.trainer.checkpoint_callback.best_model_path
    again = ["--config=lightning_logs/version_0/config.yaml", f"--ckpt_path={path}"]
    monkeypatch.setattr("sys.argv", ["main.py", "fit", *again, "--data.dialogues=30"])
    assert LightningCLI(gnnq.DQN, gnnq.DialogueDataModule).model.dialogues == 30
    monkeypatch.setattr("sys.argv", ["main.py", "validate", *again])
    assert "val/reward" in LightningCLI(gnnq.DQN, gnnq.DialogueDataModule).trainer.callback_metrics


@pytest.mark.parametrize("recipe", ["gnn-m", "gp-sarsa"])
@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"accumulate_grad_batches": 4}, 12),  # an epoch of 14 batches makes 4 steps
        ({"reload_dataloaders_every_n_epochs": 1}, 41),
        ({"min_steps": 60}, 60),
        ({"min_epochs": 5}, 70),
        ({"limit_train_batches": 3}, 41),
    ],
)
def test_the_budget_ends_the_run_whatever_the_trainers_options(fit, recipe, options, steps):
    module, data = briefly(recipe), gnnq.DialogueDataModule(dialogues=41, epochs=3)
    trainer = fit(module, data, max_time={"seconds": 20}, **options)
    assert (trainer.global_step, module.dialogues, len(data.successes)) == (steps, 41, 41)


@pytest.mark.parametrize("recipe", LEARNERS)
@pytest.mark.parametrize("precision", ["bf16-mixed", "bf16-true", "16-true", "64-true"])
def test_every_precision_with_clipping(fit, recipe, precision):
    module, data = briefly(recipe), gnnq.DialogueDataModule(dialogues=12, val_dialogues=3, epochs=1)
    fit(module, data, precision=precision, gradient_clip_val=1.0, limit_val_batches=1)
    values = module.policy.network(module.policy.start().graph)
    assert (values.dtype, bool(values.isfinite().all())) == (torch.float32, True)


@pytest.mark.parametrize("recipe", LEARNERS)
def test_a_compiled_module_learns_the_same(fit, recipe):
    plain, compiled = briefly(recipe), briefly(recipe)
    for module in (plain, torch.compile(compiled, backend="eager")):
        data = gnnq.DialogueDataModule(dialogues=12, val_dialogues=3, epochs=1)
        fit(module, data, limit_val_batches=1)
    torch.testing.assert_close(plain.state_dict(), compiled.state_dict())


def test_gp_sarsa_moves_no_float64_to_the_device_and_resumes(fit, tmp_path):
    """Apple's MPS has no float64."""
    whole, resumed, path = briefly("gp-sarsa"), briefly("gp-sarsa"), tmp_path / "half.ckpt"
    fit(whole, gnnq.DialogueDataModule(dialogues=20))
    fit(briefly("gp-sarsa"), gnnq.DialogueDataModule(dialogues=20), max_steps=9).save_checkpoint(
        path
    )
    fit(resumed, gnnq.DialogueDataModule(dialogues=20), path)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
    assert {each.dtype for each in (*whole.parameters(), *whole.buffers())} == {torch.float32}
