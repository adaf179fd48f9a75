"""Random acts on generated tasks: `python -m tests.live.random_tasks TURNS` plays that many.

Each domain's search has a `Judge` of its own, and a `Clerk` keeps its own account of what the user
has asked for and agreed to. Every turn is also replayed from a saved state, as after a crash.
"""

import dataclasses
import random
import sys
from types import SimpleNamespace

import gnnq
from gnnq.dialogue.notation import Act, Item
from gnnq.domain.joining import join
from gnnq.domain.parameters import TransactionSchema, form, with_transactions
from tests.live.judge import Judge
from tests.live.random_talk import generated, random_act

PARAMETERS = {"people": "integer", "seat": ["aisle", "window"], "at": "time", "note": "text"}
VALUES = {  # as said, and as a call must have them. None is a bad value
    "people": {"2": "2", "3.0": "3", "many": None, "2.5": None},
    "seat": {"AISLE": "aisle", "window": "window", "roof": None},
    "at": {"7pm": "19:00", "9:05": "09:05", "25:70": None},
    "note": {'a "b", c)': 'a "b", c)', "none": "none"},
}


def generated_task(seed):
    """One to three tables, and sometimes a form."""
    rng, worlds = random.Random(seed), {}
    for name in "xyz"[: rng.randint(1, 3)]:
        domain, *rest = generated(rng.choice([0, 1, 2, 6, 7, 8]) + 12 * rng.randrange(1000))
        worlds[name] = (domain, *rest)
    worlds |= {"form": (form("form", "ride"), None, None)} if rng.random() < 0.5 else {}
    parts, schemas = {}, {}
    for name, (domain, *_) in worlds.items():
        one_of = rng.choice([[], ["seat", "at"]])
        schemas[name] = TransactionSchema(PARAMETERS, ["note"], one_of, rng.random() < 0.7)
        parts[name] = with_transactions(domain, {"book": schemas[name]}, name)
    links = {f"{name}.people": ["x.people"] for name in parts if name != "x"}
    return join("task", parts, links, "task"), worlds, schemas


class Clerk:
    """What one domain's next call may be."""

    def __init__(self, schema):
        self.schema, self.given, self.is_wanted, self.asked_about = schema, {}, False, None

    def hear(self, act, subject):
        for item in act.items:
            if item.slot in VALUES:
                self.given[item.slot] = VALUES[item.slot].get(item.value)
        if act.kind == "intend":
            self.is_wanted, self.asked_about = True, subject

    def check(self, reply, act, before):
        arguments = {item.slot: item.value for item in reply.items[1 + bool(reply.record) :]}
        assert arguments == self.given, (arguments, self.given)
        needed = {"people", "seat", "at"} - set(self.schema.one_of)
        assert needed <= arguments.keys()
        assert not self.schema.one_of or arguments.keys() & set(self.schema.one_of)
        assert self.is_wanted or reply.record is None
        if reply.kind == "call":
            assert (reply.call.arguments, reply.call.record) == (arguments, reply.record)
            is_read_back = (before.kind, before.items, before.record) == (
                "propose",
                reply.items,
                reply.record,
            )
            is_agreed = act.kind == "affirm" and is_read_back and before.domain == reply.domain
            is_direct = (
                self.is_wanted and not self.schema.read_back and self.asked_about == reply.record
            )
            assert is_agreed or is_direct


def task_act(rng, reply):
    """An act about the transaction, most often the one that the reply asks for."""
    slots = rng.sample([*VALUES], rng.choice([0, 1, 1, 3]))
    kind = rng.choice(
        ["intend"] * 3 + ["inform"] * 2 + ["affirm", "cancel"][: rng.choice([1, 1, 1, 2])]
    )
    if reply.kind == "request" and reply.items[0].slot in VALUES and rng.random() < 0.8:
        kind, slots = "inform", [reply.items[0].slot]
    if reply.kind == "propose" and rng.random() < 0.8:
        kind, slots = (
            rng.choice(["affirm", "affirm", "affirm", "negate"]),
            slots * (rng.random() < 0.3),
        )
    items = [Item(slot, rng.choice([*VALUES[slot]] + [*VALUES[slot]][:2] * 3)) for slot in slots]
    items = [Item("book")] + items * (kind == "intend") if kind in ("intend", "cancel") else items
    return Act(kind, tuple(items))


