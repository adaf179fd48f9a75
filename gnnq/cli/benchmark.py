import itertools
import re
from pathlib import Path
from statistics import fmean

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import sweeps
from gnnq.errors import GnnqError

DOMAINS = ["CamRestaurants", "SFRestaurants", "Laptops11"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=["gnn-plus"], help="names or YAML files")
    parser.add_argument("--domains", nargs="+", default=DOMAINS, help="names or paths")
    parser.add_argument(
        "--envs", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6], help="environments"
    )
    parser.add_argument(
        "--budgets", type=int, nargs="+", default=[400, 1000, 4000], help="when to score"
    )
    parser.add_argument(
        "--out", default="scores.csv", help="the results file; finished runs are kept"
    )
    parser.add_argument("--shard", default="1/1", metavar="I/N", help="do only the Ith of N parts")
    sweeps.add_arguments(parser, seeds=3)


def run(args: Namespace) -> None:
    from gnnq.catalog.recipes import load_recipe
    from gnnq.domain import load_domain
    from gnnq.simulator.environments import environment

    shard = re.fullmatch(r"(\d+)/(\d+)", args.shard)
    if not shard or not 1 <= int(shard[1]) <= int(shard[2]):
        raise GnnqError(f"--shard takes I/N with I from 1 to N, not {args.shard}.")
    recipes, domains = list(map(load_recipe, args.recipes)), list(map(load_domain, args.domains))
    environments = dict.fromkeys(map(environment, args.envs))
    sweeps.check(args, args.budgets, recipes, domains)
    from gnnq.experiments.jobs import Job
    from gnnq.experiments.scores import ResultsFile

    budgets = tuple(sorted(set(args.budgets)))
    grid = itertools.product(dict.fromkeys(args.seeds), recipes, domains, environments)
    jobs = [
        Job(recipe, domain, env, seed, budgets, args.test_dialogues, args.wandb)
        for seed, recipe, domain, env in grid
    ]
    own = jobs[int(shard[1]) - 1 :: int(shard[2])]
    rows, failure = sweeps.complete(own, ResultsFile(Path(args.out)), args)
    _show_means(f"Means, from {args.out}", rows)
    if failure:
        raise failure


def _show_means(title: str, rows: list[dict[str, str]]) -> None:
    from gnnq.cli.display import show_table

    groups: dict[tuple[str, int], list[dict[str, str]]] = {}
    for row in rows:
        groups.setdefault((row["recipe"], int(row["dialogues"])), []).append(row)
    table = []
    for (recipe, budget), own in sorted(groups.items()):
        success, strict, reward = (
            fmean(float(row[m]) for row in own) for m in ("success", "strict_success", "reward")
        )
        table.append((recipe, budget, len(own), f"{success:.1%}", f"{strict:.1%}", f"{reward:.2f}"))
    show_table(title, ("recipe", "dialogues", "runs", "success", "strict", "reward"), table)
