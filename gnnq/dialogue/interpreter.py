"""The text at a dialogue's edges: hypotheses into records, and the system's act into a `Reply`."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gnnq.dialogue.acts import HYPOTHESIS, Kind
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.hypotheses import in_own_terms
from gnnq.dialogue.notation import Act, Item, decode, encode
from gnnq.dialogue.system import System
from gnnq.domain import Role
from gnnq.domain.domain import key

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

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Reply":
        fields = json.loads(text)
        items = tuple(Item(*item) for item in fields["items"])
        return replace(cls(**fields), items=items, ignored=tuple(fields["ignored"]))


HELLO = Reply("restart", "hello()", "hello")


class Interpreter:
    """Serves one lane of a `System`, for a live dialogue or a user written in Python.

    Attributes:
        recent: The system's latest acts.
        ignored: What had no effect in the user's last turn.
    """

    def __init__(self, system: System, lane: int) -> None:
        self.system, self.lane = system, lane
        self.recent: list[str] = []
        self.ignored: tuple[str, ...] = ()

    def encode(self, hypotheses: list[tuple[Act, float]]) -> Array:
        """The user's turn as `HYPOTHESIS` records."""
        domain, coded, ignored = self.system.domain, np.zeros(len(hypotheses), HYPOTHESIS), []
        coded["score"] = [score for _, score in hypotheses]
        for target, (act, _) in zip(coded["act"], hypotheses, strict=True):
            if act.kind in ("restart", "select"):
                ignored.append(str(act))
                act = Act("null")
            act = in_own_terms(act, domain)
            strange = encode(act, domain, target)
            ignored += [str(item) for item in act.items if item in strange or self._is_idle(item)]
        self.ignored = tuple(dict.fromkeys(ignored))
        return coded

    def _is_idle(self, item: Item) -> bool:
        """The search follows neither `!=` nor the values of slots that are no constraints."""
        domain = self.system.domain
        place = domain.places.get(key(item.slot))
        is_detail = place is not None and domain.slots[place].role > Role.NAME
        return item.negated or (is_detail and item.value is not None)

    def reply(self, action: str | None, q_values: dict[str, float] | None = None) -> Reply:
        """What the system has just said."""
        frame, record = self.system.frame(self.lane), None
        spoken = frame["spoken"]
        act = decode(spoken, self.system.domain)
        if act.kind == "inform" and act.items and act.items[0].slot == "name":
            record = self.system.record_named(int(spoken["items"]["value"][0]))
        text = str(act)
        self.recent = [*self.recent[1 - RECENT :], text]
        done = act.kind == "bye" or bool(frame["kinds"][Kind.BYE.value] > 0.5)
        stuck = not done and self.recent.count(text) >= 3
        return Reply(action, text, act.kind, act.items, q_values, record, self.ignored, done, stuck)

    def state_dict(self) -> dict[str, Any]:
        return {"recent": self.recent, "ignored": list(self.ignored)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.recent = list(map(str, state["recent"]))
        self.ignored = tuple(map(str, state["ignored"]))
