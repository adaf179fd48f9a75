"""Does a taught gnn-plus stay near its teacher, and pass it? `python benchmarks/taught.py`."""

from pathlib import Path
from statistics import fmean

import numpy as np

import gnnq
from gnnq.cli.benchmark import DOMAINS
from gnnq.experiments.scores import ResultsFile
from gnnq.experiments.sweep import rows_of, run_jobs, unfinished
from gnnq.experiments.teaching import RUN_COLUMNS, OnlineJob, load_method, successes_of
from gnnq.simulator.environments import environment
from gnnq.training.outcomes import moving_success

RESULTS = ResultsFile(Path(__file__).parent / "online" / "taught.csv", RUN_COLUMNS)
WINDOW, SEEDS, DIALOGUES, TEST_DIALOGUES = 500, range(5), 4000, 5000


def runs_of(method, domain):
    task = load_method(method), gnnq.load_domain(domain), environment(3)
    jobs = [OnlineJob(*task, seed, (DIALOGUES,), TEST_DIALOGUES) for seed in SEEDS]
    for failure in filter(None, run_jobs(unfinished(jobs, RESULTS), RESULTS)):
        raise SystemExit(failure)
    return rows_of(jobs, RESULTS)


if __name__ == "__main__":
    print("| Domain | Teacher's success | Student's worst window | Teacher's reward | Student's |")
    for domain in DOMAINS:
        teacher, student = (runs_of(each, domain) for each in ("heuristic", "gnn-plus-taught"))
        windows = np.mean([moving_success(successes_of(row), WINDOW) for row in student], axis=0)
        success = fmean(successes_of(row).mean() for row in teacher)
        rewards = (f"{fmean(float(r['reward']) for r in rows):.2f}" for rows in (teacher, student))
        print(f"| {domain} | {success:.1%} | {windows[WINDOW - 1 :].min():.1%} |", end=" ")
        print(*rewards, sep=" | ", end=" |\n")
