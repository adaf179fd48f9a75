"""The search of a domain's table. A query is a list of items, which must all be met."""

from gnnq.dialogue.acts import DONTCARE, NO_VALUE, NUMBER, Op, value_of
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.tables import Table, cell, has_member, rows_with

NO_HOLE = -2


@jit
def satisfies(ontology: Record, table: Table, row: int, item: Record) -> bool:
    """Whether a row meets one condition. A missing value meets none."""
    slot = ontology.slots[item.slot]
    if slot.is_list:
        is_present = cell(ontology, table, row, item.slot) < slot.present
        has = has_member(ontology, table, row, item.slot, item.value)
        return bool(is_present and has != (item.op == Op.NOT_EQUAL))
    first, low, high, hole = _span(ontology, table, item)
    return _is_within(table.cells[first + row], low, high, hole)


@jit
def _is_within(code: int, low: int, high: int, hole: int) -> bool:
    return (low <= code) & (code <= high) & (code != hole)


@jit
def _span(ontology: Record, table: Table, item: Record) -> tuple[int, int, int, int]:
    """A condition as a column of codes or ranks, and those it allows: low to high, but for one."""
    slot, op, value = ontology.slots[item.slot], item.op, 0 + item.value
    if value != NUMBER and op == Op.NOT_EQUAL:
        return slot.first_cell, 0, slot.present - 1, value
    if value != NUMBER:
        return slot.first_cell, value, value, NO_HOLE
    slot = ontology.slots[slot.exact]
    below, low, high, hole = (
        _count_below(table, slot, item.number),
        0,
        slot.num_numbers - 1,
        NO_HOLE,
    )
    is_met = below <= high and table.numbers[slot.first_number + below] == item.number
    is_equality = op == Op.EQUAL or op == Op.OR_EQUAL
    if is_equality or op == Op.AT_LEAST or op == Op.GREATER:
        low = below + int(is_met and op == Op.GREATER)
    if is_equality or op == Op.AT_MOST or op == Op.LESS:
        high = below - 1 + int(is_met and op != Op.LESS)
    if op == Op.NOT_EQUAL and is_met:
        hole = below
    return slot.first_rank, low, high, hole


@jit
def _count_below(table: Table, slot: Record, number: float) -> int:
    low, high = 0, slot.num_numbers
    while low < high:
        middle = (low + high) // 2
        is_below = table.numbers[slot.first_number + middle] < number
        low, high = (middle + 1, high) if is_below else (low, middle)
    return low


@jit
def next_wish(query: Record, start: int) -> int:
    """Where the wish that begins at `start` ends, with its alternatives."""
    stop = start + 1
    while stop < query.count and query.items[stop].op == Op.OR_EQUAL:
        stop += 1
    return stop


@jit
def meets_wish(ontology: Record, table: Table, row: int, query: Record, start: int) -> bool:
    for i in range(start, next_wish(query, start)):
        if query.items[i].value == DONTCARE or satisfies(ontology, table, row, query.items[i]):
            return True
    return False


@jit
def meets(ontology: Record, table: Table, row: int, query: Record) -> bool:
    for i in range(query.count):
        if query.items[i].op != Op.OR_EQUAL and not meets_wish(ontology, table, row, query, i):
            return False
    return True


@jit
def first_row_named(ontology: Record, table: Table, name: int) -> int:
    """The first row with this name, or -1."""
    start, stop = rows_with(ontology, table, ontology.name_slot, name)
    return int(table.postings[start]) if start < stop else -1


@jit
def search(ontology: Record, table: Table, query: Record) -> int:
    """Put the rows that meet `query` into `table.found`, in order, and count them."""
    rarest, first, count = -1, 0, ontology.num_rows
    for i in range(query.count):
        item = query.items[i]
        is_indexed = item.value >= 0 and item.op == Op.EQUAL and item.slot <= ontology.name_slot
        if is_indexed and next_wish(query, i) == i + 1:
            start, stop = rows_with(ontology, table, item.slot, item.value)
            if stop - start < count:
                rarest, first, count = i, start, stop - start
    for k in range(count if rarest < 0 else 0):
        table.found[k] = k
    for k in range(0 if rarest < 0 else count):
        table.found[k] = table.postings[first + k]
    for i in range(query.count):
        if i != rarest:
            count = narrow(ontology, table, count, query, i)
    return count


@jit
def narrow(ontology: Record, table: Table, count: int, query: Record, start: int) -> int:
    """Of the first `count` rows found, keep those that meet the wish that begins at `start`."""
    item, kept, found = query.items[start], 0, table.found
    if item.value == DONTCARE or item.op == Op.OR_EQUAL:
        return count
    if ontology.slots[item.slot].is_list or next_wish(query, start) > start + 1:
        for k in range(count):
            found[kept] = row = found[k]
            kept += int(meets_wish(ontology, table, row, query, start))
        return kept
    first, low, high, hole = _span(ontology, table, item)  # as `satisfies`, but worked out once
    for k in range(count):
        found[kept] = row = found[k]
        kept += int(_is_within(table.cells[first + row], low, high, hole))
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
