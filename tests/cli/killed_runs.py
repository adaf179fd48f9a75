"""Kills training at random moments, and resumes it. Children are forked, to save their imports."""

import multiprocessing
import random
import sys
from pathlib import Path

import torch
from lightning.pytorch.callbacks import ModelCheckpoint

import gnnq
from gnnq.cli import main
from gnnq.training import callbacks
from gnnq.training.run import bare_trainer, quiet_lightning

KILLS = 20
SETTINGS = {"early_updates": 0, "updates_per_dialogue": 1, "replay_size": 400, "width": 8}
callbacks.SAVE_EVERY, callbacks.WORK_PER_SAVE = 0, 1  # so that many kills land inside a save


def command(folder):
    flags = [f"--{name}={value}" for name, value in SETTINGS.items()]
    new = ["--config=gnn-m-c", "--dialogues=120", *flags, f"--out={folder}"]
    main(["train", *([f"--resume={folder}"] if (folder / "run.json").exists() else new)])


def trainer(folder):
    module = gnnq.Companion.from_recipe("gnn-plus-taught", certainty_window=20, **SETTINGS)
    saver, last = (
        ModelCheckpoint(folder, every_n_train_steps=3, save_last=True),
        folder / "last.ckpt",
    )
    data = gnnq.DialogueDataModule(dialogues=120, val_dialogues=10)
    with quiet_lightning():
        fitter = bare_trainer(enable_checkpointing=True, callbacks=[saver])
        fitter.fit(module, datamodule=data, ckpt_path=last if last.exists() else None)
    module.policy.save(folder / "policy", overwrite=True)


def check(train):
    rng, kills, runs, patience = random.Random(0), 0, 0, 0.5
    train(Path("whole"))
    expected = gnnq.load("whole").record
    while kills < KILLS:
        folder, runs = Path(f"run{runs}"), runs + 1
        while True:
            child = multiprocessing.get_context("fork").Process(target=train, args=(folder,))
            child.start()
            child.join(rng.uniform(0, patience) if kills < KILLS else None)
            child.kill()
            child.join()
            if child.exitcode == 0:
                break
            assert child.exitcode == -9
            kills += 1
            if (folder / "policy/policy.json").exists():
                gnnq.load(folder)
        assert gnnq.load(folder).record == expected
    return runs


if __name__ == "__main__":
    torch.set_num_threads(1)
    runs = check({"command": command, "trainer": trainer}[sys.argv[1]])
    print(f"{KILLS} kills in {runs} runs, all ending with the same weights")
