"""The user's turn, from hypotheses in text to the tracker."""

from collections.abc import Container, Sequence

import numpy as np

from gnnq.dialogue.acts import DONTCARE, HYPOTHESIS, NUMBER, UNKNOWN, Op
from gnnq.dialogue.compiled import Array, Record
from gnnq.dialogue.conversation.prospects import MAX_WISHES
from gnnq.dialogue.hypotheses import in_own_terms, place_of
from gnnq.dialogue.namesakes import with_full_names
from gnnq.dialogue.notation import KIND_NAMES, KINDS, Act, Item, decode_item, encode, write
from gnnq.dialogue.reply import Notes
from gnnq.dialogue.routing import INTENT_MARK, TOPIC_MARK, Routed, Router, Said, as_meant, directory
from gnnq.dialogue.system import MASK, NOTE, TRACK, System
from gnnq.dialogue.wishes import Coder
from gnnq.domain import Role
from gnnq.domain.domain import key
from gnnq.errors import GnnqError, unknown

USER_KINDS = {*KIND_NAMES[: KINDS["select"]], "silence", "intend", "cancel"}
QUESTIONS = ("request", "confirm", "select")
Hypotheses = Sequence[tuple[Act, float]]


class Listener:
    """Takes one turn of the user in one lane."""

    def __init__(self, system: System, lane: int, notes: Notes) -> None:
        self.system, self.lane, self.notes, self.domain = system, lane, notes, system.domain
        self.ignored: list[object] = []
        self.guessed: set[Item] = set()
        self.numbers = directory(self.domain)[0]
        frame = system.frame(lane)
        said = KIND_NAMES[frame["spoken"]["kind"]]
        self.said = KIND_NAMES[frame["previous"]["kind"]] if said == "repeat" else said

    def listen(self, hypotheses: Hypotheses) -> None:
        acts, scores = [self._usable(act) for act, _ in hypotheses], [p for _, p in hypotheses]
        if self.domain.is_task:
            self._listen_in_task(list(map(as_meant, acts)), scores)
        elif self.system.states["conversational"][self.lane]:
            self._track(0, list(map(as_meant, acts)), scores, NOTE | TRACK | MASK)
        else:
            self.system.listen(self.lane, self._values(acts, scores))
        self.notes.ignored = list(dict.fromkeys(map(str, self.ignored)))

    def _usable(self, act: Act) -> Act:
        if act.kind not in USER_KINDS and act.kind not in (*KINDS, "restart"):
            raise unknown("kind of act", act.kind, sorted(USER_KINDS))
        is_stray = act.kind in ("intend", "cancel") and not self.domain.is_task
        if is_stray and act.items and act.kind == "intend":  # its wishes still count
            self.ignored += [item for item in act.items if item.value is None]
            return Act("inform", tuple(item for item in act.items if item.value is not None))
        if is_stray or act.kind not in USER_KINDS or (act.kind == "repeat" and act.items):
            self.ignored.append(act)
            return Act("repeat" if act.kind == "repeat" else "null")
        return act

    def _values(self, acts: list[Act], scores: list[float]) -> Array:
        """The benchmark's search follows only the values of constraint slots."""
        coded = _hypotheses(scores)
        for target, act in zip(coded["act"], acts, strict=True):
            act = in_own_terms(act, self.domain)
            strange = encode(act, self.domain, target)
            self.ignored += [item for item in act.items if item in strange or self._is_idle(item)]
        return coded

    def _is_idle(self, item: Item) -> bool:
        place = self.domain.places.get(key(item.slot))
        is_detail = place is not None and self.domain.slots[place].role > Role.NAME
        return item.negated or (is_detail and item.value is not None)

    def _track(self, domain: int, acts: list[Said], scores: list[float], steps: int) -> None:
        part, coded = self.domain.parts[domain], _hypotheses(scores)
        coder = Coder(part, self.notes.texts, is_task=self.domain.is_task)
        for target, said in zip(coded["act"], acts, strict=True):
            meant, guessed = with_full_names(self.system, self.lane, domain, said)
            self.guessed |= guessed
            coder.receipt = self._receipt(domain, meant)
            write(target, *coder.act(meant, self.said in QUESTIONS))
        self.ignored += coder.unused
        if coder.asked_of_receipt:
            self.notes.asked_of_receipt = list(dict.fromkeys(coder.asked_of_receipt))
        self.system.listen(self.lane, coded, domain, steps)
        if self.system.frames["overflowed"][self.lane, domain]:
            raise GnnqError(f"A dialogue can hold at most {MAX_WISHES} wishes, names aside.")

    def _receipt(self, domain: int, said: Said) -> Container[str]:
        """What can be asked about the last transaction, unless the act names another entity."""
        part = self.domain.parts[domain]
        if not (receipt := self.notes.receipts.get(part.name)):
            return ()
        row = int(self.system.frames["booked_row"][self.lane, domain])
        booked = key(part.record(row)["name"]) if row >= 0 else ""
        names = (item for _, item in said.items if key(item.slot) == "name" and item.op == "=")
        return () if any(key(item.value or booked) != booked for item in names) else receipt

    # With transactions or several domains

    def _listen_in_task(self, acts: list[Said], scores: list[float]) -> None:
        system, state, notes = self.system, self.system.states[self.lane], self.notes
        system.listen(self.lane, steps=NOTE)
        here = int(state["focus"])
        receipts = {self.numbers[key(name)]: each for name, each in notes.receipts.items()}
        focus = here if state["has_focus"] else None
        router = Router(self.domain, focus, receipts, system.in_play(self.lane))
        routes = [router.route(self._with_held(said, router)) for said in acts]
        top = max(range(len(acts)), key=scores.__getitem__)
        is_unclear = bool(routes[top].unclear) and not routes[top].by_domain
        self._hold(acts[top].kind, routes[top] if is_unclear else None)
        shared = [self._shared_out(*each, here) for each in zip(acts, routes, strict=True)]
        for i, routed in enumerate(routes):
            lost = [] if i == top and is_unclear else [original for original, _ in routed.unclear]
            self.ignored += routed.unknown + lost
        state["unclear"] = is_unclear or not (state["has_focus"] or routes[top].by_domain)
        if state["unclear"]:  # nothing else is tracked until that is settled
            shared = [{here: Said(each.get(here, Said("null", [])).kind, [])} for each in shared]
        for domain in dict.fromkeys(domain for each in shared for domain in each):
            own = [each.get(domain, Said("null", [])) for each in shared]
            own = [self._resolved(self._without_idle_cancels(domain, said)) for said in own]
            self._track(domain, own, scores, TRACK)
            if self.domain.links and len(system.in_play(self.lane)) > 1:
                self._suggest(domain)
        if self._is_doubtful(acts[top], routes[top], here):  # then a read-back must follow
            for domain in shared[top]:
                frame = system.frames[self.lane, domain]
                frame["agreement"] = frame["intent_is_sure"] = 0
        system.listen(self.lane, steps=MASK)

    def _is_doubtful(self, said: Said, routed: Routed, here: int) -> bool:
        """Whether a yes may be a "yes, but": some of it was not understood, or only by a guess."""
        strays = set(routed.by_domain) - routed.spelt_out - {here}
        values = [item for item, _ in said.items if item.value is not None]
        is_lost = any(item in self.ignored or item in self.guessed for item in values)
        return is_lost or (said.kind == "affirm" and bool(strays))

    def _without_idle_cancels(self, domain: int, said: Said) -> Said:
        """Only the transaction that is under way can be withdrawn."""
        frame, part = self.system.frames[self.lane, domain], self.domain.parts[domain]
        is_wanted, items = frame["touched"] and frame["intent"] >= 0, []
        own = ("", part.transactions[frame["intent"]].name) if is_wanted else ()
        for original, item in said.items:
            is_idle = item.slot == INTENT_MARK and item.negated and item.value not in own
            self.ignored += [original] * is_idle
            items.append((original, Item(TOPIC_MARK) if is_idle and is_wanted else item))
        return Said(said.kind, items)

    def _with_held(self, said: Said, router: Router) -> Said:
        """Once the user names a domain, what was unclear goes there."""
        named = list(router.route(said).by_domain) if self.notes.held else []
        if not (named and self.notes.held):
            return said
        (kind, items), name = self.notes.held, self.domain.parts[named[0]].name
        held = [(item, Item(f"{name}.{item.slot}", item.value, item.relation)) for item in items]
        is_bare = said.kind == "intend" and kind in ("request", "cancel", "reqalts")
        return Said(kind if is_bare else said.kind, held + said.items)

    def _hold(self, kind: str, routed: Routed | None) -> None:
        self.notes.held = routed and (kind, [item for _, item in routed.unclear])
        self.notes.candidates = (
            [self.domain.parts[i].name for i in routed.candidates] if routed else []
        )

    def _shared_out(self, said: Said, routed: Routed, here: int) -> dict[int, Said]:
        """A yes or a no answers the domain in focus, and is a plain statement to any other."""
        kind, frames = said.kind, self.system.frames[self.lane]
        if kind == "cancel" and not said.items:  # of the transaction that was last talked about
            wanted = [n for n in self.system.in_play(self.lane) if frames["intent"][n] >= 0]
            last = max(wanted, key=lambda n: (n == here, frames["spoke_at"][n]), default=here)
            return {last: Said("inform", [(Item("cancel()"), Item(INTENT_MARK, "", negated=True))])}
        if kind == "intend" and not said.items:
            self.ignored.append("intend()")
        is_answer = kind in ("affirm", "negate")
        plain = "inform" if is_answer or kind in ("intend", "cancel") else kind
        shared = {domain: Said(plain, items) for domain, items in routed.by_domain.items()}
        has_asked = self.said in (*QUESTIONS, "propose")
        if not shared or (is_answer and has_asked):
            is_void = bool(said.items) and not shared and not is_answer and kind != "bye"
            own = "null" if is_void or kind in ("intend", "cancel") else kind
            shared[here] = Said(own, routed.by_domain.get(here, []))
        return shared

    def _resolved(self, said: Said) -> Said:
        """With the value that each `@domain.slot` stands for. One that has none is a bad value."""
        items = []
        for original, item in said.items:
            domain, _, slot = (item.value or "").removeprefix("@").partition(".")
            if (item.value or "").startswith("@") and key(domain) in self.numbers:
                value = self._value_of(domain, slot)
                item = (
                    Item(item.slot, value, item.relation) if value else Item(item.slot, "?", op="<")
                )
            items.append((original, item))
        return Said(said.kind, items)

    def _value_of(self, name: str, slot: str) -> str | None:
        """That of the domain's subject, else of its last transaction, else of its one wish."""
        domain = self.numbers[key(name)]
        part, frames = self.domain.parts[domain], self.system.frames
        if not frames["touched"][self.lane, domain] or (place := place_of(slot, part)) is None:
            return None
        frame = frames[self.lane, domain]
        own = part.all_slots[place]
        if frame["subject"] >= 0 and own.role != Role.PARAMETER:
            code = part.cells[frame["subject"], place]
            return own.words[code] if code < own.present else None
        for each, (wish, *more), p in self.system.conditions(self.lane, domain):
            is_value = wish[0] not in (DONTCARE, UNKNOWN) and wish[2] == Op.EQUAL and not more
            if each == place and p > 0.5 and is_value:
                return decode_item(wish, part, self.notes.texts).value
        return self.notes.receipts.get(part.name, {}).get(own.name)

    def _suggest(self, domain: int) -> None:
        """Give each linked slot the value of its first source that has one not yet used here."""
        part, frame = self.domain.parts[domain], self.system.frames[self.lane, domain]
        links = {t: s for t, s in self.domain.links.items() if t.startswith(f"{part.name}.")}
        coder, slots = Coder(part, self.notes.texts), frame["slots"]
        beliefs = self.system.conditions(self.lane, domain) if links else ()
        used = {
            each[0][4]
            for slot, each, _ in beliefs
            if part.all_slots[slot].type == "text" and each[0][0] == NUMBER
        }
        for target, sources in links.items():
            slot = target.partition(".")[2]
            place = part.places[key(slot)]
            place = coder.book.searched_through.get(place, place)
            if slots["p1"][place] > 0 or slots["checks"][place] > 0:
                continue
            values = filter(None, (self._value_of(*each.split(".")) for each in sources))
            wishes = (coded[0] for v in values if (coded := coder.item(Item(slot, v))))
            is_text = part.slot(slot).type == "text"
            usable = (w for w in wishes if not (coder.is_absent(w) or (is_text and w[4] in used)))
            wish = next(usable, None)
            slots["is_suggested"][place] = wish is not None
            if wish is not None:
                slots["suggestion"][place] = wish


def _hypotheses(scores: list[float]) -> Record:
    coded = np.zeros(len(scores), HYPOTHESIS)
    coded["score"] = scores
    return coded
