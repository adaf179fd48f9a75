"""Two real processes at the same moment, 20 times. Children are forked, to save their imports."""

import functools
import multiprocessing
import sys
from pathlib import Path

import torch

import gnnq
import gnnq.evaluation
import gnnq.training.run
from gnnq.cli import main

ROUNDS = 20
FORK = multiprocessing.get_context("fork")
TRAIN = ["train", "--config=gnn-m", "--width=4", "--early-updates=0"]
gnnq.evaluation.evaluate = functools.partial(gnnq.evaluation.evaluate, dialogues=2)


def race(work):
    """The exit codes of `work(0, start)` and `work(1, start)`. Both call `start` when ready."""
    start = FORK.Barrier(2).wait

    def child(number):
        try:
            work(number, start)
        except gnnq.GnnqError:
            sys.exit(1)
        except Exception:
            sys.excepthook(*sys.exc_info())
            sys.exit(2)

    children = [FORK.Process(target=child, args=(number,)) for number in (0, 1)]
    for each in children:
        each.start()
    for each in children:
        each.join()
    return [each.exitcode for each in children]


def command(*words):
    def work(number, start):
        start()
        main([*words, f"--dialogues={3 + number}"])

    return work


def new_runs(attempt):
    assert race(command(*TRAIN)) == [0, 0]
    budgets = {gnnq.load(f"runs/{2 * attempt + i}").record.dialogues for i in (1, 2)}
    assert budgets == {3, 4}


def one_folder(attempt):
    codes = race(command(*TRAIN, f"--out=out{attempt}"))
    assert sorted(codes) == [0, 1]
    assert gnnq.load(f"out{attempt}").record.dialogues == 3 + codes.index(0)


def resumed_runs(attempt):
    """Each waits inside training until the other has ended, or has got there too."""
    folder, met = f"resumed{attempt}", FORK.Semaphore(0)
    main([*TRAIN, "--dialogues=2", f"--out={folder}"])

    def work(number, start):
        def train(*arguments, usual=gnnq.training.run.train):
            met.acquire(timeout=5)
            return usual(*arguments)

        gnnq.training.run.train = train
        try:
            command("train", f"--resume={folder}")(number, start)
        finally:
            met.release()

    codes = race(work)
    assert sorted(codes) == [0, 1]
    assert gnnq.load(folder).record.dialogues == 3 + codes.index(0)


def live_saves(attempt):
    folder, student = f"live{attempt}", gnnq.Companion.from_recipe("gnn-plus-taught", width=4)
    gnnq.LiveCompanion(student, "demo-restaurants").save(folder)

    def work(number, start):
        live = gnnq.LiveCompanion.load(folder, "demo-restaurants")
        live.finish(live.start(), bool(number))
        start()
        live.save(folder)

    codes = race(work)
    assert sorted(codes) == [0, 1]
    assert list(gnnq.LiveCompanion.load(folder, "demo-restaurants").successes) == [codes.index(0)]


def policy_saves(attempt):
    policies = [gnnq.load(f"gnn-{layer}.CamRestaurants") for layer in "ma"]

    def work(number, start, overwrite=False):
        start()
        policies[number].save(f"policy{attempt}", overwrite)

    codes = race(work)
    assert sorted(codes) == [0, 1]
    assert gnnq.load(f"policy{attempt}").record.recipe == policies[codes.index(0)].record.recipe
    assert race(functools.partial(work, overwrite=True)) == [0, 0]
    assert gnnq.load(f"policy{attempt}").record.recipe in [p.record.recipe for p in policies]


if __name__ == "__main__":
    torch.set_num_threads(1)
    main([*TRAIN, "--dialogues=2", "--out=first"])  # loads the compiled code for all children
    for check in (new_runs, one_folder, resumed_runs, live_saves, policy_saves):
        for attempt in range(ROUNDS if check.__name__ in (sys.argv[1:] or [check.__name__]) else 0):
            check(attempt)
    assert not list(Path().rglob(".*"))
