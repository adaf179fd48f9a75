"""The evidence for and against the claims of Chen et al. (2018): `python benchmarks/claims.py`."""

from pathlib import Path

import numpy as np
import pandas as pd

import gnnq
from gnnq.cli.benchmark import DOMAINS
from gnnq.experiments.jobs import Job
from gnnq.experiments.scores import COLUMNS, RUN, ResultsFile
from gnnq.experiments.summary import by_seed, difference, estimate, load_results
from gnnq.experiments.sweep import run_jobs, unfinished
from gnnq.simulator.environments import environment

EDGES = ResultsFile(Path(__file__).parent / "results" / "edges.csv", (*COLUMNS, "i_node", "slots"))
# Our loss is on rewards divided by 20. Beside it, this weight is as the paper's on whole rewards.
WEAK_KL = {"name": "gnn-m-c-weak-kl", "edge_kl": 4e-4 / 20**2}


class EdgeJob(Job):
    """Also gives the mean probability of the I-node's edges, and of those between slots."""

    def scores(self, policy, seconds):
        p = policy.network.edges.probabilities.detach().numpy()
        between_slots = p[1:, 1:][~np.eye(len(p) - 1, dtype=bool)]
        means = {"i_node": np.mean([p[0, 1:], p[1:, 0]]), "slots": between_slots.mean()}
        return super().scores(policy, seconds) | {k: f"{v:.4f}" for k, v in means.items()}


def compare(results, recipe, baseline, budget, measure, domains=DOMAINS):
    own = results[results["domain"].isin(domains)]
    gap, _ = difference(*(by_seed(own, each, budget, measure) for each in (recipe, baseline)))
    where = domains[0] if len(domains) == 1 else "all"
    text = gap.text(percent=measure == "success", signed=True)
    print(f"{recipe} less {baseline}, {measure} after {budget}, {where}: {text}")


def edges():
    recipes = [
        *map(gnnq.load_recipe, ("gnn-m-c", "gnn-a-c")),
        gnnq.load_recipe("gnn-m-c", **WEAK_KL),
    ]
    jobs = [
        EdgeJob(recipe, gnnq.load_domain(domain), environment(3), seed, (4000,), 2000)
        for seed in range(5)
        for recipe in recipes
        for domain in DOMAINS
    ]
    for failure in filter(None, run_jobs(unfinished(jobs, EDGES), EDGES)):
        raise SystemExit(failure)
    rows = pd.read_csv(EDGES.path).eval("lead = i_node - slots")
    for recipe in recipes:
        means = (
            f"{name} {estimate(by_seed(rows, recipe.name, 4000, name)).text(percent=True)}"
            for name in ("i_node", "slots", "lead", "success")
        )
        print(recipe.name, *means, sep=", ")


if __name__ == "__main__":
    edges()
    ours = load_results([], with_ours=True)
    variants = ours[ours["recipe"].isin(["gnn-m", "gnn-a", "gnn-m-c", "gnn-a-c"])]
    pooled = variants.groupby(list(RUN[1:]), as_index=False)["reward"].mean()
    ours = pd.concat([ours, pooled.assign(recipe="the four variants")])
    for budget in (1000, 4000):
        for domains in (DOMAINS, *([each] for each in DOMAINS)):
            compare(ours, "the four variants", "dqn-tuned", budget, "reward", domains)
    for budget in (400, 1000, 4000):
        for suffix in ("", "-c"):
            compare(ours, f"gnn-a{suffix}", f"gnn-m{suffix}", budget, "reward")
        for recipe in ("gnn-m", "gnn-a"):
            compare(ours, f"{recipe}-c", recipe, budget, "success")
