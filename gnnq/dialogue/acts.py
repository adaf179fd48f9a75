"""Dialogue acts as integers: a kind and a list of items.

The same record serves as any short list of items: a goal's constraints, a query, an agenda.
"""

from enum import IntEnum

from gnnq.dialogue.compiled import Record, jit, record
from gnnq.dialogue.rng import below


class Kind(IntEnum):
    HELLO = 0
    THANKYOU = 1
    ACK = 2
    BYE = 3
    INFORM = 4
    REQUEST = 5
    REQALTS = 6
    REQMORE = 7
    CONFIRM = 8
    AFFIRM = 9
    NEGATE = 10
    DENY = 11
    REPEAT = 12
    NULL = 13
    SELECT = 14  # from here on, the system's alone
    PROPOSE = 15
    CALL = 16
    SUCCEEDED = 17
    FAILED = 18


USER_KINDS = 14


class Op(IntEnum):
    """How an item compares its slot with its value."""

    EQUAL = 0
    NOT_EQUAL = 1
    OR_EQUAL = 2  # in a query, an alternative to the item before
    LESS = 3
    AT_MOST = 4
    GREATER = 5
    AT_LEAST = 6
    NEAREST = 7  # from here on they order the rows, and rule out only those without a value
    LOWEST = 8
    HIGHEST = 9


# An item's slot is a place in `Domain.all_slots`, or:
NO_SLOT = -1  # as in inform(=dontcare)
TYPE = -2  # as in inform(type=restaurant)
TRANSACTION = -3  # its value is a place in `Domain.transactions`. With `!=`, it is cancelled
RECEIPT = -4  # a question about the last transaction that succeeded
TOPIC = -5  # the user names the domain; or the system asks which domain or transaction is meant

# An item's value is a place in `Slot.words`, or:
NO_VALUE = -1  # as in request(phone)
DONTCARE = -2
NO_NAME = -3  # as in inform(name=none)
UNKNOWN = -4  # a value that the slot does not have. `number` may tell the host which
NUMBER = -5  # the value is the item's `number`
ALL_MATCHES = -6  # as in name!=..., for the name of every row that meets the wishes

MAX_ITEMS = 200

# `kind` is that of an agenda's entry, or the range that a `NEAREST` number lies in.
ITEM = record(value="i4", slot="i2", op="u1", kind="u1", number="f8")
ACT = record(kind="i4", count="i4", items=(ITEM, MAX_ITEMS))
HYPOTHESIS = record(score="f8", act=ACT)


@jit
def begin(act: Record, kind: int) -> None:
    act.kind = kind
    act.count = 0


@jit
def add(act: Record, slot: int, value: int, op: int = Op.EQUAL.value) -> None:
    if act.count < MAX_ITEMS:
        item = act.items[act.count]
        item.slot, item.value, item.op, item.number = slot, value, op, 0.0
        act.count += 1


@jit
def append(act: Record, item: Record) -> None:
    if act.count < MAX_ITEMS:
        act.items[act.count] = item
        act.count += 1


@jit
def copy(source: Record, target: Record) -> None:
    target.kind, target.count = source.kind, source.count
    for i in range(source.count):
        target.items[i] = source.items[i]


@jit
def remove(act: Record, index: int) -> None:
    act.count -= 1
    for i in range(index, act.count):
        act.items[i] = act.items[i + 1]


@jit
def find(act: Record, slot: int, op: int = Op.EQUAL.value) -> int:
    """The index of the first item on `slot`, or -1."""
    for i in range(act.count):
        if act.items[i].slot == slot and act.items[i].op == op:
            return i
    return -1


@jit
def value_of(act: Record, slot: int, op: int = Op.EQUAL.value) -> int:
    index = find(act, slot, op)
    return int(act.items[index].value) if index >= 0 else NO_VALUE


@jit
def discard(act: Record, slot: int, op: int = Op.EQUAL.value) -> None:
    index = find(act, slot, op)
    if index >= 0:
        remove(act, index)


@jit
def position(act: Record, slot: int, value: int, op: int = Op.EQUAL.value) -> int:
    """The index of the first item that is exactly this one, or -1."""
    for i in range(act.count):
        item = act.items[i]
        if item.slot == slot and item.value == value and item.op == op:
            return i
    return -1


@jit
def same_item(one: Record, other: Record) -> bool:
    is_alike = one.slot == other.slot and one.op == other.op
    return bool(is_alike and one.value == other.value and one.number == other.number)


@jit
def contains(act: Record, item: Record) -> bool:
    for i in range(act.count):  # noqa: SIM110
        if same_item(act.items[i], item):
            return True
    return False


@jit
def equal(one: Record, other: Record) -> bool:
    """Whether two acts are the same but for the order of their items."""
    if one.kind != other.kind or one.count != other.count:
        return False
    for i in range(one.count):
        if not (contains(other, one.items[i]) and contains(one, other.items[i])):
            return False
    return True


@jit
def shuffle(act: Record, count: int, rng: Record) -> None:
    """Keep `count` of the items, chosen and ordered at random."""
    for i in range(count):
        one, other = act.items[i], act.items[i + below(rng, act.count - i)]
        one.slot, other.slot = other.slot, one.slot
        one.value, other.value = other.value, one.value
    act.count = count


@jit
def keep_random(act: Record, most: int, rng: Record) -> None:
    if act.count > most:
        shuffle(act, most, rng)


@jit
def is_none_act(act: Record) -> bool:
    """Whether a system act says that nothing, or nothing more, was found."""
    return bool(act.kind == Kind.INFORM and act.count > 0 and act.items[0].value == NO_NAME)


@jit
def is_no_more(act: Record) -> bool:
    is_about_names = act.count > 1 and act.items[1].slot == act.items[0].slot
    return is_none_act(act) and bool(is_about_names and act.items[1].op == Op.NOT_EQUAL)


@jit
def offered_name(act: Record, name_slot: int) -> int:
    """The entity that a system act offers or answers about, or `NO_VALUE`."""
    if act.kind == Kind.INFORM and act.count > 0 and act.items[0].slot == name_slot:
        return max(int(act.items[0].value), NO_VALUE)
    return NO_VALUE
