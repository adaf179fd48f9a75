"""Policies against a shopper with real wishes: `python -m benchmarks.wishes`."""

import functools

import gnnq
from gnnq import Act, Item
from tests.live.judge import BOUNDS, MISSING, Table, column

DOMAINS = ["docs/examples/bikes.csv", "demo-laptops", "demo-restaurants"]
POLICIES = ["heuristic", "gnn-plus.universal", "handcrafted"]


class Shopper:
    """Has one to four wishes that some row meets, and objects to an offer that fails one."""

    error_rate = 0.0

    def __init__(self, domain, rng):
        self.domain, self.rng, self.is_served = domain, rng, False
        self.row = domain.record(rng.integers(len(domain)))
        slots = [domain.exact_slot(s) for s in domain.constraints if self.row[s] != MISSING]
        self.goal = [self._wish(str(slot)) for slot in rng.permutation(slots)[: rng.integers(1, 5)]]
        self.question, self.talkativeness = domain.slots[-1].name, rng.random()

    def _wish(self, slot):
        value, other = self.row[slot], self._other_value(slot)
        if slot not in self.domain.constraints:
            return Item(slot, value, op=str(self.rng.choice(["<=", ">="])))
        return (
            Item(slot, other, True)
            if other != value and self.rng.random() < 0.2
            else Item(slot, value)
        )

    def _other_value(self, slot):
        own = self.domain.slot(slot)
        return own.words[self.rng.integers(own.present)]

    def _fails(self, wish, record):
        if wish.op not in BOUNDS:
            return not Table([]).holds(record[wish.slot], wish.slot, wish.op, wish.value)
        read = self.domain.numbers[wish.slot].read
        return not BOUNDS[wish.op](read(record[wish.slot]), read(wish.value))

    def respond(self, reply):
        act = self._answer(reply)
        if not self.error_rate or act.kind != "inform":
            return act
        first, *rest = act.items
        wrong = Act(
            "inform", (Item(first.slot, self._other_value(first.slot), first.relation), *rest)
        )
        top = self.rng.uniform(1 - 2 * self.error_rate, 1)  # a calibrated score
        best, second = (act, wrong) if self.rng.random() < top else (wrong, act)
        return [(best, top), (second, 1 - top)]

    def _answer(self, reply):
        own = {wish.slot: wish for wish in self.goal}
        stated = [own.get(column(i.slot), Item(column(i.slot), "dontcare")) for i in reply.items]
        if reply.kind == "confirm" and list(reply.items) == stated:
            return Act("affirm")
        if reply.kind in ("request", "confirm", "select"):
            return self._correction(stated[:1], reply.kind != "request")
        if reply.record and (failed := [w for w in self.goal if self._fails(w, reply.record)]):
            return self._correction(failed[:1], True)
        if reply.record:
            self.is_served = any(item.slot == self.question for item in reply.items)
            return Act("bye") if self.is_served else Act("request", (Item(self.question),))
        if misheard := [
            w for w, i in zip(stated, reply.items, strict=True) if i.slot != "name" and w != i
        ]:
            return self._correction(misheard, True)
        more = (wish for wish in self.goal[1:] if self.rng.random() < self.talkativeness)
        return Act("inform", (self.goal[0], *more))

    def _correction(self, wishes, afresh):
        slots = dict.fromkeys(wish.slot for wish in wishes if afresh and self.error_rate)
        return Act("inform", (*dict.fromkeys(wishes), *(Item(slot, "dontcare") for slot in slots)))

    def succeeded(self):
        return self.is_served


class MisheardShopper(Shopper):
    error_rate = 0.25


def compare(dialogues=2000, seed=0, policies=POLICIES):
    for user in (Shopper, MisheardShopper):
        for domain in DOMAINS:
            score = functools.partial(gnnq.evaluate, domain=domain, dialogues=dialogues, seed=seed)
            results = (score(policy, user=user) for policy in policies)
            cells = (f"{each.success:.1%} / {each.reward:.2f}" for each in results)
            print(user.__name__, domain, *cells, sep=" | ")


if __name__ == "__main__":
    compare()
