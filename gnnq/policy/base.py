"""What every policy can do, and the two kinds: rules, and values over summary actions."""

import hashlib
import json
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnq.catalog.policies import PolicyRecord
from gnnq.dialogue.action_sets import BENCHMARK_ACTIONS
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import Layout, layout
from gnnq.dialogue.rules import Rule
from gnnq.dialogue.system import System
from gnnq.domain import Domain, DomainLike, load_domain
from gnnq.domain.domain import BENCHMARK
from gnnq.domain.loading import DEFAULT_DOMAIN, DEMOS
from gnnq.errors import GnnqError

if TYPE_CHECKING:
    from gnnq.policy.dialogue import Dialogue

NO_ADVICE = -1


class Policy(ABC):
    """Decides what the system says next. Get one from `gnnq.load`."""

    name: str
    features = "paper-1"
    action_set = BENCHMARK_ACTIONS

    @abstractmethod
    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]:
        """An action for each dialogue in `lanes`, and all actions' values where there are any."""

    def advise(self, system: System, lanes: Array) -> Array:
        """As a teacher: the summary action that it would take in each lane, or `NO_ADVICE`."""
        return system.choose(lanes, self.decide(system, lanes)[0])

    def check(self, domain: Domain) -> None:  # noqa: B027
        """Raise an error unless the policy can run on `domain`."""

    def default_domain(self) -> DomainLike:
        """The domain that it runs on where none is named."""
        return DEFAULT_DOMAIN

    def domain_for(self, domain: DomainLike | None) -> Domain:
        return load_domain(self.default_domain() if domain is None else domain)

    def start(
        self,
        domain: DomainLike | None = None,
        masks: bool = True,
        seed: int | None = None,
        state: str | dict[str, Any] | None = None,
    ) -> "Dialogue":
        """Begin a live dialogue, or go on from the `state` that `Dialogue.to_json` gave."""
        from gnnq.policy.dialogue import Dialogue

        return Dialogue(self, self.domain_for(domain), masks, seed, state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class RulePolicy(Policy):
    """`handcrafted`, `heuristic` or `random`, whose choices are made in compiled code."""

    def __init__(self, name: str) -> None:
        self.name, self.rule = name, Rule[name.upper()]

    def decide(self, system: System, lanes: Array) -> tuple[Array, None]:
        return np.full(len(lanes), self.rule.value), None


class LearnedPolicy(Policy):
    """Takes the allowed action with the highest value.

    Attributes:
        trained_on: Where the domains of its latest training are, if that is known.
    """

    def __init__(self, record: PolicyRecord, name: str | None = None) -> None:
        self.record, self.features = record, record.architecture.features
        self.action_set = record.action_set
        self.name = name or str(record.recipe.get("name", "custom"))
        self.trained_on: list[DomainLike] = []

    def default_domain(self) -> DomainLike:
        """The domain that it was trained on. It never falls back on another."""
        if self.trained_on:
            return self.trained_on[0]
        latest = next(reversed(self.record.domains), DEFAULT_DOMAIN)
        if self.record.scores or latest.startswith("generated-"):  # pretrained
            return DEFAULT_DOMAIN
        if latest in DEMOS or latest in BENCHMARK:
            return DEFAULT_DOMAIN if DEFAULT_DOMAIN in self.record.domains else latest
        raise GnnqError(
            f"{self.name} was trained on {latest}. Name that table with --domain or domain=."
        )

    @abstractmethod
    def values(self, observations: Array) -> Array:
        """`[batch, actions]` from `[batch, width]`."""

    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]:
        shape = Layout(self.features, *self.record.inputs, len(system.domain.constraints))
        values = self.values(system.observe(shape, lanes))
        are_q_values = self.record.learner not in ("a2c", "enac")  # theirs are logits
        return best_allowed(values, system.masks[lanes]), values if are_q_values else None

    def check(self, domain: Domain) -> None:
        slots = self.record.slots
        if slots is not None and slots != domain.constraints:
            raise GnnqError(
                f"{self.name} is for the slots {', '.join(slots)}, but {domain.name} has "
                f"{', '.join(domain.constraints)}. Fine-tune it with gnnq train --from, "
                "or use gnn-plus.universal."
            )
        if self.record.vocabulary != vocabulary(self.features, domain):
            raise GnnqError(
                f"{self.name} is tied to other slot values than those of {domain.name}."
            )
        if self.record.inputs != layout(self.features, domain, self.action_set)[1:3]:
            raise GnnqError(f"{self.name} is damaged: its inputs are not those of {self.features}.")


def best_allowed(values: Array, masks: Array) -> Array:
    return np.where(masks, values, -np.inf).argmax(-1)


def vocabulary(features: str, domain: Domain) -> str | None:
    """A hash of what the flat vector's entries mean. The other feature sets name no value."""
    if features != "flat-1":
        return None
    values = [(name, domain.slot(name).values) for name in domain.informable]
    return hashlib.sha256(json.dumps([values, domain.requestable]).encode()).hexdigest()[:16]
