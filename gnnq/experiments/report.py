"""Results as Markdown and LaTeX tables beside the published figures, and as learning curves."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from gnnq.errors import unknown
from gnnq.experiments.published import SHORT_NAMES, published
from gnnq.experiments.summary import OUR_RESULTS, TASK, by_seed, difference, estimate

RULES_FILE = OUR_RESULTS / "rules.csv"
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break, these two would be read as its options
    "*": "{*}",
    "]": "{]}",
}


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the headings first

    def markdown(self) -> str:
        text = self._formatted("github", lambda cell: re.sub(r"([\\|*_`<>\[\]$&~])", r"\\\1", cell))
        return f"### {self.title}\n\n{text}\n"

    def latex(self) -> str:
        text = self._formatted("latex_raw", _in_latex)
        return f"\\begin{{table}}\n\\caption{{{_in_latex(self.title)}}}\n{text}\n\\end{{table}}\n"

    def _formatted(self, style: str, escape: Callable[[str], str]) -> str:
        headings, *rows = ([escape(cell) for cell in row] for row in self.rows)
        return pd.DataFrame(rows, columns=headings).to_markdown(
            index=False, tablefmt=style, disable_numparse=True, stralign=None
        )


def _in_latex(text: str) -> str:
    return re.sub(r"[\\~^±&%$#_{}<>|\[\]*]", lambda m: _LATEX.get(m[0], "\\" + m[0]), text)


def tables(results: pd.DataFrame, baseline: str | None = None) -> list[Table]:
    """For each budget the recipes' means, and for the largest one each task's figures too."""
    recipes, budgets = sorted(set(results["recipe"])), sorted(set(results["dialogues"]))
    baseline = baseline or ("dqn-tuned" if "dqn-tuned" in recipes else recipes[0])
    if baseline not in recipes:
        raise unknown("baseline", baseline, recipes)
    return [*(_means(results, b, baseline) for b in budgets), _tasks(results, budgets[-1])]


def _recipes_at(results: pd.DataFrame, budget: int) -> list[str]:
    return sorted(set(results[results["dialogues"] == budget]["recipe"]))


def _rules() -> dict[tuple[str, str, int], tuple[float, float]]:
    rows = pd.read_csv(RULES_FILE).to_dict("records")
    return {(r["policy"], r["domain"], r["env"]): (r["success"], r["reward"]) for r in rows}


def _mean_over(
    figures: dict[tuple[str, str, int], tuple[float, float]],
    name: str,
    tasks: Sequence[tuple[str, int]],
) -> str:
    """Another source's success and reward on the same tasks, if it has them all."""
    pairs = [figures.get((name, *task)) for task in tasks]
    if None in pairs:
        return ""
    success, reward = map(fmean, zip(*filter(None, pairs), strict=True))
    return f"{100 * success:.1f} / {reward:.2f}"


def _means(results: pd.DataFrame, budget: int, baseline: str) -> Table:
    rows = [
        [
            "Recipe",
            "Tasks",
            "Seeds",
            "Success %",
            "Strict %",
            "Reward",
            f"Reward less {baseline}",
            "Published",
            "Handcrafted",
        ]
    ]
    theirs, rules = published(budget), _rules()
    for recipe in _recipes_at(results, budget):
        rewards = by_seed(results, recipe, budget, "reward")
        reward, tasks = estimate(rewards), list(rewards.index)
        success, strict = (
            estimate(by_seed(results, recipe, budget, m)) for m in ("success", "strict_success")
        )
        gap, shared = difference(rewards, by_seed(results, baseline, budget, "reward"))
        note = f" ({shared} tasks)" * (shared != len(tasks))
        own = ["0", "", "", ""]
        if reward and success and strict:
            own = [str(reward.seeds), success.text(True), strict.text(True), reward.text()]
        versus = gap.text(signed=True) + note if gap and recipe != baseline else ""
        rows.append(
            [
                recipe,
                str(len(tasks)),
                *own,
                versus,
                _mean_over(theirs, recipe, tasks),
                _mean_over(rules, "handcrafted", tasks),
            ]
        )
    return Table(f"Means after {budget:,} dialogues, with 95% intervals over seeds", rows)


def _tasks(results: pd.DataFrame, budget: int) -> Table:
    recipes, theirs, rules = _recipes_at(results, budget), published(budget), _rules()
    means = (
        results[results["dialogues"] == budget]
        .groupby(["recipe", *TASK])[["success", "reward"]]
        .mean()
    )
    ours: dict[Any, Any] = dict(zip(means.index, means.itertuples(index=False), strict=True))
    rows = [["Task", *recipes, "handcrafted", "heuristic"]]
    for task in sorted({key[1:] for key in ours}, key=lambda each: each[::-1]):
        cells = [_mean_over(ours, recipe, [task]) for recipe in recipes]
        for i, recipe in enumerate(recipes):
            if cells[i] and (figures := theirs.get((recipe, task[0], task[1]))):
                cells[i] += f" ({figures[1]})"
        name = f"{SHORT_NAMES.get(task[0], task[0])} {task[1]}"
        rows.append([name, *cells, *(_mean_over(rules, each, [task]) for each in rows[0][-2:])])
    return Table(
        f"Success % / reward after {budget:,} dialogues (the published reward in brackets)", rows
    )


def learning_curves(results: pd.DataFrame) -> Figure:
    """Reward over dialogues in each domain, on the environments that all its recipes have."""
    domains = sorted(set(results["domain"]))
    figure = Figure((1.8 + 3.4 * len(domains), 3.4), layout="constrained")
    colours = {recipe: f"C{i}" for i, recipe in enumerate(sorted(set(results["recipe"])))}
    lines = {}
    for axes, domain in zip(
        figure.subplots(1, len(domains), squeeze=False)[0], domains, strict=True
    ):
        own = results[results["domain"] == domain]
        shared = set.intersection(*own.groupby("recipe")["env"].agg(set)) or set(own["env"])
        own, budgets = own[own["env"].isin(shared)], sorted(set(own["dialogues"]))
        for recipe in sorted(set(own["recipe"])):
            points = [
                (b, *e) for b in budgets if (e := estimate(by_seed(own, recipe, b, "reward")))
            ]
            if points:
                x, mean, margin, _ = zip(*points, strict=True)
                lines[recipe] = axes.errorbar(
                    x, mean, margin, color=colours[recipe], marker="o", ms=3, capsize=2
                )
        axes.set(xscale="log", xlabel="training dialogues", ylabel="reward")
        axes.set_xticks(budgets, map(str, budgets))
        axes.minorticks_off()
        axes.set_title(
            f"{domain}, Env. {' '.join(map(str, sorted(shared)))}", size=10, parse_math=False
        )
    legend = figure.legend(lines.values(), lines, loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
