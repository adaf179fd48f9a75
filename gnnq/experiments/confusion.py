"""Where a student departs from its teacher, from which better rules can be read."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gnnq.domain import DomainLike
from gnnq.evaluation import check_count, simulator_for
from gnnq.policy.base import NO_ADVICE
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load
from gnnq.policy.rule_lists import RuleLike, RuleList
from gnnq.simulator.environments import EnvironmentLike, environment
from gnnq.training.pictures import draw_shares, label_cell


def confusion_matrix(
    teacher: RuleLike,
    student: PolicyLike,
    domain: DomainLike | None = None,
    env: EnvironmentLike = 3,
    dialogues: int = 2000,
    seed: int = 0,
    **settings: Any,
) -> pd.DataFrame:
    """Counts of the student's turns: a row for the teacher's action, a column for its own."""
    check_count("dialogues", dialogues)
    policy = load(student)
    domain = policy.domain_for(domain)
    adviser, pupil = (RuleList(each, action_set=policy.action_set) for each in (teacher, policy))
    adviser.check(domain)
    simulator = simulator_for(pupil, domain, [environment(env, **settings)], dialogues, seed)
    system = simulator.system
    names, actions = system.actions, np.zeros(len(simulator.lanes), np.int64)
    counts = np.zeros((len(names), len(names)), np.int64)
    while not simulator.finished:
        lanes = simulator.running
        advice, actions[lanes] = adviser.advise(system, lanes), pupil.decide(system, lanes)[0]
        steps = simulator.step(actions)[lanes]
        counted = (advice != NO_ADVICE) & (steps["ending"] == 0)  # nobody hears a last turn
        np.add.at(counts, (advice[counted], steps["action"][counted]), 1)
    return pd.DataFrame(counts, pd.Index(names, name="teacher"), pd.Index(names, name="student"))


def confusion_figure(counts: pd.DataFrame) -> Figure:
    """Each of the teacher's actions, shared out among the student's in percent."""
    counts = counts.loc[counts.sum(axis=1) > 0, counts.sum(axis=0) > 0]
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    figure = Figure((3 + 0.35 * shares.shape[1], 1.6 + 0.3 * len(shares)), layout="constrained")
    axes = figure.subplots()
    rows = [f"{name} ({total:,})" for name, total in counts.sum(axis=1).items()]
    draw_shares(axes, shares, rows, list(counts.columns))
    axes.set(xlabel="the student's action, % of the row", ylabel="the teacher's action (turns)")
    axes.set_aspect("auto")
    for row, column in np.argwhere(shares >= 0.005):
        share = shares[row, column]
        label_cell(axes, row, column, share, f"{100 * share:.0f}")
    return figure
