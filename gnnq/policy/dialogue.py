"""A live dialogue, for a host program that brings its own language understanding and generation."""

import copy
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gnnq.dialogue.acts import ACT, HYPOTHESIS, Kind, equal
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.features import layout
from gnnq.dialogue.notation import Act, Item, decode, encode
from gnnq.dialogue.rules import Rule
from gnnq.dialogue.system import System
from gnnq.domain import Domain, Role
from gnnq.domain.domain import key
from gnnq.errors import GnnqError, check_seed, unknown
from gnnq.policy import snapshots
from gnnq.policy.base import Policy
from gnnq.policy.hypotheses import ActLike, NBestLike, as_act, as_nbest, in_own_terms

if TYPE_CHECKING:
    from torch_geometric.data import Data

LANE = np.zeros(1, np.int64)
RECENT = 6  # a dialogue is stuck when it has given one act three times among this many


@dataclass(frozen=True)
class Reply:
    """The system's turn.

    Attributes:
        action: The summary action, such as "request_area". None for the handcrafted policy.
        act: The full act, such as "request(area)".
        kind: The act's kind, such as "request".
        items: The act's items, each with `slot`, `value` and `negated`.
        q_values: The value of each action, allowed or not, or None if the policy has none.
        record: The row of the entity that the act offers or answers about, if it does.
        ignored: What the user said that had no effect, such as unknown slots and values.
        done: The dialogue is over.
        stuck: It is going in circles, so consider handing over to a person.
    """

    action: str | None
    act: str
    kind: str
    items: tuple[Item, ...] = ()
    q_values: dict[str, float] | None = None
    record: dict[str, str] | None = None
    ignored: tuple[str, ...] = ()
    done: bool = False
    stuck: bool = False


