"""How the user reacts to an `inform`: refuse it, change the goal, or accept and ask on."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_NAME, NO_VALUE, Kind, Op
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.rng import below
from gnnq.simulator.benchmark.objections import passes_check
from gnnq.simulator.benchmark.user import (
    clear_requests,
    forget_names,
    forget_statements,
    held_entity,
    inclined,
    mark_used,
    next_empty_request,
    one_of_three,
    reply,
    set_constraint,
    set_request,
)
from gnnq.simulator.environments import Habit

REFUSE, CHANGE_GOAL, ACCEPT = 1, 2, 3


@jit
def hear_inform(ontology: Record, user: Record, act: Record) -> None:
    for i in range(min(act.count, 2)):
        item = act.items[i]
        is_entity = (
            item.slot == ontology.name_slot and item.value != NO_NAME and item.op == Op.EQUAL
        )
        if is_entity and item.value != held_entity(user):
            clear_requests(user)
    if not passes_check(ontology, user, act):
        return
    name, no_more = acts.offered_name(act, ontology.name_slot), acts.is_no_more(act)
    no_match = name == NO_VALUE and not no_more
    decision = CHANGE_GOAL if no_match else ACCEPT
    if user.awaits_first_offer and not no_match:
        user.awaits_first_offer = 0
        decision = one_of_three(user, Habit.REQ_ALTS_AFTER_VEN_REC_1)
    if decision == REFUSE:
        _reject(ontology, user, name)
    elif decision == CHANGE_GOAL:
        _change_goal(ontology, user, act, no_match)
    else:
        if no_more:
            _settle_for_listed(ontology, user, act)
        else:
            set_constraint(user, ontology.name_slot, name)
        _go_on(ontology, user, act)


@jit
def _reject(ontology: Record, user: Record, name: int) -> None:
    if name != NO_VALUE:
        acts.add(user.constraints, ontology.name_slot, name, Op.NOT_EQUAL.value)
    acts.begin(user.reply, Kind.REQALTS)


@jit
def _change_goal(ontology: Record, user: Record, act: Record, must_tell: bool) -> None:
    candidates = user.scratch
    candidates.count = 0
    for i in range(act.count):
        if act.items[i].slot < ontology.num_constraints and act.items[i].value != DONTCARE:
            acts.append(candidates, act.items[i])
    if candidates.count == 0:
        candidates = user.constraints
    slot = candidates.items[below(user.rng, candidates.count)].slot
    forget_names(ontology, user)
    value = DONTCARE
    if not inclined(user, Habit.CONSTRAINT_RELAX):
        value = _untried_value(ontology, user, slot)
        mark_used(user, slot, value)
    set_constraint(user, slot, value)
    acts.discard(user.dropped, slot)
    if must_tell or inclined(user, Habit.TELL_ABOUT_CHANGE):
        reply(user, Kind.REQALTS, slot, value)
    elif value == DONTCARE:
        _reject(ontology, user, acts.offered_name(act, ontology.name_slot))
    else:
        acts.begin(user.reply, Kind.REQALTS)
        set_request(user, slot, NO_VALUE)


@jit
def _untried_value(ontology: Record, user: Record, slot: int) -> int:
    """A random value not used so far; dontcare if none is left, or the slot never had one."""
    values = ontology.slots[slot].num_values
    left = values - _used_up_to(user, slot, values)
    if left == 0 or acts.find(user.used, slot) < 0:
        return DONTCARE
    value = rank = below(user.rng, left)
    while value != rank + _used_up_to(user, slot, value):  # steps over the used values
        value = rank + _used_up_to(user, slot, value)
    return value


@jit
def _used_up_to(user: Record, slot: int, limit: int) -> int:
    count = 0
    for i in range(user.used.count):
        count += int(user.used.items[i].slot == slot and 0 <= user.used.items[i].value <= limit)
    return count


@jit
def _settle_for_listed(ontology: Record, user: Record, act: Record) -> None:
    """Hold one of the entities of a no-more act, and drop the constraints that it left out."""
    if _list_candidates(ontology, user, act) == 0:
        forget_names(ontology, user)
        _list_candidates(ontology, user, act)
    user.requests.items[0].value = user.scratch.items[below(user.rng, user.scratch.count)].value
    acts.copy(user.constraints, user.scratch)
    for i in range(user.scratch.count):
        item = user.scratch.items[i]
        if item.slot != ontology.name_slot and acts.find(act, item.slot) < 0:
            if item.value != DONTCARE:
                acts.append(user.dropped, item)
            set_constraint(user, item.slot, DONTCARE)
            forget_statements(user, item.slot)


@jit
def _list_candidates(ontology: Record, user: Record, act: Record) -> int:
    accepted = acts.value_of(user.constraints, ontology.name_slot)
    rejected = acts.value_of(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value)
    user.scratch.count = 0
    for i in range(act.count):
        item = act.items[i]
        if (
            item.op == Op.NOT_EQUAL
            and item.value != rejected
            and (accepted < 0 or item.value == accepted)
        ):
            acts.append(user.scratch, item)
    return int(user.scratch.count)


@jit
def _go_on(ontology: Record, user: Record, act: Record) -> None:
    """After accepting: note the answers, then thank, see to the agenda, or ask what is open."""
    for i in range(act.count):
        item = act.items[i]
        if (
            item.value != NO_NAME
            and item.op == Op.EQUAL
            and acts.find(user.requests, item.slot) >= 0
        ):
            set_request(user, item.slot, item.value)
    if inclined(user, Habit.INFORM_TO_CONFIRM):
        for i in range(user.agenda.count):
            if user.agenda.items[i].kind == Kind.INFORM and user.agenda.items[i].value != DONTCARE:
                user.agenda.items[i].kind = Kind.CONFIRM
    manner = one_of_three(user, Habit.THANK_ACK_1)
    if manner != 3:
        acts.begin(user.reply, Kind.THANKYOU if manner == 1 else Kind.ACK)
        return
    empty = next_empty_request(user, 0)
    if empty < 0 or (user.agenda.count > 0 and inclined(user, Habit.DEAL_WITH_PENDING)):
        return
    acts.begin(user.reply, Kind.REQUEST)
    if acts.is_no_more(act):
        acts.add(user.reply, ontology.name_slot, held_entity(user))
    while empty >= 0:
        acts.add(user.reply, user.requests.items[empty].slot, NO_VALUE)
        empty = next_empty_request(user, empty + 1) if inclined(user, Habit.ADD_SLOT_TO_REQ) else -1
