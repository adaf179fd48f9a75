"""Scoring a policy against the simulated user, and reading its dialogues."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.domain import Domain, DomainLike
from gnnq.errors import GnnqError
from gnnq.policy.base import Policy
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import SIMULATOR_VERSION, Environment, EnvironmentLike, environment
from gnnq.simulator.turn_loop import Ending

LANES = 256
MEASURES = {
    "success": "success",
    "strict_success": "strict_success",
    "grudging_success": "grudging_success",
    "reward": "total_reward",
    "turns": "turns",
}


@dataclass(frozen=True)
class Result:
    """Means over the dialogues, each with its standard error.

    `success` is the benchmark's, from 0 to 1. `strict_success` also holds the user to constraints
    that it dropped on hearing that there were no more alternatives. `grudging_success` is the share
    that succeeded although the user ran out of patience or turns. `env` is None unless the
    environment is exactly one of the benchmark's six; `environment` always has its settings.
    """

    success: float
    success_se: float
    strict_success: float
    strict_success_se: float
    grudging_success: float = field(repr=False)
    grudging_success_se: float = field(repr=False)
    reward: float
    reward_se: float
    turns: float
    turns_se: float
    dialogues: int
    policy: str
    domain: str
    env: int | None
    seed: int
    environment: dict[str, Any] = field(repr=False)
    domain_fingerprint: str = field(repr=False)
    simulator_version: int = field(default=SIMULATOR_VERSION, repr=False)


def evaluate(
    policy: PolicyLike,
    domain: DomainLike | None = None,
    env: EnvironmentLike = 3,
    dialogues: int = 5000,
    seed: int = 0,
    **settings: Any,
) -> Result:
    """Score a policy on the first `dialogues` test dialogues of `seed`, each played to its end.

    Args:
        policy: A `Policy`, or what `gnnq.load` takes.
        domain: A `Domain`, or what `gnnq.load_domain` takes. Left out, it is the one that the
            policy was trained on, and for the zoo and the rules "demo-restaurants".
        env: A benchmark environment from 1 to 6, or an `Environment`.
        dialogues: How many dialogues to play.
        seed: Picks the dialogues. No seed's test dialogues are any seed's training dialogues.
        settings: Changes to the environment, such as `error_rate=0.2` or `mask_bye=False`.
    """
    check_count("dialogues", dialogues)
    conditions = environment(env, **settings)
    policy = load(policy)
    domain = policy.domain_for(domain)
    simulator = simulator_for(policy, domain, [conditions], dialogues, seed)
    return Result(
        **play(policy, simulator),
        dialogues=int(dialogues),
        policy=policy.name,
        domain=domain.name,
        env=conditions.number,
        seed=int(seed),
        environment=conditions.settings(),
        domain_fingerprint=domain.fingerprint,
    )


def simulator_for(
    policy: Policy,
    domain: Domain,
    environments: Sequence[Environment],
    dialogues: int,
    seed: int,
    purpose: Purpose = Purpose.TEST,
    lanes: int = LANES,
) -> Simulator:
    policy.check(domain)
    size = min(lanes, dialogues)
    conventions = policy.action_set, policy.benchmark
    return Simulator(domain, environments, size, dialogues, seed, purpose, *conventions)


def check_count(name: str, count: object) -> None:
    if not isinstance(count, Integral) or not 0 < int(count) <= 10**12:
        raise GnnqError(f"{name} must be a whole number above 0, up to 10**12, not {count!r:.40}.")


def turns_of(policy: Policy, simulator: Simulator) -> Iterator[Array]:
    """Play all of the simulator's dialogues, and yield the lanes' `STEP`s after each turn."""
    actions = np.zeros(len(simulator.lanes), np.int64)
    while not simulator.finished:
        lanes = simulator.running
        actions[lanes] = policy.decide(simulator.system, lanes)[0]
        yield simulator.step(actions)


def play(policy: Policy, simulator: Simulator) -> dict[str, Any]:
    """Each measure's mean over the simulator's dialogues, and its standard error."""
    count, sums, squares = 0, np.zeros(len(MEASURES)), np.zeros(len(MEASURES))
    for steps in turns_of(policy, simulator):
        ended = np.flatnonzero(steps["ending"])
        measures = np.array([steps[name][ended] for name in MEASURES.values()], float)
        count += len(ended)
        sums += measures.sum(1)
        squares += (measures**2).sum(1)
    means = sums / count
    errors = np.sqrt(np.maximum(squares / count - means**2, 0) / max(count - 1, 1))
    names = [*MEASURES, *(f"{name}_se" for name in MEASURES)]
    return dict(zip(names, [*means.tolist(), *errors.tolist()], strict=True))


@dataclass(frozen=True)
class Turn:
    """What the user said, what the system heard and believed, and what it answered."""

    user: str
    nbest: list[tuple[str, float]]
    belief: dict[str, dict[str, float]]
    allowed: list[str]
    q_values: dict[str, float] | None
    action: str | None
    system: str
    observation: Array = field(repr=False, compare=False)


@dataclass(frozen=True)
class Transcript:
    goal: str
    turns: list[Turn]
    ending: str
    success: bool
    strict_success: bool
    reward: float

    def __str__(self) -> str:
        lines = [f"goal:   {self.goal}", "system: hello()"]
        for turn in self.turns:
            heard = max(turn.nbest, key=lambda hypothesis: hypothesis[1])[0]
            lines.append(f"user:   {turn.user}" + (f"  [heard as {heard}]" * (heard != turn.user)))
            lines.append(f"system: {turn.system}")
        if self.ending.startswith("user"):
            lines.pop()  # the user has left, and never hears the last act
        outcome = "success" if self.success else "failure"
        return "\n".join([*lines, f"{outcome}, reward {self.reward:g}"])


def sample_dialogues(
    policy: PolicyLike,
    domain: DomainLike | None = None,
    env: EnvironmentLike = 3,
    dialogues: int = 1,
    seed: int = 0,
    **settings: Any,
) -> list[Transcript]:
    """The first dialogues that `evaluate` plays with the same arguments, turn by turn."""
    policy = load(policy)
    domain = policy.domain_for(domain)
    simulator = simulator_for(
        policy, domain, [environment(env, **settings)], dialogues, seed, lanes=1
    )
    transcripts = []
    while not simulator.finished:
        transcripts.append(_transcribe(policy, simulator))
        simulator.fill()
    return transcripts


def _transcribe(policy: Policy, simulator: Simulator) -> Transcript:
    system, lane, goal, turns = simulator.system, np.arange(1), simulator.goal(0), []
    names = system.actions
    while not simulator.finished:
        said, nbest = simulator.utterance(0)
        belief = simulator.beliefs(0)
        allowed = [names[action] for action in np.flatnonzero(system.masks[0])]
        observation = system.observe(policy.features_on(system.domain), lane)[0]
        actions, values = policy.decide(system, lane)
        q_values = None if values is None else system.named_values(0, values[0])
        (step,) = simulator.step(actions, refill=False)
        action = names[step.action] if step.action >= 0 else None
        act = simulator.spoken(0)
        turns.append(Turn(said, nbest, belief, allowed, q_values, action, act, observation))
    outcome = bool(step.success), bool(step.strict_success), float(step.total_reward)
    return Transcript(goal, turns, Ending(step.ending).name.lower(), *outcome)
