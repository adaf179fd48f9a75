"""A schema's transactions, and the values of their parameters."""

import dataclasses
import re
from collections.abc import Mapping

import numpy as np

from gnnq.domain.domain import (
    MAX_SLOTS,
    MAX_TRANSACTIONS,
    MISSING,
    Domain,
    Role,
    Slot,
    Transaction,
    key,
)
from gnnq.domain.numbers import Numbers, amount
from gnnq.domain.spelling import clean, slot_name
from gnnq.errors import GnnqError, unknown

TYPES = ("integer", "number", "time", "date", "text")
LONGEST_TEXT = 1000
LAST_MINUTE = 25 * 60 - 1  # timetables write the hour after midnight as 24

_SCALES = {
    "time": Numbers(np.zeros(0), is_time=True),
    "date": Numbers(np.zeros(0), is_date=True),
    "integer": Numbers(np.zeros(0)),
    "number": Numbers(np.zeros(0)),
}


@dataclasses.dataclass(frozen=True)
class TransactionSchema:
    """A `Transaction`, in which each parameter has one of `TYPES` or a list of choices."""

    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012

    parameters: dict[str, str | list[str]] = dataclasses.field(default_factory=dict)
    optional: list[str] = dataclasses.field(default_factory=list)
    one_of: list[str] = dataclasses.field(default_factory=list)
    read_back: bool = True


def read_parameter(slot: Slot, text: str) -> float | None:
    """The value of an integer, number, time or date, or None if the text is not one."""
    number = _SCALES[str(slot.type)].read(text.strip())
    if number is None:
        return None
    if slot.type in ("integer", "number"):  # "2kg", "2nd" or "2,5" may mean something else
        is_plain = amount(text.strip()) == (number, "") and not re.search(r"[kK]", text)
        return (
            number
            if is_plain and abs(number) < 1e15 and (slot.type == "number" or number % 1 == 0)
            else None
        )
    return number if (number <= LAST_MINUTE if slot.type == "time" else number % 1 == 0) else None


def write_parameter(kind: str, number: float) -> str:
    return _SCALES[kind].write(number)


def form(name: str, kind: str) -> Domain:
    """A domain without a table. Its name slot is called what no act can say."""
    nameless = Slot("(none)", Role.NAME, MISSING, 0, 0)
    return Domain(name, kind, (nameless,), np.zeros((0, 1), np.int32), ("(none)",), ("(none)",))


def with_transactions(
    domain: Domain, schemas: Mapping[str, TransactionSchema], source: object
) -> Domain:
    if len(schemas) > MAX_TRANSACTIONS:
        raise GnnqError(
            f"{source} has more than {MAX_TRANSACTIONS} transactions, which is the limit."
        )
    parameters: dict[str, Slot] = {}
    transactions = []
    for name, schema in schemas.items():
        slots = [_parameter(each, kind, source) for each, kind in schema.parameters.items()]
        for slot in slots:
            if parameters.setdefault(slot.name, slot) != slot:
                raise GnnqError(f"{source}: the parameter {slot.name} has two types. Rename one.")
        own = tuple(slot.name for slot in slots)
        optional, one_of = (
            tuple(map(slot_name, each)) for each in (schema.optional, schema.one_of)
        )
        for stranger in (each for each in optional + one_of if each not in own):
            raise GnnqError(f"{source}: {unknown(f'parameter of {name}:', stranger, own)}")
        transactions.append(Transaction(slot_name(name), own, optional, one_of, schema.read_back))
    names = [*domain.places, *map(key, parameters), *(key(each.name) for each in transactions)]
    for clash in (name for name in names if names.count(name) > 1 or not name):
        raise GnnqError(
            f"{source}: {clash!r} names two columns, parameters or transactions. Rename one."
        )
    if len(domain.slots) + len(parameters) > MAX_SLOTS:
        raise GnnqError(f"{source} has more than {MAX_SLOTS} columns and parameters.")
    added = {"transactions": tuple(transactions), "parameters": tuple(parameters.values())}
    return dataclasses.replace(domain, **added)  # type: ignore[arg-type]


def _parameter(name: str, kind: str | list[str], source: object) -> Slot:
    if isinstance(kind, str):
        if key(kind) not in TYPES:
            advice = "A list of choices works too."
            raise GnnqError(f"{source}: {unknown(f'type of {name}:', kind, TYPES, advice)}")
        return Slot(slot_name(name), Role.PARAMETER, (), 0, 0, type=key(kind))
    choices = tuple(dict.fromkeys(filter(None, map(clean, kind))))
    if not choices:
        raise GnnqError(f"{source}: the parameter {name} has no choices.")
    return Slot(slot_name(name), Role.PARAMETER, choices, len(choices), len(choices))
