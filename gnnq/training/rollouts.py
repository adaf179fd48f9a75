"""The loader that plays dialogues with the learner and hands it batches from its memory."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import torch
from lightning_utilities import apply_to_collection

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import Features, Layout
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import Environment
from gnnq.training.outcomes import Outcomes
from gnnq.training.replay import Decisions

RECENT = 200  # the dialogues over which training metrics are taken


class Explorer(Protocol):
    """All that the loader needs of a learner. It changes nothing there but the network's seed."""

    recipe: Any
    features: Features
    episode_type: ClassVar[Any]
    extras: ClassVar[tuple[type, ...]]

    def explore(self, now: Decisions, rng: np.random.Generator) -> tuple[Array, ...]: ...
    def make_memory(self, layout: Layout) -> Any: ...
    def reseed(self, rng: np.random.Generator) -> None: ...


class Update(NamedTuple):
    """A training batch, with all that a learner needs to know of the run."""

    samples: Any  # from the learner's memory
    number: int  # from 1
    dialogues: int  # played so far
    is_last: bool
    metrics: Callable[[], dict[str, float]]


def episode_columns(learner: Explorer) -> dict[str, Any]:
    """The name and dtype of each column of the learner's episodes."""
    kinds = (np.float32, np.bool_, np.int64, np.float32, *learner.extras)
    return dict(zip(learner.episode_type._fields, kinds, strict=True))


