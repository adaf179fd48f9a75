"""Conditions: what a user wants of one slot, and how a later wish changes it.

A hypothesis moves its share of each belief to the condition that its wishes would make of that one.
Where a value replaces a value, that is the focus rule.
"""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, MAX_ITEMS, NO_VALUE, NUMBER, Op
from gnnq.dialogue.beliefs import credit, rank_values
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.search import satisfies
from gnnq.dialogue.state import COMPOUND, MAX_TERMS
from gnnq.dialogue.tables import Table, rows_with

NOTHING = NO_VALUE  # the condition of a slot that has not been mentioned
NEGLIGIBLE = 1e-3  # a smaller share gets no compound condition of its own


@jit
def append_terms(frame: Record, slot: int, condition: int, act: Record) -> None:
    if condition >= COMPOUND:
        for i in range(frame.term_count):
            if frame.terms[i].condition == condition:
                acts.append(act, frame.terms[i].wish)
    elif condition != NOTHING:
        acts.add(act, slot, condition)


@jit
def condition_of(frame: Record, terms: Record) -> int:
    """The id of the condition with these terms, or `NOTHING` if there is no room for a new one."""
    first = terms.items[0]
    if terms.count == 1 and first.op == Op.EQUAL and first.value != NUMBER:
        return int(first.value)
    start = 0
    while start < frame.term_count:  # a condition's terms lie together
        condition, stop, is_same = frame.terms[start].condition, start, True
        while stop < frame.term_count and frame.terms[stop].condition == condition:
            is_same = is_same and acts.contains(terms, frame.terms[stop].wish)
            stop += 1
        if is_same and stop - start == terms.count:
            return int(condition)
        start = stop
    if terms.count == 0 or terms.count == MAX_ITEMS or frame.term_count + terms.count > MAX_TERMS:
        return NOTHING
    frame.next_condition += 1
    for i in range(terms.count):
        term = frame.terms[frame.term_count + i]
        term.condition, term.wish = COMPOUND + frame.next_condition, terms.items[i]
    frame.term_count += terms.count
    return int(COMPOUND + frame.next_condition)


@jit
def hear_wishes(
    ontology: Record, table: Table, frame: Record, slot: int, wishes: Record, score: float
) -> None:
    """Count a hypothesis whose `wishes` are all on this slot."""
    alone, left = _changed(ontology, table, frame, slot, NOTHING, wishes), 1.0
    for i in range(frame.belief_count):
        belief = frame.beliefs[i]
        p = belief.probability
        if belief.slot == slot and p * score >= NEGLIGIBLE:
            result = _changed(ontology, table, frame, slot, 0 + belief.condition, wishes)
            if result == NOTHING:
                frame.overflowed |= p * score > 0.5
                result = 0 + belief.condition
            if result != alone:
                credit(frame, slot, result, p * score)
                left -= p
    if alone == NOTHING:
        frame.overflowed |= score > 0.5
    elif left > 1e-9:
        credit(frame, slot, alone, left * score)
    frame.slots[slot].evidence += score
    frame.slots[slot].said_at = frame.turn


@jit
def _changed(
    ontology: Record, table: Table, frame: Record, slot: int, earlier: int, wishes: Record
) -> int:
    """The condition that `wishes` make of an earlier one."""
    terms, is_list = frame.scratch, ontology.slots[slot].is_list
    terms.count = 0
    if earlier != DONTCARE:
        append_terms(frame, slot, earlier, terms)
    for i in range(terms.count - 1, -1, -1):
        for later in range(wishes.count):
            if _is_replaced(ontology, table, terms.items[i], wishes.items[later], is_list == 1):
                acts.remove(terms, i)
                break
    drop_stray_nearest(terms)
    for i in range(wishes.count):
        if wishes.items[i].value != DONTCARE and not acts.contains(terms, wishes.items[i]):
            acts.append(terms, wishes.items[i])
    return condition_of(frame, terms) if terms.count > 0 else DONTCARE


@jit
def drop_stray_nearest(terms: Record) -> None:
    """A "nearest first" goes with the range that it came with, whose code is its `kind`."""
    for i in range(terms.count - 1, -1, -1):
        item = terms.items[i]
        if item.op == Op.NEAREST and acts.position(terms, item.slot, 0 + item.kind) < 0:
            acts.remove(terms, i)


