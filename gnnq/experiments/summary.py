"""Means and confidence intervals over seeds, from the rows of results files."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy import stats

from gnnq.catalog import shipped
from gnnq.domain.spelling import slot_name
from gnnq.domain.tables import read_separated
from gnnq.errors import GnnqError
from gnnq.experiments.scores import MEASURES, RUN

OUR_RESULTS = shipped("benchmarks") / "results"
NEEDED = (*RUN, *MEASURES, "recipe_hash", "domain_fingerprint")
WHOLE, DECIMAL = r"[0-9]{1,15}([.,]0)?", r"-?[0-9]+([.,][0-9]+)?([eE][+-]?[0-9]{1,2})?"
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
    """A results file, also after a spreadsheet has saved it or `cat` has joined several."""
    if not path.is_file():
        raise GnnqError(f"There is no results file {path}.")
    try:
        table = read_separated(path).rename(columns=slot_name)
    except csv.Error as error:
        raise GnnqError(f"Cannot read {path}: {error}.") from error
    for name in (each for each in NEEDED if list(table).count(each) != 1):
        raise GnnqError(f"{path} is not a results file: it needs one column {name!r}.")
    frame = table[list(NEEDED)].map(str.strip)
    frame = frame[frame.ne("").any(axis=1) & (frame["seed"].str.lower() != "seed")].copy()
    for name in (*RUN, *MEASURES):
        pattern = DECIMAL if name in MEASURES else WHOLE if name in RUN[2:] else r"[\s\S]+"
        for row, cell in frame[name][~frame[name].astype(str).str.fullmatch(pattern)].items():
            raise GnnqError(f"{path}: in row {row + 1}, {name} cannot be {cell!r}.")  # type: ignore[operator]
        if name not in RUN[:2]:
            numbers = frame[name].astype(str).str.replace(",", ".").astype(float)
            frame[name] = numbers.astype(float if name in MEASURES else int)
    return frame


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