class RolloutCollector:
    """The dialogues under way in one domain, and the learner's memory of the finished ones."""

    def __init__(
        self,
        learner: Explorer,
        domain: Domain,
        environments: Sequence[Environment],
        dialogues: int,
        seed: Sequence[int],
    ) -> None:
        recipe, turns = learner.recipe, max(each.max_turns for each in environments)
        self.learner, self.dialogues = learner, dialogues
        lanes = recipe.parallel_dialogues
        self.simulator = Simulator(
            domain, environments, lanes, dialogues, seed, Purpose.TRAINING, recipe.action_set
        )
        layout = self.simulator.system.layout(learner.features)
        self.memory = learner.make_memory(layout)
        widths = {"observations": [layout.width], "masks": [layout.actions]}
        self.under_way = {  # an episode for each lane
            name: np.zeros((lanes, turns, *widths.get(name, [])), kind)
            for name, kind in episode_columns(learner).items()
        }

    @property
    def finished(self) -> int:
        queue = self.simulator.queue[0]
        return int(queue["started"] - queue["running"])

    def play_turn(self, played: int, rng: np.random.Generator) -> Array:
        """Take a turn in every dialogue, and return the last `STEP` of those that it ended."""
        system, lanes = self.simulator.system, self.simulator.running
        observations, masks = system.observe(self.learner.features, lanes), system.masks[lanes]
        now = Decisions(system, lanes, observations, masks, self.memory, played)
        chosen, *extras = self.learner.explore(now, rng)
        actions = np.zeros(len(system.masks), np.int64)
        actions[lanes] = chosen
        steps = self.simulator.step(actions)[lanes]
        turn = (observations, masks, chosen, steps["reward"], *extras)
        for column, values in zip(self.under_way.values(), turn, strict=True):
            column[lanes, steps["turns"] - 1] = values
        ended = steps["ending"] > 0
        for lane, turns in zip(lanes[ended], steps["turns"][ended], strict=True):
            columns = (column[lane, :turns] for column in self.under_way.values())
            self.memory.add(self.learner.episode_type(*columns))
        return steps[ended]

    def state_dict(self) -> dict[str, Any]:
        arrays = {"simulator": self.simulator.state_dict(), "under_way": self.under_way}
        tensors = apply_to_collection(arrays, np.ndarray, torch.tensor)
        return tensors | {"memory": self.memory.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        simulator = apply_to_collection(state["simulator"], torch.Tensor, torch.Tensor.numpy)
        self.simulator.load_state_dict(simulator)
        for name, column in self.under_way.items():
            column[:] = state["under_way"][name]
        if self.simulator.queue["started"] > self.dialogues:
            raise GnnqError("Cannot resume: the checkpoint is past a budget this small.")
        self.simulator.queue["limit"] = self.dialogues
        self.simulator.fill()
        self.memory.load_state_dict(state["memory"])


class Rollouts:
    """An epoch of batches. Before each, it plays the dialogues that the recipe says are due.

    The last batch that is due comes only when exactly the budget has been played. Any that the
    Trainer still takes, as for `min_steps`, come from the memory alone. With several processes each
    plays its own share of the dialogues, and all make the same number of updates.
    """

    def __init__(
        self,
        learner: Explorer,
        domains: Sequence[Domain],
        environments: Sequence[Environment],
        budget: int,
        epochs: int,
        seed: int,
        rank: int,
        ranks: int,
    ) -> None:
        self.learner, self.budget, self.ranks = learner, budget, ranks
        self.collectors = []
        for i, domain in enumerate(domains):
            share = len(range(i * ranks + rank, budget, len(domains) * ranks))
            own_seed = (seed, rank, i)
            self.collectors.append(RolloutCollector(learner, domain, environments, share, own_seed))
        self.share = sum(each.dialogues for each in self.collectors)
        self.rng = np.random.default_rng((seed, rank))
        self.updates = learner.recipe.updates_after(budget)
        self.epoch_length = -(-self.updates // epochs)
        self.batches = 0
        self.outcomes = Outcomes()

    def __len__(self) -> int:
        return self.epoch_length

    def __iter__(self) -> Iterator[Update]:
        while True:
            self._play_what_is_due()
            self.learner.reseed(self.rng)
            ready = [each for each in self.collectors if len(each.memory) > 0]
            self.batches += 1
            samples = ready[self.batches % len(ready)].memory.sample(self.rng)
            yield Update(samples, self.batches, self.played, self.done, self.metrics)

    @property
    def done(self) -> bool:
        return self.batches >= self.updates and self.played >= self.budget

    @property
    def played(self) -> int:
        """The dialogues finished so far, taking all processes to be as far on as this one."""
        return len(self.outcomes) * self.budget // self.share

    def _play_what_is_due(self) -> None:
        recipe, is_last = self.learner.recipe, self.batches >= self.updates - 1
        while self.played < self.budget and (
            is_last
            or self.played < recipe.warmup_dialogues
            or recipe.updates_after(self.played) <= self.batches
        ):
            unfinished = (each for each in self.collectors if not each.simulator.finished)
            self.learner.reseed(self.rng)
            ended = min(unfinished, key=lambda each: each.finished).play_turn(self.played, self.rng)
            for outcome in ended[["success", "total_reward", "number"]].tolist():
                self.outcomes.append(*outcome)

    def metrics(self) -> dict[str, float]:
        """Recent success and reward, and whatever the memories report."""
        reports = [getattr(each.memory, "metrics", {}) for each in self.collectors]
        means = {name: fmean(each[name] for each in reports) for name in reports[0]}
        return self.outcomes.recent_means(RECENT) | means

    def state_dict(self) -> dict[str, Any]:
        """Empty: Lightning restores this only in mid-epoch. The data module saves `progress`."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

    def progress(self) -> list[dict[str, Any]]:
        """All that each process needs in order to go on exactly as it would have."""
        own = {
            "batches": self.batches,
            "outcomes": self.outcomes.state_dict(),
            "rng": self.rng.bit_generator.state,
            "collectors": [each.state_dict() for each in self.collectors],
        }
        states: list[Any] = [own] * self.ranks
        if self.ranks > 1:
            torch.distributed.all_gather_object(states, own)
        return states

    def resume(self, own: dict[str, Any]) -> None:
        self.batches, self.rng.bit_generator.state = own["batches"], own["rng"]
        self.outcomes.load_state_dict(own["outcomes"])
        for collector, saved in zip(self.collectors, own["collectors"], strict=True):
            collector.load_state_dict(saved)
