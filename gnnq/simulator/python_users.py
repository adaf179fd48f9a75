"""Simulated users that are written in Python."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gnnq.custom import label
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.hypotheses import as_nbest, surest_kind
from gnnq.dialogue.interpreter import Interpreter
from gnnq.dialogue.notation import Act
from gnnq.dialogue.reply import Call, Notes, Reply, greeting
from gnnq.dialogue.system import System
from gnnq.errors import GnnqError
from gnnq.simulator.customer import Customer
from gnnq.simulator.environments import Environment
from gnnq.simulator.turn_loop import Ending


@dataclass
class Caller:
    """One user, and its dialogue so far."""

    user: Any
    max_turns: int
    interpreter: Interpreter
    last: Reply
    heard: list[Reply] = field(default_factory=list)
    said: list[tuple[Act, float]] = field(default_factory=list)

    def hear(self, reply: Reply) -> None:
        self.heard.append(reply)
        self.last = reply
        self.said = as_nbest(self.user.respond(reply))

    def run(self, call: Call) -> tuple[bool, dict[str, object]]:
        """Play the host: whether the call succeeds, and the details that it gives."""
        outcome = self.user.resolve(call) if hasattr(self.user, "resolve") else True
        details: dict[str, object] = {"reference": call.id[:8].upper()} if outcome else {}
        return (True, details | outcome) if isinstance(outcome, dict) else (outcome, details)


class PythonUsers:
    """Takes the place of the compiled user and channel, in the lanes whose user is a class.

    The class is built once for each dialogue, as `MyUser(domain, rng)`. Its `respond(reply)` is
    first given `hello()`, and returns what `Dialogue.respond` takes. `bye()` ends the dialogue, and
    then `succeeded()` is asked once. Transcripts show its `goal`, if it has one.

    A call succeeds, unless the user's own `resolve(call)` returns False, or a dict of details. The
    user then gets `succeeded(...)` or `failed(...)`, with that call in `reply.call`.
    """

    def __init__(self, system: System, environments: Sequence[Environment], lanes: Array) -> None:
        self.system, self.environments, self.lanes = system, environments, lanes
        self.callers: dict[int, Caller] = {}

    def greet(self) -> None:
        """Make a user for each dialogue that has just started, and track what it says first."""
        for lane in np.flatnonzero(self.lanes["running"] & (self.lanes["turns"] == 0)).tolist():
            caller = self._new_caller(lane)
            caller.hear(caller.last)
            self._track(lane)

    def answer(self, steps: Array) -> None:
        """The system has spoken: let each user answer, or end its dialogue and judge it."""
        actions, turns, numbers = (steps[name].tolist() for name in ("action", "turns", "number"))
        for lane, caller in self.callers.items():
            if turns[lane] and self._environment(numbers[lane]).python_user:
                action = self.system.actions[actions[lane]] if actions[lane] >= 0 else None
                if ending := self._converse(lane, caller.interpreter.reply(action), turns[lane]):
                    steps["ending"][lane] = ending
                    steps["success"][lane] = steps["strict_success"][lane] = _judged(caller.user)

    def _converse(self, lane: int, reply: Reply, turns: int) -> Ending:
        caller = self.callers[lane]
        if reply.call:
            reply = replace(caller.interpreter.resolve(*caller.run(reply.call)), call=reply.call)
        caller.last = reply
        if surest_kind(caller.said) == "bye":
            return Ending.USER_BYE
        if reply.kind == "bye":
            return Ending.SYSTEM_BYE
        caller.hear(reply)
        if turns >= caller.max_turns:
            return Ending.TURN_LIMIT
        self._track(lane)
        return Ending.NOT_YET

    def _track(self, lane: int) -> None:
        caller = self.callers[lane]
        if surest_kind(caller.said) == "restart":
            self.system.reset(lane)
            notes = caller.interpreter.notes
            caller.interpreter.notes = Notes(notes.key, notes.calls)
        caller.interpreter.listen(caller.said)
        self.lanes["turns"][lane] += 1

    def _environment(self, number: int) -> Environment:
        return self.environments[number % len(self.environments)]

    def _new_caller(self, lane: int) -> Caller:
        env, seed = self._environment(self.lanes["number"][lane]), self.lanes["seed"][lane]
        user = (env.user if callable(env.user) else Customer)(
            self.system.domain, np.random.default_rng(seed)
        )
        if not (hasattr(user, "respond") and hasattr(user, "succeeded")):
            raise GnnqError(f"The user {label(env.user)} needs respond(reply) and succeeded().")
        interpreter = Interpreter(self.system, lane, Notes(str(seed)))
        self.callers[lane] = Caller(user, env.max_turns, interpreter, greeting(self.system.domain))
        return self.callers[lane]

    def caller_in(self, lane: int) -> Caller | None:
        is_ours = self._environment(self.lanes["number"][lane]).python_user
        return self.callers[lane] if is_ours else None

    def state_dict(self) -> dict[int, Any]:
        """No file holds a Python object, so each user is saved as the replies that it has heard."""
        return {
            lane: {
                "heard": list(map(Reply.to_json, caller.heard)),
                "notes": caller.interpreter.notes.to_dict(),
            }
            for lane in np.flatnonzero(self.lanes["running"]).tolist()
            if (caller := self.caller_in(lane))
        }

    def load_state_dict(self, state: dict[int, Any]) -> None:
        for lane, saved in state.items():
            caller = self._new_caller(lane)
            caller.interpreter.notes = Notes.from_dict(saved["notes"])
            for reply in map(Reply.from_json, saved["heard"]):
                if reply.call:
                    caller.run(reply.call)
                caller.hear(reply)


def _judged(user: Any) -> bool:
    success = user.succeeded()
    if success not in (True, False):
        raise GnnqError(f"succeeded() should return True or False, not {success!r:.40}.")
    return bool(success)
