"""The text at a dialogue's edges: hypotheses into records, and the system's act into a `Reply`."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gnnq.dialogue.acts import ALL_MATCHES, DONTCARE, HYPOTHESIS, NO_NAME, Kind, Op, offered_name
from gnnq.dialogue.compiled import Array, Record
from gnnq.dialogue.conversation.marks import REFUSED
from gnnq.dialogue.conversation.prospects import MAX_WISHES
from gnnq.dialogue.hypotheses import in_own_terms
from gnnq.dialogue.notation import KIND_NAMES, Act, Item, decode_items, encode, write
from gnnq.dialogue.state import was_offered
from gnnq.dialogue.system import System
from gnnq.dialogue.wishes import Coder
from gnnq.domain import Domain, Role
from gnnq.domain.domain import key
from gnnq.errors import GnnqError

RECENT = 6  # a dialogue is stuck when it has given one act three times among this many
LONGEST_RECENT = 1000  # characters, by which two acts are compared


@dataclass(frozen=True)
class Reply:
    """The system's turn.

    Attributes:
        action: The summary action, such as "request_area". None for the handcrafted policy.
        act: The full act, such as "request(area)".
        kind: The act's kind, such as "request".
        items: The act's items, each with `slot`, `op`, `value` and `negated`.
        q_values: The value of each action, allowed or not, or None if the policy has none.
        record: The row of the entity that the act offers or answers about, if it does.
        ignored: What the user said that had no effect, such as unknown slots and values.
        done: The dialogue is over.
        stuck: It is going in circles, so consider handing over to a person.
        matches: How many rows meet the accepted wishes.
        relax: After "no match", the slots of which dropping any one would give a match.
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
    matches: int = 0
    relax: tuple[str, ...] = ()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Reply":
        fields = json.loads(text)
        items = tuple(Item(*item) for item in fields["items"])
        lists = {name: tuple(fields.get(name, ())) for name in ("ignored", "relax")}
        return replace(cls(**fields), items=items, **lists)


def greeting(domain: Domain) -> Reply:
    return Reply("restart", "hello()", "hello", matches=len(domain))


