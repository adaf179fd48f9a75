"""Tidy text columns from a DataFrame: one spelling for each value, and "" for a missing one."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gnnq.domain.domain import NOT_AVAILABLE, key
from gnnq.domain.spelling import BLANKS, NO, YES, category, clean, slot_name
from gnnq.errors import GnnqError

_SUMMARIES = ("total", "totals", "grand_total", "subtotal", "sum", "average", "mean")


@dataclass
class Column:
    """Row i holds `words[codes[i]]`. `words[0]` is "", and all the others occur."""

    words: list[str]
    codes: NDArray[np.intp]
    has_lists: bool = False

    @classmethod
    def of(cls, texts: list[str], codes: NDArray[np.intp], has_lists: bool = False) -> "Column":
        """Give the texts that share a `key` their commonest spelling."""
        keys, spellings = [key(text) for text in texts], Counter[tuple[str, str]]()
        counts = np.bincount(codes, minlength=len(texts)).tolist()
        for each, text, count in zip(keys, texts, counts, strict=True):
            if count and each not in BLANKS:
                spellings[each, text] += count
        best = {"": ""}
        for (each, text), _ in spellings.most_common():
            best.setdefault(each, text)
        places = {each: place for place, each in enumerate(best)}
        recoded = np.array([places.get(each, 0) for each in keys], np.intp)
        return cls(list(best.values()), recoded[codes], has_lists)

    @property
    def values(self) -> list[str]:
        return self.words[1:]

    @cached_property
    def present(self) -> int:
        return int(np.count_nonzero(self.codes))

    def cells(self) -> list[str]:
        return np.array([NOT_AVAILABLE, *self.values], object)[self.codes].tolist()

    def respelled(self, texts: list[str]) -> "Column":
        """The column with each of `values` replaced."""
        return Column.of(["", *texts], self.codes, self.has_lists)

    def as_category(self) -> "Column":
        """With `4.0` as `4`, and the spellings of yes and no as `yes` and `no`."""
        column = self.respelled([category(value) for value in self.values])
        keys = {key(value) for value in column.values}
        if keys <= YES | NO and not keys <= {"0", "1"}:
            return column.respelled(
                ["yes" if key(value) in YES else "no" for value in column.values]
            )
        return column


def text_of(cell: Any) -> str:
    """A cell of any type as a user would write it."""
    if isinstance(cell, str):
        return clean(cell)
    if isinstance(cell, list | tuple | set | np.ndarray):
        return ", ".join(filter(None, map(text_of, cell)))
    if isinstance(cell, dict):
        return ", ".join(f"{name}: {text_of(value)}" for name, value in cell.items())
    if cell is None or isinstance(cell, bytes) or pd.isna(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float | np.floating):
        return str(int(cell)) if float(cell).is_integer() else f"{cell:.12g}"
    if isinstance(cell, datetime.datetime):
        return f"{cell:%Y-%m-%d}" if cell.time() == datetime.time() else f"{cell:%Y-%m-%d %H:%M}"
    if isinstance(cell, datetime.time):
        return f"{cell:%H:%M}"
    return text_of(str(cell))


def tidy(frame: pd.DataFrame, source: str) -> tuple[dict[str, Column], list[str]]:
    """Name the columns as slots, and leave out what is no entity: empty rows, totals, footnotes."""
    columns: dict[str, Column] = {}
    for place, (heading, cells) in enumerate(_flattened(frame.items()), 1):
        column, name = _column(cells), slot_name(heading)
        is_index = place == 1 and all(map(str.isdecimal, column.values))
        if re.fullmatch(r"(unnamed_\d+)?", name):
            name = "" if is_index else f"column_{place}"
        if name in columns and column.present:
            raise GnnqError(f"{source} has two columns called {name!r}. Rename one of them.")
        if name and column.present:
            columns[name] = column
    if not columns:
        raise GnnqError(f"{source} has no rows.")
    kept, notes = _entity_rows(columns, len(frame))
    if not kept.all():
        columns = {
            name: Column.of(c.words, c.codes[kept], c.has_lists) for name, c in columns.items()
        }
    like_data = [n for n, c in columns.items() if n.replace("_", "").isdigit() or _occurs(n, c)]
    if "header_row" in frame.attrs and len(like_data) >= max(2, len(columns) / 3):
        raise GnnqError(
            f"{source}: row {frame.attrs['header_row']} looks like data "
            f"({', '.join(like_data[:3])}). Add a first row with the columns' names."
        )
    return {name: column for name, column in columns.items() if column.present}, notes


def _occurs(name: str, column: Column) -> bool:
    return len(column.words) < 1000 and name in map(slot_name, column.values)


def _flattened(items: Iterable[tuple[Any, pd.Series]]) -> Iterable[tuple[Any, pd.Series]]:
    """A column of nested records becomes a column for each of their keys."""
    for heading, cells in items:
        kinds = set(map(type, cells.dropna().tolist())) if cells.dtype == object else set()
        if dict in kinds and all(isinstance(c, dict) or key(text_of(c)) in BLANKS for c in cells):
            inner = pd.DataFrame(
                [each if isinstance(each, dict) else {} for each in cells], dtype=object
            )
            yield from _flattened((f"{heading} {name}", values) for name, values in inner.items())
        else:
            yield heading, cells


def _column(cells: pd.Series) -> Column:
    has_lists = False
    if str(cells.dtype).lower() == "float32":  # 4.1, and not 4.0999999
        cells = pd.Series(cells.to_numpy(np.float32, na_value=np.nan).astype(str).astype(float))
    if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        has_lists = any(
            isinstance(c, list | tuple | set | np.ndarray) and len(c) > 1 for c in cells
        )
        cells = cells.map(text_of)
    codes, uniques = pd.factorize(cells, use_na_sentinel=False)
    return Column.of([text_of(each) for each in uniques.tolist()], codes, has_lists)


def _holds_units(columns: dict[str, Column], row: np.intp) -> bool:
    """Whether the row has nothing but words, each above a column of numbers."""

    def is_unit(column: Column) -> bool:
        own = column.words[column.codes[row]]
        others = (value for value in column.values if value != own)
        return not own[0].isdigit() and all(re.fullmatch(r"[-+\d.,]+", each) for each in others)

    return all(is_unit(column) for column in columns.values() if column.codes[row])


def _entity_rows(columns: dict[str, Column], rows: int) -> tuple[NDArray[np.bool_], list[str]]:
    filled, like_header = np.zeros(rows, int), np.zeros(rows, int)
    for name, column in columns.items():
        filled += column.codes > 0
        initial = (i for i, word in enumerate(column.words) if word[:1].lower() == name[0])
        headings = [i for i in initial if slot_name(column.words[i]) == name]
        like_header += np.isin(column.codes, headings)
    kept, notes = (filled > 0) & (like_header < np.maximum(filled, 2)), []
    if kept.sum() > 3 and _holds_units(columns, kept.argmax()):
        kept[kept.argmax()] = False
        notes.append("Left out the row of units under the header.")
    asides = kept & (filled == 1) & (len(columns) > 2)  # section headings and footnotes
    for row in np.flatnonzero(kept & ~asides)[:0:-1]:
        if slot_name(_first_cell(columns, row)) not in _SUMMARIES:
            break
        asides[row] = True
    if asides.any():
        examples = ", ".join(repr(_first_cell(columns, r)[:40]) for r in np.flatnonzero(asides)[:5])
        notes.append(f"Left out {asides.sum()} totals and rows with only one cell: {examples}.")
    return kept & ~asides, notes


def _first_cell(columns: dict[str, Column], row: np.intp) -> str:
    return next(column.words[column.codes[row]] for column in columns.values() if column.codes[row])
