"""Means and confidence intervals over seeds, from the rows of results files."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy import stats

from gnnq.catalog import shipped
from gnnq.errors import GnnqError
from gnnq.experiments.scores import MEASURES, RUN, read_results

OUR_RESULTS = shipped("benchmarks") / "results"
NEEDED = (*RUN, *MEASURES, "recipe_hash", "domain_fingerprint")
TASK = ["domain", "env"]


class Estimate(NamedTuple):
    """A mean over tasks and seeds, and the half-width of its 95% interval (NaN with one seed)."""

    mean: float
    margin: float
    seeds: int

    def text(self, percent: bool = False, signed: bool = False) -> str:
        scale, digits = (100, 1) if percent else (1, 2)
        mean = f"{scale * self.mean:{'+' * signed}.{digits}f}"
        return mean if math.isnan(self.margin) else f"{mean} ± {scale * self.margin:.{digits}f}"


def load_results(paths: Sequence[Path], with_ours: bool = False) -> pd.DataFrame:
    """The rows of all the files, and `with_ours` gnnq's own for the recipes that they lack."""
    frames = list(map(_read, paths))
    if with_ours:
        ours, recipes = _read(OUR_RESULTS / "scores.csv"), {r for f in frames for r in f["recipe"]}
        frames.append(ours[~ours["recipe"].isin(recipes)])
    if not any(map(len, frames)):
        raise GnnqError("There are no results to report.")
    frame = pd.concat(frames, ignore_index=True)
    for group, column in (("recipe", "recipe_hash"), ("domain", "domain_fingerprint")):
        for name, count in frame.groupby(group)[column].nunique().items():
            if count > 1:
                raise GnnqError(
                    f"The results mix {count} versions of {name}. Run gnnq benchmark again."
                )
    return frame.drop_duplicates(list(RUN), keep="last")


def _read(path: Path) -> pd.DataFrame:
    frame = read_results(path, NEEDED)
    for row, cell in frame["env"][~frame["env"].str.fullmatch(r"[1-6]([.,]0)?")].items():
        raise GnnqError(f"{path}: in row {row + 1}, env cannot be {cell!r}.")  # type: ignore[operator]
    frame["env"] = frame["env"].str[0]
    return frame.astype(dict.fromkeys(MEASURES, float) | dict.fromkeys(RUN[2:], "uint64"))


def by_seed(results: pd.DataFrame, recipe: str, budget: int, measure: str) -> pd.DataFrame:
    """A row for each task and a column for each seed."""
    own = results[(results["recipe"] == recipe) & (results["dialogues"] == budget)]
    return own.pivot(index=TASK, columns="seed", values=measure)


def estimate(table: pd.DataFrame) -> Estimate | None:
    """From the seeds that have every task in `table`, if any have."""
    means = table.dropna(axis=1).mean().dropna()
    if means.empty:
        return None
    margin = stats.t.ppf(0.975, len(means) - 1) * means.sem() if len(means) > 1 else math.nan
    return Estimate(float(means.mean()), float(margin), len(means))


def difference(table: pd.DataFrame, baseline: pd.DataFrame) -> tuple[Estimate | None, int]:
    """Paired by seed, over the tasks that both have; and how many tasks those are."""
    gaps = (table - baseline).dropna(how="all")
    return estimate(gaps), len(gaps)
