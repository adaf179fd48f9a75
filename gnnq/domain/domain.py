"""A domain: its slots, their values and a table of entities, held as integer codes."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from gnnq.domain.numbers import Bins, Numbers, infer_numbers
from gnnq.errors import GnnqError

MAX_CONSTRAINTS = 64
MAX_INFORMABLE = MAX_CONSTRAINTS + 8
MAX_SLOTS = 128
MAX_ROWS = 1_000_000
MAX_DOMAINS = 64
MAX_TRANSACTIONS = 8  # in each domain

NOT_AVAILABLE = "not available"
MISSING = (NOT_AVAILABLE, "")

BENCHMARK = {
    "CamRestaurants": "fac9bfbee62641f4",
    "SFRestaurants": "bbbff6468696cb95",
    "Laptops11": "943d40b63a51b739",
}
"""The fingerprints of the three domains that follow the benchmark's goal rule and quirks."""


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """The form in which names and values are compared: case, spacing and a full stop aside."""
    folded = unicodedata.normalize("NFKC", text).replace("_", " ").casefold()
    return " ".join(folded.split()).removesuffix(".")


class Role(IntEnum):
    """What a slot is for. Users can ask about all of them."""

    CONSTRAINT = 0  # goals constrain it and the system asks about it
    NAME = 1
    INFORMABLE = 2  # tracked, but never part of a search
    DETAIL = 3
    PARAMETER = 4  # of a transaction, and no column of the table


@dataclass(frozen=True)
class Slot:
    """A column of the table. A value's code is its place in `words`.

    `words` holds the ontology's `size` values, then those that only the table has, and from
    `present` on the spellings of a missing value. In a column of lists, the values are the members,
    each cell with several is one more word, and `members` has each word's codes. A parameter
    has a `type`, unless it is a choice among its words.
    """

    name: str
    role: Role
    words: tuple[str, ...] = field(repr=False)
    size: int
    present: int
    members: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    type: str | None = None

    @property
    def values(self) -> tuple[str, ...]:
        return self.words[: self.size]

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each word's code, by its `key`."""
        return {key(word): code for code, word in reversed(list(enumerate(self.words)))}

    @cached_property
    def yes_no(self) -> tuple[int, int] | None:
        """The codes that a bare "yes" and "no" stand for, if the slot is binary."""
        if self.role in (Role.CONSTRAINT, Role.PARAMETER) and self.size == 2:
            for yes, no in (("1", "0"), ("yes", "no")):
                if {yes, no} == set(self.values):
                    return self.codes[yes], self.codes[no]
        return None


