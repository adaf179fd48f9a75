"""Numbers, times of day and dates in text, and the ranges that make them values of a slot."""

import datetime
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BIN_COUNT = 4

_TIME = re.compile(
    r"(\d{1,2})(?::([0-5]\d)(?::\d\d)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?", re.IGNORECASE
)
_AMOUNT = re.compile(
    r"(?P<before>[$£€¥₹]|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD)? ?(?P<digits>[-+]?[\d.,][\d.,' ]*?)"
    r"(?P<exponent>[eE][-+]?\d+)?(?: ?(?P<after>[^\d\s.,][^\d]{0,11}))?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_SLASHED = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})")
_CLOCKED = re.compile(r"\d+[:/.-]\d")
_CURRENCIES = {"pound": "£", "gbp": "£", "dollar": "$", "usd": "$", "euro": "€", "eur": "€"}
_STYLES = {
    ".": re.compile(r"[-+]?(?:0|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d*|(?=\.))(?:\.\d+)?"),
    ",": re.compile(r"[-+]?(?:0|[1-9]\d{0,2}(?:[.' ]\d{3})+|[1-9]\d*)(?:,\d+)?"),
}


@dataclass(frozen=True)
class Bins:
    """How a constraint slot's values divide the numbers or times (in minutes) of `source`."""

    source: str
    edges: tuple[float, ...]
    is_time: bool = False


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's cells as numbers, minutes of the day or days. NaN is missing."""

    cells: NDArray[np.float64]
    is_time: bool = False
    is_date: bool = False
    unit: str = ""

    @property
    def distinct(self) -> int:
        return len(np.unique(self.cells[~np.isnan(self.cells)]))

    def read(self, text: str) -> float | None:
        """What a wish's text is on this scale, unless it is no number or has another unit."""
        if self.is_time or self.is_date:
            return minutes(text) if self.is_time else days(text)
        number, unit = amount(text) or amount(text, ",") or (None, "")
        is_alike = not (unit and self.unit) or _unit_key(unit) == _unit_key(self.unit)
        return number if is_alike else None

    def write(self, number: float) -> str:
        if not self.is_date:
            return show(number, self.is_time)
        moment = datetime.datetime.min + datetime.timedelta(minutes=round(number * 1440))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")


def _unit_key(unit: str) -> str:
    unit = unit.casefold().strip(". ").removesuffix("s")
    return _CURRENCIES.get(unit, unit)


def days(text: str, day_first: bool | None = None) -> float | None:
    """A date, such as "2027-03-01" or with a known order "1/3/2027", in days."""
    if day_first is not None and (match := _SLASHED.fullmatch(text)):
        day, month = match.group(1, 2) if day_first else match.group(2, 1)
        text = f"{match[3]}-{month:0>2}-{day:0>2}"
    try:
        moment = datetime.datetime.fromisoformat(text) if _ISO.fullmatch(text) else None
    except ValueError:
        return None
    return None if moment is None else (moment - datetime.datetime.min) / datetime.timedelta(1)


def dates(texts: Sequence[str]) -> list[float] | None:
    """The texts as days, or None, as also where they leave the order of day and month in doubt."""
    if not any(_ISO.fullmatch(text) or _SLASHED.fullmatch(text) for text in texts[:5]):
        return None
    one, other = ([days(text, day_first) for text in texts] for day_first in (True, False))
    best = min(one, other, key=lambda each: each.count(None))
    if best.count(None) > _strays_allowed(texts) or (
        one != other and one.count(None) == other.count(None)
    ):
        return None
    return [math.nan if day is None else day for day in best]


