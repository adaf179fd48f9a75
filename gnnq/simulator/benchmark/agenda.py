"""One turn of the agenda-based user: react to the system's act, then speak."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_SLOT, NO_VALUE, TYPE, UNKNOWN, Kind, Op
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.rng import below
from gnnq.simulator.benchmark.objections import conflicts, list_unconfirmed, object_to
from gnnq.simulator.benchmark.offers import hear_inform
from gnnq.simulator.benchmark.user import (
    NO_REPLY,
    forget_statements,
    give_up,
    held_entity,
    inclined,
    mark_used,
    next_empty_request,
    one_of_three,
    pop_into_reply,
    push,
    reply,
    top_is,
)
from gnnq.simulator.environments import Habit


@jit
def user_turn(ontology: Record, user: Record, act: Record, repeated: bool) -> None:
    """Answer the system's `act` in `user.reply`. A `repeated` act costs patience."""
    user.patience -= int(repeated)
    if act.kind == Kind.REPEAT and user.patience > 0:
        return  # the user says the same again
    if act.kind == Kind.NULL and user.patience > 1:
        user.patience -= 1  # and the user says the same again
        return
    user.reply.kind, user.reply.count = NO_REPLY, 0
    if user.patience <= 0 or act.kind == Kind.NULL:
        give_up(user)
    elif act.kind == Kind.INFORM:
        hear_inform(ontology, user, act)
    elif act.kind == Kind.REQUEST:
        _hear_request(ontology, user, act.items[0].slot)
    elif act.kind == Kind.CONFIRM:
        _hear_confirm(ontology, user, act)
    elif act.kind == Kind.SELECT:
        _hear_select(ontology, user, act.items[0].slot)
    elif act.kind == Kind.REQMORE:
        _hear_reqmore(user)
    elif inclined(user, Habit.GREETING):
        acts.begin(user.reply, Kind.HELLO)
    _speak(ontology, user, act)


@jit
def _hear_request(ontology: Record, user: Record, slot: int) -> None:
    empty, pending = next_empty_request(user, 0), _pending_inform(user, slot)
    if held_entity(user) != NO_VALUE and empty >= 0:
        reply(user, Kind.REQUEST, ontology.name_slot, held_entity(user))
        acts.add(user.reply, user.requests.items[empty].slot, NO_VALUE)
    elif pending >= 0:
        reply(user, Kind.INFORM, slot, user.agenda.items[pending].value)
        acts.remove(user.agenda, pending)
    elif acts.find(user.constraints, slot) >= 0:
        reply(user, Kind.INFORM, slot, acts.value_of(user.constraints, slot))
    else:
        manner = one_of_three(user, Habit.NEW_REQUEST_RESP_1)
        if manner == 1:
            other = user.constraints.items[below(user.rng, user.constraints.count)]
            reply(user, Kind.INFORM, other.slot, other.value)
            return
        mark_used(user, slot, DONTCARE)
        reply(user, Kind.INFORM, NO_SLOT if manner == 2 else slot, DONTCARE)
        if manner == 3:
            acts.add(user.constraints, slot, DONTCARE)


@jit
def _pending_inform(user: Record, slot: int) -> int:
    for i in range(user.agenda.count):
        if user.agenda.items[i].kind == Kind.INFORM and user.agenda.items[i].slot == slot:
            return i
    return -1


@jit
def _hear_select(ontology: Record, user: Record, slot: int) -> None:
    wanted = acts.value_of(user.constraints, slot)
    if wanted == NO_VALUE and slot != ontology.name_slot:
        acts.add(user.constraints, slot, DONTCARE)
    reply(user, Kind.INFORM, slot, DONTCARE if wanted == NO_VALUE else wanted)


