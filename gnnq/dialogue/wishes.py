"""A person's act as coded wishes and questions, with an account of what has no place there."""

from collections.abc import Container
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.acts import (
    DONTCARE,
    MAX_ITEMS,
    NO_SLOT,
    NO_VALUE,
    NUMBER,
    RECEIPT,
    TOPIC,
    TRANSACTION,
    UNKNOWN,
    Op,
)
from gnnq.dialogue.hypotheses import own_spelling, place_of
from gnnq.dialogue.notation import OPS, ORDERS, Coded, Item
from gnnq.dialogue.routing import INTENT_MARK, TOPIC_MARK, Said
from gnnq.domain import Domain, Role, Slot
from gnnq.domain.domain import key
from gnnq.domain.numbers import edges_of
from gnnq.domain.parameters import LONGEST_TEXT, read_parameter
from gnnq.domain.spelling import clean, slot_name
from gnnq.errors import GnnqError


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
        self.namesakes: dict[
            str, list[int]
        ] = {}  # "ace" for the rows of "Ace (north)" and the like
        place = len(domain.constraints)
        extended = [code for code, word in enumerate(domain.slots[place].words) if word[-1:] == ")"]
        for row in np.flatnonzero(np.isin(domain.cells[:, place], extended)).tolist():
            name = domain.slots[place].words[domain.cells[row, place]]
            self.namesakes.setdefault(key(name.partition(" (")[0]), []).append(row)


_BOOKS: WeakKeyDictionary[Domain, Codebook] = WeakKeyDictionary()


def codebook(domain: Domain) -> Codebook:
    if domain not in _BOOKS:
        _BOOKS[domain] = Codebook(domain)
    return _BOOKS[domain]


class Coder:
    """Codes the acts of one dialogue in one domain.

    Attributes:
        texts: The values that the user has named and the domain lacks.
        receipt: What can be asked about the last transaction.
        unused: The items that leave no wish or question behind.
        asked_of_receipt: What the user has asked about the last transaction that succeeded.
    """

    def __init__(self, domain: Domain, texts: list[str], is_task: bool = False) -> None:
        self.domain, self.book, self.texts = domain, codebook(domain), texts
        self.is_task = is_task
        self.receipt: Container[str] = ()
        self.asked_of_receipt: list[str] = []
        self.unused: list[Item] = []

    def act(self, said: Said, is_asked: bool) -> tuple[str, list[Coded]]:
        """The kind and the items. `is_asked` says that the system has asked about a slot."""
        coded: list[Coded] = []
        for original, item in said.items:
            own = self._about_task(item) if self.is_task else None
            own = own or self.item(item, is_asked)
            is_single = item.op == "=" and own and self._takes_one_value(own[0])
            if own is None or (is_single and any(self._are_rivals(own[0], each) for each in coded)):
                self.unused.append(original)
                continue
            if item.op != "!=" and any(map(self.is_absent, own)):
                self.unused.append(original)
            coded += [each for each in own if each not in coded]
        if len(coded) > MAX_ITEMS:
            raise GnnqError(f"An act can have at most {MAX_ITEMS} items.")
        return said.kind, coded

    def _about_task(self, item: Item) -> list[Coded] | None:
        """An item that the router has marked, or a question about a transaction that was made."""
        if item.slot == TOPIC_MARK:
            return [_coded(TOPIC, NO_VALUE)]
        if item.slot == INTENT_MARK:
            names = [each.name for each in self.domain.transactions]
            place = names.index(item.value) if item.value in names else 0
            return [_coded(TRANSACTION, place, OPS[item.op])]
        column = place_of(item.slot, self.domain)
        is_column = column is not None and column < len(self.domain.slots)
        if item.value is None and not is_column and slot_name(item.slot) in self.receipt:
            self.asked_of_receipt.append(slot_name(item.slot))
            return [_coded(RECEIPT, NO_VALUE)]
        return None

    def _takes_one_value(self, item: Coded) -> bool:
        """Only one entity can be the subject, and a parameter has one value."""
        is_name = item[1] == len(self.domain.constraints) and item[2] == Op.EQUAL
        return (is_name or item[1] >= len(self.domain.slots)) and item[0] not in (
            NO_VALUE,
            DONTCARE,
        )

    def _are_rivals(self, one: Coded, other: Coded) -> bool:
        return one[1] == other[1] and one != other and self._takes_one_value(other)

    def is_absent(self, item: Coded) -> bool:
        value, place, op = item[:3]
        if value < 0 or op != Op.EQUAL or not 0 <= place < len(self.domain.slots):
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
        if place >= len(domain.slots):
            return None if item.value is None else [self._parameter(place, item)]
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

    def _parameter(self, place: int, item: Item) -> Coded:
        """Whatever is no good value makes the system ask again, lest an earlier one be used."""
        slot, text = self.domain.all_slots[place], clean(str(item.value))
        if item.op == "=" and key(text) == "dontcare":
            return _coded(place, DONTCARE)
        if item.op == "=" and slot.type == "text" and 0 < len(text) <= LONGEST_TEXT:
            return _coded(place, NUMBER, Op.EQUAL, self._text_number(text))
        if item.op == "=" and slot.type is None:
            return _coded(place, slot.codes.get(key(own_spelling(text, slot)), UNKNOWN))
        is_number = item.op == "=" and slot.type != "text"
        number = read_parameter(slot, text) if is_number else None
        return _coded(place, UNKNOWN) if number is None else _coded(place, NUMBER, Op.EQUAL, number)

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
            return [_coded(place, code), (NUMBER, place, Op.NEAREST.value, code, number)]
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
        return _coded(self.book.exact.get(place, place), UNKNOWN, Op.EQUAL, self._text_number(text))

    def _text_number(self, text: str) -> int:
        if text not in self.texts:
            self.texts.append(text)
        return self.texts.index(text)


def _coded(place: int, value: int, op: int = Op.EQUAL, number: float = 0.0) -> Coded:
    return value, place, int(op), 0, float(number)