def may_be_numbers(texts: Sequence[str]) -> bool:
    """A quick look, which spares a large column of words a full reading."""
    sample = texts[:: max(1, len(texts) // 20)]
    return 2 * sum(bool(amount(t) or amount(t, ",") or _CLOCKED.match(t)) for t in sample) > len(
        sample
    )


def infer_numbers(texts: Sequence[str], codes: NDArray[np.integer]) -> Numbers | None:
    """The column whose row i holds `texts[codes[i]]`. A code beyond the texts is missing."""
    if not may_be_numbers(texts):
        return None
    times, moments = times_of_day(texts), dates(texts)
    if not (values := times or moments or amounts(texts, ".")):
        return None
    cells = np.array([*values, np.nan])[np.minimum(codes, len(texts))]
    return Numbers(cells, bool(times), bool(moments), "" if times or moments else unit_of(texts))


def unit_of(texts: Sequence[str]) -> str:
    found = (amount(text) or amount(text, ",") for text in texts[:20])
    return next((each[1] for each in found if each and each[1]), "")


def minutes(text: str) -> float | None:
    """A time of day, such as "9:30" or "7 pm", in minutes after midnight."""
    match = _TIME.fullmatch(text)
    if not match or int(match[1]) > (12 if match[3] else 29):
        return None
    hour = int(match[1]) % 12 + 12 * (match[3].lower() == "p") if match[3] else int(match[1])
    return 60.0 * hour + int(match[2] or 0)


def amount(text: str, decimal: str = ".") -> tuple[float, str] | None:
    """A number and its unit, as in "£1,299.50" or "1.4 kg". A code with leading zeros is none."""
    match = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text))
    if not match or not _STYLES[decimal].fullmatch(match["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal}-]", "", match["digits"]).replace(",", ".")
    number, after = float(digits + (match["exponent"] or "")), (match["after"] or "").lower()
    number, after = (1000 * number, "") if after == "k" else (number, after)
    return (number, (match["before"] or "") + after) if math.isfinite(number) else None


def times_of_day(texts: Sequence[str]) -> list[float] | None:
    """The texts as minutes after midnight, or None. A few strays give NaN."""
    if all(minutes(text) is None for text in texts[:5]):
        return None
    times = list(map(minutes, texts))
    if times.count(None) > _strays_allowed(texts):
        return None
    return [math.nan if time is None else time for time in times]


def _strays_allowed(texts: Sequence[str]) -> int:
    return 0 if len(texts) < 5 else max(1, len(texts) // 10)


def amounts(texts: Sequence[str], decimal: str) -> list[float] | None:
    """The texts as numbers of one unit, or None. A few strays, such as "ask", give NaN."""
    numbers, units, strays = [], set(), _strays_allowed(texts)
    for text in texts:
        number, unit = amount(text, decimal) or (0 if text.lower() == "free" else math.nan, "")
        numbers.append(number)
        units.add(unit)
        strays -= math.isnan(number)
        if strays < 0 or re.fullmatch(r"0\d+", text):
            return None
    return numbers if len(units - {""}) <= 1 else None


def propose_edges(numbers: NDArray[np.float64], is_time: bool) -> tuple[float, ...]:
    """Round edges that give about equally full ranges."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    cuts = np.quantile(numbers, np.arange(1, BIN_COUNT) / BIN_COUNT, method="higher")
    spread = (cuts[-1] - cuts[0]) or (numbers[-1] - numbers[0]) or 1.0
    step = (
        (30.0 if spread > 120 else 5.0) if is_time else 10.0 ** math.floor(math.log10(spread / 3))
    )
    rounded = {float(f"{round(cut / step) * step:.12g}") for cut in cuts}
    edges = sorted(edge for edge in rounded if numbers[0] < edge <= numbers[-1])
    return tuple(edges or np.unique(numbers)[1:2].tolist())


def show(number: float, is_time: bool) -> str:
    return f"{int(number) // 60:02}:{int(number) % 60:02}" if is_time else f"{number:.15g}"


def labels(bins: Bins) -> list[str]:
    """The slot's values. A range includes its lower edge, and not its upper one."""
    edges = [show(edge, bins.is_time) for edge in bins.edges]
    first, last = ("before", "or later") if bins.is_time else ("under", "or more")
    between = [f"{low} to {high}" for low, high in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    return [f"{first} {edges[0]}", *between, f"{edges[-1]} {last}"]


def range_of(text: str, bins: Bins, just_below: bool = False) -> str | None:
    """The value that holds the number or time in `text`, if it is one."""
    parsed = amount(text) or amount(text, ",")
    number = minutes(text) if bins.is_time else parsed and parsed[0]
    if number is None:
        return None
    return labels(bins)[np.searchsorted(bins.edges, number, "left" if just_below else "right")]


def edges_of(label: str) -> tuple[str | None, str | None] | None:
    """The lower and upper edge in one of any `labels`, as text."""
    if match := re.fullmatch(
        r"(?:under|before) (\S+)|(\S+) or (?:more|later)|(\S+) to (\S+)", label
    ):
        return match[2] or match[3], match[1] or match[4]
    return None
