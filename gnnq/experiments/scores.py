"""Results files: CSVs that a sweep fills row by row, and that tell it what is left to do."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import pandas as pd

from gnnq.domain.spelling import slot_name
from gnnq.domain.tables import read_separated
from gnnq.errors import GnnqError
from gnnq.files import locked, write_files

RUN = ("recipe", "domain", "env", "seed", "dialogues")
MEASURES = ("success", "strict_success", "reward", "turns")
PROVENANCE = (
    "recipe_hash",
    "test_seed",
    "test_dialogues",
    "domain_fingerprint",
    "simulator_version",
)
COLUMNS = (*RUN, *MEASURES, *PROVENANCE, "cpu_seconds")
_WHOLE, _DECIMAL = r"[0-9]{1,19}([.,]0)?", r"-?[0-9]+([.,][0-9]+)?([eE][+-]?[0-9]{1,2})?"
_PATTERNS = dict.fromkeys(RUN[:3], r"[\s\S]+") | dict.fromkeys(RUN[3:], _WHOLE)
_PATTERNS |= dict.fromkeys(MEASURES, _DECIMAL)


def read_results(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    """These columns as text, also after a spreadsheet saved the file or `cat` joined several."""
    if not path.is_file():
        raise GnnqError(f"There is no results file {path}.")
    try:
        table = read_separated(path).rename(columns=slot_name)
    except csv.Error as error:
        raise GnnqError(f"Cannot read {path}: {error}.") from error
    for name in (each for each in columns if list(table).count(each) != 1):
        raise GnnqError(f"{path} is not a results file: it needs one column {name!r}.")
    frame = table[list(columns)].map(str.strip).astype(str)
    frame = frame[frame.ne("").any(axis=1) & (frame["seed"].str.lower() != "seed")].copy()
    for name, pattern in _PATTERNS.items():
        for row, cell in frame[name][~frame[name].str.fullmatch(pattern)].items():
            raise GnnqError(f"{path}: in row {row + 1}, {name} cannot be {cell!r}.")  # type: ignore[operator]
        if name not in RUN[:3]:
            frame[name] = frame[name].str.replace(",", ".")
        if pattern == _WHOLE:
            frame[name] = frame[name].str.removesuffix(".0")
    frame.attrs["other_columns"] = [
        name for name, cells in table.items() if name not in columns and cells.ne("").any()
    ]
    return frame


@dataclass(frozen=True)
class ResultsFile:
    """It has one row for each run and budget. Several processes may share it."""

    path: Path
    columns: tuple[str, ...] = COLUMNS

    def read(self) -> list[dict[str, str]]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        try:
            frame = read_results(self.path, self.columns)
        except GnnqError as error:
            raise GnnqError(f"{error} Choose another --out.") from error
        if others := frame.attrs["other_columns"]:  # a rewrite would lose them
            raise GnnqError(
                f"{self.path} has the extra column {others[0]!r}. Choose another --out."
            )
        return cast(list[dict[str, str]], frame.to_dict("records"))

    def rows_for(self, identities: Sequence[dict[str, Any]]) -> list[dict[str, str] | None]:
        """The row that has all the values of each identity, if there is one."""
        names = (*RUN, *PROVENANCE)
        rows = {tuple(row[name] for name in names): row for row in self.read()}
        return [rows.get(tuple(str(each[name]) for name in names)) for each in identities]

    def add(self, new: list[dict[str, Any]]) -> None:
        """Put the rows in place of any for the same runs."""
        with locked(self.path):
            rows = {tuple(str(row[name]) for name in RUN): row for row in [*self.read(), *new]}
            order = sorted(rows, key=lambda run: (*run[:2], *(part.zfill(20) for part in run[2:])))
            write_files({self.path: to_csv(self.columns, (rows[run] for run in order))})


def to_csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
