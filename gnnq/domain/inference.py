"""Guessing what a column is for, with the reason."""

import re
from collections.abc import Callable

import numpy as np

from gnnq.domain.columns import Column
from gnnq.domain.lists import looks_like_lists
from gnnq.domain.numbers import Numbers, amounts, times_of_day, unit_of
from gnnq.errors import GnnqError

MOST_UNBINNED = 8  # a column with more different numbers than this is cut into ranges
LONGEST_VALUE = 40
MOST_COUNTED = 32  # whole numbers up to this are counts, such as seats, and stay exact
BY_RANGE = "numbers or times, searched by range"
BY_MEMBER = "its cells are lists, searched by their members"

_NAMES = (r"name|title", r".+_(name|title)|name_.+", r"product|item|model|label")
_IDENTIFIER = re.compile(
    r"(.+_)?(id|uuid|sku|isbn|ean|code|ref|reference|no|serial)|(train|item|product)id"
)
_LOOKED_UP = re.compile(
    r"(.+_)?(\w*phone|contact|tel|fax|mobile|addr|address|street|post_?code|postal_code|zip|zip_?code|e_?mail"
    r"|url|website|web|link|image|photo|description|introduction|summary|notes?|comments?|signature"
    r"|lat|latitude|lon|lng|longitude)(_(number|no|\d))?"
)


def find_name(columns: dict[str, Column]) -> tuple[str | None, str]:
    """The column that names the entity, if any does."""
    varied = [name for name, c in columns.items() if len(c.values) > 0.7 * len(c.codes)]
    if "name" in columns:
        return "name", "it is called name"
    for pattern in _NAMES:
        for name in varied:
            if re.fullmatch(pattern, name):
                return name, "its heading says so, and its values differ from row to row"
    for name in varied:
        sample = columns[name].values[:200]
        is_words = all(re.search(r"[^\W\d]{2}", value) for value in sample) and not amounts(
            sample, "."
        )
        if is_words and not _is_looked_up(name) and np.mean([len(value) for value in sample]) < 60:
            return name, "it is the first text that differs from row to row"
    for name in varied:
        if _IDENTIFIER.fullmatch(name):
            return name, "no text names the rows, so this identifier does"
    return None, "no column names the rows, so they are numbered"


def _is_looked_up(name: str) -> bool:
    return bool(_LOOKED_UP.fullmatch(name) or _IDENTIFIER.fullmatch(name))


def judge(name: str, column: Column, numbers: Callable[[], Numbers | None]) -> tuple[bool, str]:
    """Whether users would search by this column, and why."""
    column = column.as_category() if len(column.values) < 100 else column
    distinct, present = len(column.values), column.present
    is_yes_no = set(column.values) == {"yes", "no"}
    recurs = distinct <= (0.8 if present <= 30 else 0.6) * present
    if _is_looked_up(name) and not is_yes_no:
        return False, "its heading suggests an identifier, a contact or free text"
    if looks_like_lists(column):
        return True, BY_MEMBER
    if column.has_lists:
        return False, "its cells hold lists whose members seldom recur"
    if distinct == 1:
        return False, "it has only one value"
    if present < 0.2 * len(column.codes):
        return False, "it is mostly empty"
    if (distinct > MOST_UNBINNED or not recurs) and (found := numbers()) and found.distinct > 1:
        return True, "small whole numbers, kept exact" if are_counts(found) else BY_RANGE
    if np.mean([len(value) for value in column.values[:1000]]) > LONGEST_VALUE:
        return False, "its values are long texts"
    if not recurs:
        return False, "most of its values occur only once"
    return True, "a yes/no column" if is_yes_no else f"{distinct} values that recur"


def are_counts(numbers: Numbers) -> bool:
    """Whether users name these exactly: seats, bedrooms, or sizes that double, as memory does."""
    values = np.unique(numbers.cells[~np.isnan(numbers.cells)])
    is_plain = not numbers.is_time and (not numbers.unit or numbers.unit[0].isalpha())
    if not is_plain or len(values) > MOST_COUNTED or np.any(values % 1) or values[0] < 0:
        return False
    doubles = np.isin(np.frexp(values)[0], (0, 0.5, 0.75)).all()  # 2 ** n, or 3 times that
    return bool(values[-1] <= MOST_COUNTED or doubles or numbers.unit in ("gb", "tb", "mb"))


def read_numbers(
    name: str, column: Column, decimal: str | None, usual: str | None, source: str
) -> Numbers | None:
    """The column as numbers or times, if it is.

    Where both decimal marks fit, the schema's `decimal` decides, and else the one `usual` in this
    kind of file, unless the numbers themselves speak against it.
    """
    values = column.values
    if (times := times_of_day(values)) is not None:
        return Numbers(np.array([np.nan, *times])[column.codes], True)
    by_point = amounts(values, ".")
    by_comma = amounts(values, ",") if any("," in v or "." in v for v in values) else None
    if by_point and by_comma and not np.array_equal(by_point, by_comma, equal_nan=True):
        strays = {".": np.isnan(by_point).sum(), ",": np.isnan(by_comma).sum()}
        if strays["."] != strays[","]:
            decimal = min(strays, key=strays.__getitem__)
        elif decimal is None and _is_in_doubt(values, usual):
            doubtful = next(v for v in values if "," in v or "." in v)
            raise GnnqError(
                f"{source}: in column {name!r}, {doubtful!r} may have a decimal mark or a digit "
                "separator. Say which with 'gnnq domain check FILE --decimal , --write FILE.yaml' "
                "(or --decimal .), or with decimal= in Python."
            )
        by_point = None if decimal == "," else by_point
    numbers = by_point or by_comma
    if not numbers:
        return None
    return Numbers(np.array([np.nan, *numbers])[column.codes], unit=unit_of(values))


def _is_in_doubt(values: list[str], usual: str | None) -> bool:
    """Beside 900, 1.299 is hardly a number below 2."""
    has_points = any("." in value for value in values)
    if has_points and any(re.fullmatch(r"\D*\d{3}\D*", value) for value in values):
        return True
    return usual is None and values[0][0] not in "$£"
