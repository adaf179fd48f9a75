"""The user and the success rule, replayed against PyDial's recorded dialogues."""

import numba
import numpy as np
import pytest

from gnnq.dialogue import acts
from gnnq.dialogue.notation import Act, Item, encode
from gnnq.dialogue.tables import tables_of
from gnnq.domain import load_domain
from gnnq.simulator.benchmark.agenda import user_turn
from gnnq.simulator.benchmark.goals import succeeded
from gnnq.simulator.benchmark.user import USER
from gnnq.simulator.environments import Habit
from tests.reference import DOMAINS, TASKS, coded, traces


def recorded_user(dialogue, snapshot, domain):
    array = np.zeros(1, USER)
    user, goal = array[0], snapshot["goal"]
    habits = {name.lower(): p for name, p in dialogue["parameters"].items()}
    user.habits = [habits[habit.name.lower().replace("_", "")] for habit in Habit]
    user.patience, user.first_patience = goal["patience"], dialogue["goal"]["patience"]
    lists = {
        "constraints": [Item(slot, v, sign == "!=") for slot, sign, v in goal["constraints"]],
        "requests": [Item(slot, value) for slot, value in goal["requests"].items()],
        "used": [Item(slot, v) for slot, values in goal["values_tried"].items() for v in values],
    }
    for name, items in lists.items():
        encode(Act("inform", tuple(items)), domain, user[name])
    for i, text in enumerate(snapshot["agenda"][1:]):
        (entry,) = coded(text, domain)
        assert entry.count == 1
        user.agenda.items[i] = entry.items[0]
        user.agenda.items[i].kind, user.agenda.count = entry.kind, i + 1
    user.reply = coded(snapshot.get("user_act", "null()"), domain)[0]
    return array


@numba.njit
def same(one, other, kinds, values):
    if one.count != other.count:
        return False
    for i in range(one.count):
        a, b = one.items[i], other.items[i]
        if a.slot != b.slot or a.op != b.op or (kinds and a.kind != b.kind):
            return False
        if a.value != b.value and (i < values or acts.NO_VALUE in (int(a.value + 0), b.value + 0)):
            return False
    return True


@numba.njit
def reachable_flags(ontology, before, after, heard, repeated, flag):
    """The first-offer flag, which traces leave out, after a draw that gives `after`; else -1."""
    work, goal = before.copy(), after[0]
    for seed in range(2_000_000):
        work[0] = before[0]
        user = work[0]
        user.rng.state, user.awaits_first_offer = seed, flag
        user_turn(ontology[0], user, heard[0], repeated)
        if (
            user.reply.kind == goal.reply.kind
            and user.patience == goal.patience
            and same(user.reply, goal.reply, False, 99)
            and same(user.agenda, goal.agenda, True, 99)
            and same(user.constraints, goal.constraints, False, 99)
            and same(user.requests, goal.requests, False, 1)  # only the name's value is ever read
        ):
            user.used.kind = goal.used.kind
            if acts.equal(user.used, goal.used):
                return np.int64(user.awaits_first_offer)
    return -1


@numba.njit
def judge(ontology, table, user):
    return succeeded(ontology[0], table, user[0], False)


@pytest.mark.parametrize(("env", "short"), TASKS)
def test_our_user_can_take_every_recorded_step(benchmark_data, env, short):
    domain = load_domain(DOMAINS[short])
    ontology, table = tables_of(domain)
    for dialogue in traces(env, short):
        user, previous, flags = recorded_user(dialogue, dialogue, domain), None, {1}
        for step in dialogue["steps"]:
            heard, after = coded(step["heard"], domain), recorded_user(dialogue, step, domain)
            repeated = previous is not None and acts.equal(heard[0], previous[0])
            flags = {reachable_flags(ontology, user, after, heard, repeated, f) for f in flags} - {
                -1
            }
            assert flags, (
                dialogue["seed"],
                step["heard"],
                step["user_act"],
                step["goal"],
                step["agenda"],
            )
            user, previous = after, heard
        assert judge(ontology, table, user) == dialogue["success"]