class Interpreter:
    """Serves one lane of a `System`, for a live dialogue or a user written in Python.

    Attributes:
        recent: The system's latest acts.
        ignored: What had no effect in the user's last turn.
        offered: The names offered so far, in order.
        texts: The values that the user has named and the domain lacks.
    """

    def __init__(self, system: System, lane: int) -> None:
        self.system, self.lane, self.domain = system, lane, system.domain
        self.is_conversational = bool(system.states["conversational"][lane])
        self.recent: list[str] = []
        self.ignored: tuple[str, ...] = ()
        self.offered: dict[str, None] = {}
        self.texts: list[str] = []

    def listen(self, hypotheses: list[tuple[Act, float]]) -> None:
        """Track the user's turn."""
        frame = self.system.frame(self.lane)
        self.system.listen(self.lane, self.encode(hypotheses))
        if frame["overflowed"]:
            raise GnnqError(f"A dialogue can hold at most {MAX_WISHES} wishes, names aside.")

    def encode(self, hypotheses: list[tuple[Act, float]]) -> Array:
        """The user's turn as `HYPOTHESIS` records."""
        coded, ignored = np.zeros(len(hypotheses), HYPOTHESIS), []
        coded["score"] = [score for _, score in hypotheses]
        for target, (act, _) in zip(coded["act"], hypotheses, strict=True):
            if act.kind in ("restart", "select") or (act.kind == "repeat" and act.items):
                ignored.append(str(act))
                act = Act("repeat" if act.kind == "repeat" else "null")
            write_act = self._write_wishes if self.is_conversational else self._write_values
            ignored += map(str, write_act(act, target))
        self.ignored = tuple(dict.fromkeys(ignored))
        return coded

    def _write_wishes(self, act: Act, target: Record) -> list[Item]:
        frame, coder = self.system.frame(self.lane), Coder(self.domain, self.texts)
        said = KIND_NAMES[frame["spoken"]["kind"]]
        said = KIND_NAMES[frame["previous"]["kind"]] if said == "repeat" else said
        write(target, *coder.act(act, said in ("request", "confirm", "select")))
        return coder.unused

    def _write_values(self, act: Act, target: Record) -> list[Item]:
        """The benchmark's search follows only the values of constraint slots."""
        act = in_own_terms(act, self.domain)
        strange = encode(act, self.domain, target)
        return [item for item in act.items if item in strange or self._is_idle(item)]

    def _is_idle(self, item: Item) -> bool:
        place = self.domain.places.get(key(item.slot))
        is_detail = place is not None and self.domain.slots[place].role > Role.NAME
        return item.negated or (is_detail and item.value is not None)

    def write_system_act(self, act: Act, target: Record) -> bool:
        """Write one that was saved, or that the host said. False if it speaks of what is gone."""
        if act.kind == "inform":  # name=none first, then the other names
            items = sorted(act.items, key=lambda i: (key(i.slot) != "name", i.value != "none"))
            act = Act(act.kind, tuple(items))
        is_none = act.kind == "inform" and act.items[:1] == (Item("name", "none"),)
        if not self.is_conversational or not (is_none or act.kind == "confirm"):
            act = act if act.kind == "inform" else in_own_terms(act, self.domain, is_question=True)
            return not encode(act, self.domain, target)
        coder, place = Coder(self.domain, self.texts), len(self.domain.constraints)
        others = [
            item for item in act.items[is_none:] if not (item.negated and item.slot == "name")
        ]
        wishes = [coder.item(item, keep=True) for item in others]
        names = [(NO_NAME, place, Op.EQUAL, 0, 0.0), (ALL_MATCHES, place, Op.NOT_EQUAL, 0, 0.0)]
        names = names[: is_none + (len(others) < len(act.items) - is_none)] if is_none else []
        write(
            target, act.kind, [*names, *(each for own in wishes for each in own or ())][:MAX_WISHES]
        )
        return None not in wishes

    def replace_spoken(self, spoken: Record) -> None:
        """Take another act as the one that went out."""
        frame, place = self.system.frame(self.lane), len(self.domain.constraints)
        ours, theirs = (offered_name(each, place) for each in (frame.spoken, spoken))
        words = self.domain.slots[place].words
        if ours != theirs:
            is_first_offer = ours >= 0 and not was_offered(frame, ours)
            if is_first_offer and list(self.offered)[-1:] == [words[ours]]:
                self.offered.popitem()
            self.offered |= {words[theirs]: None} if theirs >= 0 else {}
            frame.spoken_row = -1
        frame.spoken = spoken

    def reply(self, action: str | None, q_values: dict[str, float] | None = None) -> Reply:
        """What the system has just said."""
        frame = self.system.frame(self.lane)
        act, row = self._spoken(frame)
        text, record = str(act), None if row < 0 else self.domain.record(row)
        if record and (frame["spoken_is_offer"] or not self.is_conversational):
            self.offered[record["name"]] = None
        self.recent = [*self.recent[1 - RECENT :], text[:LONGEST_RECENT]]
        done = act.kind == "bye" or bool(frame["kinds"][Kind.BYE.value] > 0.5)
        stuck = not done and self.recent.count(self.recent[-1]) >= 3
        is_none = self.is_conversational and act.kind == "inform" and record is None
        found = int(frame["matches"]), self._relax(frame) if is_none else ()
        return Reply(
            action, text, act.kind, act.items, q_values, record, self.ignored, done, stuck, *found
        )

    def _spoken(self, frame: Record) -> tuple[Act, int]:
        """The act, and the row that it is about or -1."""
        spoken = frame["spoken"]
        kind, coded = KIND_NAMES[spoken["kind"]], spoken["items"][: spoken["count"]].tolist()
        items, row = decode_items(coded, self.domain, self.texts), -1
        if kind == "inform" and len(coded) > 1 and coded[1][0] == ALL_MATCHES:
            names = self._names(self.system.rows_meeting_wishes(self.lane))
            items = (items[0], *(Item("name", name, True) for name in names), *items[2:])
        if kind == "inform" and items and items[0].slot == "name" and coded[0][0] >= 0:
            row = int(frame["spoken_row"]) if self.is_conversational else -1
            row = next(iter(self.system.rows_named(coded[0][0])), -1) if row < 0 else row
        return Act(kind, items), row

    def _names(self, rows: Array) -> list[str]:
        place = len(self.domain.constraints)
        codes = dict.fromkeys(self.domain.cells[rows, place].tolist())
        return [self.domain.slots[place].words[code] for code in codes]

    def _relax(self, frame: Record) -> tuple[str, ...]:
        if frame["has_absent"]:
            return (self.domain.slots[frame["absent"]["slot"]].name,) * bool(frame["matches"])
        accepted, blocks = frame["accepted"], frame["slots"]["blocks"]
        coded = accepted["items"][: accepted["count"]].tolist()
        wishes = [each for each in coded if blocks[each[1]] and each[0] != DONTCARE]
        by_place = {each[1]: each for each in wishes if each[2] != Op.NEAREST}
        slots = [item.slot for item in decode_items(list(by_place.values()), self.domain)]
        return (*slots, *["name"] * bool(blocks[len(self.domain.constraints)]))

    @property
    def wishes(self) -> tuple[Item, ...]:
        """The accepted wishes, with the refused names. "Don't care" is no wish."""
        accepted = self.system.frame(self.lane)["accepted"]
        coded = accepted["items"][: accepted["count"]].tolist()
        refused = self._names(self.system.marked_rows(self.lane, REFUSED))
        items = decode_items([each for each in coded if each[0] != DONTCARE], self.domain)
        return (*items, *(Item("name", name, True) for name in refused))

    def state_dict(self) -> dict[str, Any]:
        return {
            name: list(getattr(self, name)) for name in ("recent", "ignored", "offered", "texts")
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.recent, self.texts = list(state["recent"]), list(state["texts"])
        self.ignored, self.offered = tuple(state["ignored"]), dict.fromkeys(state["offered"])
