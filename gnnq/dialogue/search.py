"""The search of a domain's table."""

from gnnq.dialogue.acts import DONTCARE, NO_VALUE, Op, value_of
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.tables import Table, cell, rows_with


@jit
def satisfies(ontology: Record, table: Table, row: int, item: Record) -> bool:
    """Whether a row meets one condition. A missing value meets none."""
    value = cell(ontology, table, row, item.slot)
    if item.op == Op.EQUAL:
        return bool(value == item.value)
    return bool(value != item.value and value < ontology.slots[item.slot].present)


@jit
def first_row_named(ontology: Record, table: Table, name: int) -> int:
    """The first row with this name, or -1."""
    start, stop = rows_with(ontology, table, ontology.name_slot, name)
    return int(table.postings[start]) if start < stop else -1


@jit
def search(ontology: Record, table: Table, query: Record) -> int:
    """Put the rows that satisfy every item of `query` into `table.found`, and count them."""
    rarest, first, count = -1, 0, ontology.num_rows
    for i in range(query.count):
        if query.items[i].value != DONTCARE and query.items[i].op == Op.EQUAL:
            start, stop = rows_with(ontology, table, query.items[i].slot, query.items[i].value)
            if stop - start < count:
                rarest, first, count = i, start, stop - start
    for k in range(count):
        table.found[k] = k if rarest < 0 else table.postings[first + k]
    for i in range(query.count):
        if i != rarest:
            count = narrow(ontology, table, count, query.items[i])
    return count


@jit
def narrow(ontology: Record, table: Table, count: int, item: Record) -> int:
    """Of the first `count` rows found, keep those that satisfy `item`."""
    if item.value == DONTCARE:
        return count
    kept = 0
    for k in range(count):
        row = table.found[k]
        table.found[kept] = row
        kept += int(satisfies(ontology, table, row, item))
    return kept


@jit
def discriminable(ontology: Record, table: Table, query: Record, count: int) -> bool:
    """Whether a constraint slot that `query` leaves open tells the rows found apart."""
    for slot in range(ontology.num_constraints):
        if count > 1 and value_of(query, slot) == NO_VALUE:
            for k in range(1, count):
                if cell(ontology, table, table.found[k], slot) != cell(
                    ontology, table, table.found[0], slot
                ):
                    return True
    return False
