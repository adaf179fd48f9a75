"""The simulated user's state, and the small moves that its reactions are made of.

The agenda is a stack of one-item acts above an implied `bye()`. An act that would be pushed and
spoken at once is written to `reply` instead, so only that can have several items.
"""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import ACT, NO_VALUE, Kind, Op
from gnnq.dialogue.compiled import Record, jit, record
from gnnq.dialogue.rng import STREAM, chance, uniform
from gnnq.simulator.environments import HABITS, Habit

NO_REPLY = -1

USER = record(
    rng=STREAM,
    patience="i8",
    first_patience="i8",
    awaits_first_offer="u1",
    habits=("f8", HABITS),
    reply=ACT,
    agenda=ACT,
    constraints=ACT,  # may hold an accepted name (name=b) and a rejected one (name!=a)
    requests=ACT,  # `name` first; NO_VALUE until filled
    used=ACT,  # values that the user has asked for, now or earlier
    dropped=ACT,  # constraints given up on hearing that there is nothing more
    scratch=ACT,
)


@jit
def inclined(user: Record, habit: Habit) -> bool:
    return chance(user.rng, user.habits[habit.value])


@jit
def one_of_three(user: Record, first: Habit) -> int:
    """1 or 2 with the probabilities of `first` and the habit after it, otherwise 3."""
    draw, one = uniform(user.rng), user.habits[first.value]
    return 1 if draw < one else 2 if draw < one + user.habits[first.value + 1] else 3


@jit
def reply(user: Record, kind: Kind, slot: int, value: int) -> None:
    acts.begin(user.reply, kind)
    acts.add(user.reply, slot, value)


@jit
def push(user: Record, kind: Kind, slot: int, value: int) -> None:
    acts.add(user.agenda, slot, value)
    user.agenda.items[user.agenda.count - 1].kind = kind


@jit
def top_is(user: Record, kind: Kind) -> bool:
    return bool(user.agenda.count > 0 and user.agenda.items[user.agenda.count - 1].kind == kind)


@jit
def pop_into_reply(user: Record) -> None:
    user.agenda.count -= 1
    acts.append(user.reply, user.agenda.items[user.agenda.count])


@jit
def forget_statements(user: Record, slot: int) -> None:
    """Take all but requests about `slot` off the agenda."""
    for i in range(user.agenda.count - 1, -1, -1):
        if user.agenda.items[i].slot == slot and user.agenda.items[i].kind != Kind.REQUEST:
            acts.remove(user.agenda, i)


@jit
def give_up(user: Record) -> None:
    user.agenda.count = 0
    acts.begin(user.reply, Kind.BYE)


@jit
def set_constraint(user: Record, slot: int, value: int) -> None:
    acts.discard(user.constraints, slot)
    acts.add(user.constraints, slot, value)


@jit
def forget_names(ontology: Record, user: Record) -> None:
    acts.discard(user.constraints, ontology.name_slot)
    acts.discard(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value)


@jit
def mark_used(user: Record, slot: int, value: int) -> None:
    if acts.position(user.used, slot, value) < 0:
        acts.add(user.used, slot, value)


@jit
def held_entity(user: Record) -> int:
    return int(user.requests.items[0].value)


@jit
def set_request(user: Record, slot: int, value: int) -> None:
    """Fill or empty a request, adding it to the list if it is new."""
    index = acts.find(user.requests, slot)
    if index < 0:
        acts.add(user.requests, slot, value)
    else:
        user.requests.items[index].value = value


@jit
def clear_requests(user: Record) -> None:
    for i in range(user.requests.count):
        user.requests.items[i].value = NO_VALUE


@jit
def next_empty_request(user: Record, start: int) -> int:
    """The index of the first empty request from `start` on, or -1."""
    for i in range(start, user.requests.count):
        if user.requests.items[i].value == NO_VALUE:
            return i
    return -1
