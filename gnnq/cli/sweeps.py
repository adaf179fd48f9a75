"""What the commands that run many jobs share."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from jsonargparse import ArgumentParser, Namespace

from gnnq.errors import GnnqError, check_seed

if TYPE_CHECKING:
    from gnnq.experiments.jobs import Job
    from gnnq.experiments.scores import ResultsFile


def add_arguments(parser: ArgumentParser, seeds: int) -> None:
    parser.add_argument("--seeds", type=int, nargs="+", default=[*range(seeds)], help="a run each")
    parser.add_argument("--test-dialogues", type=int, default=2000, help="for each score")
    parser.add_argument(
        "--workers", type=int, default=-1, help="processes; -1 is every core given to us"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="use this running Ray cluster instead")
    parser.add_argument("--wandb", metavar="GROUP", help="log each run to this W&B group")


def check(args: Namespace, budgets: Sequence[int], *named: Sequence[Any]) -> None:
    """Refuse bad numbers and clashing names before the slow imports."""
    from gnnq.evaluation import check_count

    for count in (*budgets, args.test_dialogues, abs(args.workers)):
        check_count("A budget, --test-dialogues or --workers", count)
    for seed in args.seeds:
        check_seed(seed)
    if any(len({each.name for each in group}) < len(group) for group in named):
        raise GnnqError("Two recipes or two domains have one name, so their results would mix.")
    for name in (each.name for group in named for each in group):
        if re.match(r"\s*[=+@-]", name):
            raise GnnqError(f"A spreadsheet would take the name {name!r} for a formula. Rename it.")


def complete(
    jobs: Sequence["Job"], results: "ResultsFile", args: Namespace
) -> tuple[list[dict[str, str]], GnnqError | None]:
    """Run the jobs that are left. Returns the rows of all, and an error if any failed."""
    from rich.console import Console
    from rich.progress import track

    from gnnq.experiments.sweep import rows_of, run_jobs, unfinished

    left = unfinished(jobs, results)
    outcomes = run_jobs(left, results, args.workers, args.ray)
    shown = track(outcomes, f"{len(left)} runs", len(left), console=Console(stderr=True))
    failures = [failure for failure in shown if failure]
    rows = rows_of(jobs, results)
    message = f"{len(failures)} of {len(left)} runs failed. The first: "
    return list(filter(None, rows)), GnnqError(message + failures[0]) if failures else None
