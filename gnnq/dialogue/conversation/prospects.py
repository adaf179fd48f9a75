"""The accepted wishes, and what the table has for them: the matches, and which to offer."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import MAX_ITEMS, NUMBER, Op
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.conditions import append_terms
from gnnq.dialogue.conversation.marks import REFUSED, SEEN, marks_of
from gnnq.dialogue.search import meets, meets_wish, search
from gnnq.dialogue.state import COMPOUND
from gnnq.dialogue.survey import measure_spread
from gnnq.dialogue.tables import Table, rank_of

GLANCE = 100  # the first rows, which often spare a search of all
MAX_WISHES = MAX_ITEMS - 8  # an act that states them all has a few more items


@jit
def append_wishes(ontology: Record, frame: Record, slot: int, query: Record) -> None:
    """The slot's top condition as part of a query, in which its values are alternatives."""
    start = query.count
    append_terms(frame, slot, 0 + frame.slots[slot].v1, query)
    equalities = start
    for i in range(start, 0 if ontology.slots[slot].is_list else query.count):
        if query.items[i].op == Op.EQUAL:
            _swap(query.items[i], query.items[equalities])
            query.items[equalities].op = Op.EQUAL if equalities == start else Op.OR_EQUAL
            equalities += 1


@jit
def _swap(one: Record, other: Record) -> None:
    one.op, other.op = other.op, one.op
    one.value, other.value = other.value, one.value
    one.number, other.number = other.number, one.number


@jit
def accept_wishes(ontology: Record, frame: Record) -> None:
    """List them in `frame.accepted`, and note whether they have changed."""
    query = frame.scratch
    acts.begin(query, frame.accepted.kind)
    for slot in range(ontology.num_requestable):
        is_searched = slot < ontology.num_constraints or frame.slots[slot].v1 >= COMPOUND
        if is_searched and is_accepted(ontology, frame, slot):
            append_wishes(ontology, frame, slot, query)
    frame.overflowed |= query.count > MAX_WISHES
    frame.search_changed = not acts.equal(query, frame.accepted)
    if frame.search_changed:
        acts.copy(query, frame.accepted)
        frame.surveyed, frame.is_new_search = 0, 1


@jit
def is_match(ontology: Record, table: Table, frame: Record, marks: Array, row: int) -> bool:
    is_open = row >= 0 and not marks_of(ontology, marks, row) & REFUSED
    return is_open and meets(ontology, table, row, frame.accepted)


@jit
def look_ahead(ontology: Record, table: Table, frame: Record, marks: Array) -> None:
    """Search once, for all that this turn's mask, features and act may need."""
    if frame.surveyed:
        return
    frame.surveyed = 1
    found = search(ontology, table, frame.accepted)
    frame.matches = count = _drop_refused(ontology, table, frame, marks, found)
    frame.offer_matches = is_match(ontology, table, frame, marks, 0 + frame.subject)
    _choose_rows(ontology, table, frame, marks, count)
    frame.unoffered, frame.discriminable = frame.next_row >= 0, 0
    for slot in range(ontology.num_requestable):
        known = frame.slots[slot]
        known.blocks = known.unmet = 0
        if slot < ontology.num_constraints:
            measure_spread(ontology, table, known, slot, count, frame.best_row)
            frame.discriminable |= known.entropy > 0 and not is_accepted(ontology, frame, slot)
    frame.slots[ontology.name_slot].blocks = count == 0 and found > 0
    for i in range(frame.accepted.count):
        slot = frame.accepted.items[i].slot
        if frame.subject >= 0 and frame.accepted.items[i].op != Op.OR_EQUAL:
            is_met = meets_wish(ontology, table, 0 + frame.subject, frame.accepted, i)
            frame.slots[slot].unmet |= not is_met
        if count == 0 and (i == 0 or frame.accepted.items[i - 1].slot != slot):
            frame.slots[slot].blocks = _matches_without(ontology, table, frame, marks, slot)


@jit
def _matches_without(
    ontology: Record, table: Table, frame: Record, marks: Array, slot: int
) -> bool:
    query = frame.scratch
    query.count = 0
    for i in range(frame.accepted.count):
        if frame.accepted.items[i].slot != slot:
            acts.append(query, frame.accepted.items[i])
    for row in range(min(ontology.num_rows, GLANCE)):
        if not marks_of(ontology, marks, row) & REFUSED and meets(ontology, table, row, query):
            return True
    return _drop_refused(ontology, table, frame, marks, search(ontology, table, query)) > 0


@jit
def _drop_refused(ontology: Record, table: Table, frame: Record, marks: Array, count: int) -> int:
    if not frame.has_refusals:
        return count
    kept = 0
    for k in range(count):
        table.found[kept] = row = table.found[k]
        kept += int(not marks_of(ontology, marks, row) & REFUSED)
    return kept


@jit
def _choose_rows(ontology: Record, table: Table, frame: Record, marks: Array, count: int) -> None:
    """The subject stays on offer while it matches, unless a new search asks for an order."""
    orders, best, unseen = _list_orders(frame), -1, -1
    for k in range(count):
        row = 0 + table.found[k]
        if unseen < 0 or _comes_before(ontology, table, orders, row, unseen):
            if best < 0 or _comes_before(ontology, table, orders, row, best):
                best = row
            if not marks_of(ontology, marks, row) & SEEN:
                unseen = row
        if unseen >= 0 and orders.count == 0:
            best = unseen
            break
    stays = frame.offer_matches and not (orders.count > 0 and frame.is_new_search)
    frame.best_row, frame.next_row = frame.subject if stays else best, unseen


@jit
def _list_orders(frame: Record) -> Record:
    """The wishes for an order, the latest first, in `frame.scratch`."""
    orders = frame.scratch
    orders.count = 0
    for i in range(frame.accepted.count):
        item, place = frame.accepted.items[i], orders.count
        if item.value == NUMBER and item.op >= Op.NEAREST.value:
            while place > 0 and _priority(frame, orders.items[place - 1]) < _priority(frame, item):
                orders.items[place] = orders.items[place - 1]
                place -= 1
            orders.items[place] = item
            orders.count += 1
    return orders


@jit
def _priority(frame: Record, order: Record) -> int:
    return int(2 * frame.slots[order.slot].said_at + (order.op != Op.NEAREST))


@jit
def _comes_before(ontology: Record, table: Table, orders: Record, row: int, other: int) -> bool:
    for i in range(orders.count):
        ours = _order_key(ontology, table, orders.items[i], row)
        theirs = _order_key(ontology, table, orders.items[i], other)
        if ours != theirs:
            return ours < theirs
    return False


@jit
def _order_key(ontology: Record, table: Table, order: Record, row: int) -> float:
    rank = rank_of(ontology, table, row, order.slot)
    if order.op != Op.NEAREST:
        return 1.0 * (rank if order.op == Op.LOWEST else -rank)
    first = ontology.slots[ontology.slots[order.slot].exact].first_number
    return float(abs(table.numbers[first + rank] - order.number))
