"""Rules written in Python, in ordered lists, and the five of Chen et al. (2017)."""

import os
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.state import Method
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS, OFFER_ACTIONS, TASK_ACTIONS
from gnnq.domain import Domain, DomainLike
from gnnq.errors import GnnqError, unknown
from gnnq.policy.base import NO_ADVICE, LearnedPolicy, Policy, RulePolicy
from gnnq.policy.folders import load_one


@dataclass(frozen=True)
class Situation:
    """What a rule is shown.

    Attributes:
        belief: `{slot: {value: probability}}` for the constraint slots and then `name`, without
            zeros or "not mentioned".
        allowed: The summary actions that may be taken.
        asked: The slots that the user is asking about.
        wants_alternative: The user has asked for another entity.
        turn: 1 for the first decision.
        seed: Differs from turn to turn, and follows from the dialogue's own seed.
    """

    belief: dict[str, dict[str, float]]
    allowed: Sequence[str] = ()
    asked: Sequence[str] = ()
    wants_alternative: bool = False
    turn: int = 1
    seed: int = 0

    def top(self, slot: str) -> float:
        """The belief in the slot's likeliest value."""
        return max(self.belief[slot].values(), default=0.0)

    def unmentioned(self, slot: str) -> float:
        return 1 - sum(self.belief[slot].values())

    @property
    def constraints(self) -> list[str]:
        """The slots that enter the query (the supplement's B.1)."""
        return [slot for slot in self.belief if self.top(slot) > self.unmentioned(slot)]


RuleFunction: TypeAlias = Callable[[Situation], str | None]


def r1(now: Situation) -> str | None:
    """Confirm a doubtful value."""
    return next((f"confirm_{slot}" for slot in now.belief if 0.1 <= now.top(slot) < 0.6), None)


def r1_star(now: Situation) -> str | None:
    """As R1, but trust any value but `food`'s that is likelier than "not mentioned"."""
    for slot in now.belief:
        if 0.1 <= now.top(slot) < (0.6 if slot == "food" else now.unmentioned(slot)):
            return f"confirm_{slot}"
    return None


def r2(now: Situation) -> str | None:
    """Offer by all the constraints, if there are any."""
    count = len(now.constraints)
    return f"offer_{count}" if count else None


def r3(now: Situation) -> str | None:
    """Request a slot at random."""
    slots = [slot for slot in now.belief if slot != "name"]
    return f"request_{random.Random(now.seed).choice(slots)}"


def r4(now: Situation) -> str | None:
    """With one constraint alone, request the area."""
    constraints = now.constraints
    return "request_area" if len(constraints) == 1 and constraints != ["area"] else None


PAPER_RULES: dict[str, RuleFunction] = {"R1": r1, "R1*": r1_star, "R2": r2, "R3": r3, "R4": r4}


class RuleList(Policy):
    """Takes the action of the first rule that names an allowed one, or else a random action.

    Args:
        rules: Each is "R1", "R1*", "R2", "R3" or "R4"; what `gnnq.load` takes; a function from a
            `Situation` to an action's name or None; or a list of those.
        action_set: The actions that they name. Left out, it is that of the paper's rules or the
            policies among them, and otherwise the benchmark's.
    """

    def __init__(self, *rules: "RuleLike", action_set: str | None = None) -> None:
        self.rules: list[RuleFunction | Policy] = list(_flattened(rules))
        self.name = ",".join(map(_name, self.rules))
        needed = {each.action_set for each in self.rules if isinstance(each, Policy)}
        needed |= {OFFER_ACTIONS for each in self.rules if each in PAPER_RULES.values()}
        needed |= {action_set} if action_set else set()
        if TASK_ACTIONS in needed:  # the built-in rules grow into it
            needed = {each.action_set for each in self.rules if isinstance(each, LearnedPolicy)} | (
                needed - {BENCHMARK_ACTIONS}
            )
        if len(needed) > 1:
            raise GnnqError(
                f"{self.name} would mix the action sets {' and '.join(sorted(needed))} here. "
                "R1 to R4 go with the recipe companion; heuristic and the zoo with gnn-plus-taught."
            )
        self.action_set = needed.pop() if needed else BENCHMARK_ACTIONS

    def default_domain(self) -> DomainLike:
        learned = [each for each in self.rules if isinstance(each, LearnedPolicy)]
        return learned[0].default_domain() if learned else super().default_domain()

    def check(self, domain: Domain) -> None:
        for each in self.rules:
            if isinstance(each, Policy):
                each.check(domain)

    def decide(self, system: System, lanes: Array) -> tuple[Array, None]:
        advice = self.advise(system, lanes)
        return np.where(advice == NO_ADVICE, Builtin.RANDOM.value, advice), None

    def advise(self, system: System, lanes: Array) -> Array:
        advice = np.full(len(lanes), NO_ADVICE)
        situations: list[Situation] = []
        for each in self.rules:
            left = np.flatnonzero(advice == NO_ADVICE)
            if len(left) and isinstance(each, Policy):
                advice[left] = each.advise(system, lanes[left])
            elif len(left) and callable(each):
                situations = situations or list(_situations(system, lanes))
                named = ((each(situations[i]), situations[i]) for i in left.tolist())
                advice[left] = [_action(system, *pair) for pair in named]
        return advice


