"""Domains as compiled code sees them: an `ONTOLOGY` for each, and one `Table` for all."""

from enum import IntEnum
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import NO_SLOT, NO_VALUE
from gnnq.dialogue.compiled import Array, Record, jit, record
from gnnq.domain.domain import MAX_SLOTS, MAX_TRANSACTIONS, Domain, Slot

SLOT = record(
    first_cell="i8",  # where its column starts in `Table.cells`
    first_word="i4",  # where its words start in `Table.starts`
    first_feature="i4",  # where its belief starts in the flat vector
    num_values="i4",  # how many the ontology lists
    present="i4",  # codes from here on mean "missing"
    yes="i4",
    no="i4",
    exact="i4",  # the slot that its ranges come from, or else itself
    required="u1",
    is_list="u1",
    first_member="i4",  # for a list: where, in `Table.starts`, its words lead to their members
    first_rank="i8",  # for numbers: where the column of their ranks starts in `Table.cells`
    first_number="i8",  # where they start in `Table.numbers`
    num_numbers="i8",
)


class Need(IntEnum):
    """How a transaction needs a slot."""

    NOT = 0
    OPTIONALLY = 1
    OR_ANOTHER = 2
    ALWAYS = 3


TRANSACTION = record(read_back="u1", needs=("u1", MAX_SLOTS))
ONTOLOGY = record(
    first_row="i8",  # among the rows of all domains
    num_rows="i8",
    num_constraints="i8",  # the constraint slots come first
    name_slot="i8",
    num_informable="i8",  # slots from here on are details
    num_requestable="i8",  # slots from here on are parameters
    num_slots="i8",
    num_transactions="i8",
    near_slot="i8",  # the slot of SFRestaurants' request quirk, else NO_SLOT
    benchmark="u1",
    slots=(SLOT, MAX_SLOTS),
    request_order=("i2", MAX_SLOTS),
    transactions=(TRANSACTION, MAX_TRANSACTIONS),
)


class Table(NamedTuple):
    """The entities of all domains, with an index from each word to the rows that have it."""

    cells: Array  # column after column
    starts: Array  # word w has the rows postings[starts[w]:starts[w + 1]]
    postings: Array
    numbers: Array  # each column's different numbers, sorted
    found: Array  # the rows of the latest search
    tally: Array  # scratch, one zero for each word of the largest slot


_BUILT: WeakKeyDictionary[Domain, tuple[Array, Table]] = WeakKeyDictionary()


def tables_of(domain: Domain) -> tuple[Array, Table]:
    """The ontologies and the table of `domain`, built once."""
    if domain not in _BUILT:
        _BUILT[domain] = _build(domain)
    return _BUILT[domain]


class _Pile(list[Array]):
    """Arrays that are joined end to end."""

    size = 0

    def add(self, array: Array) -> int:
        """Returns where it will start."""
        self.append(array)
        self.size += len(array)
        return self.size - len(array)

    def joined(self, dtype: type) -> Array:
        return np.concatenate([np.zeros(0, dtype), *self], dtype=dtype)


def _build(domain: Domain) -> tuple[Array, Table]:
    ontologies = np.zeros(len(domain.parts), ONTOLOGY)
    ontologies["first_row"][1:] = np.cumsum([len(part) for part in domain.parts])[:-1]
    cells, counts, postings, numbers = _Pile(), _Pile(), _Pile(), _Pile()
    for ontology, part in zip(ontologies, domain.parts, strict=True):
        _describe(part, ontology)
        for place, slot in enumerate(part.slots):
            ontology.slots[place].first_cell = cells.add(part.cells[:, place])
            if place <= ontology.name_slot:
                words, rows = _occurrences(slot, part.cells[:, place])
                tally = np.bincount(words, minlength=len(slot.words))
                ontology.slots[place].first_word = counts.add(tally)
                postings.add(rows[np.argsort(words, kind="stable")])
        for slot, entry in zip(part.slots, ontology.slots, strict=False):
            if slot.members:
                entry.first_member = counts.add(np.array(list(map(len, slot.members))))
                postings.add(np.fromiter(chain.from_iterable(slot.members), np.int32))
            if slot.name in part.numbers and slot.name not in part.bins:
                distinct, ranks = _ranked(part.numbers[slot.name].cells)
                entry.first_rank, entry.first_number = cells.add(ranks), numbers.add(distinct)
                entry.num_numbers = len(distinct)
    return ontologies, Table(
        cells=cells.joined(np.int32),
        starts=np.append(0, counts.joined(np.int64).cumsum()),
        postings=postings.joined(np.int32),
        numbers=numbers.joined(np.float64),
        found=np.zeros(max(map(len, domain.parts)), np.int32),
        tally=np.zeros(max(map(len, counts)), np.int32),
    )


