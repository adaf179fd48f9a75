"""How headings and values are spelled, in tables and in a host program's acts alike."""

import re
import unicodedata

from gnnq.domain.domain import NOT_AVAILABLE

BLANKS = frozenset(
    {"", "?", "-", "--", "\u2013", "\u2014", "n/a", "nan", "null", NOT_AVAILABLE}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
    | {"unknown", "tba", "tbc", "tbd", "dontcare", "dont care", "don't care"}
)
YES, NO = frozenset({"yes", "y", "true", "1"}), frozenset({"no", "n", "false", "0"})

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))[.,]0{1,2}")


def clean(text: str) -> str:
    """Without invisible characters and surplus spaces."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def category(value: str) -> str:
    """`4.0` as `4`."""
    return whole[1] if (whole := _WHOLE.fullmatch(value)) else value


def slot_name(heading: object) -> str:
    return re.sub(r"[\W_]+", "_", clean(str(heading)).lower()).strip("_")


def is_numbered(name: str, kind: str) -> bool:
    """Whether a row's name may come from its place in the table, and so pass to another row."""
    return bool(re.fullmatch(rf"{re.escape(kind)} \d+|.* \(\d+\)", name))