@dataclass(frozen=True)
class Transaction:
    """Something that the host does for the user, such as a booking.

    Attributes:
        name: What it is called.
        parameters: The names of its parameters.
        optional: Those that may be left out.
        one_of: Those of which at least one is needed.
        read_back: Whether it is always read back to the user first.
    """

    name: str
    parameters: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()
    read_back: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Domain:
    """What a dialogue is about. Get one from `gnnq.load_domain`.

    Attributes:
        name: The domain's name.
        kind: What an entity is called, such as "restaurant".
        slots: The constraint slots in alphabetical order, `name`, other informable slots, details.
        cells: The table as codes, `[rows, slots]`.
        requestable: All slots' names, in the order of the source.
        informable: The names of the slots that have a belief, in the order of the source.
        synonyms: For typed chat, `{slot: {value: other ways to say it}}`.
        aliases: For typed chat, `{slot: other names for it}`.
        bins: The constraint slots whose values are ranges.
        numbers: The values of the slots that hold numbers, times or dates, to compare them by.
        required: The constraint slots that are asked about before any offer.
        name_column: The heading under which the table has the names.
        transactions: What can be done with an entity. With no rows, the domain is a form.
        parameters: Those of all its transactions.
        domains: If it is made of several domains, those. It then has no slots of its own.
        links: For a slot such as `taxi.destination`, those whose value it may take over.
    """

    name: str
    kind: str
    slots: tuple[Slot, ...]
    cells: NDArray[np.int32]
    requestable: tuple[str, ...]
    informable: tuple[str, ...]
    synonyms: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    bins: Mapping[str, Bins] = field(default_factory=dict)
    numbers: Mapping[str, Numbers] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    name_column: str = "name"
    transactions: tuple[Transaction, ...] = ()
    parameters: tuple[Slot, ...] = ()
    domains: Mapping[str, "Domain"] = field(default_factory=dict)
    links: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def from_columns(
        cls,
        name: str,
        kind: str,
        columns: Mapping[str, Sequence[str]],
        informable: Mapping[str, Sequence[str]],
        constraints: Sequence[str],
        numbers: Mapping[str, Numbers] | None = None,
    ) -> "Domain":
        """Encode tidy text `columns`. `informable` lists the values of `name` and `constraints`.

        Left out, `numbers` are read from the text, with a point as the decimal mark.
        """
        check_size(name, len(columns["name"]), len(columns), len(constraints), len(informable))
        roles = dict.fromkeys(sorted(constraints), Role.CONSTRAINT) | {"name": Role.NAME}
        roles |= {slot: Role.INFORMABLE for slot in informable if slot not in roles}
        roles |= {slot: Role.DETAIL for slot in columns if slot not in roles}
        cells = np.empty((len(columns["name"]), len(roles)), np.int32, order="F")
        slots = []
        for place, (slot, role) in enumerate(roles.items()):
            values = dict.fromkeys(informable.get(slot, ()))
            if role != Role.DETAIL and not values:
                raise GnnqError(f"{name}: slot {slot!r} has no values. Fill it in or leave it out.")
            present = [
                word for word in values | dict.fromkeys(columns[slot]) if word not in MISSING
            ]
            codes = {word: code for code, word in enumerate([*present, *MISSING])}
            cells[:, place] = np.fromiter(map(codes.__getitem__, columns[slot]), np.int32)
            slots.append(Slot(slot, role, tuple(codes), len(values), len(present)))
        if numbers is None:
            numbers = {
                slot.name: found
                for slot, column in zip(slots, cells.T, strict=True)
                if slot.role != Role.NAME
                and (found := infer_numbers(slot.words[: slot.present], column))
            }
        names = tuple(columns), tuple(informable)
        return cls(name, kind, tuple(slots), cells, *names, numbers=numbers)

    @classmethod
    def joined(cls, name: str, domains: Mapping[str, "Domain"]) -> "Domain":
        """Several domains as one."""
        return cls(name, "item", (), np.zeros((0, 0), np.int32), (), (), domains=dict(domains))

    @cached_property
    def parts(self) -> tuple["Domain", ...]:
        """The domains that it is made of, each with a frame in the state. Usually only itself."""
        return tuple(self.domains.values()) or (self,)

    @cached_property
    def is_task(self) -> bool:
        """Whether it is more than the search of one table."""
        return bool(self.domains or self.transactions)

    @cached_property
    def all_slots(self) -> tuple[Slot, ...]:
        return self.slots + self.parameters

    @cached_property
    def constraints(self) -> tuple[str, ...]:
        """The names of the constraint slots, one for each S-node of the graph."""
        return tuple(slot.name for slot in self.slots if slot.role == Role.CONSTRAINT)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each slot's place in `all_slots`, by the `key` of its name."""
        places = {key(slot.name): place for place, slot in enumerate(self.all_slots)}
        return {key(self.name_column): places["name"]} | places if len(self) else places

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that shapes a simulated dialogue."""
        slots = [(slot.name, slot.role, slot.words, slot.size) for slot in self.slots]
        digest = hashlib.sha256(json.dumps([slots, self.requestable, self.informable]).encode())
        if extras := [*self.required, *(slot.members for slot in self.slots if slot.members)]:
            digest.update(json.dumps(extras).encode())
        if self.is_task:
            parts = {name: each.fingerprint for name, each in self.domains.items()}
            types = [(each.name, each.type, each.words) for each in self.parameters]
            tasks = [parts, dict(self.links), types, list(map(astuple, self.transactions))]
            digest.update(json.dumps(tasks).encode())
        digest.update(self.cells.astype("<i4").tobytes())
        return digest.hexdigest()[:16]

    @property
    def is_benchmark(self) -> bool:
        return self.fingerprint in BENCHMARK.values()

    def slot(self, name: str) -> Slot:
        return self.all_slots[self.places[key(name)]]

    def exact_slot(self, name: str) -> str:
        """The column that a slot of ranges comes from. Any other slot is its own."""
        return self.bins[name].source if name in self.bins else name

    def record(self, row: int) -> dict[str, str]:
        """One entity, as `{slot: value}`."""
        cells = zip(self.slots, self.cells[row].tolist(), strict=True)
        words = {slot.name: slot.words[code] for slot, code in cells}
        return {name: words[name] for name in self.requestable}

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        if self.domains:
            return f"Domain({self.name!r}, domains={list(self.domains)})"
        return f"Domain({self.name!r}, rows={len(self)}, constraints={list(self.constraints)})"


def check_size(name: str, rows: int, slots: int, constraints: int = 1, informable: int = 1) -> None:
    """Refuse a domain that is empty, or too large for the compiled code's records."""
    for what, count, most in (
        ("rows", rows, MAX_ROWS),
        ("columns", slots, MAX_SLOTS),
        ("constraint slots", constraints, MAX_CONSTRAINTS),
        ("informable slots", informable, MAX_INFORMABLE),
    ):
        if count == 0:
            raise GnnqError(f"{name} has no {what}.")
        if count > most:
            raise GnnqError(f"{name} has more than {most:,} {what}, which is the limit.")
