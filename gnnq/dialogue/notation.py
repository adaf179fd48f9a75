"""Acts as text, in PyDial's notation: `inform(food="thai",name!="the gandhi")`."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from gnnq.dialogue.acts import (
    ALL_MATCHES,
    DONTCARE,
    MAX_ITEMS,
    NO_NAME,
    NO_SLOT,
    NO_VALUE,
    NUMBER,
    TRANSACTION,
    TYPE,
    UNKNOWN,
    Kind,
    Op,
)
from gnnq.dialogue.compiled import Record
from gnnq.domain.domain import Domain, Role, key
from gnnq.domain.parameters import write_parameter
from gnnq.errors import GnnqError, unknown

MAX_ACT_LENGTH = 100_000
OPS = {
    "=": Op.EQUAL,
    "!=": Op.NOT_EQUAL,
    "<": Op.LESS,
    "<=": Op.AT_MOST,
    ">": Op.GREATER,
    ">=": Op.AT_LEAST,
}
ORDERS = {"lowest": Op.LOWEST, "highest": Op.HIGHEST}
_SIGNS = {op.value: sign for sign, op in OPS.items()}
_SPECIAL = {NO_VALUE: None, DONTCARE: "dontcare", NO_NAME: "none", ALL_MATCHES: "*"}

Coded: TypeAlias = tuple[int, int, int, int, float]
"""The fields of an `ITEM`."""

KINDS = {kind.name.lower(): kind for kind in Kind}
KIND_NAMES = tuple(KINDS)

_ACT = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_ITEM = re.compile(
    r"""(?P<slot>[^=!<>,"'()]*+)
        (?: (?P<sign>[<>]=|[<>]|!?=) \s*+
            (?: "(?P<double>(?:[^"\\]|\\.)*+)" | '(?P<single>(?:[^'\\]|\\.)*+)'
              | (?P<plain>[^,"'=][^,"=]*+) ) \s*+ )?
        (?:,|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\([\\"'])""")


class _Parts(NamedTuple):
    slot: str
    value: str | None
    relation: bool | str  # whether it is negated, or else a bound's sign


class Item(_Parts):
    """`slot=value`, `slot!=value`, a bound such as `slot<=value`, a bare `slot`, or `=dontcare`.

    `Item("price", "500", op="<=")` and `Item("food", "thai", negated=True)` make the middle two.
    """

    __slots__ = ()

    def __new__(
        cls, slot: str, value: str | None = None, negated: bool | str = False, op: str | None = None
    ) -> "Item":
        sign = op or (negated if isinstance(negated, str) else "!=" if negated else "=")
        if sign not in OPS:
            raise unknown("comparison", sign, OPS)
        return tuple.__new__(cls, (slot, value, {"=": False, "!=": True}.get(sign, sign)))

    @property
    def negated(self) -> bool:
        return self.relation is True

    @property
    def op(self) -> str:
        """`=`, `!=`, `<`, `<=`, `>` or `>=`."""
        return self.relation if isinstance(self.relation, str) else "!=" if self.relation else "="

    def __repr__(self) -> str:
        return f"Item({self.slot!r}, {self.value!r}, op={self.op!r})"

    def __str__(self) -> str:
        if self.value is None:
            return self.slot
        quoted = str(self.value).replace("\\", "\\\\").replace('"', '\\"')
        return f'{self.slot}{self.op}"{quoted}"'


class Act(NamedTuple):
    """A dialogue act, such as `Act("inform", (Item("food", "thai"),))`."""

    kind: str
    items: tuple[Item, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind}({','.join(map(str, self.items))})"


@functools.lru_cache(maxsize=1024)  # a few acts make up most of what users say
def parse(text: str) -> Act:
    """Read an act. Quotes around values are optional, and a backslash escapes a quote."""
    match = _ACT.fullmatch(text) if len(text) <= MAX_ACT_LENGTH else None
    if not match:
        raise _malformed(text)
    body, at, items = match[2].strip(), 0, []
    while at < len(body):
        item = _ITEM.match(body, at)
        if not item or not (item["slot"].strip() or item["sign"]):
            raise _malformed(text)
        quoted = item["double"] if item["double"] is not None else item["single"]
        plain = item["plain"] and item["plain"].strip()
        value = plain if quoted is None else _ESCAPE.sub(r"\1", quoted)
        items.append(Item(item["slot"].strip(), value, op=item["sign"]))
        at = item.end()
    return Act(match[1].lower(), tuple(items))


def _malformed(text: str) -> GnnqError:
    return GnnqError(
        f'Malformed act {text[:80]!r}. An act looks like inform(food="thai",area=north).'
    )


def encode(act: Act, domain: Domain, target: Record) -> list[Item]:
    """Write `act` to an `ACT` record in the benchmark's way. Returns the items that it cannot."""
    coded, strange = [], list(act.items[MAX_ITEMS:])
    for item in act.items[:MAX_ITEMS]:
        slot, value = encode_item(item, domain) if item.op in ("=", "!=") else (None, UNKNOWN)
        if slot is None or (value == UNKNOWN and slot != TYPE):
            strange.append(item)
        if slot is not None:
            coded.append((value, slot, item.negated, 0, 0.0))
    write(target, act.kind, coded)
    return strange


def write(target: Record, kind: str, items: Sequence[Coded]) -> None:
    if (code := KINDS.get("null" if kind == "silence" else kind)) is None:
        raise unknown("kind of act", kind, [*KINDS, "intend", "cancel"])
    target["kind"], target["count"] = int(code), len(items)
    target["items"][: len(items)] = items


def encode_item(item: Item, domain: Domain) -> tuple[int | None, int]:
    name, word = key(item.slot), None if item.value is None else key(item.value)
    place = domain.places.get(name)
    if place is None:
        if not name and word == "dontcare":
            return NO_SLOT, DONTCARE
        return TYPE if name == "type" else None, UNKNOWN
    slot = domain.all_slots[place]
    if word is None:
        return place, NO_VALUE
    if word == "dontcare":
        return place, DONTCARE
    if word == "none" and slot.role == Role.NAME:
        return place, NO_NAME
    if name == "type" and word == key(domain.kind) and word not in slot.codes:
        return TYPE, UNKNOWN
    return place, slot.codes.get(word, UNKNOWN)


def decode(source: Record, domain: Domain, texts: Sequence[str] = ()) -> Act:
    """Read an `ACT` record. `texts` are the words that the domain lacks, by their `number`."""
    items = source["items"][: source["count"]].tolist()
    return Act(KIND_NAMES[source["kind"]], decode_items(items, domain, texts))


def decode_items(
    items: Sequence[Coded], domain: Domain, texts: Sequence[str] = ()
) -> tuple[Item, ...]:
    """Without any "nearest first", which only orders the rows of the range beside it."""
    return tuple(decode_item(each, domain, texts) for each in items if each[2] != Op.NEAREST)


def decode_item(item: Coded, domain: Domain, texts: Sequence[str] = ()) -> Item:
    value, place, op, _, number = item
    if place == TYPE:
        return Item("type", domain.kind)
    if place == TRANSACTION:
        return Item(domain.transactions[value].name)
    name, word = domain.all_slots[place].name if place >= 0 else "", _SPECIAL.get(value)
    if value >= 0:
        word = domain.all_slots[place].words[value]
    elif value == UNKNOWN and place >= len(domain.slots):  # a parameter that was given a bad value
        return Item(name, "?", op="!=")
    elif value == NUMBER and (kind := domain.all_slots[place].type) not in (None, "text"):
        word = write_parameter(str(kind), number)
    elif value == UNKNOWN or (value == NUMBER and place >= len(domain.slots)):
        word = texts[int(number)] if number < len(texts) else "?"
    elif value == NUMBER:
        name = domain.exact_slot(name)
        word = Op(op).name.lower() if op in ORDERS.values() else domain.numbers[name].write(number)
    return Item(name, word, op=_SIGNS.get(op))


def condition_text(items: Sequence[Coded], domain: Domain, texts: Sequence[str] = ()) -> str:
    """Such as "thai", "thai or greek" or ">=300 and <=500"."""
    value, place, op, _, _ = items[0]
    if len(items) == 1 and value >= 0 and op == Op.EQUAL:  # nearly always, so spare it the rest
        return domain.all_slots[place].words[value]
    decoded, is_list = decode_items(items, domain, texts), domain.all_slots[items[0][1]].members
    values = (" and " if is_list else " or ").join(str(i.value) for i in decoded if i.op == "=")
    others = (f"{'not ' if i.negated else i.op}{i.value}" for i in decoded if i.op != "=")
    return " and ".join(filter(None, (values, *others)))
