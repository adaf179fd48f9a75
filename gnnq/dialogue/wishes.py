"""A person's act as coded wishes and questions, with an account of what has no place there."""

from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import DONTCARE, MAX_ITEMS, NO_SLOT, NO_VALUE, NUMBER, UNKNOWN, Op
from gnnq.dialogue.hypotheses import own_spelling, place_of
from gnnq.dialogue.notation import OPS, ORDERS, Act, Coded, Item
from gnnq.domain import Domain, Role, Slot
from gnnq.domain.domain import key
from gnnq.domain.numbers import edges_of
from gnnq.errors import GnnqError

OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Codebook:
    """What is looked up in one domain. Get it from `codebook`."""

    def __init__(self, domain: Domain) -> None:
        places = {slot.name: place for place, slot in enumerate(domain.slots)}
        self.searched_through = {places[b.source]: places[name] for name, b in domain.bins.items()}
        self.exact = {ranges: exact for exact, ranges in self.searched_through.items()}
        self.occurs: dict[int, np.ndarray] = {}
        self.by_number: dict[int, dict[float, list[int]]] = {}
        for place, slot in enumerate(domain.slots[: len(domain.constraints) + 1]):
            codes, rows = np.unique(domain.cells[:, place], return_index=True)
            self.occurs[place] = occurs = np.zeros(len(slot.words), bool)
            occurs[[m for c in codes for m in slot.members[c]] if slot.members else codes] = True
            if slot.name in domain.numbers and slot.name not in domain.bins:
                numbers = domain.numbers[slot.name].cells[rows].tolist()
                found: dict[float, list[int]] = {}
                for number, code in zip(numbers, codes.tolist(), strict=True):
                    found.setdefault(number, []).append(code)
                self.by_number[place] = found


_BOOKS: WeakKeyDictionary[Domain, Codebook] = WeakKeyDictionary()


def codebook(domain: Domain) -> Codebook:
    if domain not in _BOOKS:
        _BOOKS[domain] = Codebook(domain)
    return _BOOKS[domain]


