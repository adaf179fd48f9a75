"""What the cooperative user wants, and how it tells whether a row will do."""

import datetime
import operator
from dataclasses import dataclass, field

import numpy as np

from gnnq.dialogue.notation import Item
from gnnq.domain import Domain, Role, Slot
from gnnq.domain.domain import MISSING, key

BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
MOST_DOMAINS = 3


@dataclass
class Errand:
    """The user's business in one domain.

    Attributes:
        domain: The domain's name.
        wishes: What the entity must meet.
        first_wishes: What the user tries before those, if anything.
        questions: The slots that it asks about.
        transaction: The one that it wants, if any.
        arguments: Its arguments. `@hotel.name` is the entity of an earlier errand.
        refused: Other arguments that it tries first, and that the host refuses.
        details: What it asks about once the transaction has succeeded.
    """

    domain: str
    wishes: list[Item] = field(default_factory=list)
    first_wishes: list[Item] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    transaction: str | None = None
    arguments: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    details: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        arguments = ",".join(str(Item(*each)) for each in self.arguments.items())
        parts = [
            ", ".join(map(str, self.wishes)),
            f"asks for {', '.join(self.questions)}" * bool(self.questions),
            f"{self.transaction}({arguments})" * bool(self.transaction),
        ]
        return f"{self.domain}: {', '.join(filter(None, parts))}"


def fails(part: Domain, wish: Item, record: dict[str, str]) -> bool:
    cell, slot = record[wish.slot], part.slot(wish.slot)
    if cell in MISSING:
        return True
    if wish.op in BOUNDS:
        row = int(np.argmax(part.cells[:, part.slots.index(slot)] == slot.codes[key(cell)]))
        numbers = part.numbers[wish.slot]
        return not BOUNDS[wish.op](numbers.cells[row], numbers.read(str(wish.value)) or 0.0)
    members = cell.split(", ") if slot.members else [cell]
    return (key(str(wish.value)) in map(key, members)) == wish.negated


def random_errands(domain: Domain, rng: np.random.Generator) -> list[Errand]:
    count = rng.integers(1, min(MOST_DOMAINS, len(domain.parts)) + 1)
    chosen = rng.choice(len(domain.parts), count, replace=False)
    return [_errand(domain.parts[each], rng) for each in chosen]


def _errand(part: Domain, rng: np.random.Generator) -> Errand:
    errand = Errand(part.name)
    if len(part):
        row = int(rng.integers(len(part)))
        record = part.record(row)
        known = [slot for slot in part.constraints if record[slot] not in MISSING]
        slots = rng.permutation(known)[: rng.integers(1, 5)].tolist()
        slots = dict.fromkeys([*(slot for slot in part.required if slot in known), *slots])
        errand.wishes = [_wish(part, slot, row, rng) for slot in slots]
        if rng.random() < 0.1 or not errand.wishes:
            errand.wishes = [Item("name", record["name"])]
        details = [slot.name for slot in part.slots if slot.role == Role.DETAIL]
        errand.questions = rng.permutation(details)[: rng.integers(3)].tolist()
    if part.transactions and (not len(part) or rng.random() < 0.7):
        wanted = part.transactions[rng.integers(len(part.transactions))]
        left_out = {*wanted.optional, *rng.permutation(wanted.one_of)[1:].tolist()}
        names = [name for name in wanted.parameters if name not in left_out]
        errand.transaction, errand.details = wanted.name, ["reference"] * int(rng.integers(2))
        errand.arguments = {name: _argument(part.slot(name), rng) for name in names}
        if names and rng.random() < 0.2:
            errand.refused = {names[-1]: _argument(part.slot(names[-1]), rng)}
    return errand


def _wish(part: Domain, name: str, row: int, rng: np.random.Generator) -> Item:
    slot, record = part.slot(name), part.record(row)
    numbers = part.numbers.get(name)
    if numbers and (name in part.bins or slot.size > 12) and not np.isnan(numbers.cells[row]):
        limit = numbers.write(numbers.cells[row])
        return Item(part.exact_slot(name), limit, op=str(rng.choice(["<=", ">="])))
    own = record[name].split(", ") if slot.members else [record[name]]
    other = slot.words[part.cells[rng.integers(len(part)), part.slots.index(slot)]]
    can_refuse = not slot.members and other not in (*own, *MISSING) and name not in part.required
    return (
        Item(name, other, True)
        if can_refuse and rng.random() < 0.15
        else Item(name, str(rng.choice(own)))
    )


def _argument(slot: Slot, rng: np.random.Generator) -> str:
    if slot.type is None:
        return str(rng.choice(slot.values))
    draw = int(rng.integers(1, 9))
    return {
        "time": f"{9 + draw:02}:{15 * (draw % 4):02}",
        "date": str(datetime.date(2030, 5, draw)),
        "text": f"{slot.name} {draw}",
    }.get(slot.type, str(draw))