def _occurrences(slot: Slot, column: Array) -> tuple[Array, Array]:
    """Each word that occurs, and its row. In a column of lists, those are the members."""
    rows = np.arange(len(column), dtype=np.int32)
    if not slot.members:
        return column, rows
    listed = [slot.members[code] for code in column.tolist()]
    return np.fromiter(chain.from_iterable(listed), np.int32), rows.repeat(list(map(len, listed)))


def _ranked(cells: Array) -> tuple[Array, Array]:
    """The different numbers, and each cell's place among them. A missing one has -1."""
    distinct, ranks = np.unique(cells, return_inverse=True)
    return distinct[~np.isnan(distinct)], np.where(np.isnan(cells), -1, ranks).astype(np.int32)


def _describe(domain: Domain, ontology: Record) -> None:
    ontology.num_rows = len(domain)
    ontology.num_constraints = ontology.name_slot = len(domain.constraints)
    ontology.num_informable = len(domain.informable)
    ontology.num_requestable = len(domain.slots)
    ontology.benchmark = domain.is_benchmark
    ontology.near_slot = domain.places.get("near", NO_SLOT) if domain.is_benchmark else NO_SLOT
    ontology.num_slots = len(domain.all_slots)
    ontology.num_transactions = len(domain.transactions)
    places = {slot.name: place for place, slot in enumerate(domain.all_slots)}
    ontology.request_order[: len(domain.slots)] = [places[name] for name in domain.requestable]
    for slot, entry in zip(domain.all_slots, ontology.slots, strict=False):
        entry.num_values, entry.present = slot.size, slot.present
        entry.exact, entry.required = (
            places[domain.exact_slot(slot.name)],
            slot.name in domain.required,
        )
        entry.is_list = bool(slot.members)
        entry.yes, entry.no = slot.yes_no or (NO_VALUE, NO_VALUE)
    for transaction, entry in zip(domain.transactions, ontology.transactions, strict=False):
        needs = dict.fromkeys(transaction.parameters, Need.ALWAYS)
        needs |= dict.fromkeys(transaction.optional, Need.OPTIONALLY)
        needs |= dict.fromkeys(transaction.one_of, Need.OR_ANOTHER)
        entry.needs[[places[name] for name in needs]] = list(needs.values())
        entry.read_back = transaction.read_back
    first_feature = 0
    for name in domain.informable:
        ontology.slots[places[name]].first_feature = first_feature
        first_feature += domain.slot(name).size + 2


@jit
def cell(ontology: Record, table: Table, row: int, slot: int) -> int:
    return int(table.cells[ontology.slots[slot].first_cell + row])


@jit
def rows_with(ontology: Record, table: Table, slot: int, value: int) -> tuple[int, int]:
    """Where in `table.postings` the rows with this value are."""
    word = ontology.slots[slot].first_word + value
    return table.starts[word], table.starts[word + 1]


@jit
def has_member(ontology: Record, table: Table, row: int, slot: int, member: int) -> bool:
    word = ontology.slots[slot].first_member + cell(ontology, table, row, slot)
    for i in range(table.starts[word], table.starts[word + 1]):
        if table.postings[i] == member:
            return True
    return False


@jit
def rank_of(ontology: Record, table: Table, row: int, slot: int) -> int:
    """The place of the row's number among those of its column, or -1."""
    return int(table.cells[ontology.slots[ontology.slots[slot].exact].first_rank + row])
