"""A live dialogue, for a host program that brings its own language understanding and generation."""

import copy
import json
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from gnnq.dialogue.acts import ACT, Kind, equal
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.fields import from_fields, to_fields
from gnnq.dialogue.hypotheses import ActLike, NBestLike, as_act, as_nbest, surest_kind
from gnnq.dialogue.interpreter import Interpreter
from gnnq.dialogue.layout import Features
from gnnq.dialogue.notation import Act, Item
from gnnq.dialogue.reply import Call, Notes, Reply, greeting
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.system import System
from gnnq.dialogue.turn import RESTATE
from gnnq.domain import Domain
from gnnq.errors import GnnqError, check_seed, unknown
from gnnq.live import snapshots
from gnnq.live.system_acts import replace_spoken, write_system_act

if TYPE_CHECKING:
    from torch_geometric.data import Data

LANE = np.zeros(1, np.int64)


class Decider(Protocol):
    """What a dialogue needs of its `Policy`."""

    action_set: str

    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]: ...
    def features_on(self, domain: Domain) -> Features: ...
    def own_graph(self, data: Any) -> Any: ...


class Dialogue:
    """One conversation, begun by `Policy.start` as if the system had just said `hello()`.

    Attributes:
        actions: The names of the summary actions, in the order of a network's outputs.
        was_overruled: The act that the host last gave as `heard` was not the one in our reply.
    """

    def __init__(
        self,
        policy: Decider,
        domain: Domain,
        masks: bool = True,
        seed: int | None = None,
        state: str | dict[str, Any] | None = None,
        benchmark: bool = False,
    ) -> None:
        check_seed(0 if seed is None else seed)
        saved = None if state is None else snapshots.read(state)
        self.policy, self.domain = policy, domain
        self._system = system = System(domain, 1, policy.action_set)
        self.actions = system.actions
        system.states["masks"], system.states["mask_bye"] = masks, True
        system.states["conversational"] = not (benchmark or (saved and saved.get("benchmark")))
        streams = np.random.SeedSequence(seed).generate_state(len(domain.parts), np.uint64)
        system.frames["rng"]["state"] = streams
        self.was_overruled = False
        self._interpreter = Interpreter(system, 0, Notes(secrets.token_hex(16)))
        self.restart()
        if saved is not None:
            self._wanted_alternatives, done = snapshots.restore(self._interpreter, saved)
            self._last = replace(self._interpreter.describe(None), done=done)
            self._decided_from = system.save()

    def restart(self) -> Reply:
        """Forget everything, and greet again."""
        self._check_no_call()
        self._system.reset(0)
        self._interpreter.notes = Notes(self._notes.key, self._notes.calls)
        self._decided_from = self._system.save()
        self._wanted_alternatives = False
        self._last = greeting(self.domain)
        return self._last

    def respond(
        self, nbest: NBestLike, heard: ActLike | None = None, allowed: Iterable[str] | None = None
    ) -> Reply:
        """Take in the user's turn, and answer it. On an error, the dialogue stays as it was.

        `restart()` as the top hypothesis starts over. `repeat()` gets the last reply again, unless
        the host steers with `heard` or `allowed`: then the policy decides, as in the simulator.

        Args:
            nbest: `(act, score)` pairs, or one act. An act is a string, an `Act`, or a dict such as
                `{"act": "inform", "slots": {"food": "thai"}}`.
            heard: The previous system act as it really went out, if the host chose or changed it.
            allowed: The host's own list of allowed actions, in place of our mask.
        """
        self._check_no_call()
        hypotheses = as_nbest(nbest)
        kind = surest_kind(hypotheses)
        if kind == "restart" or (kind == "repeat" and heard is None and allowed is None):
            ignored = tuple(str(item) for act, _ in hypotheses for item in act.items)
            return replace(self.restart() if kind == "restart" else self._repeat(), ignored=ignored)
        mask = None if allowed is None else self._mask(allowed)
        before, notes = self._system.save(), copy.copy(self._notes)
        try:
            if heard is not None:
                self._take_as_spoken(heard)
            self._interpreter.listen(hypotheses)
            if mask is not None:
                self._system.masks[0] = mask
            self._last = self._answer(mask is None or "bye" in self.allowed)
        except Exception:  # such as that of a rule written in Python
            self._system.restore(before)
            self._interpreter.notes = notes
            raise
        return self._last

    def resolve(self, success: bool, /, **details: object) -> Reply:
        """Tell how the open call went. The user can ask for the `details` of a success again."""
        self._last = self._interpreter.resolve(success, details)
        return self._last

    @property
    def call(self) -> Call | None:
        """The transaction that the host has yet to run and `resolve`."""
        return self._notes.call

    @property
    def details(self) -> list[str]:
        """The names of what the host has told about the transactions that succeeded."""
        known = {slot.name for part in self.domain.parts for slot in part.parameters}
        told = (name for receipt in self._notes.receipts.values() for name in receipt)
        return [name for name in dict.fromkeys(told) if name not in known]

    @property
    def reply(self) -> Reply:
        """The last reply."""
        return self._last

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        """`{slot: {condition: probability}}`, without zeros and without "not mentioned"."""
        return self._system.beliefs(0, self._notes.texts)

    @property
    def wishes(self) -> tuple[Item, ...]:
        """The accepted wishes, which every offer meets."""
        return self._interpreter.wishes

    @property
    def offered(self) -> list[str]:
        """The names offered so far, in order."""
        return list(self._notes.offered)

    @property
    def allowed(self) -> list[str]:
        """The actions from which the last reply was chosen."""
        return [self.actions[action] for action in np.flatnonzero(self._system.masks[0])]

    @property
    def graph(self) -> "Data":
        """The state from which the last reply was chosen, as the policy's network takes it.

        Among several domains, it has the nodes and actions of those that are in play.
        """
        import torch

        from gnnq.graph import to_data

        then, features = (
            System(self.domain, 1, self._system.action_set),
            self.policy.features_on(self.domain),
        )
        then.restore(self._decided_from)
        observation, mask = then.observe(features, LANE)[0], then.masks[0]
        data = to_data(torch.tensor(observation), then.layout(features), torch.tensor(mask))
        return self.policy.own_graph(data)

    def to_json(self) -> str:
        """The state, for `Policy.start(domain, state=...)`. It survives changed rows."""
        extras = self._wanted_alternatives, self._last.done
        return json.dumps(snapshots.snapshot(self._interpreter, *extras))

    def __reduce__(self) -> tuple[Any, ...]:
        """For `pickle` and `copy`. The state goes by name, as its arrays share their memory."""
        then = System(self.domain, 1, self._system.action_set)
        then.restore(self._decided_from)
        return self._starter(), (), (self._last, to_fields(then.arrays), self.was_overruled)

    def __setstate__(self, latest: tuple[Any, ...]) -> None:
        self._last, fields, self.was_overruled = latest
        then = System(self.domain, 1, self._system.action_set)
        from_fields(then.arrays, fields)
        self._decided_from, self._system.masks[:] = then.save(), then.masks

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Shares the policy and the domain, which a dialogue never changes."""
        return copy.copy(self)

    @property
    def _notes(self) -> Notes:
        return self._interpreter.notes

    def _check_no_call(self) -> None:
        if self.call:
            raise GnnqError(f"The call of {self.call.name} is open. Run it, then call resolve().")

    def _starter(self) -> Callable[[], "Dialogue"]:
        return partial(Dialogue, self.policy, self.domain, state=self.to_json())

    def _mask(self, allowed: Iterable[str]) -> Array:
        names = {allowed} if isinstance(allowed, str) else set(allowed)
        for name in names.difference(self.actions):
            raise unknown("action", name, self.actions)
        if not names:
            raise GnnqError("allowed must name at least one action.")
        return np.array([name in names for name in self.actions])

    def _repeat(self) -> Reply:
        if self._last.action is None and self._interpreter.is_conversational:  # it was restored
            self._system.speak(0, RESTATE)
            self._last = replace(self._interpreter.describe("repeat"), done=self._last.done)
        return replace(self._last, action="repeat", q_values=None)

    def _take_as_spoken(self, heard: ActLike) -> None:
        act = Act(self._last.kind, self._last.items) if heard == self._last.act else as_act(heard)
        self.was_overruled = act.kind == "repeat" and self._last.kind != "repeat"
        if act.kind == "repeat" or act == (self._last.kind, self._last.items):
            return
        (spoken,), frame = np.zeros(1, ACT), self._system.frame(0)
        write_system_act(self._interpreter, act, self._interpreter.focus, spoken)
        if (spoken.kind == Kind.INFORM) != (frame.spoken.kind == Kind.INFORM):
            # Not our action, so the user's wish for an alternative is met only by another entity.
            is_new = spoken.kind == Kind.INFORM and spoken.items[0].value != frame.last_offered
            frame.wants_alternatives = self._wanted_alternatives and not is_new
        self.was_overruled = not equal(spoken, frame.spoken)
        replace_spoken(self._interpreter, spoken)

    def _answer(self, may_leave: bool) -> Reply:
        system, frame = self._system, self._system.frame(0)
        (choice,), values = self.policy.decide(system, LANE)
        self._decided_from = system.save()
        self._wanted_alternatives = bool(frame["wants_alternatives"])
        # In training the answer to a goodbye has no effect, so no network has learned it.
        is_fresh = frame["heard_at"] == system.states["turn"][0]
        if may_leave and is_fresh and frame["kinds"][Kind.BYE.value] > 0.5:
            action, frame.spoken.kind, frame.spoken.count = "bye", Kind.BYE, 0
        else:
            action = self.actions[system.speak(0, choice)]
        q_values = None if values is None else system.named_values(0, values[0])
        return self._interpreter.reply(None if choice == Builtin.HANDCRAFTED else action, q_values)
