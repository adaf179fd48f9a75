"""Acts as text, in PyDial's notation: `inform(food="thai",name!="the gandhi")`."""

import functools
import re
from typing import NamedTuple

from gnnq.dialogue.acts import (
    DONTCARE,
    MAX_ITEMS,
    NO_NAME,
    NO_SLOT,
    NO_VALUE,
    TYPE,
    UNKNOWN,
    Kind,
)
from gnnq.dialogue.compiled import Record
from gnnq.domain.domain import Domain, Role, key
from gnnq.errors import GnnqError, unknown

MAX_ACT_LENGTH = 100_000
KINDS = {kind.name.lower(): kind for kind in Kind}
KIND_NAMES = tuple(KINDS)

_ACT = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_ITEM = re.compile(
    r"""(?P<slot>[^=!,"'()]*+)
        (?: (?P<sign>!?=) \s*+
            (?: "(?P<double>(?:[^"\\]|\\.)*+)" | '(?P<single>(?:[^'\\]|\\.)*+)'
              | (?P<plain>[^,"'=][^,"=]*+) ) \s*+ )?
        (?:,|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\([\\"'])""")


class Item(NamedTuple):
    """`slot=value`, `slot!=value`, a bare `slot`, or `=dontcare` with an empty slot."""

    slot: str
    value: str | None = None
    negated: bool = False

    def __str__(self) -> str:
        if self.value is None:
            return self.slot
        quoted = str(self.value).replace("\\", "\\\\").replace('"', '\\"')
        return f'{self.slot}{"!=" if self.negated else "="}"{quoted}"'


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
        items.append(Item(item["slot"].strip(), value, item["sign"] == "!="))
        at = item.end()
    return Act(match[1].lower(), tuple(items))


def _malformed(text: str) -> GnnqError:
    return GnnqError(
        f'Malformed act {text[:80]!r}. An act looks like inform(food="thai",area=north).'
    )


def encode(act: Act, domain: Domain, target: Record) -> list[Item]:
    """Write `act` to an `ACT` record, and return the items that the domain does not know."""
    kind = KINDS.get("null" if act.kind == "silence" else act.kind)
    if kind is None:
        raise unknown("kind of act", act.kind, KINDS)
    coded, strange = [], list(act.items[MAX_ITEMS:])
    for item in act.items[:MAX_ITEMS]:
        slot, value = _encode_item(item, domain)
        if slot is None or (value == UNKNOWN and slot != TYPE):
            strange.append(item)
        if slot is not None:
            coded.append((value, slot, item.negated, 0))
    target["kind"], target["count"] = kind, len(coded)
    target["items"][: len(coded)] = coded
    return strange


def _encode_item(item: Item, domain: Domain) -> tuple[int | None, int]:
    name, word = key(item.slot), None if item.value is None else key(item.value)
    place = domain.places.get(name)
    if place is None:
        if not name and word == "dontcare":
            return NO_SLOT, DONTCARE
        return TYPE if name == "type" else None, UNKNOWN
    slot = domain.slots[place]
    if word is None:
        return place, NO_VALUE
    if word == "dontcare":
        return place, DONTCARE
    if word == "none" and slot.role == Role.NAME:
        return place, NO_NAME
    if name == "type" and word == key(domain.kind) and word not in slot.codes:
        return TYPE, UNKNOWN
    return place, slot.codes.get(word, UNKNOWN)


def decode(source: Record, domain: Domain) -> Act:
    """Read an `ACT` record."""
    items = source["items"][: source["count"]].tolist()
    decoded = (decode_item(slot, value, negated, domain) for value, slot, negated, _ in items)
    return Act(KIND_NAMES[source["kind"]], tuple(decoded))


def decode_item(slot: int, value: int, negated: int, domain: Domain) -> Item:
    if slot == TYPE:
        return Item("type", domain.kind)
    special = {NO_VALUE: None, DONTCARE: "dontcare", NO_NAME: "none", UNKNOWN: "?"}
    word = special[value] if value < 0 else domain.slots[slot].words[value]
    return Item("" if slot == NO_SLOT else domain.slots[slot].name, word, bool(negated))
