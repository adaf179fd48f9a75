"""The text at a dialogue's edges: the user's turn goes in, and the system's act comes out."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace

from gnnq.dialogue.acts import (
    ALL_MATCHES,
    DONTCARE,
    RECEIPT,
    TOPIC,
    Kind,
    Op,
)
from gnnq.dialogue.compiled import Array, Record
from gnnq.dialogue.conversation.marks import REFUSED
from gnnq.dialogue.listener import Hypotheses, Listener
from gnnq.dialogue.notation import KIND_NAMES, Act, Coded, Item, decode_items
from gnnq.dialogue.reply import Call, Notes, Reply
from gnnq.dialogue.system import System
from gnnq.dialogue.turn import FAIL, SUCCEED
from gnnq.domain import Domain
from gnnq.domain.spelling import slot_name
from gnnq.errors import GnnqError

RECENT = 6  # a dialogue is stuck when it has given one act three times among this many
LONGEST_RECENT = 1000  # characters, by which two acts are compared
OUTCOMES = ("succeeded", "failed")


class Interpreter:
    """Serves one lane of a `System`, for a live dialogue or a user written in Python."""

    def __init__(self, system: System, lane: int, notes: Notes) -> None:
        self.system, self.lane, self.notes = system, lane, notes
        self.is_conversational = bool(system.states["conversational"][lane])

    @property
    def focus(self) -> int:
        return int(self.system.states["focus"][self.lane])

    def listen(self, hypotheses: Hypotheses) -> None:
        Listener(self.system, self.lane, self.notes).listen(hypotheses)

    def reply(self, action: str | None, q_values: dict[str, float] | None = None) -> Reply:
        """What the system has just said. It enters the notes, as does any call."""
        reply, notes = self.describe(action, q_values), self.notes
        if reply.record and reply.kind == "inform" and reply.record["name"] not in notes.offered:
            is_offer = self.system.frame(self.lane)["spoken_is_offer"] or not self.is_conversational
            notes.offered = notes.offered + [reply.record["name"]] * bool(is_offer)
        prefix = f"{reply.domain}." if self.system.domain.domains else ""
        notes.recent = [*notes.recent[1 - RECENT :], (prefix + reply.act)[:LONGEST_RECENT]]
        if reply.kind == "call":
            notes.call = self._call(reply)
            return replace(reply, call=notes.call)
        is_stuck = not reply.done and notes.recent.count(notes.recent[-1]) >= 3
        return replace(reply, stuck=True) if is_stuck else reply

    def _call(self, reply: Reply) -> Call:
        """Its id follows from the saved state and the arguments, so a replay gives the same."""
        name, *items = reply.items
        arguments = {item.slot: str(item.value) for item in items[bool(reply.record) :]}
        row = int(self.system.frame(self.lane)["spoken_row"])
        entity = reply.record and [
            reply.record["name"],
            self.place_among_namesakes(row, self.focus),
        ]
        parts = [self.notes.key, self.notes.calls, reply.domain, name.slot, arguments, entity]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
        return Call(digest[:32], str(reply.domain), name.slot, arguments, reply.record)

    def place_among_namesakes(self, row: int, domain: int) -> int:
        part = self.system.domain.parts[domain]
        return self.system.rows_named(int(part.cells[row, len(part.constraints)]), domain).index(
            row
        )

    def resolve(self, success: bool, details: Mapping[str, object]) -> Reply:
        """Close the open call with the host's word on how it went."""
        notes, call = self.notes, self.notes.call
        if call is None:
            raise GnnqError("There is no open call to resolve.")
        if success not in (True, False):
            raise GnnqError(f"success must be True or False, not {success!r:.40}.")
        told = {slot_name(name): str(value) for name, value in details.items() if value is not None}
        self.system.speak(self.lane, SUCCEED if success else FAIL)
        here = self.system.domain.parts[self.focus].name
        if success and (call.domain == here or not self.system.domain.domains):  # if renamed, too
            notes.receipts = notes.receipts | {here: call.arguments | told}
        notes.outcome = [Item(call.name), *(Item(*each) for each in told.items())]
        notes.call, notes.calls, notes.ignored = None, notes.calls + 1, []
        return self.reply(OUTCOMES[not success])

    def describe(self, action: str | None, q_values: dict[str, float] | None = None) -> Reply:
        """The act that the state holds."""
        frame, domain = self.system.frame(self.lane), self.focus
        part = self.system.domain.parts[domain]
        act, row = self._spoken(frame, domain)
        is_none = self.is_conversational and act.kind == "inform" and row < 0 and len(part) > 0
        state = self.system.states[self.lane] if self.system.domain.domains else None
        is_general = state is not None and (state["unclear"] or not state["has_focus"])
        return Reply(
            action,
            str(act),
            act.kind,
            act.items,
            q_values,
            record=None if row < 0 else part.record(row),
            ignored=tuple(self.notes.ignored),
            done=act.kind == "bye" or bool(frame["kinds"][Kind.BYE.value] > 0.5),
            matches=0 if is_general else int(frame["matches"]),
            relax=self._relax(frame, part) if is_none else (),
            domain=None if is_general else part.name,
            call=self.notes.call,
        )

    def _spoken(self, frame: Record, domain: int) -> tuple[Act, int]:
        """The act, and the row that it is about or -1."""
        spoken, part, row = frame["spoken"], self.system.domain.parts[domain], -1
        kind, coded = KIND_NAMES[spoken["kind"]], spoken["items"][: spoken["count"]].tolist()
        if coded and coded[0][1] == TOPIC:
            return self._which(part), -1
        items = decode_items([each for each in coded if each[1] != RECEIPT], part, self.notes.texts)
        if kind == "inform" and len(coded) > 1 and coded[1][0] == ALL_MATCHES:
            names = _names(part, self.system.rows_meeting_wishes(self.lane, domain))
            items = (items[0], *(Item("name", name, True) for name in names), *items[2:])
        if kind == "inform" and any(each[1] == RECEIPT for each in coded):
            receipt, asked = self.notes.receipts.get(part.name, {}), self.notes.asked_of_receipt
            items += tuple(Item(name, receipt[name]) for name in asked if name in receipt)
        if kind in ("propose", "call", *OUTCOMES):
            row = int(frame["spoken_row"])
        elif (
            kind == "inform" and items and coded[0][1] == len(part.constraints) and coded[0][0] >= 0
        ):
            row = int(frame["spoken_row"]) if self.is_conversational else -1
            row = next(iter(self.system.rows_named(coded[0][0], domain)), -1) if row < 0 else row
        return Act(kind, tuple(self.notes.outcome) if kind in OUTCOMES else items), row

    def _which(self, part: Domain) -> Act:
        if not self.system.states["unclear"][self.lane]:
            return Act("select", tuple(Item("transaction", t.name) for t in part.transactions))
        choices = tuple(Item("domain", name) for name in self.notes.candidates)
        return Act("select", choices) if choices else Act("request", (Item("domain"),))

    def _relax(self, frame: Record, part: Domain) -> tuple[str, ...]:
        if frame["has_absent"]:
            return (part.slots[frame["absent"]["slot"]].name,) * bool(frame["matches"])
        blocks = frame["slots"]["blocks"]
        wishes = {
            each[1]: each for each in _accepted(frame) if blocks[each[1]] and each[2] != Op.NEAREST
        }
        slots = [item.slot for item in decode_items(list(wishes.values()), part)]
        return (*slots, *["name"] * bool(blocks[len(part.constraints)]))

    @property
    def wishes(self) -> tuple[Item, ...]:
        """The accepted wishes, with the refused names. "Don't care" is no wish."""
        wishes: list[Item] = []
        for domain in self.system.in_play(self.lane):
            part = self.system.domain.parts[domain]
            prefix = f"{part.name}." if self.system.domain.domains else ""
            items = decode_items(_accepted(self.system.frames[self.lane, domain]), part)
            refused = _names(part, self.system.marked_rows(self.lane, REFUSED, domain))
            items += tuple(Item("name", name, True) for name in refused)
            wishes += [Item(prefix + item.slot, item.value, item.relation) for item in items]
        return tuple(wishes)


def _accepted(frame: Record) -> list[Coded]:
    accepted = frame["accepted"]
    return [each for each in accepted["items"][: accepted["count"]].tolist() if each[0] != DONTCARE]


def _names(part: Domain, rows: Array) -> list[str]:
    place = len(part.constraints)
    return [part.slots[place].words[c] for c in dict.fromkeys(part.cells[rows, place].tolist())]
