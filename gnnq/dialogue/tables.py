"""Domains as compiled code sees them: an `ONTOLOGY` for each, and one `Table` for all."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import NO_SLOT, NO_VALUE
from gnnq.dialogue.compiled import Array, Record, jit, record
from gnnq.domain.domain import MAX_SLOTS, Domain

SLOT = record(
    first_cell="i8",  # where its column starts in `Table.cells`
    first_word="i4",  # where its words start in `Table.starts`
    first_feature="i4",  # where its belief starts in the flat vector
    num_values="i4",  # how many the ontology lists
    present="i4",  # codes from here on mean "missing"
    yes="i4",
    no="i4",
)
ONTOLOGY = record(
    num_rows="i8",
    num_constraints="i8",  # the constraint slots come first
    name_slot="i8",
    num_informable="i8",  # slots from here on are details
    num_requestable="i8",
    near_slot="i8",  # the slot of SFRestaurants' request quirk, else NO_SLOT
    benchmark="u1",
    slots=(SLOT, MAX_SLOTS),
    request_order=("i2", MAX_SLOTS),
)


class Table(NamedTuple):
    """The entities of all domains, with an index from each word to the rows that have it."""

    cells: Array  # column after column
    starts: Array  # word w has the rows postings[starts[w]:starts[w + 1]]
    postings: Array
    found: Array  # the rows of the latest search
    tally: Array  # scratch, one zero for each word of the largest slot


_BUILT: WeakKeyDictionary[Domain, tuple[Array, Table]] = WeakKeyDictionary()


def tables_of(domain: Domain) -> tuple[Array, Table]:
    """The ontologies and the table of `domain`, built once."""
    if domain not in _BUILT:
        _BUILT[domain] = _build(domain)
    return _BUILT[domain]


def _build(domain: Domain) -> tuple[Array, Table]:
    ontologies = np.zeros(len(domain.parts), ONTOLOGY)
    counts, postings, first_cell, first_word = [], [], 0, 0
    for ontology, part in zip(ontologies, domain.parts, strict=True):
        _describe(part, ontology)
        for place, slot in enumerate(part.slots):
            ontology.slots[place].first_cell = first_cell
            ontology.slots[place].first_word = first_word
            first_cell += len(part)
            if place <= ontology.name_slot:
                counts.append(np.bincount(part.cells[:, place], minlength=len(slot.words)))
                postings.append(np.argsort(part.cells[:, place], kind="stable").astype(np.int32))
                first_word += len(slot.words)
    cells = [part.cells.ravel("F") for part in domain.parts]
    return ontologies, Table(
        cells=cells[0] if len(cells) == 1 else np.concatenate(cells),
        starts=np.concatenate([[0], *counts]).cumsum(),
        postings=np.concatenate(postings),
        found=np.zeros(max(map(len, domain.parts)), np.int32),
        tally=np.zeros(max(map(len, counts)), np.int32),
    )


def _describe(domain: Domain, ontology: Record) -> None:
    ontology.num_rows = len(domain)
    ontology.num_constraints = ontology.name_slot = len(domain.constraints)
    ontology.num_informable = len(domain.informable)
    ontology.num_requestable = len(domain.slots)
    ontology.benchmark = domain.is_benchmark
    ontology.near_slot = domain.places.get("near", NO_SLOT) if domain.is_benchmark else NO_SLOT
    places = {slot.name: place for place, slot in enumerate(domain.slots)}
    ontology.request_order[: len(places)] = [places[name] for name in domain.requestable]
    for slot, entry in zip(domain.slots, ontology.slots, strict=False):
        entry.num_values, entry.present = slot.size, slot.present
        entry.yes, entry.no = slot.yes_no or (NO_VALUE, NO_VALUE)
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
