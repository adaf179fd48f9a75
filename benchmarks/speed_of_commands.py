"""The sections of `speed.py` that time whole processes.

A child's peak memory counts its parent's, so they come first and import nothing heavy.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import line, process

BIKES = Path(__file__).parents[1] / "docs/examples/bikes.csv"
EVALUATE = "evaluate gnn-plus.universal --domain Laptops11 --dialogues 5000"
COMPILE = """
import gnnq
gnnq.evaluate("handcrafted", "CamRestaurants", dialogues=1)
gnnq.load("heuristic").start("CamRestaurants").respond("hello()")
"""


def command(text, **variables):
    return process("-m", "gnnq", *text.format(bikes=BIKES).split(), **variables)


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield


def start():
    with tempfile.TemporaryDirectory() as cache:
        for what in ("first run, compiling", "later runs, imports included"):
            line(what, f"{process('-c', COMPILE, NUMBA_CACHE_DIR=cache)[0]:.2f} s")
    command(EVALUATE)
    line("import torch and PyG", f"{process('-c', 'import torch, torch_geometric')[0]:.2f} s")
    for text in ("--help", "zoo", EVALUATE):
        line(f"gnnq {text}"[:60], f"{command(text)[0]:.2f} s")


def memory():
    train = "train --config dqn --parallel-dialogues 512 --updates-per-dialogue 0.005"
    for text in ("evaluate handcrafted", "evaluate gnn-plus.universal", train):
        with scratch_folder():
            peaks = (command(f"{text} --dialogues {count}")[1] for count in (20_000, 1_000_000))
            line(f"gnnq {text[:27]}: 20,000; a million", "; ".join(f"{p:.0f} MB" for p in peaks))


def commands():
    with scratch_folder():
        for text in (
            "domain check {bikes}",
            "train --from gnn-plus.universal --domain {bikes} --dialogues 1000 --out run",
            "evaluate run --domain {bikes}",
            "chat run --domain {bikes}",
            "explain gnn-a-c.Laptops11 --domain Laptops11 --out page.html",
            "export run --out exported",
            "evaluate exported --domain {bikes}",
            "report --out report",
        ):
            line(f"gnnq {text}"[:60], f"{command(text)[0]:.1f} s")


def threads():
    """As on a machine with many cores, whose default is a thread for each."""
    many = {"OMP_NUM_THREADS": "64", "OPENBLAS_NUM_THREADS": "64", "MKL_DYNAMIC": "false"}
    for text in (EVALUATE, "train --domain Laptops11 --dialogues 200"):
        with scratch_folder():
            ratio = command(text, **many)[0] / command(text)[0]
        line(f"gnnq {text.split()[0]}, 64 threads against one", f"{ratio:.2f} times the time")


def workers():
    """By the clock, so it needs two idle cores."""
    sweep = "benchmark --recipes dqn --domains CamRestaurants --envs 3 --seeds"

    def clock(*endings):
        base = [sys.executable, "-m", "gnnq", *sweep.split(), *map(str, range(24))]
        with scratch_folder(), open(os.devnull, "w") as silence:
            started = time.perf_counter()
            children = [
                subprocess.Popen([*base, *each.split()], stdout=silence, stderr=silence)
                for each in endings
            ]
            if any([child.wait() for child in children]):  # noqa: C419
                raise RuntimeError("gnnq benchmark failed")
            return time.perf_counter() - started

    apart = clock("--workers 1 --shard 1/2", "--workers 1 --shard 2/2")
    together = clock("--workers 2")
    line("24 runs: two workers against two processes", f"{apart / together:.0%} of {apart:.0f} s")
