import itertools
import re
from pathlib import Path
from statistics import fmean

from jsonargparse import ArgumentParser, Namespace

from gnnq.errors import GnnqError

DOMAINS = ["CamRestaurants", "SFRestaurants", "Laptops11"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=["gnn-plus"], help="names or YAML files")
    parser.add_argument("--domains", nargs="+", default=DOMAINS, help="names or paths")
    parser.add_argument(
        "--envs", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6], help="environments"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="one run for each")
    parser.add_argument(
        "--budgets", type=int, nargs="+", default=[400, 1000, 4000], help="when to score"
    )
    parser.add_argument("--test-dialogues", type=int, default=2000, help="for each score")
    parser.add_argument(
        "--out", default="scores.csv", help="the results file; finished runs are kept"
    )
    parser.add_argument(
        "--workers", type=int, default=-1, help="processes; -1 is every core given to us"
    )
    parser.add_argument("--shard", default="1/1", metavar="I/N", help="do only the Ith of N parts")


def run(args: Namespace) -> None:
    from rich.console import Console
    from rich.progress import track

    from gnnq.catalog.recipes import load_recipe
    from gnnq.domain import load_domain
    from gnnq.evaluation import check_count
    from gnnq.simulator.environments import environment

    shard = re.fullmatch(r"(\d+)/(\d+)", args.shard)
    if not shard or not 1 <= int(shard[1]) <= int(shard[2]):
        raise GnnqError(f"--shard takes I/N with I from 1 to N, not {args.shard}.")
    recipes, domains = list(map(load_recipe, args.recipes)), list(map(load_domain, args.domains))
    if any(len({each.name for each in named}) < len(named) for named in (recipes, domains)):
        raise GnnqError("Two recipes or two domains have one name, so their results would mix.")
    for env in args.envs:
        environment(env)
    for count in (*args.budgets, args.test_dialogues, abs(args.workers)):
        check_count("A budget, --test-dialogues or --workers", count)
    from gnnq.experiments.jobs import Job
    from gnnq.experiments.sweep import run_jobs, unfinished

    budgets, path = tuple(sorted(set(args.budgets))), Path(args.out)
    grid = itertools.product(dict.fromkeys(args.seeds), recipes, domains, dict.fromkeys(args.envs))
    jobs = [
        Job(recipe, domain, env, seed, budgets, args.test_dialogues)
        for seed, recipe, domain, env in grid
    ]
    jobs = jobs[int(shard[1]) - 1 :: int(shard[2])]
    left = unfinished(jobs, path)
    outcomes = track(
        run_jobs(left, path, args.workers),
        f"{len(left)} runs",
        len(left),
        console=Console(stderr=True),
    )
    failures = [failure for failure in outcomes if failure]
    _show_means(path, [job.identity(budget) for job in jobs for budget in budgets])
    if failures:
        raise GnnqError(f"{len(failures)} of {len(left)} runs failed. The first: {failures[0]}")


def _show_means(path: Path, wanted: list[dict[str, object]]) -> None:
    from gnnq.cli.display import show_table
    from gnnq.experiments.scores import read_scores

    identities = {tuple(map(str, each.values())) for each in wanted}
    groups: dict[tuple[str, int], list[dict[str, str]]] = {}
    for row in read_scores(path):
        if wanted and tuple(row[name] for name in wanted[0]) in identities:
            groups.setdefault((row["recipe"], int(row["dialogues"])), []).append(row)
    table = []
    for (recipe, budget), rows in sorted(groups.items()):
        success, strict, reward = (
            fmean(float(r[m]) for r in rows) for m in ("success", "strict_success", "reward")
        )
        table.append(
            (recipe, budget, len(rows), f"{success:.1%}", f"{strict:.1%}", f"{reward:.2f}")
        )
    show_table(
        f"Means, from {path}", ("recipe", "dialogues", "runs", "success", "strict", "reward"), table
    )
