"""Random acts on generated tables: `python -m tests.live.random_talk TURNS` plays that many."""

import random
import sys

import pandas as pd

import gnnq
from gnnq.dialogue.notation import Act, Item
from tests.live.judge import BOUNDS, MISSING, ORDERS, Judge, Table

POLICIES = ("random", "heuristic", "gnn-plus.universal")
SHAPES = [(30, 1), (12, 3), (60, 6), (200, 64), (3000, 2), (300, 8)]  # rows and columns
CELLS = {
    "word": lambda rng, n: f"v{int(n * rng.random() ** 2)}",
    "count": lambda rng, n: str(rng.randint(1, n)),
    "price": lambda rng, n: f"{rng.randrange(40 * n) / 4 + 0.25:g}",
    "time": lambda rng, n: f"{rng.randrange(24):02}:{rng.choice([0, 15, 40]):02}",
    "date": lambda rng, n: f"2027-{rng.randint(1, 2):02}-{rng.randint(1, 3 * n):02}",
    "tags": lambda rng, n: ", ".join(rng.sample("abcde", rng.randint(1, 3))),
}


def generated(seed):
    """A domain and its rows. Odd rounds have namesakes, and even ones ranges and lists."""
    rng, (size, width) = random.Random(seed), SHAPES[seed % len(SHAPES)]
    has_namesakes = seed // len(SHAPES) % 2
    kinds = [rng.choice(["word", *CELLS][: 6 if has_namesakes else 7]) for _ in range(width)]
    columns = {"name": [f"n{rng.randrange(size) if has_namesakes else i}" for i in range(size)]}
    for place, kind in enumerate(kinds):
        n, gaps = rng.choice([2, 3, 9]), rng.choice([0, 0, 0.2])
        cells = (CELLS[kind](rng, n) for _ in range(size))
        columns[f"{kind}{place}"] = [
            c if i < 3 or rng.random() > gaps else MISSING for i, c in enumerate(cells)
        ]
    slots, lists = list(columns)[1:], [slot for slot in columns if slot.startswith("tags")]
    columns |= {"phone": [f"0{i}" for i in range(size)]}
    columns |= {"price_paid": [CELLS["price"](rng, 9) for _ in range(size)]}  # a numeric detail
    required = [] if has_namesakes else rng.sample(slots, rng.choice([0, 0, 1]))
    if has_namesakes:
        values = {slot: sorted({*columns[slot]} - {MISSING}) for slot in ["name", *slots]}
        values |= {slot: [*values[slot], "v99"] for slot in slots if slot.startswith("word")}
        domain = gnnq.Domain.from_columns("namesakes", "item", columns, values, slots)
    else:
        table = pd.DataFrame(columns)
        domain = gnnq.load_domain(table, constraints=slots, lists=lists, required=required)
    numeric = [s for s in columns if s.startswith(("count", "price", "time", "date"))]
    return domain, Table(list(map(domain.record, range(size))), numeric, lists, required), slots


def random_wishes(rng, table, slot):
    """Items as they are said, and as the judge takes them."""
    row = rng.choice([rng.choice(table.rows) for _ in range(5)] + table.rows[:1])
    row = row if row[slot] != MISSING else table.rows[0]
    value, draw = rng.choice(row[slot].split(", ")), rng.random()
    if draw < 0.15:
        return [(Item(slot, "dontcare"), (slot, "=", "dontcare"))]
    if slot in table.numeric and (draw < 0.65 or slot == "price_paid"):
        op, value = ("=", rng.choice(ORDERS)) if draw < 0.25 else (rng.choice([*BOUNDS]), value)
    elif slot not in table.numeric and draw < 0.22:
        op, value = "=", "v99"
    else:
        op = rng.choice(["=", "=", "!="])
    is_range = op == "=" and value not in ORDERS and f"{slot}_range" in row
    meant = (f"{slot}_range", op, row[f"{slot}_range"]) if is_range else (slot, op, value)
    more = random_wishes(rng, table, slot) if rng.random() < 0.2 else []
    return [(Item(slot, value, op=op), meant), *(m for m in more if m[0].value != "dontcare")]


def random_act(rng, table, slots, reply):
    """The act, its wishes and its questions."""
    kind = rng.choice(
        ["inform"] * 5 + ["request", "reqalts"] * 3 + ["confirm", "deny", "thankyou", "null"]
    )
    pairs, asked = [], []
    if kind == "inform" or (kind in ("request", "reqalts") and rng.random() < 0.25):
        for slot in dict.fromkeys(
            rng.choices([*slots[:4], *slots, "price_paid"], k=rng.choice([1, 1, 2]))
        ):
            pairs += random_wishes(rng, table, slot)
    elif kind == "deny" or (kind == "request" and rng.random() < 0.3):
        name = rng.choice([rng.choice(table.rows), reply.record or table.rows[0]])["name"]
        name = "nobody" if kind == "request" and rng.random() < 0.1 else name
        pairs = [(Item("name", name), ("name", "!=" if kind == "deny" else "=", name))]
    if kind in ("request", "confirm"):
        asked = rng.sample([*slots, "phone"], rng.choice([1, 2]))
    questions = [Item(slot, "v1" if kind == "confirm" else None) for slot in asked]
    return Act(kind, (*(item for item, _ in pairs), *questions)), [w for _, w in pairs], asked


def talk(policy, domain, table, slots, seed):
    """One dialogue, now and then saved and restored. Returns its number of turns."""
    rng, dialogue = random.Random(seed), policy.start(domain, seed=seed)
    judge, reply, log, noise = Judge(table), dialogue.reply, [], rng.choice([0, 0, 0.4])
    for _ in range(rng.choice([4, 12, 40])):
        act, said, asked = random_act(rng, table, slots, reply)
        nbest = [(act, 1.0)]
        if rng.random() < noise:
            others = [
                random_act(rng, table, slots, reply)[0],
                Act(rng.choice(["affirm", "negate"])),
            ]
            nbest, said = [(each, rng.random() ** 2) for each in (act, *others)], None
        if rng.random() < 0.03:
            dialogue = policy.start(domain, state=dialogue.to_json())
        reply = dialogue.respond(nbest)
        log.append(
            f"{[(str(a), round(p, 2)) for a, p in nbest]} -> {reply.action} {reply.act:.200}"
        )
        try:
            judge.check(dialogue, reply, act, said, asked)
        except AssertionError as error:
            error.add_note("\n".join([f"{policy.name}, {domain}, seed {seed}", *log]))
            raise
    return len(log)


def play(turns, first_seed=0, dialogues_per_table=30):
    policies, played, seed = list(map(gnnq.load, POLICIES)), 0, first_seed
    while played < turns:
        world = generated(seed)
        for i in range(dialogues_per_table):
            played += talk(policies[i % len(policies)], *world, 1000 * seed + i)
        seed += 1
    return played, seed - first_seed


if __name__ == "__main__":
    print("{:,} turns on {:,} tables broke no promise.".format(*play(*map(int, sys.argv[1:]))))
