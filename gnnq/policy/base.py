"""What every policy can do, and the two kinds: rules, and values over summary actions."""

import hashlib
import json
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.settings import Architecture
from gnnq.custom import is_custom, must_be_given
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction, Features
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS, TASK_ACTIONS, TypedGraph
from gnnq.domain import Domain, DomainLike, load_domain
from gnnq.domain.domain import BENCHMARK
from gnnq.domain.loading import DEFAULT_DOMAIN, DEMOS
from gnnq.errors import GnnqError
from gnnq.live.dialogue import Dialogue

NO_ADVICE = -1


class Policy(ABC):
    """Decides what the system says next. Get one from `gnnq.load`."""

    name: str
    features: Features = "paper-1"
    action_set = BENCHMARK_ACTIONS
    benchmark = False  # whether it always uses PyDial's conventions

    @abstractmethod
    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]:
        """An action for each dialogue in `lanes`, and all actions' values where there are any."""

    def advise(self, system: System, lanes: Array) -> Array:
        """As a teacher: the summary action that it would take in each lane, or `NO_ADVICE`."""
        return system.choose(lanes, self.decide(system, lanes)[0])

    def check(self, domain: Domain) -> None:  # noqa: B027
        """Raise an error unless the policy can run on `domain`."""

    def features_on(self, domain: Domain) -> Features:
        """Those of its graphs and transcripts. For rules, the domain decides."""
        needs_tasks = domain.is_task or self.action_set == TASK_ACTIONS
        return "tasks-1" if needs_tasks and isinstance(self.features, str) else self.features

    def own_graph(self, data: Any) -> Any:
        """A dialogue's `Data`, less any edges that the policy has pruned."""
        return data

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
        benchmark: bool = False,
    ) -> Dialogue:
        """Begin a live dialogue, or go on from the `state` that `Dialogue.to_json` gave.

        With `benchmark`, it uses PyDial's tracker, masks and acts, and keeps no promises.
        """
        domain = self.domain_for(domain)
        self.check(domain)
        if benchmark and domain.is_task:
            raise GnnqError(f"PyDial's conventions cover one table alone, and not {domain.name}.")
        return Dialogue(self, domain, masks, seed, state, benchmark or self.benchmark)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class RulePolicy(Policy):
    """`handcrafted`, `heuristic` or `random`, whose choices are made in compiled code."""

    def __init__(self, name: str) -> None:
        self.name, self.rule = name, Builtin[name.upper()]
        self.benchmark = self.rule == Builtin.HANDCRAFTED

    def check(self, domain: Domain) -> None:
        if self.benchmark and domain.is_task:
            raise cannot_act(self.name, domain)

    def decide(self, system: System, lanes: Array) -> tuple[Array, None]:
        return np.full(len(lanes), self.rule.value), None


class LearnedPolicy(Policy):
    """Takes the allowed action with the highest value.

    Attributes:
        trained_on: Where the domains of its latest training are, if that is known.
    """

    def __init__(
        self, record: PolicyRecord, name: str | None = None, features: FeatureFunction | None = None
    ) -> None:
        self.record, self.features = record, features_of(record.architecture, features)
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
        if latest in (*DEMOS, *BENCHMARK, "MultiWOZ"):
            return DEFAULT_DOMAIN if DEFAULT_DOMAIN in self.record.domains else latest
        raise GnnqError(
            f"{self.name} was trained on {latest}. Name that table with --domain or domain=."
        )

    @abstractmethod
    def values(self, observations: Array, graph: TypedGraph | None = None) -> Array:
        """`[batch, actions]` from `[batch, width]`."""

    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]:
        values = self.values(system.observe(self.features, lanes), system.graph)
        are_q_values = self.record.learner not in ("a2c", "enac")  # theirs are logits
        return best_allowed(values, system.masks[lanes]), values if are_q_values else None

    def check(self, domain: Domain) -> None:
        if domain.is_task and self.action_set != TASK_ACTIONS:
            raise cannot_act(self.name, domain)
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
        widths = System(domain, 1, self.action_set).layout(self.features).widths
        if self.record.inputs != widths:
            raise GnnqError(
                f"{self.name} takes inputs of the widths {self.record.inputs}, but the features "
                f"{self.record.architecture.features} give {widths}."
            )


def cannot_act(name: str, domain: Domain) -> GnnqError:
    what = "several domains" if domain.domains else "transactions"
    return GnnqError(
        f"{name} cannot act on {domain.name}, which has {what}. heuristic can, and so can a policy "
        "trained from the recipe gnn-tasks."
    )


def features_of(architecture: Architecture, own: FeatureFunction | None) -> Features:
    """Your own function comes from the caller, never from a file."""
    if not is_custom(architecture.features):
        return architecture.features
    if own is None:
        raise must_be_given("features", architecture.features)
    return own


def best_allowed(values: Array, masks: Array) -> Array:
    return np.where(masks, values, -np.inf).argmax(-1)


def vocabulary(features: Features, domain: Domain) -> str | None:
    """A hash of what the flat vector's entries mean. The other feature sets name no value."""
    if features != "flat-1":
        return None
    values = [(name, domain.slot(name).values) for name in domain.informable]
    return hashlib.sha256(json.dumps([values, domain.requestable]).encode()).hexdigest()[:16]
