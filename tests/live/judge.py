"""Judges replies by brute force over a table's rows. It shares no code with the search."""

import operator
import re
from datetime import date

BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ORDERS = ("lowest", "highest")
MISSING = "not available"
OFFERS = ("inform", "inform_alternatives")


def number(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text).toordinal()
    hours, colon, minutes = text.partition(":")
    return 60 * int(hours) + int(minutes) if colon else float(text)


class Table:
    """Rows as dicts of text. `numeric` and `lists` name the columns of those kinds."""

    def __init__(self, rows, numeric=(), lists=(), required=()):
        self.rows, self.numeric, self.lists, self.required = rows, numeric, lists, required
        self.known = {}

    def holds(self, cell, slot, op, value):
        if cell == MISSING:
            return False
        if value in ORDERS:
            return True
        if op in BOUNDS:
            return BOUNDS[op](number(cell), number(value))
        if slot in self.numeric:
            return (number(cell) == number(value)) == (op == "=")
        return (value in cell.split(", ") if slot in self.lists else cell == value) == (op == "=")

    def having(self, wish):
        if wish not in self.known:
            rows = enumerate(self.rows)
            self.known[wish] = {i for i, row in rows if self.holds(row[wish[0]], *wish)}
        return self.known[wish]

    def matching(self, wishes):
        """The numbers of the rows that meet `(slot, op, value)` wishes."""
        kept, either, names = set(range(len(self.rows))), {}, set()
        for slot, op, value in wishes:
            if (slot, op) == ("name", "!="):
                names.add(value)
            elif op == "=" and slot not in self.lists and value not in ORDERS:
                either.setdefault(slot, set()).update(self.having((slot, op, value)))
            else:
                kept &= self.having((slot, op, value))
        kept = kept.intersection(*either.values())
        return {i for i in kept if self.rows[i]["name"] not in names} if names else kept


def column(slot):
    return slot.removesuffix("_range")


def triples(items):
    return [(item.slot, item.op, item.value) for item in items]


def are_compatible(one, other):
    """Of two bounds."""
    limits = [number(one[2]), number(other[2])]
    tries = [*limits, sum(limits) / 2, min(limits) - 1, max(limits) + 1]
    return any(BOUNDS[one[1]](x, limits[0]) and BOUNDS[other[1]](x, limits[1]) for x in tries)