class Coder:
    """Codes the acts of one dialogue in one domain.

    Attributes:
        texts: The values that the user has named and the domain lacks.
        unused: The items, since it was last cleared, that leave no wish or question behind.
    """

    def __init__(self, domain: Domain, texts: list[str]) -> None:
        self.domain, self.book, self.texts = domain, codebook(domain), texts
        self.unused: list[Item] = []

    def act(self, act: Act, is_asked: bool) -> tuple[str, list[Coded]]:
        """The kind and the items. `is_asked` says that the system has asked about a slot."""
        kind, coded, has_name = act.kind, [], False
        for item, said in zip(self._as_meant(act), act.items, strict=True):
            own = self.item(item, is_asked)
            is_name = item.op == "=" and any(self._is_name(each) for each in own or ())
            if own is None or (is_name and has_name):  # only one entity can be the subject
                self.unused.append(said)
                continue
            if any(map(self.is_absent, own)):
                self.unused.append(said)
            has_name = has_name or is_name
            coded += [each for each in own if each not in coded]
        if len(coded) > MAX_ITEMS:
            raise GnnqError(f"An act can have at most {MAX_ITEMS} items.")
        return "negate" if kind == "deny" and not act.items else kind, coded

    def _as_meant(self, act: Act) -> list[Item]:
        """`confirm` asks about its slots. `deny` refuses, but in `deny(s=a,s=b)` it corrects."""
        items = list(act.items)
        if act.kind == "confirm":
            return [
                i if key(i.slot) == "name" or i.value is None else self._asked(i) for i in items
            ]
        if act.kind != "deny":
            return items
        is_pair = len(items) == 2 and key(items[0].slot) == key(items[1].slot) != "name"
        is_correction = is_pair and items[0].op == items[1].op == "=" and items[0] != items[1]
        denied = items[:1] if is_correction else items
        flipped = [Item(each.slot, each.value, op=OPPOSITES[each.op]) for each in denied]
        return flipped + items[len(denied) :]

    def _asked(self, item: Item) -> Item:
        """A bound on ranges asks for the number itself."""
        place = place_of(item.slot, self.domain)
        is_bound = place in self.book.exact and item.op not in ("=", "!=")
        return Item(self.domain.slots[self.book.exact[place]].name if is_bound else item.slot)  # type: ignore[index]

    def _is_name(self, item: Coded) -> bool:
        return item[1] == len(self.domain.constraints) and item[0] not in (NO_VALUE, DONTCARE)

    def is_absent(self, item: Coded) -> bool:
        value, place, op = item[:3]
        if value < 0 or op != Op.EQUAL:
            return value == UNKNOWN
        return place not in self.book.occurs or not self.book.occurs[place][value]

    def item(self, item: Item, is_asked: bool = False, keep: bool = False) -> list[Coded] | None:
        """None if it can have no effect. With `keep`, a number stands although no row has it."""
        domain, place = self.domain, place_of(item.slot, self.domain)
        word = None if item.value is None else key(item.value)
        names_kind = key(item.slot) == "type" and word == key(domain.kind) and item.op == "="
        if names_kind and (place is None or word not in domain.slots[place].codes):
            return []  # as in inform(type=restaurant)
        if place is None:
            is_answer = is_asked and not item.slot and word == "dontcare" and item.op == "="
            return [_coded(NO_SLOT, DONTCARE)] if is_answer else None
        if item.value is None:
            return [_coded(place, NO_VALUE)]
        place = self.book.searched_through.get(place, place)
        slot = domain.slots[place]
        if word == "dontcare":
            has_beliefs = slot.role != Role.DETAIL or slot.name in domain.numbers
            return [_coded(place, DONTCARE)] if item.op == "=" and has_beliefs else None
        if slot.name in domain.numbers and (found := self._by_number(place, item, keep)):
            return found
        return self._by_word(place, slot, item)

    def _by_word(self, place: int, slot: Slot, item: Item) -> list[Coded] | None:
        assert item.value is not None
        code = slot.codes.get(key(own_spelling(item.value, slot)), slot.present)
        if item.op not in ("=", "!=") or (slot.role > Role.NAME and item.op != "="):
            return None
        if slot.role > Role.NAME:  # it is tracked, but not searched
            is_tracked = slot.role == Role.INFORMABLE and slot.name not in self.domain.numbers
            return [_coded(place, code)] if is_tracked and code < slot.present else None
        if code < slot.present:
            codes = slot.members[code] if slot.members else [code]
            return [_coded(place, each, OPS[item.op]) for each in codes]
        return [self._unknown(place, item.value)] if item.op == "=" else None

    def _by_number(self, place: int, item: Item, keep: bool) -> list[Coded] | None:
        assert item.value is not None
        slot, op = self.domain.slots[place], OPS[item.op]
        numbers, bins = self.domain.numbers[slot.name], self.domain.bins.get(slot.name)
        is_word = key(item.value) in slot.codes
        if op == Op.EQUAL and key(item.value) in ORDERS and not is_word:
            return [_coded(place, NUMBER, ORDERS[key(item.value)])]
        if bins and op == Op.EQUAL and not is_word and (edges := edges_of(item.value)):
            bounds = zip((Op.AT_LEAST, Op.LESS), edges, strict=True)  # of a range it does not have
            limits = [(side, numbers.read(edge)) for side, edge in bounds if edge is not None]
            return [_coded(place, NUMBER, side, n) for side, n in limits if n is not None]
        number = numbers.read(item.value)
        if is_word and (shown := self._number_of(place, slot.codes[key(item.value)])) is not None:
            number = shown if op in (Op.EQUAL, Op.NOT_EQUAL) or number is None else number
        if number is None:
            return None
        if bins and op == Op.EQUAL:
            code = int(np.searchsorted(bins.edges, number, "right"))
            return [_coded(place, code), _coded(place, NUMBER, Op.NEAREST, number)]
        codes = self.book.by_number.get(place, {}).get(number, [])
        if op in (Op.EQUAL, Op.NOT_EQUAL) and len(codes) == 1:
            return [_coded(place, codes[0], op)]
        if op == Op.EQUAL and not (keep or codes or is_word or number in numbers.cells):
            return [self._unknown(place, item.value)]
        return [_coded(place, NUMBER, op, number)]

    def _number_of(self, place: int, code: int) -> float | None:
        """That of a word of the table, which may have another decimal mark or order of dates."""
        slot = self.domain.slots[place]
        if slot.name in self.domain.bins:
            return None
        row = int(np.argmax(self.domain.cells[:, place] == code))
        number = float(self.domain.numbers[slot.name].cells[row])
        return None if self.domain.cells[row, place] != code or np.isnan(number) else number

    def _unknown(self, place: int, text: str) -> Coded:
        if text not in self.texts:
            self.texts.append(text)
        return _coded(self.book.exact.get(place, place), UNKNOWN, Op.EQUAL, self.texts.index(text))


def _coded(place: int, value: int, op: int = Op.EQUAL, number: float = 0.0) -> Coded:
    return value, place, int(op), 0, float(number)
