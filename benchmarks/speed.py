"""Time every feature through every interface: `python benchmarks/speed.py [SECTION ...]`."""

import json
import os
import sys
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from speed_of_commands import commands, memory, start, threads, workers
from timing import cpu_seconds, line, process, seconds, with_scale, yardstick

import gnnq
from tests.own_parts import Picky

PYDIAL = {"CamRestaurants": 17.8, "SFRestaurants": 7.5, "Laptops11": 8.1}  # dialogues a second
PYDIAL_TRAINING = 91.5 / 1000  # seconds a dialogue
RECIPES = ["gnn-m", "gnn-a", "gnn-m-c", "gnn-a-c", "gnn-plus"]
UNIVERSAL = "gnn-plus.universal"


def simulate():
    for domain, theirs in PYDIAL.items():
        for policy, count in (("handcrafted", 100_000), (UNIVERSAL, 10_000), ("R1,R2,R3", 3000)):
            loaded = gnnq.load(policy)
            gnnq.evaluate(loaded, domain, dialogues=1)
            rate = count / seconds(gnnq.evaluate, loaded, domain, 3, count, seed=1)
            ratio = f", {rate / theirs:,.0f} times PyDial" * (policy == "handcrafted")
            line(f"evaluate {policy}, {domain}", f"{rate:,.0f} dialogues/s{ratio}")
        rate = 1000 / seconds(gnnq.evaluate, UNIVERSAL, domain, gnnq.Environment(user=Picky), 1000)
        line(f"evaluate {UNIVERSAL} with a Python user, {domain}", f"{rate:,.0f} dialogues/s")