class Dialogue:
    """One conversation, begun by `Policy.start` as if the system had just said `hello()`.

    Attributes:
        actions: The names of the summary actions, in the order of a network's outputs.
        was_overruled: The act that the host last gave as `heard` was not the one in our reply.
    """

    def __init__(
        self,
        policy: Policy,
        domain: Domain,
        masks: bool = True,
        seed: int | None = None,
        state: str | dict[str, Any] | None = None,
    ) -> None:
        policy.check(domain)
        self.policy, self.domain, self._system = (
            policy,
            domain,
            System(domain, 1, policy.action_set),
        )
        self.actions, self._layout = self._system.actions, layout(policy.features, domain)
        self._state = self._system.states[0]
        self._bytes = self._system.states.view(np.uint8), self._system.masks
        check_seed(0 if seed is None else seed)
        self._state.masks, self._state.mask_bye = masks, True
        self._state.rng.state = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        self._recent: list[str] = []
        self.was_overruled = False
        self.restart()
        if state is not None:
            self._recent, self._wanted_alternatives, done = snapshots.restore(self._system, state)
            self._last = replace(self._reply(None, None), done=done)
            self._observation = self._system.observe(self._layout, LANE)[0]

    def restart(self) -> Reply:
        """Forget everything, and greet again."""
        self._system.reset(0)
        self._observation = self._system.observe(self._layout, LANE)[0]
        self._recent = []
        self._wanted_alternatives = False
        self._last = Reply("restart", "hello()", "hello")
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
        hypotheses = as_nbest(nbest)
        top, score = max(hypotheses, key=lambda each: each[1])
        if score >= 0.5 and top.kind == "restart":
            return self.restart()
        if score >= 0.5 and top.kind == "repeat" and heard is None and allowed is None:
            return replace(self._last, action="repeat", q_values=None, ignored=())
        coded, ignored = self._encode(hypotheses)
        mask = None if allowed is None else self._mask(allowed)
        before = [array.copy() for array in self._bytes]
        try:
            if heard is not None:
                self._take_as_spoken(as_act(heard))
            self._system.listen(0, coded)
            if mask is not None:
                self._system.masks[0] = mask
            self._last = self._answer(ignored, mask is None or "bye" in self.allowed)
        except Exception:  # such as that of a rule written in Python
            for array, saved in zip(self._bytes, before, strict=True):
                array[:] = saved
            raise
        return self._last

    @property
    def reply(self) -> Reply:
        """The last reply."""
        return self._last

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        """`{slot: {value: probability}}`, without zeros and without "not mentioned"."""
        return self._system.beliefs(0)

    @property
    def allowed(self) -> list[str]:
        """The actions from which the last reply was chosen."""
        return [self.actions[action] for action in np.flatnonzero(self._system.masks[0])]

    @property
    def graph(self) -> "Data":
        """The state from which the last reply was chosen, as the policy's network takes it."""
        import torch

        from gnnq.graph import to_data

        mask, shape = torch.tensor(self._system.masks[0]), self._layout
        return to_data(torch.tensor(self._observation), mask, shape.global_width, shape.slots)

    def to_json(self) -> str:
        """The state, for `Policy.start(domain, state=...)`. It survives changed rows."""
        extras = snapshots.Extras(self._recent, self._wanted_alternatives, self._last.done)
        return json.dumps(snapshots.snapshot(self._system, extras))

    def __reduce__(self) -> tuple[Any, ...]:
        """For `pickle` and `copy`. The state goes by name, as its arrays share their memory."""
        latest = self._last, self.allowed, self._observation, self.was_overruled
        return self._starter(), (), latest

    def __setstate__(self, latest: tuple[Any, ...]) -> None:
        self._last, allowed, self._observation, self.was_overruled = latest
        self._system.masks[0] = self._mask(allowed)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Shares the policy and the domain, which a dialogue never changes."""
        return copy.copy(self)

    def _starter(self) -> Callable[[], "Dialogue"]:
        return partial(self.policy.start, self.domain, state=self.to_json())

    def _encode(self, hypotheses: list[tuple[Act, float]]) -> tuple[Array, tuple[str, ...]]:
        coded, ignored = np.zeros(len(hypotheses), HYPOTHESIS), []
        coded["score"] = [score for _, score in hypotheses]
        for target, (act, _) in zip(coded["act"], hypotheses, strict=True):
            if act.kind in ("restart", "select"):
                ignored.append(str(act))
                act = Act("null")
            act = in_own_terms(act, self.domain)
            strange = encode(act, self.domain, target)
            ignored += [str(item) for item in act.items if item in strange or self._is_idle(item)]
        return coded, tuple(dict.fromkeys(ignored))

    def _is_idle(self, item: Item) -> bool:
        """The search follows neither `!=` nor the values of slots that are no constraints."""
        place = self.domain.places.get(key(item.slot))
        is_detail = place is not None and self.domain.slots[place].role > Role.NAME
        return item.negated or (is_detail and item.value is not None)

    def _mask(self, allowed: Iterable[str]) -> Array:
        names = {allowed} if isinstance(allowed, str) else set(allowed)
        for name in names.difference(self.actions):
            raise unknown("action", name, self.actions)
        if not names:
            raise GnnqError("allowed must name at least one action.")
        return np.array([name in names for name in self.actions])

    def _take_as_spoken(self, act: Act) -> None:
        self.was_overruled = act.kind == "repeat" and self._last.kind != "repeat"
        if act.kind == "repeat":
            return
        if act.kind == "inform":  # name=none first, then the other names
            items = sorted(act.items, key=lambda i: (key(i.slot) != "name", i.value != "none"))
            act = Act(act.kind, tuple(items))
        else:
            act = in_own_terms(act, self.domain, is_question=True)
        (spoken,), state = np.zeros(1, ACT), self._state
        encode(act, self.domain, spoken)
        if (spoken.kind == Kind.INFORM) != (state.spoken.kind == Kind.INFORM):
            # Not our action, so the user's wish for an alternative is met only by another entity.
            is_new = spoken.kind == Kind.INFORM and spoken.items[0].value != state.last_offered
            state.wants_alternatives = self._wanted_alternatives and not is_new
        self.was_overruled = not equal(spoken, state.spoken)
        state.spoken = spoken

    def _answer(self, ignored: tuple[str, ...], may_leave: bool) -> Reply:
        system, has_left = self._system, bool(self._state.kinds[Kind.BYE] > 0.5)
        (choice,), values = self.policy.decide(system, LANE)
        self._observation = system.observe(self._layout, LANE)[0]
        self._wanted_alternatives = bool(self._state.wants_alternatives)
        # In training the answer to a goodbye has no effect, so no network has learned it.
        if has_left and may_leave:
            action, self._state.spoken.kind, self._state.spoken.count = "bye", Kind.BYE, 0
        else:
            action = self.actions[system.speak(0, choice)]
        reply = self._reply(
            None if choice == Rule.HANDCRAFTED else action,
            None if values is None else dict(zip(self.actions, values[0].tolist(), strict=True)),
        )
        self._recent = [*self._recent[1 - RECENT :], reply.act]
        done = has_left or reply.kind == "bye"
        stuck = not done and self._recent.count(reply.act) >= 3
        return replace(reply, ignored=ignored, done=done, stuck=stuck)

    def _reply(self, action: str | None, q_values: dict[str, float] | None) -> Reply:
        spoken, record = self._state.spoken, None
        act = decode(spoken, self.domain)
        if act.kind == "inform" and act.items and act.items[0].slot == "name":
            record = self._system.record_named(int(spoken.items[0].value))
        return Reply(action, str(act), act.kind, act.items, q_values, record)
