"""Running many jobs side by side, resumably: on this machine's cores, or on a Ray cluster."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import joblib

from gnnq.errors import GnnqError, first_line
from gnnq.experiments.jobs import Job
from gnnq.experiments.scores import ResultsFile

Outcome: TypeAlias = tuple[list[dict[str, Any]], str | None]  # rows, or why there are none


def rows_of(jobs: Sequence[Job], results: ResultsFile) -> list[dict[str, str] | None]:
    """The row for each job and budget, or None where the results file has none to reuse."""
    return results.rows_for([each for job in jobs for each in job.identities()])


def unfinished(jobs: Sequence[Job], results: ResultsFile) -> list[Job]:
    """The jobs for which the results file lacks a row, or has one from other settings."""
    rows = iter(rows_of(jobs, results))
    return [job for job in jobs if None in [next(rows) for _ in job.budgets]]


def run_jobs(
    jobs: Sequence[Job], results: ResultsFile, workers: int = -1, ray: str | None = None
) -> Iterator[str | None]:
    """Save each job's rows as it ends, and yield None, or why it failed."""
    for rows, failure in _on_ray(jobs, ray) if ray else _on_cores(jobs, workers):
        results.add(rows)
        yield failure


def _on_cores(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    workers = max(1, min(joblib.effective_n_jobs(workers), len(jobs)))
    options: dict[str, Any] = {"return_as": "generator_unordered", "max_nbytes": None}
    parallel = joblib.Parallel(workers, batch_size=1, **options)
    yield from parallel(joblib.delayed(_attempt)(job) for job in jobs)


def _on_ray(jobs: Sequence[Job], address: str) -> Iterator[Outcome]:
    """As Ray tasks, since joblib's Ray back end gives no result before the last has come."""
    try:
        import ray
    except ImportError as error:
        raise GnnqError(
            "Ray needs the extra: in gnnq's folder, run pip install '.[ray]'."
        ) from error
    if address == "local":
        raise GnnqError("--ray joins a running cluster. Without it, this machine's cores are used.")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise GnnqError(f"Cannot join Ray at {address}: {first_line(error)}") from error
    try:
        task = ray.remote(_attempt)
        waiting = {task.remote(job): job for job in jobs}
        while waiting:
            (ready,), _ = ray.wait(list(waiting))
            job = waiting.pop(ready)
            try:
                yield ray.get(ready)
            except ray.exceptions.RayError as error:  # its worker died, or lacks a module
                yield [], f"{job}: {str(error).strip().splitlines()[-1]}"
    finally:
        ray.shutdown()


def _attempt(job: Job) -> Outcome:
    try:
        return job.run(), None
    except Exception as error:  # one bad run must not cost the others
        return [], f"{job}: {first_line(error)}"
