"""One domain's frame as plain data, and back into a table that may have changed."""

from typing import Any

import numpy as np

from gnnq.dialogue.acts import DONTCARE, NO_VALUE, NUMBER, UNKNOWN, Kind, Op, offered_name
from gnnq.dialogue.compiled import Record
from gnnq.dialogue.conversation.marks import REFUSED, SEEN, mark
from gnnq.dialogue.interpreter import Interpreter
from gnnq.dialogue.notation import Act, Coded, Item, decode, decode_item, parse
from gnnq.dialogue.state import COMPOUND, MAX_BELIEFS, MAX_OFFERED, MAX_TERMS, Method
from gnnq.dialogue.wishes import Coder
from gnnq.domain import Domain
from gnnq.domain.domain import key
from gnnq.domain.spelling import is_numbered
from gnnq.live.system_acts import MARKER, write_system_act

FIELDS = (
    *("turn", "method", "kinds", "confidence", "mean_confidence", "mode", "wants_alternatives"),
    *("repeated", "new_offer", "repeats", "offers", "offer_refused", "offer_pursued"),
    *("search_changed", "spoken_is_offer"),
)
CONVERSATION_FIELDS = (
    *("subject_was_named", "is_new_search", "stated", "answer_due", "declined", "intent_is_sure"),
    *("on_hold", "withdrawn", "agreement", "successes", "receipt_due", "awaits", "heard_at"),
    *("spoke_at", "touched", "subject_in_doubt"),
)
ROWS = ("subject", "intent_row", "booked_row")
SLOT_FIELDS = ("evidence", "doubt", "volunteered", "requests", "checks", "switched")
CONVERSATION_SLOT_FIELDS = ("asked", "said_at")


def frame_snapshot(interpreter: Interpreter, number: int) -> dict[str, Any]:
    system, texts = interpreter.system, interpreter.notes.texts
    domain = system.domain.parts[number]
    frame, place = system.frames[0, number], len(domain.constraints)
    names, held = domain.slots[place].words, set()

    def name(code: int) -> str:
        held.add(code)
        return names[code]

    def row(index: int) -> list[Any] | None:
        """Its name, and its place among its namesakes."""
        if index < 0:
            return None
        return [
            name(int(domain.cells[index, place])),
            interpreter.place_among_namesakes(index, number),
        ]

    beliefs: dict[str, list[Any]] = {}
    for slot, items, p in system.conditions(0, number):
        beliefs.setdefault(domain.all_slots[slot].name, []).append(
            [_wishes(items, domain, texts), p]
        )
        held |= {each[0] for each in items if slot == place and each[0] >= 0}
    since_none = np.roll(frame.offered[: frame.offered_count], -frame.offered_count).tolist()
    slots = list(zip(domain.all_slots, frame.slots, frame.requested.tolist(), strict=False))
    spoken_name = offered_name(frame.spoken, place)
    is_about_row = spoken_name >= 0 or frame.spoken.kind >= Kind.PROPOSE
    spoken_row = row(frame.spoken_row) if is_about_row else None
    spoken_row = spoken_row or ([name(spoken_name), 0] if spoken_name >= 0 else None)
    saved = {
        "beliefs": beliefs,
        "requested": {slot.name: p for slot, _, p in slots if p},
        "last_offered": None if frame.last_offered == NO_VALUE else name(int(frame.last_offered)),
        "since_none": list(map(name, since_none)),
        **{field: row(frame[field]) for field in ROWS},
        "intent": domain.transactions[frame.intent].name if frame.intent >= 0 else None,
        "suggestions": [
            decode_item(known.suggestion.tolist(), domain, texts)
            for _, known, _ in slots
            if known.is_suggested
        ],
        "spoken_row": spoken_row,
        "seen": list(map(row, system.marked_rows(0, SEEN, number).tolist())),
        "refused": list(map(row, system.marked_rows(0, REFUSED, number).tolist())),
        "absent": decode_item(frame.absent.tolist(), domain, texts) if frame.has_absent else None,
        "spoken": _act_text(frame.spoken, domain, texts),
        "previous": _act_text(frame.previous, domain, texts),
        "random": str(frame.rng.state),  # as text, since JavaScript would round the number
        "history": {field: frame[field].tolist() for field in FIELDS + CONVERSATION_FIELDS},
        "slots": {
            slot.name: {
                each: known[each].tolist() for each in SLOT_FIELDS + CONVERSATION_SLOT_FIELDS
            }
            for slot, known, _ in slots
        },
    }
    numbered = (code for code in sorted(held) if is_numbered(names[code], domain.kind))
    records = {
        names[code]: list(map(domain.record, system.rows_named(code, number))) for code in numbered
    }
    return saved | {"numbered": {each: rows[0] for each, rows in records.items() if rows}}