def gymnasium():
    def play(envs, turns):
        masks, rng = envs.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
        for _ in range(turns // envs.num_envs):
            masks = envs.step((rng.random(masks.shape) * masks).argmax(1))[4]["action_mask"]

    for features, size in (("flat-1", 256), ("paper-1", 256), ("plus-1", 256), ("flat-1", 8)):
        envs = gnnq.DialogueVectorEnv(size, "Laptops11", 3, features)
        play(envs, size)
        line(
            f"{size} environments, {features}, Laptops11",
            f"{2000 * size / seconds(play, envs, 2000 * size):,.0f} turns/s",
        )

    def alone(env):
        info = env.reset(seed=0)[1]
        for draw in np.random.default_rng(0).random((20_000, env.action_space.n)):
            _, _, ended, _, info = env.step((draw * info["action_mask"]).argmax())
            info = env.reset()[1] if ended else info

    line(
        "one environment, flat-1",
        f"{20_000 / seconds(alone, gnnq.DialogueEnv('Laptops11')):,.0f} turns/s",
    )


def layers():
    import torch

    from gnnq.graph import to_batch

    def update(network, make_input):
        optimiser = torch.optim.AdamW(network.parameters(), fused=True)
        for _ in range(60):
            with torch.no_grad():
                target = network(make_input()).amax(1)
            optimiser.zero_grad()
            (network(make_input())[:, 0] - target).square().mean().backward()
            optimiser.step()

    for recipe in RECIPES:
        network = gnnq.load(f"{recipe}.Laptops11").network.train()
        x = torch.rand(64, network.inputs[0] + 11 * network.inputs[1])
        layout = gnnq.DialogueEnv("Laptops11", features=gnnq.load_recipe(recipe).features).layout
        inputs = (lambda x=x: x, lambda x=x, layout=layout: to_batch(x, layout))
        dense, dense, listed = (seconds(update, network, inputs[i]) / 0.06 for i in (0, 0, 1))
        line(
            f"update of {recipe}, batch 64, Laptops11",
            f"dense {dense:.1f} ms, edge list {listed:.1f} ms",
        )


FIT = """
import json, sys, time, gnnq, lightning
recipe, domain, dialogues, folder = sys.argv[1:]
module, data = gnnq.learner_for(recipe), gnnq.DialogueDataModule(domain, 3, int(dialogues))
gnnq.DialogueEnv().reset()
start = time.process_time()
lightning.Trainer(default_root_dir=folder, accelerator="cpu").fit(module, datamodule=data)
print("\\n", json.dumps(time.process_time() - start))
"""


def fit(recipe, domain, dialogues):
    """Under a plain `Trainer`, with its progress bar, logs, validation and checkpoints."""
    with tempfile.TemporaryDirectory() as folder:
        _, peak, output, scale = process("-c", FIT, recipe, domain, dialogues, folder)
    return scale * json.loads(output.split()[-1]), peak


def train():
    for recipe in ["dqn", "gp-sarsa", "enac", "a2c", "companion", *RECIPES, "gnn-plus-taught"]:
        domain = "Laptops11" if recipe.startswith("gnn") else "CamRestaurants"
        spent, peak = fit(recipe, domain, 4000)
        ratio = f", {4000 * PYDIAL_TRAINING / spent:.0f} times PyDial" * (recipe == "dqn")
        line(
            f"Trainer.fit {recipe}, 4,000 dialogues, {domain}",
            f"{spent:.1f} s, {peak:.0f} MB{ratio}",
        )


def large():
    """Its peak memory is right only if it runs alone, as a child's counts its parent's."""
    import pandas as pd

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (10_000, 100_000):
            sizes = [5000, *rng.choice([2, 3, 5, 12, 40, 300], 49)]
            columns = {
                f"slot {i}": [f"v{v}x" for v in rng.integers(n, size=rows)]
                for i, n in enumerate(sizes)
            }
            path = Path(folder) / f"{rows}.csv"
            pd.DataFrame({"name": [f"thing {i}" for i in range(rows)]} | columns).to_csv(
                path, index=False
            )
            line(
                f"load a CSV of {rows:,} rows and 50 slots",
                f"{seconds(gnnq.load_domain, path):.1f} s",
            )
        del columns
        spent, peak = fit("gnn-plus", path, 4000)
        line("Trainer.fit gnn-plus on it, 4,000 dialogues", f"{spent:.0f} s, {peak:.0f} MB")


def live():
    domain = gnnq.load_domain("Laptops11")
    played = gnnq.sample_dialogues(UNIVERSAL, domain, 3, 200)
    turns = sum(len(each.turns) for each in played)

    def replay(policy):
        for each in played:
            dialogue = policy.start(domain)
            for turn in each.turns:
                dialogue.respond(turn.nbest)

    with tempfile.TemporaryDirectory() as folder:
        policies = {
            name: gnnq.load(name) for name in ("handcrafted", UNIVERSAL, "gnn-a-c.Laptops11")
        }
        policies["its export"] = gnnq.load(gnnq.export("gnn-a-c.Laptops11", folder))
    for name, policy in policies.items():
        policy.start(domain).respond("hello()")
        line(
            f"one live turn, {name}, Laptops11", f"{1000 * seconds(replay, policy) / turns:.2f} ms"
        )

    def teach(live):
        for each in played:
            dialogue = live.start()
            for turn in each.turns:
                dialogue.respond(turn.nbest)
            reporting.append(cpu_seconds(live.finish, dialogue, each.success))

    reporting, student = [], gnnq.Companion.from_recipe("gnn-plus-taught")
    gnnq.LiveCompanion(gnnq.Companion.from_recipe("gnn-plus-taught"), domain).start().respond(
        "hello()"
    )  # so that no compiling is timed
    spent, scale = with_scale(cpu_seconds, teach, gnnq.LiveCompanion(student, domain))
    line(
        "one live turn, LiveCompanion, Laptops11",
        f"{1000 * scale * (spent - sum(reporting)) / turns:.2f} ms",
    )
    line("its finish(), early in a run", f"{1000 * scale * np.mean(reporting):.0f} ms")


def bounds():
    """A live turn with three new bounds, on tables with 11 slots."""
    import pandas as pd

    rng, policy = np.random.default_rng(0), gnnq.load(UNIVERSAL)
    for rows in (123, 100_000, 1_000_000):
        columns = {name: rng.integers(100, 5000, rows) for name in ("price", "weight", "size")}
        columns |= {f"slot {i}": rng.choice(list("abcd"), rows) for i in range(8)}
        table = pd.DataFrame({"name": [f"thing {i}" for i in range(rows)]} | columns)
        dialogue = policy.start(gnnq.load_domain(table))
        dialogue.respond("hello()")
        limits = rng.integers(1500, 3500, (1000, 3))
        acts = [f"inform(price<={a},weight>={b},size<{c})" for a, b, c in limits]
        arrays = sum(each.nbytes for each in dialogue._system.side.table) / 1e6
        spent = seconds(list, map(dialogue.respond, acts))
        line(f"three bounds, {rows:,} rows", f"{spent:.2f} ms; its tables take {arrays:.1f} MB")


def tasks():
    """Live turns in MultiWOZ, and in as many domains as there can be."""
    from gnnq.domain.joining import join

    module = gnnq.DQN.from_recipe("gnn-tasks")
    module.prepare([gnnq.load_domain("MultiWOZ")], seed=0)  # its weights do not change the time
    parts = gnnq.load_domain("MultiWOZ").domains
    many = join("many", parts | {f"other {i}": parts["hotel"] for i in range(59)}, {}, "")
    env = gnnq.Environment(user="cooperative")
    played = gnnq.sample_dialogues("heuristic", "MultiWOZ", env, 100)

    def replay(policy, domain):
        for each in played:
            dialogue = policy.start(domain)
            for turn in each.turns:
                if dialogue.respond(turn.nbest).call:
                    dialogue.resolve(True, reference="A7")

    for policy in (gnnq.load("heuristic"), module.policy):
        for domain in (gnnq.load_domain("MultiWOZ"), many):
            replay(policy, domain)
            spent = seconds(replay, policy, domain) / sum(len(each.turns) for each in played)
            line(
                f"one live turn, {policy.name}, {len(domain.parts)} domains",
                f"{1000 * spent:.2f} ms",
            )


SECTIONS = {
    each.__name__: each
    for each in (
        start,
        memory,
        commands,
        threads,
        workers,
        train,
        large,
        simulate,
        gymnasium,
        layers,
        live,
        bounds,
        tasks,
    )
}

if __name__ == "__main__":
    line("yardstick", f"{cpu_seconds(yardstick):.2f} s")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
