"""Saved dialogues of format 1, which knew only values and names."""

from typing import Any

from gnnq.dialogue.notation import Item, parse


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    history, spoken = dict(old["history"]), parse(old["spoken"])
    last, said = old["last_offered"], spoken.items[0].value if spoken.items else None
    is_offer = spoken.kind == "inform" and said != "none"
    frame = {name: old[name] for name in ("requested", "spoken", "previous", "random", "numbered")}
    frame |= {
        "beliefs": {
            slot: [[[Item(slot, value)], p] for value, p in values.items()]
            for slot, values in old["belief"].items()
        },
        "last_offered": last,
        "since_none": old["offered"],
        "subject": last and [last, 0],
        "spoken_row": [said, 0] if is_offer else None,
        "seen": [[name, 0] for name in old["offered"]],
        "refused": [],
        "absent": None,
        "intent": None,
        "intent_row": None,
        "booked_row": None,
        "suggestions": [],
        "history": history | {"spoken_is_offer": is_offer},
        "slots": old["slots"],
    }
    state = {"masks": history["masks"], "turn": 0, "has_focus": 1, "unclear": 0}
    notes = {"offered": old["offered"], "recent": old["recent"]}
    return old | {"format": 2, "state": state, "notes": notes, "focus": "", "frames": {"": frame}}
