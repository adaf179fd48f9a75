"""The system's `inform` acts: offers, answers, "no match" and "nothing more"."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_NAME, NO_VALUE, Kind, Op
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.rng import below
from gnnq.dialogue.search import first_row_named, search
from gnnq.dialogue.state import concrete_count, was_offered
from gnnq.dialogue.tables import Table, cell

MAX_INFORM_SLOTS = 5
MAX_LISTED = 66  # names in a no-more act


@jit
def begin_inform(ontology: Record, frame: Record, name: int) -> None:
    acts.begin(frame.spoken, Kind.INFORM)
    acts.add(frame.spoken, ontology.name_slot, name)


@jit
def _some_accepted(frame: Record) -> Record:
    acts.copy(frame.accepted, frame.scratch)
    acts.keep_random(frame.scratch, MAX_INFORM_SLOTS, frame.rng)
    return frame.scratch


@jit
def _match(ontology: Record, table: Table, frame: Record, k: int, count: int) -> int:
    """The kth row found, asked for in order. Rows come shuffled if nothing constrains them."""
    if count == ontology.num_rows and concrete_count(frame) == 0:
        other = k + below(frame.rng, count - k)
        table.found[k], table.found[other] = table.found[other], table.found[k]
    return int(table.found[k])


@jit
def _offer(ontology: Record, table: Table, frame: Record, row: int) -> None:
    begin_inform(ontology, frame, cell(ontology, table, row, ontology.name_slot))
    stated = _some_accepted(frame)
    for i in range(stated.count):
        slot = stated.items[i].slot
        if ontology.slots[slot].is_list:  # this user knows only single values
            acts.append(frame.spoken, stated.items[i])
        elif cell(ontology, table, row, slot) < ontology.slots[slot].present:
            acts.add(frame.spoken, slot, cell(ontology, table, row, slot))


@jit
def _no_match(ontology: Record, frame: Record, query: Record) -> None:
    begin_inform(ontology, frame, NO_NAME)
    for i in range(query.count):
        if query.items[i].value != DONTCARE:
            acts.append(frame.spoken, query.items[i])


@jit
def offer_match(ontology: Record, table: Table, frame: Record, query: Record, keep: bool) -> None:
    """Offer the first match of `query`, or with `keep` the one last offered if it still matches."""
    count = search(ontology, table, query)
    if count == 0:
        _no_match(ontology, frame, query)
        return
    row = _match(ontology, table, frame, 0, count)
    if keep and frame.last_offered != NO_VALUE:
        for k in range(count):
            candidate = row if k == 0 else _match(ontology, table, frame, k, count)
            if cell(ontology, table, candidate, ontology.name_slot) == frame.last_offered:
                row = candidate
                break
    _offer(ontology, table, frame, row)


@jit
def offer_alternative(ontology: Record, table: Table, frame: Record) -> None:
    """Offer the first match that has not been offered, or say that there is none."""
    count = search(ontology, table, frame.accepted)
    if count == 0:
        _no_match(ontology, frame, frame.accepted)
        return
    for k in range(count):
        row = _match(ontology, table, frame, k, count)
        if not was_offered(frame, cell(ontology, table, row, ontology.name_slot)):
            _offer(ontology, table, frame, row)
            return
    begin_inform(ontology, frame, NO_NAME)
    for k in range(min(count, MAX_LISTED)):
        acts.add(
            frame.spoken,
            ontology.name_slot,
            cell(ontology, table, table.found[k], ontology.name_slot),
            Op.NOT_EQUAL.value,
        )
    stated = _some_accepted(frame)
    for i in range(stated.count):
        acts.append(frame.spoken, stated.items[i])


@jit
def answer_about(ontology: Record, table: Table, frame: Record, row: int) -> None:
    """State the row's values for the asked slots, or one at random if none is asked."""
    asked = frame.scratch
    asked.count = 0
    for i in range(ontology.num_requestable):
        if frame.requested[ontology.request_order[i]] > 0.5:
            acts.add(asked, ontology.request_order[i], NO_VALUE)
    acts.keep_random(asked, MAX_INFORM_SLOTS, frame.rng)
    if asked.count == 0:
        other = below(frame.rng, ontology.num_requestable - 1)
        acts.add(asked, other + int(other >= ontology.name_slot), NO_VALUE)
    begin_inform(ontology, frame, cell(ontology, table, row, ontology.name_slot))
    for i in range(asked.count):
        slot = asked.items[i].slot
        if slot != ontology.name_slot:
            acts.add(frame.spoken, slot, cell(ontology, table, row, slot))


@jit
def believed_name(ontology: Record, frame: Record) -> int:
    """The top entry of the belief in `name`, or `NO_VALUE` if that is "not mentioned"."""
    known = frame.slots[ontology.name_slot]
    return int(known.v1) if known.p1 >= known.none else NO_VALUE


@jit
def answer_by_name(ontology: Record, table: Table, frame: Record) -> None:
    """Answer about the entity that the user named, else the last offered, else a random one."""
    name = believed_name(ontology, frame)
    if name == NO_VALUE:
        name = frame.last_offered
    if name < 0:
        name = _random_name(ontology, table, frame, name == NO_VALUE)
    row = first_row_named(ontology, table, name)
    if row >= 0:
        answer_about(ontology, table, frame, row)
    else:
        begin_inform(ontology, frame, NO_NAME)
        acts.add(frame.spoken, ontology.name_slot, name)


@jit
def _random_name(ontology: Record, table: Table, frame: Record, each_once: bool) -> int:
    """The name of a random row. With `each_once`, a name with several rows is no likelier."""
    for _ in range(100):
        row = below(frame.rng, ontology.num_rows)
        name = int(cell(ontology, table, row, ontology.name_slot))
        if not each_once or first_row_named(ontology, table, name) == row:
            break
    return name