@jit
def _hear_confirm(ontology: Record, user: Record, act: Record) -> None:
    item = act.items[0]
    if conflicts(user, item):
        object_to(ontology, user, item, list_unconfirmed(ontology, user, act))
    elif acts.find(user.constraints, item.slot) < 0 and item.value != DONTCARE:
        reply(user, Kind.NEGATE, item.slot, DONTCARE)
    else:
        acts.begin(user.reply, Kind.AFFIRM)
        if top_is(user, Kind.INFORM) and inclined(user, Habit.AFFIRM_COMBINATION):
            pop_into_reply(user)


@jit
def _hear_reqmore(user: Record) -> None:
    agenda = user.agenda
    if agenda.count > 0 and agenda.items[agenda.count - 1].slot != TYPE:
        if top_is(user, Kind.INFORM) and inclined(user, Habit.COMB_AFFIRM_WITH_AGD_ITEM):
            agenda.items[agenda.count - 1].kind = Kind.AFFIRM
    elif next_empty_request(user, 0) < 0:
        if inclined(user, Habit.NO_AFTER_REQMORE):  # otherwise it goes on with its agenda
            acts.begin(user.reply, Kind.NEGATE)
    elif held_entity(user) != NO_VALUE:
        for i in range(user.requests.count):
            if user.requests.items[i].value == NO_VALUE:
                push(user, Kind.REQUEST, user.requests.items[i].slot, NO_VALUE)
    elif inclined(user, Habit.YES_AFTER_REQMORE):
        acts.begin(user.reply, Kind.AFFIRM)
    else:
        _restate_goal(user)


@jit
def _restate_goal(user: Record) -> None:
    reply(user, Kind.INFORM, TYPE, UNKNOWN)
    for i in range(user.constraints.count):
        item = user.constraints.items[i]
        if item.op == Op.NOT_EQUAL:
            acts.begin(user.reply, Kind.REQALTS)
            return
        if item.value != DONTCARE:
            acts.append(user.reply, item)


@jit
def _speak(ontology: Record, user: Record, heard: Record) -> None:
    said = user.reply
    if said.kind == NO_REPLY and user.agenda.count == 0:
        said.kind = Kind.BYE
    elif said.kind == NO_REPLY:
        said.kind = user.agenda.items[user.agenda.count - 1].kind
        pop_into_reply(user)
    is_statement = said.kind == Kind.INFORM or said.kind == Kind.AFFIRM or said.kind == Kind.NEGATE
    for i in range(said.count if is_statement or said.kind == Kind.CONFIRM else 0):
        forget_statements(user, said.items[i].slot)
    if heard.kind != Kind.REQMORE:
        _shorten_dontcare(user, heard)
        is_one_request = said.kind == Kind.REQUEST and said.count == 1
        has_name = is_one_request and held_entity(user) != NO_VALUE
        if has_name and inclined(user, Habit.ADD_VENUE_NAME_TO_REQUEST):
            acts.add(said, ontology.name_slot, held_entity(user))
        if is_statement or said.kind == Kind.HELLO:
            while top_is(user, Kind.INFORM) and inclined(user, Habit.INFORM_COMBINATION):
                pop_into_reply(user)
    if said.kind == Kind.REQUEST and ontology.near_slot != NO_SLOT:
        _confirm_near(ontology, user)


@jit
def _shorten_dontcare(user: Record, heard: Record) -> None:
    said, was_asked = user.reply, heard.kind == Kind.REQUEST or heard.kind == Kind.SELECT
    is_dontcare = said.kind == Kind.INFORM and said.items[0].value == DONTCARE
    if was_asked and is_dontcare and inclined(user, Habit.NO_SLOT_WITH_DONTCARE):
        said.items[0].slot = NO_SLOT


@jit
def _confirm_near(ontology: Record, user: Record) -> None:
    """PyDial turns a request for `near` into a confirm, with the value on its first item."""
    said, wanted = user.reply, acts.value_of(user.constraints, ontology.near_slot)
    if wanted >= 0 and acts.find(said, ontology.near_slot) >= 0:
        said.kind = Kind.CONFIRM
        said.items[0].value = wanted if said.items[0].slot == ontology.near_slot else UNKNOWN
