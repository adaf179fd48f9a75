"""A domain as compiled code sees it, and the search of its table."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, value_of
from gnnq.dialogue.compiled import Array, Record, record, rule
from gnnq.domain.domain import MAX_SLOTS, Domain

SLOT = record(
    values="i4",  # how many the ontology lists
    present="i4",  # codes from here on mean "missing"
    first_word="i4",  # where its words start, in lists over all informable slots
    first_feature="i4",  # where its belief starts in the flat vector
    yes="i4",
    no="i4",
)
ONTOLOGY = record(
    constraints="i8",  # slots below this are constraint slots
    name="i8",
    informable="i8",  # slots from here on are details
    requestable="i8",
    near="i8",  # the slot of SFRestaurants' request quirk, else NO_SLOT
    benchmark="u1",
    slots=(SLOT, MAX_SLOTS),
    request_order=("i2", MAX_SLOTS),
)


class Table(NamedTuple):
    """The entities, with an index from each word to the rows that have it."""

    cells: Array  # [rows, slots]
    starts: Array  # word w has the rows postings[starts[w]:starts[w + 1]]
    postings: Array
    found: Array  # the rows of the latest search
    tally: Array  # scratch, one zero for each word of the largest slot


class Database(NamedTuple):
    ontology: Array  # one ONTOLOGY
    table: Table


_DATABASES: WeakKeyDictionary[Domain, Database] = WeakKeyDictionary()


def database(domain: Domain) -> Database:
    """The arrays for `domain`, built once."""
    if domain not in _DATABASES:
        _DATABASES[domain] = Database(_ontology(domain), _table(domain))
    return _DATABASES[domain]


def _ontology(domain: Domain) -> Array:
    array = np.zeros(1, ONTOLOGY)
    ontology, first_word, first_feature = array[0], 0, 0
    ontology.constraints = ontology.name = len(domain.constraints)
    ontology.informable, ontology.requestable = len(domain.informable), len(domain.slots)
    ontology.benchmark = domain.is_benchmark
    ontology.near = domain.places.get("near", NO_SLOT) if domain.is_benchmark else NO_SLOT
    places = {slot.name: place for place, slot in enumerate(domain.slots)}
    ontology.request_order[: len(places)] = [places[name] for name in domain.requestable]
    for slot, entry in zip(domain.slots, ontology.slots, strict=False):
        entry.values, entry.present, entry.first_word = slot.size, slot.present, first_word
        entry.yes, entry.no = slot.yes_no or (NO_VALUE, NO_VALUE)
        first_word += len(slot.words)
    for name in domain.informable:
        ontology.slots[places[name]].first_feature = first_feature
        first_feature += domain.slot(name).size + 2
    return array


def _table(domain: Domain) -> Table:
    searched = domain.slots[: len(domain.constraints) + 1]
    columns = np.ascontiguousarray(domain.cells[:, : len(searched)].T)
    counts = [
        np.bincount(c, minlength=len(s.words)) for s, c in zip(searched, columns, strict=True)
    ]
    return Table(
        cells=domain.cells,
        starts=np.concatenate([[0], *counts]).cumsum(),
        postings=np.argsort(columns, axis=1, kind="stable").astype(np.int32).ravel(),
        found=np.zeros(len(domain), np.int32),
        tally=np.zeros(max(map(len, counts)), np.int32),
    )


@rule
def rows_with(ontology: Record, table: Table, slot: int, value: int) -> tuple[int, int]:
    """Where in `table.postings` the rows with this value are."""
    word = ontology.slots[slot].first_word + value
    return table.starts[word], table.starts[word + 1]


@rule
def first_row_named(ontology: Record, table: Table, name: int) -> int:
    """The first row with this name, or -1."""
    start, stop = rows_with(ontology, table, ontology.name, name)
    return int(table.postings[start]) if start < stop else -1


@rule
def search(ontology: Record, table: Table, query: Record) -> int:
    """Put the rows that satisfy every item of `query` into `table.found`, and count them."""
    rarest, first, count = -1, 0, len(table.found)
    for i in range(query.count):
        if query.items[i].value != DONTCARE:
            start, stop = rows_with(ontology, table, query.items[i].slot, query.items[i].value)
            if stop - start < count:
                rarest, first, count = i, start, stop - start
    for k in range(count):
        table.found[k] = k if rarest < 0 else table.postings[first + k]
    for i in range(query.count):
        if i != rarest:
            count = narrow(table, count, query.items[i])
    return count


@rule
def narrow(table: Table, count: int, item: Record) -> int:
    """Of the first `count` rows found, keep those that satisfy `item`."""
    slot, value, kept = item.slot, item.value, 0
    if value == DONTCARE:
        return count
    for k in range(count):
        row = table.found[k]
        table.found[kept] = row
        kept += int(table.cells[row, slot] == value)
    return kept


@rule
def discriminable(ontology: Record, table: Table, query: Record, count: int) -> bool:
    """Whether a constraint slot that `query` leaves open tells the rows found apart."""
    for slot in range(ontology.constraints):
        if count > 1 and value_of(query, slot) == NO_VALUE:
            for k in range(1, count):
                if table.cells[table.found[k], slot] != table.cells[table.found[0], slot]:
                    return True
    return False
