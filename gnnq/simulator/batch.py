"""`Simulator`: many simulated dialogues at once."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import HYPOTHESIS
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.fields import from_fields, to_fields
from gnnq.dialogue.notation import KIND_NAMES, decode
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS
from gnnq.domain.domain import Domain
from gnnq.errors import GnnqError, check_seed
from gnnq.simulator import turn_loop
from gnnq.simulator.benchmark.goals import GOAL, benchmark_goals
from gnnq.simulator.benchmark.neighbours import WORD, Neighbours, neighbour_tables
from gnnq.simulator.benchmark.user import USER
from gnnq.simulator.environments import NBEST, Environment
from gnnq.simulator.python_users import PythonUsers
from gnnq.simulator.rewards import Turns, own_rewards
from gnnq.simulator.turn_loop import LANE, QUEUE, STEP, World, run_phases

FIRST_HALF = turn_loop.SYSTEM | turn_loop.USER
OPENING = turn_loop.START | turn_loop.CHANNEL | turn_loop.TRACKER
SECOND_HALF = turn_loop.REWARD | OPENING


class Purpose(IntEnum):
    """Under one seed, each purpose has dialogues of its own, so no test dialogue is trained on."""

    TEST = 0
    TRAINING = 1
    VALIDATION = 2


_TABLES: WeakKeyDictionary[Domain, tuple[Array, Neighbours]] = WeakKeyDictionary()
_NO_TABLES = np.zeros(0, GOAL), Neighbours(np.zeros(0, WORD), np.zeros(0, np.int32))


class Simulator:
    """Plays dialogues 0 to `dialogues` - 1 in `size` lanes.

    Each dialogue has random streams of its own, so it goes the same way whichever lane it is in,
    however many lanes there are. With `benchmark`, PyDial's conventions hold whoever the user is.

    Attributes:
        system: The system's side, which is all that a policy is handed.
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
        benchmark: bool = False,
    ) -> None:
        usual = (Environment.goal_size, Environment.unsatisfiable)
        if domain.is_benchmark and {(e.goal_size, e.unsatisfiable) for e in environments} != {
            usual
        }:
            raise GnnqError(f"{domain.name} keeps the benchmark's goals: they cannot be set.")
        self._has_python_users = any(each.python_user for each in environments)
        is_compiled = not all(each.python_user for each in environments)
        if domain.is_task and is_compiled:
            raise GnnqError(
                f"PyDial's user can only search one table, and not use {domain.name}. Set "
                'user="cooperative" (--user cooperative), or bring your own.'
            )
        if is_compiled and domain not in _TABLES:
            _TABLES[domain] = benchmark_goals(domain), neighbour_tables(domain)
        self.system, self.environments = System(domain, size, action_set), environments
        self.queue = np.zeros(1, QUEUE)
        self.lanes = np.zeros(size, LANE)
        self.users = np.zeros(size, USER)
        self.nbests = np.zeros((size, NBEST + 1), HYPOTHESIS)
        self.returns = np.zeros(size)  # the sum so far of a reward function's rewards
        conditions = np.concatenate([each.conditions() for each in environments])
        conditions["conversational"] &= not benchmark
        goals, neighbours = _TABLES[domain] if is_compiled else _NO_TABLES
        table = self.system.side.table
        self.world = World(
            table._replace(found=np.zeros_like(table.found)),
            goals,
            neighbours,
            conditions,
            *(self.queue, self.lanes, self.users, self.nbests),
        )
        self.python_users = PythonUsers(self.system, environments, self.lanes)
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
        size = len(self.lanes)
        self._run(OPENING, np.zeros(size, np.int64), True, np.zeros(size, STEP))

    @property
    def running(self) -> Array:
        """The lanes that await a decision."""
        return np.flatnonzero(self.lanes["running"])

    @property
    def finished(self) -> bool:
        return not self.queue["running"][0]

    def step(self, actions: Array, refill: bool = True) -> Array:
        """Take one action (or `Builtin`) in each running lane, and return a `STEP` for each lane.

        A lane whose dialogue ends starts another at once, or without `refill` in the next step.
        """
        actions, steps = np.ascontiguousarray(actions, np.int64), np.zeros(len(self.lanes), STEP)
        if self._has_python_users:
            self._run(FIRST_HALF, actions, refill, steps)
            self.python_users.answer(steps)
            self._run(SECOND_HALF, actions, refill, steps)
        else:
            self._run(FIRST_HALF | SECOND_HALF, actions, refill, steps)
        for place, environment in enumerate(self.environments):
            if environment.reward is not None:
                self._replace_rewards(steps, place)
        return steps

    def _run(self, phases: int, actions: Array, refill: bool, steps: Array) -> None:
        side, fits = self.system.side, actions.shape == steps.shape
        if not (fits and run_phases(side, self.world, phases, actions, refill, steps)):
            raise GnnqError(f"Expected {len(steps)} actions from 0 to {len(side.actions) - 1}.")
        if self._has_python_users and phases & turn_loop.START:
            self.python_users.greet()

    def _replace_rewards(self, steps: Array, place: int) -> None:
        """Apply the reward function of one environment to the turns that were played in it."""
        is_own = (steps["turns"] > 0) & (steps["number"] % len(self.environments) == place)
        own, function = steps[is_own], self.environments[place].reward
        if function is None or not len(own):
            return
        turns = Turns(
            actions=np.array([*self.system.actions, ""])[own["action"].clip(min=-1)],
            kinds=np.array(KIND_NAMES)[own["kind"]],
            turns=own["turns"].copy(),
            ended=own["ending"] > 0,
            success=own["success"] > 0,
            rewards=own["reward"].copy(),
        )
        steps["reward"][is_own] = rewards = own_rewards(function, turns)
        self.returns[is_own] = self.returns[is_own] * (own["turns"] > 1) + rewards
        steps["total_reward"][is_own] = self.returns[is_own] * (own["ending"] > 0)

    def goal(self, lane: int) -> str:
        """What the user wants, for a reader of the transcript."""
        if caller := self.python_users.caller_in(lane):
            return str(getattr(caller.user, "goal", "its own"))
        user, domain = self.users[lane], self.system.domain
        wants, asks = (decode(each, domain).items for each in (user.constraints, user.requests))
        return f"{', '.join(map(str, wants))}; asks for {', '.join(item.slot for item in asks)}"

    def beliefs(self, lane: int) -> dict[str, dict[str, float]]:
        caller = self.python_users.caller_in(lane)
        return self.system.beliefs(lane, caller.interpreter.notes.texts if caller else ())

    def spoken(self, lane: int) -> str:
        """What the system last said."""
        if caller := self.python_users.caller_in(lane):
            prefix = f"{caller.last.domain}: " * bool(
                self.system.domain.domains and caller.last.domain
            )
            return prefix + caller.last.act
        return str(decode(self.system.frame(lane).spoken, self.system.domain))

    def utterance(self, lane: int) -> tuple[str, list[tuple[str, float]]]:
        """What the user last said, and the hypotheses that reached the tracker."""
        if caller := self.python_users.caller_in(lane):
            nbest = [(str(act), score) for act, score in caller.said]
            return max(nbest, key=lambda each: each[1])[0], nbest
        domain, heard = self.system.domain, self.nbests[lane, : self.lanes[lane].hypotheses]
        nbest = [(str(decode(each.act, domain)), float(each.score)) for each in heard]
        return str(decode(self.users[lane].reply, domain)), nbest

    def _arrays(self) -> dict[str, Array]:
        own = {name: getattr(self, name) for name in ("queue", "lanes", "users", "returns")}
        return own | self.system.arrays

    def state_dict(self) -> dict[str, Any]:
        return {"fields": to_fields(self._arrays()), "python_users": self.python_users.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        from_fields(self._arrays(), state["fields"])
        self.python_users.load_state_dict(state["python_users"])
