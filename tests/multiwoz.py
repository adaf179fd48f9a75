"""MultiWOZ's validation goals as errands: `python -m tests.multiwoz [POLICY]` scores a policy."""

import json
import sys
import zipfile

import numpy as np

import gnnq
from gnnq import Item
from gnnq.domain.spelling import slot_name
from gnnq.simulator.customer import Customer
from gnnq.simulator.errands import Errand
from tests.live.judge import Table
from tests.reference import BENCHMARK

CORPUS = BENCHMARK.parent / "corpora/multiwoz-validation.json.zip"
PLACES = ("attraction", "hotel", "restaurant")
OPS = {"leaveat": ">=", "arriveby": "<="}


def goals():
    with zipfile.ZipFile(CORPUS) as archive:
        return [each["goal"] for each in json.loads(archive.read(archive.namelist()[0])).values()]


def named(values):
    """Under gnnq's names, and with times as HH:MM, in which calls come."""
    values = {slot_name(k): v for k, v in (values or {}).items() if "invalid" not in k}
    return {slot: value.zfill(5) if ":" in value else value for slot, value in values.items()}


def errands_of(goal):
    errands = []
    for domain in filter(goal.get, (*PLACES, "train")):
        own, errand = goal[domain], Errand(domain)
        errand.wishes, errand.first_wishes = (
            [Item(slot, value, op=OPS.get(slot)) for slot, value in named(own.get(part)).items()]
            for part in ("info", "fail_info")
        )
        errand.questions = [slot_name(s).replace("trainid", "name") for s in own.get("reqt", ())]
        if "book" in own:
            errand.transaction, errand.details = "book", ["reference"]
            errand.arguments, errand.refused = named(own["book"]), named(own.get("fail_book"))
        errands.append(errand)
    if goal["taxi"]:
        places = [f"@{each.domain}.name" for each in errands if each.domain in PLACES]
        arguments = dict(zip(("departure", "destination"), places, strict=False))
        arguments |= named(goal["taxi"]["info"])
        details = list(map(slot_name, goal["taxi"]["reqt"]))
        errands.append(Errand("taxi", transaction="book", arguments=arguments, details=details))
    return errands


def raw_tables():
    """The corpus's own files, for a judgement that owes nothing to gnnq's reader or search."""
    tables = {}
    for domain in (*PLACES, "train"):
        rows = json.loads((BENCHMARK / f"domains/MultiWOZ/{domain}_db.json").read_text())
        rows = [{slot_name(k): str(v).lower() for k, v in row.items()} for row in rows]
        tables[domain] = Table([{"name": row.get("trainid")} | row for row in rows], tuple(OPS))
    return tables


def score(policy, seed=0):
    """For each goal that rows satisfy: whether it succeeded, its wrong calls, and its turns."""
    domain, tables, outcomes = gnnq.load_domain("MultiWOZ"), raw_tables(), []
    for number, errands in enumerate(map(errands_of, goals())):
        fits = {
            each.domain: tables[each.domain].matching(
                [(i.slot, i.op, i.value.lower()) for i in each.wishes]
            )
            for each in errands
            if each.domain in tables
        }
        if not all(fits.values()):
            continue
        user = Customer(domain, np.random.default_rng((seed, number)), errands)
        dialogue, log = policy.start(domain, seed=seed), []
        reply = dialogue.reply
        while not reply.done and len(log) < 40:
            act = user.respond(reply)
            reply = dialogue.respond(act)
            if reply.call:
                outcome = user.resolve(reply.call)
                reply = dialogue.resolve(
                    outcome is not False, **(outcome if isinstance(outcome, dict) else {})
                )
            log.append(f"{act} -> {reply.domain}: {reply.act}")
        is_true = all(
            any(_is_row(user.found.get(name), tables[name].rows[i]) for i in rows)
            for name, rows in fits.items()
        )
        outcomes.append((user.succeeded() and is_true, user.wrong_calls, log))
    return outcomes


def _is_row(record, row):
    shared = record and {"name", "day", "leaveat", "departure", "address"} & record.keys()
    return bool(record) and all(
        record[slot].lower() == " ".join(row[slot].split()) for slot in shared
    )


if __name__ == "__main__":
    successes, wrong, logs = zip(*score(gnnq.load([*sys.argv, "heuristic"][1])), strict=True)
    turns = np.mean(list(map(len, logs)))
    print(f"{len(logs)} goals: {np.mean(successes):.1%}, {turns:.1f} turns, {sum(wrong)} wrong")
    for log in [log for log, success in zip(logs, successes, strict=True) if not success][:3]:
        print(*log[:16], "", sep="\n")
