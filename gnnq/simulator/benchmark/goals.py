"""How a user comes by its goal, and how success is judged against it."""

import itertools
import math
from collections import Counter

import numpy as np

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, TYPE, UNKNOWN, Kind, Op
from gnnq.dialogue.compiled import Array, Record, jit, record
from gnnq.dialogue.rng import below, chance, uniform
from gnnq.dialogue.search import search
from gnnq.dialogue.tables import Table, cell
from gnnq.domain.domain import Domain
from gnnq.simulator.benchmark.user import held_entity, next_empty_request, push
from gnnq.simulator.environments import HABITS

GOAL = record(cumulative="f8", slots=("i4", 3), values=("i4", 3))

INDIFFERENCE = 0.375  # makes a quarter of a three-slot goal dontcare, as in the benchmark's goals
TRIES = 50


def benchmark_goals(domain: Domain) -> Array:
    """Every benchmark goal: three slots that 2 or 3 rows match, with its chance. None elsewhere."""
    if not domain.is_benchmark:
        return np.zeros(0, GOAL)
    slots, columns = range(len(domain.constraints)), domain.cells.T.tolist()
    goals = []
    for concrete in (each for size in (1, 2, 3) for each in itertools.combinations(slots, size)):
        others = [slot for slot in slots if slot not in concrete]
        for values, rows in Counter(zip(*(columns[s] for s in concrete), strict=True)).items():
            listed = (v < domain.slots[s].size for s, v in zip(concrete, values, strict=True))
            if rows in (2, 3) and all(listed):
                for free in itertools.combinations(others, 3 - len(concrete)):
                    weight = 1 / math.prod(domain.slots[s].size + 1 for s in concrete + free)
                    goals.append((weight, concrete + free, values + (DONTCARE,) * len(free)))
    array = np.array(goals, GOAL)
    array["cumulative"] = array["cumulative"].cumsum() / array["cumulative"].sum()
    return array


@jit
def new_user(
    ontology: Record, table: Table, goals: Array, conditions: Record, user: Record
) -> None:
    for habit in range(HABITS):
        low, high = conditions.lowest[habit], conditions.highest[habit]
        user.habits[habit] = low + (high - low) * uniform(user.rng)
    user.patience = user.first_patience = 4 + below(user.rng, 2)
    user.awaits_first_offer = 1
    user.constraints.count = user.agenda.count = user.dropped.count = 0
    if len(goals) > 0:
        _draw_benchmark_goal(goals, user)
    else:
        _draw_goal_from_row(ontology, table, conditions, user)
    _draw_requests(ontology, user)
    acts.copy(user.constraints, user.used)
    for i in range(user.constraints.count - 1, -1, -1):
        push(user, Kind.INFORM, user.constraints.items[i].slot, user.constraints.items[i].value)
    push(user, Kind.INFORM, TYPE, UNKNOWN)


@jit
def _draw_benchmark_goal(goals: Array, user: Record) -> None:
    draw, low, high = uniform(user.rng), 0, len(goals) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if draw < goals[middle].cumulative else (middle + 1, high)
    first, step = below(user.rng, 3), 1 + below(user.rng, 2)
    for i in range(3):
        place = (first + i * step) % 3
        acts.add(user.constraints, goals[low].slots[place], goals[low].values[place])


@jit
def _draw_goal_from_row(ontology: Record, table: Table, conditions: Record, user: Record) -> None:
    """Some of a random row's values. Some become dontcare, but never all."""
    goal = user.constraints
    for _ in range(TRIES):
        row = below(user.rng, ontology.num_rows)
        for slot in range(ontology.num_constraints):
            if cell(ontology, table, row, slot) < ontology.slots[slot].num_values:
                acts.add(goal, slot, cell(ontology, table, row, slot))
        if goal.count > 0:
            break
    if goal.count == 0:
        acts.add(goal, below(user.rng, ontology.num_constraints), DONTCARE)
    acts.shuffle(goal, min(goal.count, conditions.goal_size), user.rng)
    if chance(user.rng, conditions.unsatisfiable) and _make_unsatisfiable(ontology, table, user):
        return
    kept = below(user.rng, goal.count)
    for i in range(goal.count):
        if i != kept and chance(user.rng, INDIFFERENCE):
            goal.items[i].value = DONTCARE


@jit
def _make_unsatisfiable(ontology: Record, table: Table, user: Record) -> bool:
    """Redraw values until no row matches. A table with every combination of values defeats this."""
    for _ in range(TRIES):
        item = user.constraints.items[below(user.rng, user.constraints.count)]
        item.value = below(user.rng, ontology.slots[item.slot].num_values)
        if search(ontology, table, user.constraints) == 0:
            return True
    return False


@jit
def _draw_requests(ontology: Record, user: Record) -> None:
    """`name`, and up to two distinct slots that are no constraint slots (`name` again is void)."""
    user.requests.count = 0
    acts.add(user.requests, ontology.name_slot, NO_VALUE)
    candidates, first = ontology.num_requestable - ontology.num_constraints, -1
    for drawn in range(min(below(user.rng, 3), candidates)):
        offset = below(user.rng, candidates - drawn)
        offset += int(0 <= first <= offset)
        first = offset
        if offset > 0:
            acts.add(user.requests, ontology.name_slot + offset, NO_VALUE)


@jit
def succeeded(ontology: Record, table: Table, user: Record, strictly: bool) -> bool:
    """Whether every request is filled and the held entity fits the goal as it now stands.

    `strictly`, it must also fit what the user dropped on hearing that there was nothing more.
    """
    if next_empty_request(user, 0) >= 0:
        return False
    query, held = user.scratch, held_entity(user)
    query.count = 0
    acts.add(query, ontology.name_slot, held)
    for i in range(user.constraints.count):
        item = user.constraints.items[i]
        if item.op == Op.EQUAL:
            acts.append(query, item)
        elif item.value == held:
            return False
    for i in range(user.dropped.count if strictly else 0):
        acts.append(query, user.dropped.items[i])
    return search(ontology, table, query) > 0
