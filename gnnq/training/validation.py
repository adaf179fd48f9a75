"""Validation and test, which play whole dialogues."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from gnnq.domain import Domain
from gnnq.evaluation import MEASURES, play, simulator_for
from gnnq.policy.base import Policy
from gnnq.simulator.batch import Purpose
from gnnq.simulator.environments import Environment


class Evaluation:
    """The same dialogues each time, shared among the domains. As a loader, it is its own batch."""

    def __init__(
        self,
        domains: Sequence[Domain],
        environments: Sequence[Environment],
        dialogues: int,
        seed: int,
        purpose: Purpose,
    ) -> None:
        self.domains = domains
        self.task = environments, -(-dialogues // len(domains)), seed, purpose

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator["Evaluation"]:
        yield self

    def scores(self, policy: Policy) -> dict[str, float]:
        results = [play(policy, simulator_for(policy, each, *self.task)) for each in self.domains]
        return {name: fmean(each[name] for each in results) for name in MEASURES}
