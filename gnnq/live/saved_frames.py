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

FIELDS = (
    *("turn", "method", "kinds", "confidence", "mean_confidence", "mode", "wants_alternatives"),
    *("repeated", "new_offer", "repeats", "offers", "offer_refused", "offer_pursued"),
    *("search_changed", "spoken_is_offer"),
)
CONVERSATION_FIELDS = ("subject_was_named", "is_new_search", "stated", "answer_due", "declined")
SLOT_FIELDS = ("evidence", "doubt", "volunteered", "requests", "checks", "switched")
CONVERSATION_SLOT_FIELDS = ("asked", "said_at")


def frame_snapshot(interpreter: Interpreter) -> dict[str, Any]:
    system, domain, texts = interpreter.system, interpreter.domain, interpreter.texts
    frame, place = system.frame(0), len(domain.constraints)
    names, held = domain.slots[place].words, set()

    def name(code: int) -> str:
        held.add(code)
        return names[code]

    def row(number: int) -> list[Any] | None:
        """Its name, and its place among its namesakes."""
        code = int(domain.cells[number, place]) if number >= 0 else None
        return None if code is None else [name(code), system.rows_named(code).index(number)]

    beliefs: dict[str, list[Any]] = {}
    for slot, items, p in system.conditions(0):
        beliefs.setdefault(domain.slots[slot].name, []).append([_wishes(items, domain), p])
        held |= {each[0] for each in items if slot == place and each[0] >= 0}
    since_none = np.roll(frame.offered[: frame.offered_count], -frame.offered_count).tolist()
    slots = list(zip(domain.slots, frame.slots, frame.requested.tolist(), strict=False))
    spoken_name = offered_name(frame.spoken, place)
    saved = {
        "beliefs": beliefs,
        "requested": {slot.name: p for slot, _, p in slots if p},
        "last_offered": None if frame.last_offered == NO_VALUE else name(int(frame.last_offered)),
        "since_none": list(map(name, since_none)),
        "subject": row(frame.subject),
        "spoken_row": row(frame.spoken_row) or [name(spoken_name), 0] if spoken_name >= 0 else None,
        "seen": list(map(row, system.marked_rows(0, SEEN).tolist())),
        "refused": list(map(row, system.marked_rows(0, REFUSED).tolist())),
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
    records = {names[code]: list(map(domain.record, system.rows_named(code))) for code in numbered}
    return saved | {"numbered": {each: rows[0] for each, rows in records.items() if rows}}


def _wishes(items: list[Coded], domain: Domain) -> list[Item]:
    """A number stands for the range that came with it, as ranges move with the rows."""
    bins = domain.bins.get(domain.slots[items[0][1]].name)
    near = [each[4] for each in items if each[2] == Op.NEAREST]
    ranges = np.searchsorted(bins.edges, near, "right").tolist() if bins else []
    own = (each for each in items if each[2] != Op.EQUAL or each[0] not in ranges)
    return [decode_item(each, domain) for each in own]


def _act_text(act: Record, domain: Domain, texts: list[str]) -> str:
    if act.kind == Kind.CONFIRM and act.count > 0 and act.items[0].slot >= 0:
        return str(Act("confirm", tuple(_wishes(act.items[: act.count].tolist(), domain))))
    return str(decode(act, domain, texts))


def checked(values: Any, most: float = 1e9) -> Any:
    if not np.all((np.array(values, float) >= 0) & (np.array(values, float) <= most)):
        raise ValueError(f"{values!r:.40} is out of range")
    return values


class FrameReader:
    """Restores a frame, and forgets what the table no longer has."""

    def __init__(self, interpreter: Interpreter, saved: dict[str, Any]) -> None:
        self.interpreter, self.saved = interpreter, saved
        self.system, self.domain = interpreter.system, interpreter.domain
        self.frame, self.coder = self.system.frame(0), Coder(self.domain, interpreter.texts)

    def name(self, name: str | None) -> int:
        """Its code. A numbered name, such as "item 2", is gone if it now belongs to another row."""
        code = self.domain.slot("name").codes.get(key(name or ""), NO_VALUE)
        rows = self.system.rows_named(code) if code >= 0 else []
        known_as = self.saved["numbered"].get(name)
        return code if rows and known_as in (None, self.domain.record(rows[0])) else NO_VALUE

    def row(self, saved: list[Any] | None) -> int:
        code = self.name(saved[0]) if saved else NO_VALUE
        rows = self.system.rows_named(code) if code >= 0 else []
        return rows[saved[1]] if saved and 0 <= saved[1] < len(rows) else -1

    def restore(self) -> None:
        frame, saved, history = self.frame, self.saved, self.saved["history"]
        self._restore_beliefs()
        self._restore_rows()
        self._restore_acts()
        frame.rng.state = int(saved["random"])
        own = {field: history.get(field, 0) for field in CONVERSATION_FIELDS}
        for _ in range(
            2
        ):  # the first refresh takes the wishes for new ones, which the second undoes
            for field in FIELDS + CONVERSATION_FIELDS:
                frame[field] = checked(own[field] if field in own else history[field])
            frame.mode = Method(frame.mode)
            frame.answer_due &= frame.subject >= 0
            self._restore_slots()
            self.system.refresh(0)
        frame.search_changed = history["search_changed"]
        self._restore_slots()

    def _restore_slots(self) -> None:
        for slot, known in zip(self.domain.slots, self.frame.slots, strict=False):
            if saved := self.saved["slots"].get(slot.name):
                for field in SLOT_FIELDS:
                    known[field] = checked(saved[field])
                for field in CONVERSATION_SLOT_FIELDS:
                    known[field] = checked(saved.get(field, 0))

    def _restore_beliefs(self) -> None:
        frame, beliefs = self.frame, {}
        for place, slot in enumerate(self.domain.slots):
            frame.requested[place] = checked(self.saved["requested"].get(slot.name, 0), 1)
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
                if value not in (UNKNOWN, NO_VALUE) and not is_gone and each not in terms:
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
        frame.subject, frame.spoken_row = self.row(saved["subject"]), self.row(saved["spoken_row"])
        for flag, rows in ((SEEN, saved["seen"]), (REFUSED, saved["refused"])):
            for row in (row for row in map(self.row, rows) if row >= 0):
                mark(
                    self.system.side.ontologies[0], self.system.marks[0], np.int64(row), flag, True
                )
        frame.has_refusals = bool(saved["refused"])
        if saved["absent"] and (coded := self.coder.item(Item(*saved["absent"]))):
            frame.absent, frame.has_absent = (
                coded[0],
                coded[0][1] >= 0 and bool(self.coder.is_absent(coded[0])),
            )

    def _restore_acts(self) -> None:
        """An act about a row gets that row's values as they are now."""
        frame, spoken = self.frame, parse(self.saved["spoken"])
        if self.saved["spoken_row"] and frame.spoken_row >= 0:
            record = self.domain.record(frame.spoken_row)
            items = (Item(i.slot, record[i.slot]) for i in spoken.items if i.slot in record)
            spoken = Act(spoken.kind, tuple(items))
        is_gone = self.saved["spoken_row"] and frame.spoken_row < 0
        if is_gone or not self.interpreter.write_system_act(spoken, frame.spoken):
            self.interpreter.write_system_act(Act("reqmore"), frame.spoken)
        self.interpreter.write_system_act(parse(self.saved["previous"]), frame.previous)
