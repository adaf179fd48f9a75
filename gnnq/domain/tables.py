"""Reading a table of entities, however it was saved, into a DataFrame with named columns."""

import csv
import io
import itertools
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import ftfy
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from gnnq.domain.domain import MAX_ROWS, key
from gnnq.errors import GnnqError, first_line, unknown

TEXT = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
RECORDS = (".json", ".jsonl", ".ndjson")
DATABASES = (".db", ".sqlite", ".sqlite3")
SUFFIXES = (*TEXT, *WORKBOOKS, *RECORDS, *DATABASES)

MAX_BYTES = 1_000_000_000
SAMPLE = 200  # rows looked at to find the separator and the header
ENOUGH_ROWS = MAX_ROWS + SAMPLE  # to know that there are too many


def read_table(path: Path, sheet: str | None = None) -> pd.DataFrame:
    """`attrs["decimal"]` is the file's decimal mark, or None where either is usual."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise GnnqError(
            f"{path}: cannot read a '{suffix}' file. Save it as CSV, xlsx, JSON or SQLite."
        )
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GnnqError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        if suffix in TEXT:
            return read_separated(path)
        if suffix in RECORDS:
            return _read_records(path, sheet)
        return _read_workbook(path, sheet) if suffix in WORKBOOKS else _read_database(path, sheet)
    except GnnqError:
        raise
    except (OSError, ValueError, RecursionError, csv.Error, sqlite3.Error, CalamineError) as error:
        raise GnnqError(f"Cannot read {path}: {first_line(error)}") from error


def read_text(path: Path) -> str:
    """UTF-8, or else UTF-16 or Windows-1252."""
    text, _ = ftfy.guess_bytes(path.read_bytes())
    if "\0" in text:
        raise GnnqError(f"{path} is not text in an encoding that gnnq reads. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def read_separated(path: Path) -> pd.DataFrame:
    text = re.sub(r"\r\n?", "\n", read_text(path)).rstrip("\x1a")
    if not text.strip():
        raise GnnqError(f"{path} is empty.")
    head = text[:2_000_000]
    samples = {each: _widths(head, each) for each in "\t;|,"}
    separator = max(samples, key=lambda each: _regularity(samples[each]))
    width = max(samples[separator])
    try:
        grid = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(width + 1),
            index_col=False,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            nrows=ENOUGH_ROWS,
        )
    except pd.errors.ParserError as error:
        raise GnnqError(
            f"{path}: {first_line(error).rpartition('error: ')[2]}. Check the quotes on that line, "
            f"and put double quotes around any value with {separator!r} in it."
        ) from error
    frame = _under_header(grid.fillna(""), path, separator)
    frame.attrs["decimal"] = "." if separator == "," else None
    return frame


def _widths(text: str, separator: str) -> list[int]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return [len(row) for row in itertools.islice((row for row in rows if row), SAMPLE)]


def _regularity(widths: list[int]) -> tuple[int, int]:
    """The right separator splits nearly all rows, the header too, and into equally many cells."""
    several = Counter(width for width in widths if width > 1)
    width, rows = max(several.items(), key=lambda each: each[::-1], default=(1, 0))
    return several.total() + rows, width


def _read_workbook(path: Path, sheet: str | None) -> pd.DataFrame:
    merges = path.suffix.lower() != ".ods"  # calamine does not read an ODS file's
    with CalamineWorkbook.from_path(path) as book:
        sheets = {
            name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
            for name in book.sheet_names
        }
    tables = [name for name, grid in sheets.items() if _filled(grid).sum(axis=1).ge(2).sum() >= 2]
    return _under_header(sheets[_choose(path, sheet, list(sheets) if sheet else tables)], path)


def _grid(sheet: CalamineSheet, merges: bool) -> pd.DataFrame:
    """A cell that is merged over several rows counts for each of them."""
    rows = sheet.to_python(skip_empty_area=False, nrows=ENOUGH_ROWS)
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return pd.DataFrame(rows, dtype=object)


def _read_database(path: Path, sheet: str | None) -> pd.DataFrame:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        tables = [name for (name,) in listed if not name.startswith("sqlite_")]
        quoted = _choose(path, sheet, tables).replace('"', '""')
        cursor = database.execute(f'SELECT * FROM "{quoted}" NOT INDEXED LIMIT {ENOUGH_ROWS}')
        names = [column[0] for column in cursor.description]
        return pd.DataFrame(cursor.fetchall(), columns=names, dtype=object)


def read_json(path: Path) -> Any:
    try:
        text = read_text(path)
        if path.suffix.lower() != ".json" or re.match(r"\s*{.*}\s*\n\s*{", text):
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GnnqError(f"{path} is not valid JSON: {first_line(error)}.") from error


def _read_records(path: Path, sheet: str | None) -> pd.DataFrame:
    data = read_json(path)
    if isinstance(data, dict):
        lists = [name for name, value in data.items() if _are_records(value)]
        data = data[_choose(path, sheet, lists)] if lists else None
    if not _are_records(data):
        raise GnnqError(
            f'{path} should hold a list of records, as in [{{"name": ..., "area": ...}}].'
        )
    names: dict[str, str] = {}  # keys that differ only in case are one column
    spellings = {
        each: names.setdefault(key(each), each) for each in {k: 0 for r in data for k in r}
    }
    if len(names) < len(spellings):
        data = [{spellings[name]: value for name, value in row.items()} for row in data]
    return pd.DataFrame(data, dtype=object)


def _are_records(data: object) -> bool:
    return isinstance(data, list) and len(data) > 0 and all(isinstance(each, dict) for each in data)


def _choose(path: Path, wanted: str | None, names: list[str]) -> str:
    """Which of a file's sheets or tables holds the entities."""
    if wanted is not None and wanted not in names:
        raise unknown(f"sheet or table of {path}:", wanted, names)
    if wanted is not None or len(names) == 1:
        return wanted or names[0]
    if not names:
        raise GnnqError(f"{path} holds no table.")
    for name in names:
        if key(name) == key(path.stem.removesuffix("-dbase")):
            return name
    raise GnnqError(
        f"{path} holds several tables: {', '.join(names)}. Choose one with "
        f"'gnnq domain check {path} --sheet NAME --write FILE.yaml', or with sheet= in Python."
    )


def _filled(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.head(SAMPLE).map(lambda cell: bool(str(cell).strip()))


def _under_header(grid: pd.DataFrame, path: Path, separator: str | None = None) -> pd.DataFrame:
    """The rows below the first that is about as full as the table's, which skips any title."""
    filled = _filled(grid)
    counts = filled.sum(axis=1).to_numpy()
    if counts.max(initial=0) < 2:
        raise GnnqError(f"{path} has one column. A domain needs a name and at least one property.")
    full = np.quantile(counts[counts > 0], 0.75, method="higher")
    leftmost = filled.loc[:, filled.any()].iloc[:, 0].to_numpy()  # a saved index has no heading
    header = int(np.argmax((counts >= 2) & (counts + ~leftmost > full * 2 / 3)))
    names, body = grid.iloc[header], grid.iloc[header + 1 :]
    last = np.flatnonzero(filled.iloc[header])[-1]
    spilled = body.iloc[:, last + 1 :].map(lambda cell: bool(str(cell).strip())).any(axis=1)
    if separator and spilled.any():
        raise GnnqError(
            f"{path}: row {header + 2 + spilled.to_numpy().argmax()} has more cells than the "
            f"header. Put double quotes around any value with {separator!r} in it, and give every "
            "column a heading."
        )
    frame = body.set_axis([str(name) for name in names], axis=1)
    frame.attrs["header_row"] = header + 1
    return frame
