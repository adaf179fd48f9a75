"""Learning from real users: a companion that a host program drives, with no simulator."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import layout
from gnnq.dialogue.system import System
from gnnq.domain import DomainLike, load_domain
from gnnq.errors import GnnqError
from gnnq.files import refuse_to_overwrite
from gnnq.policy.neural import LayerClass, NeuralPolicy, one_thread
from gnnq.simulator.environments import Environment
from gnnq.training.callbacks import small_network_settings
from gnnq.training.checkpoints import AtomicCheckpointIO
from gnnq.training.outcomes import Outcomes
from gnnq.training.replay import Moment
from gnnq.training.teaching.companion import Companion
from gnnq.training.teaching.lesson import LessonDialogue
from gnnq.training.teaching.student import TeacherLike

FORMAT = 1
STATE_FILE = "live.ckpt"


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
    """

    def __init__(self, student: Companion, domain: DomainLike, seed: int = 0) -> None:
        if not isinstance(student, Companion):
            raise GnnqError("The student comes from gnnq.Companion.from_recipe or from_pretrained.")
        self.student, self.domain = student, load_domain(domain)
        student.prepare([self.domain], seed)
        student.on_train_start()
        self.layout = layout(student.recipe.features, self.domain, student.recipe.action_set)
        self._memory, self._optimizer = (
            student.make_memory(self.layout),
            student.configure_optimizers(),
        )
        self._rng, self._lock = np.random.default_rng(seed), threading.Lock()
        self._outcomes, self._updates = Outcomes(), 0
        self._home: Path | None = None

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
        self, masks: bool = True, seed: int | None = None, state: str | dict[str, Any] | None = None
    ) -> LessonDialogue:
        """Begin a `Dialogue`, or go on from the `state` that its `to_json` gave."""
        return LessonDialogue(self, masks, seed, state)

    def explore(self, system: System, lanes: Array, observations: Array) -> tuple[Array, ...]:
        with self._lock, one_thread():
            self.student.reseed(self._rng)
            now = Moment(system, lanes, observations, system.masks[lanes], self._memory)
            return self.student.explore(now, self._rng)

    def finish(self, dialogue: LessonDialogue, success: bool) -> None:
        """Learn from a dialogue, which earns 20 for success and costs 1 a turn."""
        if success not in (True, False):
            raise GnnqError(f"success must be True or False, not {success!r}.")
        if not isinstance(dialogue, LessonDialogue) or dialogue.live is not self:
            raise GnnqError("This dialogue did not come from this LiveCompanion's start().")
        with self._lock, small_network_settings():
            lesson = dialogue.hand_in()
            if lesson is None:  # the user left before any decision
                return
            lesson.rewards[:] = Environment.turn_reward
            lesson.rewards[-1] += Environment.success_reward * success
            self._memory.add(lesson)
            self._outcomes.append(success, lesson.rewards.sum(), len(self._outcomes))
            self.student.dialogues += 1
            self._make_due_updates()

    def _make_due_updates(self) -> None:
        student, recipe = self.student, self.student.recipe
        is_ready = student.dialogues >= recipe.warmup_dialogues and len(self._memory) > 0
        student.set_learning_rate(self._optimizer)
        while is_ready and self._updates < recipe.updates_after(student.dialogues):
            student.reseed(self._rng)
            batch = student.transfer_batch_to_device(
                self._memory.sample(self._rng), student.device, 0
            )
            self._optimizer.zero_grad()
            student.check_loss(student.loss(batch)).backward()
            self._optimizer.step()
            self._updates += 1
            student.after_update(self._updates)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
        """Write all that it has learned, and its policy for `gnnq.load`.

        It may always replace its own last save, or the one that it was loaded from.
        """
        folder = Path(folder)
        with self._lock:
            if not overwrite and folder.resolve() != self._home:
                refuse_to_overwrite(folder, "pass overwrite=True")
            state = {
                "format": FORMAT,
                "weights": self.student.state_dict(),
                "optimizer": self._optimizer.state_dict(),
                "memory": self._memory.state_dict(),
                "outcomes": self._outcomes.state_dict(),
                "updates": self._updates,
                "slots": list(self.domain.constraints),
                "rng": self._rng.bit_generator.state,
            }
            self.student.on_save_checkpoint(state)
            self._home = folder.resolve()
            AtomicCheckpointIO().save_checkpoint(state, folder / STATE_FILE)
            self.student.policy.save(folder / "policy", overwrite=True)
        return folder

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        domain: DomainLike,
        teacher: TeacherLike | None = None,
        layer: LayerClass | None = None,
    ) -> "LiveCompanion":
        """Go on from `save`. The domain's rows may have changed, but not its slots."""
        path, domain = Path(folder) / STATE_FILE, load_domain(domain)
        if not path.is_file():
            raise GnnqError(f"{folder} is not a saved LiveCompanion: it has no {STATE_FILE}.")
        state = AtomicCheckpointIO().load_checkpoint(path, weights_only=True)
        if not isinstance(state, dict) or state.get("format") != FORMAT:
            raise GnnqError(f"{path} does not have format {FORMAT}. If it is newer, upgrade gnnq.")
        student = Companion(**state["hyper_parameters"], layer=layer, teacher=teacher)
        student.policy.check(domain)
        if (slots := state["slots"]) != list(domain.constraints):
            raise GnnqError(
                f"{folder} remembers dialogues about the slots {', '.join(slots)}. For others, "
                f"start anew from Companion.from_pretrained({str(folder)!r})."
            )
        live = cls(student, domain)
        student.load_state_dict(state["weights"])
        student.dialogues, live._updates = state["dialogues"], state["updates"]
        live._optimizer.load_state_dict(state["optimizer"])
        live._memory.load_state_dict(state["memory"])
        live._outcomes.load_state_dict(state["outcomes"])
        live._rng.bit_generator.state, live._home = state["rng"], Path(folder).resolve()
        return live
