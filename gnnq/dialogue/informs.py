"""The system's `inform` acts: offers, answers, "no match" and "nothing more"."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, MAX_ITEMS, NO_NAME, NO_VALUE, Kind
from gnnq.dialogue.chance import below
from gnnq.dialogue.compiled import Record, rule
from gnnq.dialogue.lookup import Table, first_row_named, search
from gnnq.dialogue.state import concrete_count, was_offered

MAX_INFORM_SLOTS = 5


@rule
def _begin_inform(ontology: Record, state: Record, name: int) -> None:
    acts.begin(state.spoken, Kind.INFORM)
    acts.add(state.spoken, ontology.name, name)


@rule
def _some_accepted(state: Record) -> Record:
    acts.copy(state.accepted, state.scratch)
    acts.keep_random(state.scratch, MAX_INFORM_SLOTS, state.rng)
    return state.scratch


@rule
def _match(table: Table, state: Record, k: int, count: int) -> int:
    """The kth row found, asked for in order. Rows come shuffled if nothing constrains them."""
    if count == len(table.found) and concrete_count(state) == 0:
        other = k + below(state.rng, count - k)
        table.found[k], table.found[other] = table.found[other], table.found[k]
    return int(table.found[k])


@rule
def _offer(ontology: Record, table: Table, state: Record, row: int) -> None:
    _begin_inform(ontology, state, table.cells[row, ontology.name])
    stated = _some_accepted(state)
    for i in range(stated.count):
        slot = stated.items[i].slot
        if table.cells[row, slot] < ontology.slots[slot].present:
            acts.add(state.spoken, slot, table.cells[row, slot])


@rule
def _no_match(ontology: Record, state: Record, query: Record) -> None:
    _begin_inform(ontology, state, NO_NAME)
    for i in range(query.count):
        if query.items[i].value != DONTCARE:
            acts.append(state.spoken, query.items[i])


@rule
def offer_match(ontology: Record, table: Table, state: Record, query: Record, keep: bool) -> None:
    """Offer the first match of `query`, or with `keep` the one last offered if it still matches."""
    count = search(ontology, table, query)
    if count == 0:
        _no_match(ontology, state, query)
        return
    row = _match(table, state, 0, count)
    if keep and state.last_offered != NO_VALUE:
        for k in range(count):
            candidate = row if k == 0 else _match(table, state, k, count)
            if table.cells[candidate, ontology.name] == state.last_offered:
                row = candidate
                break
    _offer(ontology, table, state, row)


@rule
def offer_alternative(ontology: Record, table: Table, state: Record) -> None:
    """Offer the first match that has not been offered, or say that there is none."""
    count = search(ontology, table, state.accepted)
    if count == 0:
        _no_match(ontology, state, state.accepted)
        return
    for k in range(count):
        row = _match(table, state, k, count)
        if not was_offered(state, table.cells[row, ontology.name]):
            _offer(ontology, table, state, row)
            return
    _begin_inform(ontology, state, NO_NAME)
    for k in range(min(count, MAX_ITEMS - MAX_INFORM_SLOTS - 1)):
        acts.add(state.spoken, ontology.name, table.cells[table.found[k], ontology.name], True)
    stated = _some_accepted(state)
    for i in range(stated.count):
        acts.append(state.spoken, stated.items[i])


@rule
def answer_about(ontology: Record, table: Table, state: Record, row: int) -> None:
    """State the row's values for the asked slots, or one at random if none is asked."""
    asked = state.scratch
    asked.count = 0
    for i in range(ontology.requestable):
        if state.requested[ontology.request_order[i]] > 0.5:
            acts.add(asked, ontology.request_order[i], NO_VALUE)
    acts.keep_random(asked, MAX_INFORM_SLOTS, state.rng)
    if asked.count == 0:
        other = below(state.rng, ontology.requestable - 1)
        acts.add(asked, other + int(other >= ontology.name), NO_VALUE)
    _begin_inform(ontology, state, table.cells[row, ontology.name])
    for i in range(asked.count):
        slot = asked.items[i].slot
        if slot != ontology.name:
            acts.add(state.spoken, slot, table.cells[row, slot])


@rule
def believed_name(ontology: Record, state: Record) -> int:
    """The top entry of the belief in `name`, or `NO_VALUE` if that is "not mentioned"."""
    known = state.slots[ontology.name]
    return int(known.v1) if known.p1 >= known.none else NO_VALUE


@rule
def answer_by_name(ontology: Record, table: Table, state: Record) -> None:
    """Answer about the entity that the user named, else the last offered, else a random one."""
    name = believed_name(ontology, state)
    if name == NO_VALUE:
        name = state.last_offered
    if name < 0:
        name = _random_name(ontology, table, state, name == NO_VALUE)
    row = first_row_named(ontology, table, name)
    if row >= 0:
        answer_about(ontology, table, state, row)
    else:
        _begin_inform(ontology, state, NO_NAME)
        acts.add(state.spoken, ontology.name, name)


@rule
def _random_name(ontology: Record, table: Table, state: Record, each_once: bool) -> int:
    """The name of a random row. With `each_once`, a name with several rows is no likelier."""
    for _ in range(100):
        row = below(state.rng, len(table.cells))
        name = int(table.cells[row, ontology.name])
        if not each_once or first_row_named(ontology, table, name) == row:
            break
    return name
