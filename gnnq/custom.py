"""A researcher's own code: how files refer to it, and how a command imports it."""

import os
import pkgutil
import sys
from typing import Any

from gnnq.errors import GnnqError, first_line

PREFIX = "custom:"


def label(part: Any) -> Any:
    """What a file holds in place of a function or class. It is no import path."""
    return PREFIX + getattr(part, "__name__", type(part).__name__) if callable(part) else part


def is_custom(name: object) -> bool:
    return isinstance(name, str) and name.startswith(PREFIX)


def must_be_given(what: str, name: str) -> GnnqError:
    return GnnqError(
        f"This needs your own {what}, {name.removeprefix(PREFIX)}, and gnnq's files import "
        f"nothing. Pass it again as {what}= in Python, or as --{what} with its import path."
    )


def import_named(what: str, path: str, usual: str) -> Any:
    """What the user's own recipe or command names. Never call it on a stranger's word.

    The working folder is searched too, but for no other import, as it may be a stranger's run.
    """
    sys.path.append(here := os.getcwd())
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise GnnqError(f"Unknown {what} {path!r} ({first_line(error)}). Use {usual}.") from error
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(here)]
