"""A schema's `where`: wishes that always hold, so that the other rows are left out."""

import operator
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gnnq.domain.columns import Column
from gnnq.domain.domain import key
from gnnq.domain.lists import members_of
from gnnq.domain.roles import Roles
from gnnq.domain.spelling import NO, YES, category
from gnnq.errors import GnnqError

_WISH = re.compile(r"(.+?)\s*(!=|<=|>=|[=<>])\s*(.+)")
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def rows_where(wishes: Sequence[str], roles: Roles) -> NDArray[np.bool_]:
    met, either = [], defaultdict(list)
    for wish in wishes:
        if not (match := _WISH.fullmatch(wish.strip())):
            raise GnnqError(f"{roles.source}: where takes wishes such as sold=no, not {wish!r}.")
        slot, op, value = roles.column(match[1]), match[2], match[3].strip("\"'")
        if op in _BOUNDS:
            numbers = roles.comparable(slot)
            if numbers is None or (limit := numbers.read(value)) is None:
                raise GnnqError(f"{roles.source}: in where, {wish!r} compares what is no number.")
            met.append(_BOUNDS[op](numbers.cells, limit))
            continue
        column, is_list = roles.columns[slot], roles.is_list(slot)
        has = _rows_with(column, value, is_list)
        if not has.any() and op == "=":
            raise GnnqError(f"{roles.source}: in where, no row has {wish!r}.")
        if op == "=" and not is_list:
            either[slot].append(has)
        else:
            met.append(has if op == "=" else ~has & (column.codes > 0))
    kept = np.all([*met, *(np.any(each, axis=0) for each in either.values())], axis=0)
    if not kept.any():
        raise GnnqError(f"{roles.source}: no row meets all of where.")
    return kept


def _rows_with(column: Column, value: str, is_list: bool) -> NDArray[np.bool_]:
    spellings = {key(category(value))}
    if {key(category(each)) for each in column.values} <= YES | NO:
        spellings = set(YES if spellings <= YES else NO if spellings <= NO else spellings)
    cells = (members_of(word) if is_list else [word] for word in column.words)
    has = [any(key(category(each)) in spellings for each in cell) for cell in cells]
    return np.array(has)[column.codes]
