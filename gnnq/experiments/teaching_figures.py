"""The plots of Chen et al. (2017), from the rows of `OnlineJob`s."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gnnq.experiments.confusion import confusion_figure
from gnnq.experiments.teaching import POINTS, SERIES, is_rule, successes_of
from gnnq.training.outcomes import moving_success


def teaching_curves(rows: Sequence[dict[str, str]], acceptable: float) -> Figure:
    """Means over seeds: moving success with the safety loss shaded, certainty, and teaching."""
    figure = Figure((11, 4.6), layout="constrained")
    axes = figure.subplot_mosaic([["success", name] for name in SERIES], width_ratios=[3, 2])
    main, budget = axes["success"], int(rows[0]["dialogues"])
    methods = dict.fromkeys(row["recipe"] for row in rows if not is_rule(row["recipe"]))
    ends = [acceptable]
    for i, method in enumerate(methods):
        own, dialogues = [row for row in rows if row["recipe"] == method], np.arange(budget) + 1
        curve = np.mean([moving_success(successes_of(row)) for row in own], axis=0)
        ends.append(curve[-1])
        main.plot(dialogues, curve, f"C{i}", linewidth=1.2, label=method)
        main.fill_between(dialogues, curve.clip(max=acceptable), acceptable, fc=f"C{i}", alpha=0.08)
        for name in filter(own[0].get, SERIES):
            series = np.array([row[name].split() for row in own], float).mean(0)
            places = (np.arange(POINTS) + 1) * budget / POINTS
            axes[name].plot(places, series, f"C{i}", linewidth=1.2)
    main.axhline(acceptable, color="black", linestyle=":", label="the teacher")
    main.set(xlabel="dialogues", ylabel="moving success rate")
    main.set_ylim(max(0, min(ends) - 0.35), min(1, max(ends) + 0.07))
    for text in main.legend(frameon=False, ncols=2, loc="lower right").get_texts():
        text.set_parse_math(False)
    for name in SERIES:
        axes[name].set(xscale="log", ylabel=name.replace("_", " "))
    axes[SERIES[-1]].set(xlabel="dialogues")
    return figure


def pooled_confusion(rows: Sequence[dict[str, str]], actions: Sequence[str]) -> Figure:
    counts = np.array([row["confusion"].split() for row in rows], int).sum(0)
    names = list(actions)
    return confusion_figure(pd.DataFrame(counts.reshape(len(names), -1), names, names))