RuleLike: TypeAlias = str | os.PathLike[str] | RuleFunction | Policy | Sequence["RuleLike"]


def is_rule_list(name: object) -> bool:
    """Whether it names the paper's rules, as in "R1,R2,R3"."""
    is_list = isinstance(name, str) and re.fullmatch(r"\s*(R\d\*?[,\s]*)+", name, re.IGNORECASE)
    return bool(is_list) and not Path(str(name)).exists()


def _flattened(rule: RuleLike) -> Iterator[RuleFunction | Policy]:
    if isinstance(rule, RuleList | list | tuple):
        for each in rule.rules if isinstance(rule, RuleList) else rule:
            yield from _flattened(each)
    elif callable(rule):
        yield rule
    elif isinstance(rule, str) and re.fullmatch(r"R\d\*?", rule):
        if rule not in PAPER_RULES:
            raise unknown("rule", rule, PAPER_RULES)
        yield PAPER_RULES[rule]
    elif is_rule_list(rule):
        yield from _flattened(re.findall(r"R\d\*?", str(rule).upper()))
    elif (
        isinstance(policy := load_one(cast(Any, rule)), RulePolicy)
        and policy.rule == Builtin.HANDCRAFTED
    ):
        raise GnnqError("handcrafted names no summary actions. Use heuristic.")
    else:
        yield policy


def _name(rule: RuleFunction | Policy) -> str:
    if isinstance(rule, Policy):
        return rule.name
    known = (name for name, each in PAPER_RULES.items() if each is rule)
    return next(known, getattr(rule, "__name__", type(rule).__name__))


def _action(system: System, name: str | None, now: Situation) -> int:
    if name is None:
        return NO_ADVICE
    if name not in system.actions:
        raise unknown("action", str(name), system.actions, "A rule named it.")
    return system.actions.index(name) if name in now.allowed else NO_ADVICE


def _situations(system: System, lanes: Array) -> Iterator[Situation]:
    domain, focus = system.domain, system.states["focus"][lanes]
    columns = (
        lanes,
        focus,
        system.masks[lanes],
        system.frames["requested"][lanes, focus, : max(len(p.slots) for p in domain.parts)] > 0.5,
        system.frames["mode"][lanes, focus] == Method.BY_ALTERNATIVES.value,
        system.frames["turn"][lanes, focus],
        system.frames["rng"]["state"][lanes, focus],
    )
    searched = (*domain.constraints, "name")
    names = [[slot.name for slot in part.slots] for part in domain.parts]
    for lane, here, mask, asked, wants, turn, seed in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        beliefs, slots = system.beliefs(lane), names[here]
        yield Situation(
            belief=beliefs if domain.is_task else {slot: beliefs[slot] for slot in searched},
            allowed=list(compress(system.actions, mask)),
            asked=list(compress(slots, asked)),
            wants_alternative=wants,
            turn=turn,
            seed=seed + turn,
        )
