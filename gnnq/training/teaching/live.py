"""Learning from real users: a companion that a host program drives, with no simulator."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakSet

import numpy as np
import torch
from lightning.fabric.utilities import move_data_to_device

from gnnq.custom import label
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import KIND_OF_VERB, graph_of
from gnnq.domain import Domain, DomainLike, load_domain
from gnnq.errors import GnnqError, check_seed, first_line
from gnnq.files import locked, refuse_to_overwrite
from gnnq.policy.networks import ModuleClass
from gnnq.policy.neural import NeuralPolicy
from gnnq.policy.rule_lists import RuleLike
from gnnq.simulator.environments import Environment
from gnnq.simulator.rewards import Turns, builtin_reward, own_rewards
from gnnq.training import format_1, records
from gnnq.training.callbacks import small_network_settings
from gnnq.training.checkpoints import FORMAT, AtomicCheckpointIO, format_of
from gnnq.training.optimizers import make_optimizer, set_learning_rate
from gnnq.training.outcomes import Outcomes
from gnnq.training.replay import Decisions
from gnnq.training.teaching.companion import Companion
from gnnq.training.teaching.recorded import RecordedDialogue
from gnnq.training.teaching.student import with_teacher_named

STATE_FILE = "live.ckpt"
REMEMBERED = 100_000  # a second report is recognised among this many dialogues

_TAKEN: WeakSet[Companion] = WeakSet()


class LiveCompanion:
    """Answers real users, and learns from how each dialogue went. Threads may share one.

    Example::

        live = gnnq.LiveCompanion(gnnq.Companion.from_recipe("gnn-plus-taught"), "shop.csv")
        dialogue = live.start()
        dialogue.respond("inform(colour=red)")
        live.finish(dialogue, success=True)
        live.save("shop-live")

    Args:
        student: From `Companion.from_recipe` or `Companion.from_pretrained`.
        domain: What `gnnq.load_domain` takes.
        seed: Fixes a new network's first weights, and all later chance.
        reward: Your own function from `Turns` to their rewards, as in an `Environment`.
    """

    def __init__(
        self,
        student: Companion,
        domain: DomainLike,
        seed: int = 0,
        reward: Callable[[Turns], Any] | None = None,
    ) -> None:
        if not isinstance(student, Companion):
            raise GnnqError("The student comes from gnnq.Companion.from_recipe or from_pretrained.")
        if student in _TAKEN:
            raise GnnqError("This student belongs to another LiveCompanion. Make a new one.")
        check_seed(seed)
        self.student, self.domain = student, load_domain(domain)
        self._env = Environment(reward=reward)
        student.prepare([self.domain], seed)
        student.begin_updates()
        _TAKEN.add(student)
        self.layout = System(self.domain, 1, student.recipe.action_set).layout(student.features)
        self._memory = student.make_memory(self.layout)
        self._optimizer = make_optimizer(student.network, student.recipe)
        self._rng, self._lock = np.random.default_rng(seed), threading.Lock()
        self._outcomes, self._updates = Outcomes(), 0
        self._reported: OrderedDict[int, None] = OrderedDict()
        self._own_saves: set[tuple[int, ...] | None] = set()

    @property
    def policy(self) -> NeuralPolicy:
        """A copy of the student as it stands, without its teacher."""
        with self._lock:
            return self.student.policy

    @property
    def successes(self) -> Array:
        """1 or 0 for each dialogue reported so far."""
        return self._outcomes.successes

    @property
    def certainty(self) -> float:
        return self._memory.guidance.certainty

    @property
    def teaching_probability(self) -> float:
        return self._memory.guidance.probability

    def start(
        self,
        *,
        masks: bool = True,
        seed: int | None = None,
        state: str | dict[str, Any] | None = None,
        benchmark: bool = False,
    ) -> RecordedDialogue:
        """Begin a `Dialogue`, or go on from the `state` that its `to_json` gave."""
        return RecordedDialogue(self, masks, seed, state, benchmark)

    def __reduce__(self) -> NoReturn:
        raise GnnqError(
            "A LiveCompanion and its dialogues cannot be pickled, as a copy would learn apart from "
            "it. Store dialogue.to_json(), and go on with live.start(state=...)."
        )

    def explore(self, system: System, lanes: Array, observations: Array) -> tuple[Array, ...]:
        with self._lock:
            self.student.reseed(self._rng)
            masks, played = system.masks[lanes], self.student.dialogues
            now = Decisions(system, lanes, observations, masks, self._memory, played)
            return self.student.explore(now, self._rng)

    def finish(self, dialogue: RecordedDialogue, success: bool) -> None:
        """Learn from a dialogue, which by default earns 20 for success and costs 1 a decision."""
        if success not in (True, False):
            raise GnnqError(f"success must be True or False, not {success!r}.")
        if not isinstance(dialogue, RecordedDialogue) or dialogue.live is not self:
            raise GnnqError("This dialogue did not come from this LiveCompanion's start().")
        with self._lock, small_network_settings():
            if dialogue.id in self._reported:
                raise GnnqError("This dialogue's outcome has been reported already.")
            if dialogue.call:
                raise GnnqError("This dialogue has an open call. Resolve it first.")
            episode = dialogue.episode()
            rewards = self._rewards(episode.actions, success) if episode else np.zeros(0)
            self._reported[dialogue.id] = None
            if len(self._reported) > REMEMBERED:
                self._reported.popitem(last=False)
            self._outcomes.append(success, rewards.sum(), len(self._outcomes))
            if episode:  # unless the user left before any decision
                episode.rewards[:] = rewards
                self._memory.add(episode)
                self.student.dialogues += 1
                self._make_due_updates()

    def _rewards(self, actions: Array, success: bool) -> Array:
        graph, turns = self.layout.graph, np.arange(1, len(actions) + 1)
        ended = turns == len(actions)
        rewards = builtin_reward(self._env, ended, ended * success)
        if self._env.reward is None:
            return rewards
        names = np.array(graph.action_names)[actions]
        kinds = np.array([KIND_OF_VERB[verb] for verb in graph.actions["verb"][actions]])
        shown = Turns(names, kinds, turns, ended, ended & bool(success), rewards)
        return own_rewards(self._env.reward, shown)

    def _make_due_updates(self) -> None:
        student, recipe = self.student, self.student.recipe
        is_ready = student.dialogues >= recipe.warmup_dialogues and len(self._memory) > 0
        set_learning_rate(self._optimizer, recipe, student.dialogues)
        while is_ready and self._updates < recipe.updates_after(student.dialogues):
            student.reseed(self._rng)
            batch = move_data_to_device(self._memory.sample(self._rng), student.device)
            self._optimizer.zero_grad()
            student.checked_loss(batch).backward()
            self._optimizer.step()
            self._updates += 1
            student.after_update(self._updates)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
        """Write all that it has learned, and its policy for `gnnq.load`.

        It may replace a save that it wrote or was loaded from, but not another process's.
        """
        student, folder, path = self.student, Path(folder), Path(folder) / STATE_FILE
        with self._lock, locked(path):
            if not overwrite and _stamp(path) not in self._own_saves - {None}:
                refuse_to_overwrite(folder, "pass overwrite=True to lose what another has saved")
            state = {
                "format": FORMAT,
                "weights": self.student.state_dict(),
                "optimizer": self._optimizer.state_dict(),
                "memory": self._memory.state_dict(),
                "outcomes": self._outcomes.state_dict(),
                "reported": torch.tensor(list(self._reported), dtype=torch.int64),
                "updates": self._updates,
                "slots": _slots(self.domain),
                "rng": self._rng.bit_generator.state,
                "reward": label(self._env.reward),
                "dialogues": self.student.dialogues,
                "hyper_parameters": records.hyper_parameters(student.recipe, student.record),
            }
            AtomicCheckpointIO().save_checkpoint(state, path)
            self._own_saves.add(_stamp(path))
            self.student.policy.save(folder / "policy", overwrite=True)
        return folder

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        domain: DomainLike,
        teacher: RuleLike | None = None,
        layer: ModuleClass | None = None,
        features: FeatureFunction | None = None,
        reward: Callable[[Turns], Any] | None = None,
    ) -> "LiveCompanion":
        """Go on from `save`. The domain's rows may have changed, but not its slots.

        A `teacher` takes the place of the saved one, for as long as that would have stayed. Your
        own layer, features and reward are in no file, so pass them again.
        """
        path, domain = Path(folder) / STATE_FILE, load_domain(domain)
        if not path.is_file():
            raise GnnqError(f"{folder} is not a saved LiveCompanion: it has no {STATE_FILE}.")
        stamp, state = _stamp(path), AtomicCheckpointIO().load_checkpoint(path, weights_only=True)
        try:
            is_format_1 = format_of(state) == 1
            if differing := set(state["slots"]) ^ set(_slots(domain)):
                raise GnnqError(
                    f"{domain.name} differs from {folder} in the slots {sorted(differing)}. Fix "
                    "the slots with a schema, or start anew from Companion.from_pretrained."
                )
            student = _saved_student(state, domain, teacher, layer, features)
            live = cls(student, domain, reward=reward or state.get("reward"))
            if is_format_1:
                format_1.upgrade_live(state, student.network)
            live._restore(state)
        except (LookupError, TypeError, RuntimeError) as error:
            raise GnnqError(f"{path} is damaged: {first_line(error)}") from error
        live._own_saves.add(stamp)
        return live

    def _restore(self, state: dict[str, Any]) -> None:
        self.student.load_state_dict(state["weights"])
        self.student.dialogues, self._updates = state["dialogues"], state["updates"]
        self._optimizer.load_state_dict(state["optimizer"])
        self._memory.load_state_dict(state["memory"])
        self._outcomes.load_state_dict(state["outcomes"])
        self._reported = OrderedDict.fromkeys(state["reported"].tolist())
        self._rng.bit_generator.state = state["rng"]


def _saved_student(
    state: dict[str, Any],
    domain: Domain,
    teacher: RuleLike | None,
    layer: ModuleClass | None,
    features: FeatureFunction | None,
) -> Companion:
    recipe, record = (state["hyper_parameters"][name] for name in ("recipe", "record"))
    if not (teacher or state["memory"]["guidance"]["is_teaching"]):
        recipe = recipe | {"teacher": ""}  # it has left for good
    elif teacher:
        recipe = with_teacher_named(recipe | {"teacher": teacher})
    student = Companion(recipe, record, layer, teacher, features)
    student.policy.check(domain)
    return student


def _slots(domain: Domain) -> list[str]:
    """What the replay's observations are tied to."""
    nodes = graph_of(domain).nodes if domain.is_task else ()
    prefixes = [f"{name}." for name in domain.domains] or [""]
    return [f"{i}: {prefixes[n.domain]}{n.name}" for i, n in enumerate(nodes)] or [
        *domain.constraints
    ]


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Differs after any other save."""
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None