@jit
def _is_replaced(ontology: Record, table: Table, old: Record, new: Record, is_list: bool) -> bool:
    if new.value == DONTCARE:
        return True
    if _is_bound(old.op) and _is_bound(new.op):
        return _is_upper(old.op) == _is_upper(new.op) or _are_disjoint(old, new)
    if _is_choice(old.op) and _is_choice(new.op):
        return not is_list
    if new.op == Op.NEAREST and old.op == Op.NOT_EQUAL:
        return bool(old.value == NUMBER and old.number == new.number)
    if new.op == Op.NEAREST and _is_bound(old.op):
        return _is_outside(new.number, old)
    if old.op == Op.EQUAL and new.op != Op.EQUAL:
        return _contradicts(ontology, table, old, new)
    return bool(new.op == Op.EQUAL and _contradicts(ontology, table, new, old))


@jit
def _is_choice(op: int) -> bool:
    """Whether it is written with `=`."""
    return op == Op.EQUAL or op >= Op.NEAREST.value


@jit
def _is_bound(op: int) -> bool:
    return Op.LESS.value <= op <= Op.AT_LEAST.value


@jit
def _is_upper(op: int) -> bool:
    return op == Op.LESS or op == Op.AT_MOST


@jit
def _is_strict(op: int) -> bool:
    return op == Op.LESS or op == Op.GREATER


@jit
def _is_outside(number: float, bound: Record) -> bool:
    if number == bound.number:
        return _is_strict(bound.op)
    return bool(_is_upper(bound.op) == (bound.number < number))


@jit
def _are_disjoint(one: Record, other: Record) -> bool:
    """Of two bounds on opposite sides."""
    if one.number == other.number:
        return _is_strict(one.op) or _is_strict(other.op)
    return bool(_is_upper(one.op) == (one.number < other.number))


@jit
def _contradicts(ontology: Record, table: Table, equality: Record, other: Record) -> bool:
    """Whether a refusal or a bound leaves nothing of a value."""
    if other.op == Op.NOT_EQUAL:
        return bool(other.value == equality.value and other.number == equality.number)
    if equality.value == NUMBER:
        return _is_outside(equality.number, other)
    start, stop = rows_with(ontology, table, equality.slot, equality.value)
    for i in range(start, stop):  # noqa: SIM110
        if satisfies(ontology, table, table.postings[i], other):
            return False
    return True


@jit
def hear_no(frame: Record, slot: int, condition: int, score: float) -> None:
    """A "no" to a condition passes its belief on to the others, in proportion."""
    rest = 1.0
    for i in range(frame.belief_count):
        if frame.beliefs[i].slot == slot and frame.beliefs[i].condition == condition:
            rest -= frame.beliefs[i].probability
    for i in range(frame.belief_count if rest > 1e-9 else 0):
        belief = frame.beliefs[i]
        if belief.slot == slot and belief.condition != condition:
            belief.support += score * belief.probability / rest
    frame.slots[slot].evidence += score


@jit
def forget(ontology: Record, frame: Record, slot: int) -> None:
    kept = 0
    for i in range(frame.belief_count):
        frame.beliefs[kept] = frame.beliefs[i]
        kept += int(frame.beliefs[kept].slot != slot)
    frame.belief_count = kept
    rank_values(ontology, frame, slot)


@jit
def collect_terms(ontology: Record, frame: Record) -> None:
    """Free the terms that no belief needs. If half of the room is still taken, doubts make way."""
    _keep_believed_terms(frame)
    if frame.term_count > MAX_TERMS // 2:
        for slot in range(ontology.num_slots):
            best, total = 0 + frame.slots[slot].v1, 1.0 - frame.slots[slot].none
            if best >= COMPOUND or frame.slots[slot].v2 >= COMPOUND:
                forget(ontology, frame, slot)
                credit(frame, slot, best, 0.0)
                frame.beliefs[frame.belief_count - 1].probability = total
                rank_values(ontology, frame, slot)
        _keep_believed_terms(frame)


@jit
def _keep_believed_terms(frame: Record) -> None:
    kept = 0
    for i in range(frame.term_count):
        for k in range(frame.belief_count):
            if frame.beliefs[k].condition == frame.terms[i].condition:
                frame.terms[kept] = frame.terms[i]
                kept += 1
                break
    frame.term_count = kept