class Judge:
    """Follows one dialogue. While the acts are clean, it keeps its own account of the wishes."""

    def __init__(self, table):
        self.table, self.is_clean = table, True
        self.wishes, self.settled, self.seen, self.subject = [], set(), set(), None
        self.was_named, self.open_questions = False, set()
        self.places = {tuple(row.values()): i for i, row in enumerate(table.rows)}

    def hear(self, said, lifted):
        """Apply the wishes of one clean act, and return any whose value no row has."""
        table = self.table
        absent = [w for w in said if w[1] == "=" and w[2] != "dontcare" and not table.having(w)]
        said = [wish for wish in said if wish not in absent]
        self.wishes = [old for old in self.wishes if old not in lifted]
        self.wishes = [old for old in self.wishes if not any(self._ousts(w, old) for w in said)]
        self.wishes += [w for w in said if w[2] != "dontcare" and w[:2] != ("name", "=")]
        self.settled |= {column(slot) for slot, *_ in said}
        chosen = {w[0] for w in said if w[1] == "=" and w[0] not in table.lists}
        return [wish for wish in absent if wish[0] not in chosen]

    def _ousts(self, new, old):
        table, ops = self.table, {new[1], old[1]}
        if column(new[0]) != column(old[0]):
            return False
        if new[2] == "dontcare" or ops == {"="}:
            return new[2] == "dontcare" or new[0] not in table.lists
        if ops <= BOUNDS.keys():
            return new[1][0] == old[1][0] or not are_compatible(new, old)
        if "=" not in ops or new[2] in ORDERS or old[2] in ORDERS:
            return False
        if "!=" in ops:
            return new[::2] == old[::2]
        return not table.having(new) & table.having(old)

    def check(self, dialogue, reply, act, said, asked):
        """`said` is None after a turn with several hypotheses."""
        table, before = self.table, set(self.wishes)
        kind, lifted = act.kind, [(i.slot, "!=", i.value) for i in act.items if i.op == "="]
        values = [i for i in act.items if i.op == "=" and f"{i.slot}_range" in table.rows[0]]
        lifted += [
            (slot, op, limit)
            for slot, op, limit in self.wishes
            for i in values
            if i.slot == slot and op in BOUNDS and i.value not in (None, "dontcare", *ORDERS)
            if kind != "confirm" and not table.holds(i.value, slot, op, limit)
        ]
        lifted = lifted if kind in ("inform", "request", "reqalts") else []
        self.is_clean &= said is not None
        absent = self.hear(said, lifted) if self.is_clean else []
        wishes = triples(dialogue.wishes)
        matches = table.matching(wishes)
        assert reply.matches == len(matches)
        if self.is_clean:
            assert matches == table.matching(self.wishes), (wishes, self.wishes)
        row = reply.record and self.places[tuple(reply.record.values())]
        if reply.record:
            stated = reply.items if reply.kind == "inform" else reply.items[1:2]
            assert all(reply.record[item.slot] == item.value for item in stated)
        elif reply.kind == "inform":
            self._check_none(reply, wishes, matches)
        if reply.action in OFFERS and reply.record:
            assert row in matches  # 1
            assert reply.record["name"] in dialogue.offered
            assert reply.action == "inform" or row not in self.seen  # 6
            self._check_order(row, wishes, matches - self.seen if kind == "reqalts" else None)
        if self.is_clean:
            self._check_turn(reply, row, kind, said, asked, absent, before != set(self.wishes))
        if reply.record:
            self.seen |= {row} if reply.kind == "inform" else set()
            is_offer = reply.action in OFFERS
            self.was_named = not is_offer and (self.was_named or row != self.subject)
            self.subject = row

    def _check_none(self, reply, wishes, matches):
        """Promise 2."""
        table, stated = self.table, triples(reply.items[1:])
        assert not table.matching(stated)
        if len(stated) == 1 and stated[0][1] == "=" and stated[0] not in wishes:
            return  # a value that no row has
        assert matches <= self.seen
        others = ([w for w in wishes if column(w[0]) != column(slot)] for slot, *_ in wishes)
        helpful = {
            column(w[0]) for w, rest in zip(wishes, others, strict=True) if table.matching(rest)
        }
        assert set(map(column, reply.relax)) == (set() if matches else helpful)

    def _check_order(self, row, wishes, candidates):
        orders = [(slot, value) for slot, _, value in wishes if value in ORDERS]
        if len(orders) == 1 and candidates and row in candidates:
            ((slot, order),) = orders
            values = {i: number(self.table.rows[i][slot]) for i in candidates}
            is_near = any(
                each.endswith("_range") and each != f"{slot}_range" for each, *_ in wishes
            )
            assert is_near or values[row] == (min if order == "lowest" else max)(values.values())

    def _check_turn(self, reply, row, kind, said, asked, absent, has_changed):
        named = next((value for slot, op, value in said if (slot, op) == ("name", "=")), None)
        is_wish = any(slot != "name" for slot, *_ in said)
        is_refused = ("name", "!=", self.table.rows[self.subject or 0]["name"]) in said
        if is_refused or (self.was_named and (kind == "reqalts" or (is_wish and has_changed))):
            self.subject = None  # 4
        elif self.was_named and is_wish:
            self.subject, self.was_named = None, False  # which may or may not be a new search
        answered = {item.slot for item in reply.items}
        self.open_questions |= set(asked)
        if absent:
            assert triples(reply.items)[0] == ("name", "=", "none")
            assert triples(reply.items)[1] in absent
            assert reply.ignored  # 5
            self.open_questions -= set(asked) if absent[0][0] == "name" else set()
        elif named not in (None, "dontcare"):
            is_booking = not asked and reply.kind in ("request", "confirm")
            assert is_booking or reply.record["name"] == named  # 3
            self.subject, self.was_named = (
                (None, True) if is_booking else (self.subject, self.was_named)
            )
            assert answered >= set(asked)
        elif asked and not said and kind != "reqalts" and self.subject is not None:
            assert row == self.subject  # 3 and 4
            assert answered >= set(asked)
        elif kind == "thankyou":
            assert reply.kind == "reqmore"  # 6
        elif kind == "reqalts" and self.settled >= set(self.table.required):
            assert reply.action == "inform_alternatives"  # 6
        if reply.kind == "request":
            assert column(reply.items[0].slot) not in self.settled  # 6
        if reply.kind in ("propose", "call") and named is None and self.subject is not None:
            assert row == self.subject  # 7
        if reply.record and reply.action in OFFERS:
            assert self.settled >= set(self.table.required)
            assert answered >= self.open_questions  # 3
        self.open_questions -= answered if reply.record else set()
