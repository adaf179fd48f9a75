"""Running many jobs side by side, resumably."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import joblib

from gnnq.errors import first_line
from gnnq.experiments.jobs import Job
from gnnq.experiments.scores import add_scores, read_scores


def unfinished(jobs: Sequence[Job], path: Path) -> list[Job]:
    """The jobs for which the results file lacks a row, or has one from other settings."""
    columns = list(jobs[0].identity(0)) if jobs else []
    done = {tuple(row[name] for name in columns) for row in read_scores(path)}
    return [
        j
        for j in jobs
        if any(tuple(map(str, j.identity(b).values())) not in done for b in j.budgets)
    ]


def run_jobs(jobs: Sequence[Job], path: Path, workers: int) -> Iterator[str | None]:
    """Save each job's rows as it ends, and yield None, or why it failed."""
    parallel = joblib.Parallel(
        workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
    )
    for rows, failure in parallel(joblib.delayed(_attempt)(job) for job in jobs):
        add_scores(path, rows)
        yield failure


def _attempt(job: Job) -> tuple[list[dict[str, Any]], str | None]:
    try:
        return job.run(), None
    except Exception as error:  # one bad run must not cost the others
        run = f"{job.recipe.name} on {job.domain.name}, Env. {job.env}, seed {job.seed}"
        return [], f"{run}: {first_line(error)}"
