"""The error that gnnq raises for anything a user can put right."""

import difflib
from collections.abc import Iterable
from numbers import Integral


class GnnqError(ValueError):
    """Bad input. The message is one line that names the cause and, where there is one, the fix."""


def unknown(what: str, name: object, known: Iterable[object], advice: str = "") -> GnnqError:
    """The error for a name that is not among `known`, with the nearest match."""
    names = [str(each) for each in known]
    by_case = {each.casefold(): each for each in names}
    nearest = difflib.get_close_matches(str(name).casefold(), by_case, n=1)
    if nearest:
        hint = f"Did you mean {by_case[nearest[0]]!r}?"
    else:
        hint = f"Choose from {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
    return GnnqError(f"Unknown {what} {name!r}. {hint} {advice}".strip())


def first_line(error: BaseException) -> str:
    """What a library's error says, cut to fit inside one of our messages."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise GnnqError(f"A seed is a whole number below 2**63, and not negative: {seed!s:.40}.")
