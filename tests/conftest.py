import functools
import os
import shlex

import pytest
from hypothesis import settings

import gnnq
from gnnq.cli import main
from tests.reference import BENCHMARK

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"


@pytest.fixture
def benchmark_data(monkeypatch):
    """Makes PyDial's domains load by name. CI fails without them; elsewhere the test skips."""
    if not BENCHMARK.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs PyDial's domains and reference data in ../shared/benchmark")
    monkeypatch.setenv("GNNQ_DATA", str(BENCHMARK / "domains"))
    return BENCHMARK


@pytest.fixture(scope="session")
def fit():
    """Trains a module quietly, and returns the Trainer."""
    from gnnq.training.run import bare_trainer, quiet_lightning

    def fit(module, data, ckpt_path=None, **options):
        with quiet_lightning():
            trainer = bare_trainer(**{"limit_val_batches": 0} | options)
            trainer.fit(module, datamodule=data, ckpt_path=ckpt_path, weights_only=True)
        return trainer

    return fit


@pytest.fixture(scope="session")
def briefly_trained(fit):
    """A recipe's policy after a few dialogues on the demo restaurants."""

    @functools.cache
    def policy(recipe):
        module = gnnq.DQN.from_recipe(recipe, early_updates=0, updates_per_dialogue=1)
        fit(module, gnnq.DialogueDataModule(dialogues=20))
        return module.policy

    return policy


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in a fresh folder, and returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        code = 0
        try:
            main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