def talk(policy, domain, worlds, schemas, seed):
    """Returns the turns and the calls."""
    rng, dialogue, log, ids = random.Random(seed), policy.start(domain, seed=seed), [], []
    judges = {name: Judge(table) for name, (_, table, _) in worlds.items() if table}
    clerks = {name: Clerk(schema) for name, schema in schemas.items()}
    for _ in range(40):
        before = dialogue.reply
        name = before.domain if before.domain and rng.random() < 0.85 else rng.choice([*worlds])
        act, said, asked = task_act(rng, before), [], []
        if name in judges and rng.random() < (
            0.2 if before.kind in ("request", "propose") else 0.5
        ):
            act, said, asked = random_act(rng, *worlds[name][1:], SimpleNamespace(record=None))
        name = name if act.items else before.domain
        if name is None or (
            before.kind == "confirm" and act.kind in ("affirm", "negate") and name != before.domain
        ):
            continue
        is_bare = (
            name == before.domain
            and rng.random() < 0.5
            and not any(i.slot == "name" for i in act.items)
        )
        spoken = Act(
            act.kind,
            tuple(Item(i.slot if is_bare else f"{name}.{i.slot}", *i[1:]) for i in act.items),
        )
        twin = policy.start(domain, state=dialogue.to_json())
        reply = dialogue.respond(spoken)
        log.append(f"{spoken} -> {reply.domain}: {reply.action} {reply.act:.200}")
        try:
            again = twin.respond(spoken)
            assert (again.act, again.call) == (reply.act, reply.call), again
            _judge(dialogue, judges, clerks, name, (act, said, asked), before)
            if reply.call:
                assert policy.start(domain, state=dialogue.to_json()).call == reply.call
                assert reply.call.id not in ids
                ids.append(reply.call.id)
                clerk = clerks[reply.domain]
                if dialogue.resolve(rng.random() < 0.6, reference="R").kind == "succeeded":
                    clerk.given, clerk.is_wanted = {}, False
                clerk.asked_about = False  # a second try needs a read-back, or a new intend
        except AssertionError as error:
            error.add_note("\n".join([f"{policy.name}, {schemas}, seed {seed}", *log]))
            raise
        dialogue = rng.choice([dialogue, dialogue, twin]) if not reply.call else dialogue
    return len(log), len(ids)


def _judge(dialogue, judges, clerks, name, turn, before):
    (act, said, asked), reply, clerk = turn, dialogue.reply, clerks[name]
    subject = judges[name].subject if name in judges else None
    clerk.hear(act, None if subject is None else judges[name].table.rows[subject])
    is_suggestion = before.kind == "confirm" and before.items[0].slot == "people"
    if is_suggestion and act.kind == "affirm" and not any(i.slot == "people" for i in act.items):
        clerk.given["people"] = before.items[0].value
    if act.kind == "cancel" and (clerk.is_wanted or name == "form"):
        clerk.given, clerk.is_wanted = {}, False
    if reply.kind in ("propose", "call"):
        clerks[reply.domain].check(reply, act, before)
    assert reply.domain == name or act.kind in ("affirm", "negate") or not act.items
    if reply.domain in judges:
        prefix, is_own = f"{reply.domain}.", reply.domain == name
        wishes = [
            Item(w.slot.removeprefix(prefix), *w[1:])
            for w in dialogue.wishes
            if w.slot.startswith(prefix)
        ]
        view = SimpleNamespace(wishes=wishes, offered=dialogue.offered)
        own = dataclasses.replace(reply, action=reply.action.removeprefix(prefix))
        judges[reply.domain].check(
            view, own, *((act, said, asked) if is_own else (Act("null"), [], []))
        )


def play(turns, first_seed=0, policies=("random", "heuristic")):
    policies, played, calls, seed = list(map(gnnq.load, policies)), 0, 0, first_seed
    while played < turns:
        world = generated_task(seed)
        for i in range(6):
            counts = talk(policies[i % len(policies)], *world, 1000 * seed + i)
            played, calls = played + counts[0], calls + counts[1]
        seed += 1
    return played, calls


if __name__ == "__main__":
    print("{:,} turns with {:,} calls broke no promise.".format(*play(*map(int, sys.argv[1:]))))
