"""What each item of a person's act means, and which domain it belongs to."""

from collections.abc import Container, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gnnq.dialogue.hypotheses import place_of
from gnnq.dialogue.notation import Act, Item
from gnnq.domain import Domain
from gnnq.domain.domain import key
from gnnq.domain.spelling import slot_name

OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
# The slots of the items that name a transaction or just a domain. No slot's name has brackets.
INTENT_MARK, TOPIC_MARK = "(intent)", "(topic)"


class Said(NamedTuple):
    """An act whose items are pairs: as it was said, and as the wish or question that is meant."""

    kind: str
    items: list[tuple[Item, Item]]


def as_meant(act: Act) -> Said:
    """`confirm` asks about its slots. `deny` refuses, but in `deny(s=a,s=b)` it corrects."""
    items = meant = list(act.items)
    if act.kind == "confirm":
        meant = [each if _is_name(each) else Item(each.slot) for each in items]
    elif act.kind == "deny":
        is_pair = len(items) == 2 and key(items[0].slot) == key(items[1].slot)
        is_value = is_pair and not _is_name(items[0]) and items[0].op == items[1].op == "="
        count = 1 if is_value and items[0] != items[1] else len(items)
        meant = [Item(i.slot, i.value, op=OPPOSITES[i.op]) for i in items[:count]] + items[count:]
    kind = "negate" if act.kind == "deny" and not items else act.kind
    return Said(kind, list(zip(items, meant, strict=True)))


def _is_name(item: Item) -> bool:
    return key(item.slot.rpartition(".")[2]) == "name"


class Routed(NamedTuple):
    by_domain: dict[int, list[tuple[Item, Item]]]
    unclear: list[tuple[Item, Item]]  # several domains could be meant
    candidates: list[int]  # which ones
    unknown: list[Item]
    spelt_out: set[int]  # the domains that the act calls by name


_DIRECTORIES: WeakKeyDictionary[Domain, tuple[dict[str, int], dict[str, list[int]]]]
_DIRECTORIES = WeakKeyDictionary()


def directory(domain: Domain) -> tuple[dict[str, int], dict[str, list[int]]]:
    """Each domain's number by its name, and the domains that have each slot or transaction."""
    if domain not in _DIRECTORIES:
        owners: dict[str, list[int]] = {}
        for number, part in enumerate(domain.parts):
            actions = [each.name for each in part.transactions]
            for name in {*part.places, *actions, *["transaction"] * bool(actions)}:
                owners.setdefault(slot_name(name), []).append(number)
        _DIRECTORIES[domain] = {key(p.name): n for n, p in enumerate(domain.parts)}, owners
    return _DIRECTORIES[domain]


class Router:
    """Shares out an act's items among the domains, given the one in focus.

    Args:
        domain: All the domains.
        focus: The one that is being talked about, if any is.
        receipts: For each domain, what can be asked about its last transaction.
        in_play: The domains that the dialogue has touched.
    """

    def __init__(
        self,
        domain: Domain,
        focus: int | None,
        receipts: Mapping[int, Container[str]],
        in_play: Container[int],
    ) -> None:
        self.in_play = in_play
        self.parts, self.focus, self.receipts = domain.parts, focus, receipts
        self.numbers, self.owners = directory(domain)

    def route(self, said: Said) -> Routed:
        routed, bare, named = Routed({}, [], [], [], set()), [], []
        leaders: list[int] = []
        for original, item in said.items:
            domain, item = self._qualified(item)
            owners = [domain] if domain is not None else self._owners(item)
            bare.append((original, item, owners))
            is_stray = domain is None and self._is_stray_question(item, owners)
            named += owners if len(owners) == 1 and not is_stray else []
            leaders += owners if len(owners) == 1 and _is_name(item) and item.value else []
            routed.spelt_out.update([] if domain is None else [domain])
        # In `intend(hotel.book,people=2)` and `request(name=X,phone)` the focus does not count.
        preferred = [*(named if said.kind == "intend" else leaders), self.focus, *named]
        for original, item, owners in bare:
            owner = next((each for each in preferred if each in owners), None)
            if owner is not None and self._has(owner, item):
                marked = self._marked(owner, item, said.kind)
                routed.by_domain.setdefault(owner, []).append((original, marked))
            elif len(owners) > 1:
                routed.unclear.append((original, item))
                routed.candidates.extend(each for each in owners if each not in routed.candidates)
            else:
                routed.unknown.append(original)
                if owner is not None:  # it has at least named the domain
                    routed.by_domain.setdefault(owner, []).append((original, Item(TOPIC_MARK)))
        return routed

    def _is_stray_question(self, item: Item, owners: list[int]) -> bool:
        """Asking a hotel's price starts no search for a train, though only trains have a price."""
        is_elsewhere = self.focus is not None and not any(each in self.in_play for each in owners)
        is_question = item.value is None and not any(self._transaction(n, item) for n in owners)
        return is_elsewhere and is_question

    def _qualified(self, item: Item) -> tuple[int | None, Item]:
        """The domain that it names, if any, and the item without that."""
        prefix, dot, rest = item.slot.partition(".")
        if key(item.slot) == "domain" and key(item.value or "") in self.numbers:
            return self.numbers[key(item.value or "")], Item(TOPIC_MARK)
        if key(prefix) in self.numbers and dot:
            return self.numbers[key(prefix)], Item(rest, item.value, item.relation)
        is_column = self.focus is not None and place_of(prefix, self.parts[self.focus]) is not None
        if key(prefix) in self.numbers and item.value is None and not is_column:
            return self.numbers[key(prefix)], Item(TOPIC_MARK)
        return None, item

    def _owners(self, item: Item) -> list[int]:
        """The domains that have its slot; or if there is a choice, those that have its value."""
        if not item.slot:
            return [] if self.focus is None else [self.focus]
        owners = [
            each for each in self.owners.get(slot_name(item.slot), ()) if self._has(each, item)
        ]
        owners += [each for each in self.receipts if each not in owners and self._has(each, item)]
        if self.focus in owners and not _is_name(item):
            return owners
        return [each for each in owners if self._knows_value(each, item)] or owners

    def _has(self, domain: int, item: Item) -> bool:
        part = self.parts[domain]
        if item.slot in ("", TOPIC_MARK) or self._transaction(domain, item):
            return True
        is_receipt = item.value is None and slot_name(item.slot) in self.receipts.get(domain, ())
        return is_receipt or place_of(item.slot, part) is not None

    def _knows_value(self, domain: int, item: Item) -> bool:
        place = place_of(item.slot, self.parts[domain])
        slot = None if place is None else self.parts[domain].all_slots[place]
        return slot is None or bool(slot.type) or key(item.value or "") in slot.codes

    def _transaction(self, domain: int, item: Item) -> str | None:
        """The one that `book` or `transaction=book` names."""
        name = item.value if key(item.slot) == "transaction" else None if item.value else item.slot
        own = (each.name for each in self.parts[domain].transactions)
        return next((each for each in own if key(each) == key(name or "")), None)

    def _marked(self, domain: int, item: Item, kind: str) -> Item:
        part, name = self.parts[domain], self._transaction(domain, item)
        if item.slot == TOPIC_MARK and part.transactions:
            is_only_purpose = not len(part) and len(part.transactions) == 1
            name = (
                "" if kind == "cancel" else part.transactions[0].name if is_only_purpose else None
            )
        if name is None or kind in ("request", "confirm"):
            return item
        return Item(INTENT_MARK, name, negated=kind in ("cancel", "deny"))
