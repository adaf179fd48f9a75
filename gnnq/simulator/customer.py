"""The cooperative user: it runs errands across domains, in clean acts."""

import numpy as np

from gnnq.dialogue.notation import Act, Item
from gnnq.dialogue.reply import Call, Reply
from gnnq.domain import Domain
from gnnq.domain.domain import key
from gnnq.simulator.errands import Errand, fails, random_errands


class Customer:
    """Says some of its wishes, answers what it is asked, and objects to what is wrong.

    It succeeds if each errand ends with an entity that meets its wishes, its questions about that
    entity answered, and just the transaction that it wanted.

    Attributes:
        wrong_calls: The calls that it did not ask for.
    """

    def __init__(
        self, domain: Domain, rng: np.random.Generator, errands: list[Errand] | None = None
    ) -> None:
        self.domain, self.rng = domain, rng
        self.waiting = list(errands or random_errands(domain, rng))
        self.goal = "; ".join(map(str, self.waiting))
        self.talkativeness = rng.random()
        self.found: dict[str, dict[str, str]] = {}
        self.wrong_calls, self.has_failed = 0, False
        self.errand: Errand | None = None
        self.arguments: dict[str, str] = {}
        self.is_booked = False

    def succeeded(self) -> bool:
        return not (self.waiting or self.errand or self.wrong_calls or self.has_failed)

    def respond(self, reply: Reply) -> Act:
        if self.errand is None or reply.kind == "hello":
            return self._next_errand()
        if reply.domain != self.errand.domain:
            return self._opening()
        if reply.kind in ("request", "confirm", "select"):
            return self._answer(reply)
        if reply.kind == "inform" and reply.record is None and len(self.part):
            return self._hear_none()
        if reply.record and (unmet := self._unmet(reply.record)):
            return self._say("inform", unmet[:1] + self._some(unmet[1:]))
        if reply.record and self.is_first_try:
            return self._hear_none()  # it changes its mind all the same
        self._note(reply)
        if reply.kind == "propose":
            stated = {item.slot: item.value for item in reply.items[1 + bool(reply.record) :]}
            slots = dict.fromkeys([*self.arguments, *stated])
            wrong = [self._own(s) for s in slots if stated.get(s) != self.arguments.get(s)]
            return self._say("negate" if wrong else "affirm", [i for own in wrong for i in own])
        if reply.kind == "failed":
            self.arguments = self._resolved(self.errand.arguments)
            return self._say("inform", [Item(s, self.arguments[s]) for s in self.errand.refused])
        return self._go_on()

    def resolve(self, call: Call) -> bool | dict[str, str]:
        errand = self.errand
        is_wanted = errand and (call.domain, call.name) == (errand.domain, errand.transaction)
        is_right = call.arguments == self.arguments and not (
            call.record and self._unmet(call.record)
        )
        if not (errand and is_wanted and is_right) or self.is_booked:
            self.wrong_calls += 1
            return True
        self.is_booked = self.arguments == self._resolved(errand.arguments)
        return self.is_booked and {name: f"its {name}" for name in errand.details}

    def _next_errand(self) -> Act:
        self.errand = errand = self.waiting.pop(0) if self.waiting else None
        if errand is None:
            return Act("bye")
        self.part = next(part for part in self.domain.parts if part.name == errand.domain)
        self.wishes, self.is_first_try = (
            errand.first_wishes or errand.wishes,
            bool(errand.first_wishes),
        )
        self.arguments = self._resolved(errand.arguments | errand.refused)
        self.answered: set[str] = set()
        self.is_booked = False
        return self._opening()

    def _opening(self) -> Act:
        if not self.wishes:
            return self._go_on()
        return self._say("inform", self.wishes[:1] + self._some(self.wishes[1:]))

    def _answer(self, reply: Reply) -> Act:
        if reply.items[0].slot == "transaction":
            return self._go_on()
        own = self._own(self.part.exact_slot(reply.items[0].slot))
        if reply.kind != "confirm":
            return self._say("inform", own)
        is_right = [(i.op, key(str(i.value))) for i in own] == [
            (i.op, key(str(i.value))) for i in reply.items
        ]
        return Act("affirm") if is_right else self._say("negate", own)

    def _own(self, slot: str) -> list[Item]:
        """All that it wants of the slot."""
        if slot in self.arguments:
            return [Item(slot, self.arguments[slot])]
        return [wish for wish in self.wishes if wish.slot == slot] or [Item(slot, "dontcare")]

    def _hear_none(self) -> Act:
        assert self.errand is not None
        if not self.is_first_try:
            self.has_failed = True
            return self._next_errand()
        tried, self.wishes, self.is_first_try = self.wishes, self.errand.wishes, False
        withdrawn = {w.slot for w in tried if w not in self.wishes and w.slot != "name"}
        withdrawn -= {wish.slot for wish in self.wishes if wish.op == "="}
        changed = [wish for wish in self.wishes if wish not in tried] or self.wishes
        return self._say("inform", [*changed, *(Item(s, "dontcare") for s in sorted(withdrawn))])

    def _unmet(self, record: dict[str, str]) -> list[Item]:
        return [wish for wish in self.wishes if fails(self.part, wish, record)]

    def _note(self, reply: Reply) -> None:
        assert self.errand is not None
        if reply.record and reply.record != self.found.get(self.errand.domain):
            self.found[self.errand.domain], self.answered = reply.record, set()
        told = reply.items if reply.kind in ("inform", "succeeded") else ()
        self.answered |= {item.slot for item in told}

    def _go_on(self) -> Act:
        errand = self.errand
        assert errand is not None
        if len(self.part) and errand.domain not in self.found and self.wishes:
            return self._say("inform", self.wishes)
        wanted = errand.questions + errand.details * self.is_booked
        if unanswered := [Item(slot) for slot in wanted if slot not in self.answered]:
            return self._say("request", unanswered[:1] + self._some(unanswered[1:]))
        if errand.transaction and not self.is_booked:
            spoken = errand.arguments | errand.refused  # with its references as they are
            arguments = self._some([Item(*each) for each in spoken.items()])
            return self._say("intend", [Item(errand.transaction), *arguments])
        return self._next_errand()

    def _resolved(self, arguments: dict[str, str]) -> dict[str, str]:
        def value(text: str) -> str:
            domain, _, slot = text[1:].partition(".")
            return self.found.get(domain, {}).get(slot, text) if text.startswith("@") else text

        return {name: value(text) for name, text in arguments.items()}

    def _some(self, items: list[Item]) -> list[Item]:
        return [item for item in items if self.rng.random() < self.talkativeness]

    def _say(self, kind: str, items: list[Item]) -> Act:
        prefix = f"{self.part.name}." if self.domain.domains else ""
        return Act(kind, tuple(Item(prefix + i.slot, i.value, i.relation) for i in items))