def _wishes(items: list[Coded], domain: Domain, texts: list[str]) -> list[Item]:
    """A number stands for the range that came with it, as ranges move with the rows."""
    ranges = [each[3] for each in items if each[2] == Op.NEAREST]
    own = (each for each in items if each[2] != Op.EQUAL or each[0] not in ranges)
    return [decode_item(each, domain, texts) for each in own]


def _act_text(act: Record, domain: Domain, texts: list[str]) -> str:
    if act.kind == Kind.CONFIRM and act.count > 0 and act.items[0].slot >= 0:
        return str(Act("confirm", tuple(_wishes(act.items[: act.count].tolist(), domain, texts))))
    kind, items = decode(act, domain, texts)
    return str(Act(kind, tuple(item if item.slot else Item(MARKER) for item in items)))


def checked(values: Any, most: float = 1e9) -> Any:
    if not np.all((np.array(values, float) >= 0) & (np.array(values, float) <= most)):
        raise ValueError(f"{values!r:.40} is out of range")
    return values


class FrameReader:
    """Restores a frame, and forgets what the table no longer has."""

    def __init__(self, interpreter: Interpreter, number: int, saved: dict[str, Any]) -> None:
        self.interpreter, self.number, self.saved = interpreter, number, saved
        self.system, self.domain = interpreter.system, interpreter.system.domain.parts[number]
        self.frame = self.system.frames[0, number]
        self.coder = Coder(self.domain, interpreter.notes.texts)

    def name(self, name: str | None) -> int:
        """Its code. A numbered name, such as "item 2", is gone if it now belongs to another row."""
        code = self.domain.slots[len(self.domain.constraints)].codes.get(key(name or ""), NO_VALUE)
        rows = self.system.rows_named(code, self.number) if code >= 0 else []
        known_as = self.saved["numbered"].get(name)
        return code if rows and known_as in (None, self.domain.record(rows[0])) else NO_VALUE

    def row(self, saved: list[Any] | None) -> int:
        code = self.name(saved[0]) if saved else NO_VALUE
        rows = self.system.rows_named(code, self.number) if code >= 0 else []
        return rows[saved[1]] if saved and 0 <= saved[1] < len(rows) else -1

    def restore(self) -> None:
        self._restore_beliefs()
        self._restore_rows()
        self._restore_acts()
        self.frame.rng.state = int(self.saved["random"])
        self.system.refresh(0)
        self.restore_turn()

    def restore_turn(self) -> None:
        """The history, part of which each `refresh` overwrites, as it takes the wishes for new."""
        frame, history = self.frame, self.saved["history"]
        for field in FIELDS:
            frame[field] = checked(history[field])
        for field in CONVERSATION_FIELDS:
            frame[field] = checked(history.get(field, 0))
        frame.mode = Method(frame.mode)
        frame.answer_due &= frame.subject >= 0
        frame.receipt_due &= frame.subject >= 0 or not len(self.domain)
        frame.agreement *= frame.intent >= 0
        self._restore_slots()

    def _restore_slots(self) -> None:
        for slot, known in zip(self.domain.all_slots, self.frame.slots, strict=False):
            if saved := self.saved["slots"].get(slot.name):
                for field in SLOT_FIELDS:
                    known[field] = checked(saved[field])
                for field in CONVERSATION_SLOT_FIELDS:
                    known[field] = checked(saved.get(field, 0))

    def _restore_beliefs(self) -> None:
        frame = self.frame
        beliefs: dict[tuple[Coded, ...], float] = {}
        for place, column in enumerate(self.domain.slots):
            frame.requested[place] = checked(self.saved["requested"].get(column.name, 0), 1)
        for listed in self.saved["beliefs"].values():
            for wishes, p in listed:
                if terms := self._terms([Item(*each) for each in wishes]):
                    beliefs[terms] = min(1, beliefs.get(terms, 0) + checked(p, 1))
        for terms, p in list(beliefs.items())[:MAX_BELIEFS]:
            (condition, slot, op, _, _), start = terms[0], frame.term_count
            if len(terms) > 1 or op != Op.EQUAL or condition == NUMBER:
                if not self.interpreter.is_conversational or start + len(terms) > MAX_TERMS:
                    continue
                frame.next_condition += 1
                frame.term_count += len(terms)
                condition = COMPOUND + frame.next_condition
                frame.terms[start : frame.term_count] = [(condition, each) for each in terms]
            frame.beliefs[frame.belief_count] = (p, 0.0, condition, slot)
            frame.belief_count += 1

    def _terms(self, wishes: list[Item]) -> tuple[Coded, ...]:
        name_slot, terms = len(self.domain.constraints), []
        for wish in wishes:
            for each in self.coder.item(wish, keep=True) or ():
                value, slot = each[:2]
                is_gone = slot == name_slot and value != DONTCARE and self.name(wish.value) < 0
                is_gone |= value == UNKNOWN and slot < len(self.domain.slots)
                if value != NO_VALUE and slot >= 0 and not is_gone and each not in terms:
                    terms.append(each)
        is_tracked = bool(terms) and (
            self.interpreter.is_conversational or terms[0][1] < len(self.domain.informable)
        )
        return tuple(each for each in terms if each[1] == terms[0][1]) if is_tracked else ()

    def _restore_rows(self) -> None:
        frame, saved = self.frame, self.saved
        names = [code for each in saved["since_none"] if (code := self.name(each)) >= 0]
        frame.offered_count = min(len(names), MAX_OFFERED)
        frame.offered[: frame.offered_count] = names[-MAX_OFFERED:]
        frame.last_offered = self.name(saved["last_offered"])
        for field in (*ROWS, "spoken_row"):
            frame[field] = self.row(saved[field])
        transactions = [each.name for each in self.domain.transactions]
        frame.intent = (
            transactions.index(saved["intent"]) if saved["intent"] in transactions else -1
        )
        for wish in (
            coded[0] for each in saved["suggestions"] if (coded := self.coder.item(Item(*each)))
        ):
            if wish[1] >= 0 and not self.coder.is_absent(wish):
                frame.slots[wish[1]].suggestion, frame.slots[wish[1]].is_suggested = wish, 1
        ontology = self.system.side.ontologies[self.number]
        for flag, rows in ((SEEN, saved["seen"]), (REFUSED, saved["refused"])):
            for row in (row for row in map(self.row, rows) if row >= 0):
                mark(ontology, self.system.marks[0], row, flag, True)
        frame.has_refusals = bool(saved["refused"])
        if saved["absent"] and (coded := self.coder.item(Item(*saved["absent"]))):
            frame.absent, frame.has_absent = (
                coded[0],
                coded[0][1] >= 0 and bool(self.coder.is_absent(coded[0])),
            )

    def _restore_acts(self) -> None:
        """An act about a row gets that row's values as they are now."""
        frame, spoken = self.frame, parse(self.saved["spoken"])
        if spoken.kind == "inform" and frame.spoken_row >= 0:
            record = self.domain.record(frame.spoken_row)
            kept = (i for i in spoken.items if i.slot in record or i.slot == MARKER)
            items = (Item(i.slot, record.get(i.slot)) for i in kept)
            spoken = Act(spoken.kind, tuple(items))
        is_gone = self.saved["spoken_row"] and frame.spoken_row < 0
        if is_gone or not write_system_act(self.interpreter, spoken, self.number, frame.spoken):
            write_system_act(self.interpreter, Act("reqmore"), self.number, frame.spoken)
        write_system_act(
            self.interpreter, parse(self.saved["previous"]), self.number, frame.previous
        )
