"""The evidence for and against the claims of Chen et al. (2018): `python benchmarks/claims.py`."""

from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure

import gnnq
from gnnq.cli.benchmark import DOMAINS
from gnnq.experiments.jobs import Job
from gnnq.experiments.scores import COLUMNS, RUN, ResultsFile
from gnnq.experiments.summary import by_seed, difference, estimate, load_results
from gnnq.experiments.sweep import run_jobs, unfinished
from gnnq.nn.learned_edges import PRUNED
from gnnq.simulator.environments import environment
from gnnq.training.pictures import draw_matrix
from tests.nn.planted import planted_auc

FIGURES = ("i_node", "slots", "without_unlikely", "without_likely")
EDGES = ResultsFile(Path(__file__).parent / "results" / "edges.csv", (*COLUMNS, *FIGURES))
RECIPES = ("gnn-m-c", "gnn-a-c")
SIZES = (4000,), 10_000  # training and test dialogues


def edge_figures(policy, *task):
    """The mean probability of two kinds of edge, and the reward without either half of all."""
    p = policy.network.edges.probabilities.detach()
    is_edge = ~torch.eye(len(p), dtype=torch.bool)
    middle, inverse = p[is_edge].quantile(0.5).item(), policy.pruned(0)
    inverse.network.edges.logits.data[p >= middle] = PRUNED
    figures = (
        torch.cat([p[0, 1:], p[1:, 0]]).mean().item(),
        p[1:, 1:][is_edge[1:, 1:]].mean().item(),
        *(gnnq.evaluate(each, *task).reward for each in (policy.pruned(middle), inverse)),
    )
    return {name: round(figure, 4) for name, figure in zip(FIGURES, figures, strict=True)}


class EdgeJob(Job):
    def scores(self, policy, seconds):
        task = self.domain, self.env, self.test_dialogues, self.seed
        return super().scores(policy, seconds) | edge_figures(policy, *task)


def compare(results, recipe, baseline, budget, measure, domains=DOMAINS):
    own = results[results["domain"].isin(domains)]
    gap, _ = difference(*(by_seed(own, each, budget, measure) for each in (recipe, baseline)))
    where = domains[0] if len(domains) == 1 else "all"
    text = gap.text(percent=measure == "success", signed=True)
    print(f"{recipe} less {baseline}, {measure} after {budget}, {where}: {text}")


def edges():
    for recipe in RECIPES:
        print(recipe, "planted AUC:", [round(planted_auc(recipe, s, 2000), 3) for s in range(5)])
        zoo, task = gnnq.load(f"{recipe}.Laptops11"), ("Laptops11", 3, 20_000)
        print(zoo.name, gnnq.evaluate(zoo, *task).reward, edge_figures(zoo, *task))
    jobs = [
        EdgeJob(gnnq.load_recipe(recipe), gnnq.load_domain(domain), environment(3), seed, *SIZES)
        for seed in range(5)
        for recipe in RECIPES
        for domain in DOMAINS
    ]
    for failure in filter(None, run_jobs(unfinished(jobs, EDGES), EDGES, workers=1)):
        raise SystemExit(failure)
    rows = pd.read_csv(EDGES.path).eval("lead = i_node - slots")
    rows = rows.eval("cost_unlikely = reward - without_unlikely")
    rows = rows.eval("cost_likely = reward - without_likely")
    for (recipe, domain), own in rows.groupby(["recipe", "domain"]):
        means = (
            f"{name} {estimate(by_seed(own, recipe, 4000, name)).text()}"
            for name in ("i_node", "slots", "lead", "cost_unlikely", "cost_likely")
        )
        print(recipe, domain, *means, sep=", ")


def figure_4():
    figure = Figure((12, 6), layout="constrained")
    for axes, recipe in zip(figure.subplots(1, 2), RECIPES, strict=True):
        policy = gnnq.load(f"{recipe}.Laptops11")
        p = policy.network.edges.probabilities.detach().numpy()
        draw_matrix(axes, p, policy.record.slots, policy.name)
    figure.savefig(Path(__file__).parents[1] / "docs" / "edges.png", dpi=80)


if __name__ == "__main__":
    edges()
    figure_4()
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
