"""Numbers and times of day in text, and the ranges that make them values of a slot."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gnnq.domain.domain import Bins

BIN_COUNT = 4

_TIME = re.compile(
    r"(\d{1,2})(?::([0-5]\d)(?::\d\d)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?", re.IGNORECASE
)
_AMOUNT = re.compile(
    r"(?P<before>[$£€¥₹]|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD)? ?(?P<digits>[-+]?[\d.,][\d.,' ]*?)"
    r"(?P<exponent>[eE][-+]?\d+)?(?: ?(?P<after>[^\d\s.,][^\d]{0,11}))?"
)
_STYLES = {
    ".": re.compile(r"[-+]?(?:0|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d*|(?=\.))(?:\.\d+)?"),
    ",": re.compile(r"[-+]?(?:0|[1-9]\d{0,2}(?:[.' ]\d{3})+|[1-9]\d*)(?:,\d+)?"),
}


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
    return f"{int(number) // 60:02}:{int(number) % 60:02}" if is_time else f"{number:.12g}"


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
