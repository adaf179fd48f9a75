"""The loader that plays dialogues with the learner and hands it batches from its memory."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import layout
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import Environment
from gnnq.training.outcomes import Outcomes
from gnnq.training.replay import Moment

if TYPE_CHECKING:
    from gnnq.training.learner import Learner


class Arena:
    """The dialogues under way in one domain, and the learner's memory of the finished ones."""

    def __init__(
        self,
        learner: "Learner",
        domain: Domain,
        environments: Sequence[Environment],
        dialogues: int,
        seed: Sequence[int],
    ) -> None:
        recipe, turns = learner.recipe, max(each.max_turns for each in environments)
        self.learner, self.dialogues, lanes = learner, dialogues, recipe.parallel_dialogues
        self.layout = layout(recipe.features, domain, recipe.action_set)
        self.simulator = Simulator(
            domain, environments, lanes, dialogues, seed, Purpose.TRAINING, recipe.action_set
        )
        self.memory = learner.make_memory(self.layout)
        self.under_way: list[Array] = [  # the columns of an episode, for each lane
            np.zeros((lanes, turns, self.layout.width), np.float32),
            np.zeros((lanes, turns, self.layout.actions), np.bool_),
            *(np.zeros((lanes, turns), kind) for kind in (np.int64, np.float32, *learner.remarks)),
        ]

    @property
    def finished(self) -> int:
        queue = self.simulator.queue[0]
        return int(queue["started"] - queue["running"])

    def play_turn(self, rng: np.random.Generator) -> Array:
        """Take a turn in every dialogue, and return the last `STEP` of those that it ended."""
        simulator, lanes = self.simulator, self.simulator.running
        observations, masks = simulator.observe(self.layout, lanes), simulator.masks[lanes]
        now = Moment(simulator, lanes, observations, masks, self.memory)
        chosen, *remarks = self.learner.explore(now, rng)
        actions = np.zeros(len(simulator.lanes), np.int64)
        actions[lanes] = chosen
        steps = simulator.step(actions)[lanes]
        turn = (observations, masks, chosen, steps["reward"], *remarks)
        for column, values in zip(self.under_way, turn, strict=True):
            column[lanes, steps["turns"] - 1] = values
        ended = steps["ending"] > 0
        for lane, turns in zip(lanes[ended], steps["turns"][ended], strict=True):
            columns = (column[lane, :turns] for column in self.under_way)
            self.memory.add(self.learner.episode_type(*columns))
        return steps[ended]

    def _arrays(self) -> list[Array]:
        simulator = self.simulator
        lanes = [simulator.lanes, simulator.users, simulator.states, simulator.masks]
        return [array.view(np.uint8) for array in (simulator.queue, *lanes, *self.under_way)]

    def state_dict(self) -> dict[str, Any]:
        arrays = [torch.from_numpy(array.copy()) for array in self._arrays()]
        return {"arrays": arrays, "memory": self.memory.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for array, saved in zip(self._arrays(), state["arrays"], strict=True):
            array[:] = saved.numpy()
        if self.simulator.queue["started"] > self.dialogues:
            raise GnnqError("Cannot resume: the checkpoint is past a budget this small.")
        self.simulator.queue["limit"] = self.dialogues
        self.simulator.fill()
        self.memory.load_state_dict(state["memory"])


class Experience:
    """An epoch of batches. Before each, it plays the dialogues that the recipe says are due.

    The last batch that is due comes only when exactly the budget has been played. Any that the
    Trainer still takes, as for `min_steps`, come from the memory alone. With several processes each
    plays its own share of the dialogues, and all make the same number of updates.
    """

    def __init__(
        self,
        learner: "Learner",
        domains: Sequence[Domain],
        environments: Sequence[Environment],
        budget: int,
        epochs: int,
        seed: int,
    ) -> None:
        rank, self.ranks = learner.trainer.global_rank, learner.trainer.world_size
        shares = [
            len(range(i, budget, len(domains) * self.ranks))
            for i in range(len(domains) * self.ranks)
        ]
        self.arenas = [
            Arena(learner, domain, environments, shares[i * self.ranks + rank], (seed, rank, i))
            for i, domain in enumerate(domains)
        ]
        self.learner, self.budget, self.share = (
            learner,
            budget,
            sum(a.dialogues for a in self.arenas),
        )
        self.rng = np.random.default_rng((seed, rank))
        self.updates = learner.recipe.updates_after(budget)
        self.epoch_length = -(-self.updates // epochs)
        self.batches = 0
        self.outcomes = Outcomes()

    def __len__(self) -> int:
        return self.epoch_length

    def __iter__(self) -> Iterator[Any]:
        while True:
            self._play_what_is_due()
            self.learner.reseed(self.rng)
            ready = [arena for arena in self.arenas if len(arena.memory) > 0]
            self.batches += 1
            yield ready[self.batches % len(ready)].memory.sample(self.rng)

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
            unfinished = (arena for arena in self.arenas if not arena.simulator.finished)
            self.learner.reseed(self.rng)
            ended = min(unfinished, key=lambda arena: arena.finished).play_turn(self.rng)
            for outcome in ended[["success", "total_reward", "number"]].tolist():
                self.outcomes.append(*outcome)
            self.learner.dialogues = self.played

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
            "arenas": [arena.state_dict() for arena in self.arenas],
        }
        states: list[Any] = [own] * self.ranks
        if self.ranks > 1:
            torch.distributed.all_gather_object(states, own)
        return states

    def resume(self, progress: list[dict[str, Any]]) -> None:
        own = progress[self.learner.trainer.global_rank]
        self.batches, self.rng.bit_generator.state = own["batches"], own["rng"]
        self.outcomes.load_state_dict(own["outcomes"])
        for arena, saved in zip(self.arenas, own["arenas"], strict=True):
            arena.load_state_dict(saved)
        self.learner.dialogues = self.played
        self.learner.trainer.should_stop = self.done
