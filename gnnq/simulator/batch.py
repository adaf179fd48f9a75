"""Many simulated dialogues at once: the turn loop, and the `Simulator` that drives it."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.action_sets import BENCHMARK_ACTIONS, write_mask
from gnnq.dialogue.acts import HYPOTHESIS, Kind
from gnnq.dialogue.chance import STREAM, branch
from gnnq.dialogue.compiled import Array, Record, kernel, record, rule
from gnnq.dialogue.lookup import Table
from gnnq.dialogue.rules import Rule, speak
from gnnq.dialogue.state import reset
from gnnq.dialogue.system import System
from gnnq.dialogue.tracker import note_system_act, track
from gnnq.domain.domain import Domain
from gnnq.errors import GnnqError, check_seed
from gnnq.simulator.agenda import user_turn
from gnnq.simulator.channel import transmit
from gnnq.simulator.environments import NBEST, Environment
from gnnq.simulator.goals import benchmark_goals, new_user, succeeded
from gnnq.simulator.neighbours import Neighbours, neighbour_tables
from gnnq.simulator.user import USER


class Purpose(IntEnum):
    """Under one seed, each purpose has dialogues of its own, so no test dialogue is trained on."""

    TEST = 0
    TRAINING = 1
    VALIDATION = 2


class Ending(IntEnum):
    NOT_YET = 0
    TURN_LIMIT = 1
    USER_OUT_OF_PATIENCE = 2
    USER_BYE = 3
    SYSTEM_BYE = 4


LANE = record(running="u1", number="i8", ties="u8", channel=STREAM, hypotheses="i8")
QUEUE = record(seed="u8", started="i8", limit="i8", running="i8")
STEP = record(
    number="i8",  # of the dialogue
    action="i8",
    reward="f8",
    turns="i8",  # 0 if the lane took no turn
    ending="u1",
    success="u1",
    strict_success="u1",
    grudging_success="u1",  # although the user ran out of patience or turns
    total_reward="f8",  # once it has ended
)


class World(NamedTuple):
    """What all dialogues of a simulator share."""

    ontology: Array
    table: Table
    goals: Array
    neighbours: Neighbours
    conditions: Array  # dialogues take these in turn


_TABLES: WeakKeyDictionary[Domain, tuple[Array, Neighbours]] = WeakKeyDictionary()


class Simulator(System):
    """Plays dialogues 0 to `dialogues` - 1 in `size` lanes.

    Each dialogue has random streams of its own, so it goes the same way whichever lane it is in,
    however many lanes there are.
    """

    def __init__(
        self,
        domain: Domain,
        environments: Sequence[Environment],
        size: int,
        dialogues: int = 2**62,
        seed: int | Sequence[int] = 0,
        purpose: Purpose = Purpose.TEST,
        action_set: str = BENCHMARK_ACTIONS,
    ) -> None:
        super().__init__(domain, size, action_set)
        if domain not in _TABLES:
            _TABLES[domain] = benchmark_goals(domain), neighbour_tables(domain)
        usual = (Environment.goal_size, Environment.unsatisfiable)
        if domain.is_benchmark and any(
            (e.goal_size, e.unsatisfiable) != usual for e in environments
        ):
            raise GnnqError(f"{domain.name} keeps the benchmark's goals: they cannot be set.")
        conditions = np.concatenate([each.conditions() for each in environments])
        self.world = World(self.ontology, self.table, *_TABLES[domain], conditions)
        self.users = np.zeros(size, USER)
        self.lanes = np.zeros(size, LANE)
        self.nbests = np.zeros((size, NBEST + 1), HYPOTHESIS)
        self.queue = np.zeros(1, QUEUE)
        self.queue["limit"] = dialogues
        self.reseed(seed, purpose)
        self.fill()

    def reseed(self, seed: int | Sequence[int], purpose: Purpose) -> None:
        """Let the next dialogues be the first ones of `seed`."""
        check_seed(seed[0] if isinstance(seed, Sequence) else seed)
        (key,) = np.random.SeedSequence(seed, spawn_key=[purpose]).generate_state(1, np.uint64)
        self.queue["seed"], self.queue["started"] = key, 0

    def restart(self, chosen: Array) -> None:
        """Start the next dialogues in the `chosen` lanes, in place of any that are under way."""
        running = self.lanes["running"].copy()
        self.lanes["running"] = ~chosen  # so that `fill` passes over the others
        self.fill()
        self.lanes["running"][~chosen] = running[~chosen]
        self.queue["running"] = self.lanes["running"].sum()

    def fill(self) -> None:
        """Start the next dialogues in the lanes that are idle."""
        self._run(np.zeros(len(self.lanes), np.int64), act=False, refill=True)

    @property
    def running(self) -> Array:
        """The lanes that await a decision."""
        return np.flatnonzero(self.lanes["running"])

    @property
    def finished(self) -> bool:
        return not self.queue["running"][0]

    def step(self, actions: Array, refill: bool = True) -> Array:
        """Take one action (or `Rule`) in each running lane, and return a `STEP` for each lane.

        A lane whose dialogue ends starts another at once, or without `refill` in the next step.
        """
        return self._run(np.ascontiguousarray(actions, np.int64), True, refill)

    def _run(self, actions: Array, act: bool, refill: bool) -> Array:
        steps = np.zeros(len(self.lanes), STEP)
        lanes = self.lanes, self.users, self.states, self.masks, self.nbests
        fits = actions.shape == steps.shape
        if not (fits and _step(self.world, self.queue, *lanes, actions, act, refill, steps)):
            raise GnnqError(f"Expected {len(steps)} actions from 0 to {self.masks.shape[1] - 1}.")
        return steps


@kernel
def _step(
    world: World,
    queues: Array,
    lanes: Array,
    users: Array,
    states: Array,
    masks: Array,
    nbests: Array,
    actions: Array,
    act: bool,
    refill: bool,
    steps: Array,
) -> bool:
    for i in range(len(lanes)):
        if not Rule.RANDOM.value <= actions[i] < masks.shape[1]:
            return False
    queue, ontology, table = queues[0], world.ontology[0], world.table
    for i in range(len(lanes)):
        lane, user, state, step = lanes[i], users[i], states[i], steps[i]
        was_running = lane.running == 1
        if was_running and not act:
            continue
        if was_running:
            step.action = speak(ontology, table, state, actions[i], masks[i])
            _conclude_turn(world, lane, user, state, step)
            queue.running -= 1 - lane.running
        if not lane.running and (refill or not was_running) and queue.started < queue.limit:
            _start(world, queue, lane, user, state)
        if lane.running:
            conditions = world.conditions[lane.number % len(world.conditions)]
            lane.hypotheses = transmit(
                ontology,
                world.neighbours,
                conditions,
                user.reply,
                lane.ties,
                lane.channel,
                nbests[i],
            )
            track(ontology, table, state, nbests[i, : lane.hypotheses])
            write_mask(ontology, state, masks[i])
    return True


@rule
def _start(world: World, queue: Record, lane: Record, user: Record, state: Record) -> None:
    ontology, conditions = (
        world.ontology[0],
        world.conditions[queue.started % len(world.conditions)],
    )
    seed = branch(queue.seed, queue.started)
    user.rng.state, state.rng.state = branch(seed, 0), branch(seed, 1)
    lane.channel.state, lane.ties = branch(seed, 2), branch(seed, 3)
    lane.number, lane.running = queue.started, 1
    queue.started += 1
    queue.running += 1
    state.masks, state.mask_bye = conditions.masks, conditions.mask_bye
    reset(ontology, state)
    new_user(ontology, world.table, world.goals, conditions, user)
    user_turn(ontology, user, state.spoken, False)


@rule
def _conclude_turn(world: World, lane: Record, user: Record, state: Record, step: Record) -> None:
    """The system has spoken: let the user answer, or end the dialogue and judge it."""
    ontology, conditions = world.ontology[0], world.conditions[lane.number % len(world.conditions)]
    step.number, step.turns, step.reward = lane.number, state.turn, conditions.turn_reward
    if user.reply.kind == Kind.BYE:
        step.ending = Ending.USER_BYE if user.patience > 0 else Ending.USER_OUT_OF_PATIENCE
    elif state.spoken.kind == Kind.BYE:
        step.ending = Ending.SYSTEM_BYE
    else:
        note_system_act(ontology, state)
        user_turn(ontology, user, state.spoken, state.repeated == 1)
        if state.turn < conditions.max_turns:
            return
        step.ending = Ending.TURN_LIMIT
    lane.running = 0
    step.success = succeeded(ontology, world.table, user, False)
    step.strict_success = step.success and succeeded(ontology, world.table, user, True)
    step.grudging_success = step.success and step.ending <= Ending.USER_OUT_OF_PATIENCE.value
    outcome = conditions.success_reward if step.success else conditions.failure_reward
    step.reward += outcome
    step.total_reward = outcome + state.turn * conditions.turn_reward
