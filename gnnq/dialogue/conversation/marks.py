"""Two bits for each row: whether the user has seen it, and whether they have refused it."""

from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.tables import Table, rows_with

SEEN, REFUSED = 1, 2
ROWS_PER_BYTE = 4


@jit
def marks_of(ontology: Record, marks: Array, row: int) -> int:
    place = ontology.first_row + row
    return int(marks[place // ROWS_PER_BYTE] >> 2 * (place % ROWS_PER_BYTE)) & (SEEN | REFUSED)


@jit
def mark(ontology: Record, marks: Array, row: int, flag: int, is_set: bool) -> None:
    place = ontology.first_row + row
    byte, bit = place // ROWS_PER_BYTE, flag << 2 * (place % ROWS_PER_BYTE)
    marks[byte] = (marks[byte] | bit) - (0 if is_set else bit)


@jit
def refuse_name(ontology: Record, table: Table, marks: Array, name: int, is_set: bool) -> None:
    start, stop = rows_with(ontology, table, ontology.name_slot, name)
    for i in range(start, stop):
        mark(ontology, marks, table.postings[i], REFUSED, is_set)
