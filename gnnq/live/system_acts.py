"""System acts that come as text: from a saved dialogue, or from a host that said its own."""

from gnnq.dialogue.acts import (
    ALL_MATCHES,
    NO_NAME,
    RECEIPT,
    TOPIC,
    TRANSACTION,
    Kind,
    Op,
    offered_name,
)
from gnnq.dialogue.compiled import Record
from gnnq.dialogue.conversation.prospects import MAX_WISHES
from gnnq.dialogue.hypotheses import in_own_terms
from gnnq.dialogue.interpreter import OUTCOMES, Interpreter
from gnnq.dialogue.notation import Act, Coded, Item, encode, write
from gnnq.dialogue.state import was_offered
from gnnq.dialogue.wishes import Coder
from gnnq.domain.domain import key

MARKER = "*"  # in a saved act, the item that stands for a receipt or a choice of topic


def write_system_act(interpreter: Interpreter, act: Act, domain: int, target: Record) -> bool:
    """Write one that was saved, or that the host said. False if it speaks of what is gone."""
    part = interpreter.system.domain.parts[domain]
    if act.kind == "inform":  # name=none first, then the other names
        items = sorted(act.items, key=lambda i: (key(i.slot) != "name", i.value != "none"))
        act = Act(act.kind, tuple(items))
    is_none = act.kind == "inform" and act.items[:1] == (Item("name", "none"),)
    if interpreter.is_conversational and (is_none or act.kind not in ("inform", "request")):
        coded = _coded_wishes(act, Coder(part, interpreter.notes.texts), is_none)
    elif part.transactions and act.kind == "inform":
        own = [
            item
            for item in act.items
            if key(item.slot) in part.places and part.slot(item.slot) in part.slots
        ]
        is_whole = not encode(Act("inform", tuple(own)), part, target)
        coded = target["items"][: target["count"]].tolist() if is_whole else [None]
        coded += [(-1, RECEIPT, Op.EQUAL, 0, 0.0)] * (len(own) < len(act.items))
    elif interpreter.system.domain.is_task and act.items[:1] in (
        (Item("domain"),),
        (Item(MARKER),),
    ):
        coded = [(-1, TOPIC, Op.EQUAL, 0, 0.0)]
    else:
        act = act if act.kind == "inform" else in_own_terms(act, part, is_question=True)
        return not encode(act, part, target)
    write(target, act.kind, [each for each in coded if each][:MAX_WISHES])
    return None not in coded


def _coded_wishes(act: Act, coder: Coder, is_none: bool) -> list[Coded | None]:
    part, place = coder.domain, len(coder.domain.constraints)
    transactions = [key(each.name) for each in part.transactions]
    coded: list[Coded | None] = [(NO_NAME, place, Op.EQUAL, 0, 0.0)] if is_none else []
    for item in act.items[is_none:]:
        if item.negated and item.slot == "name":
            marker = (ALL_MATCHES, place, Op.NOT_EQUAL, 0, 0.0)
            coded[1:1] = [] if marker in coded else [marker]
        elif item.value is None and key(item.slot) in transactions:
            coded.append((transactions.index(key(item.slot)), TRANSACTION, Op.EQUAL, 0, 0.0))
        elif act.kind not in OUTCOMES:
            coded += coder.item(item, keep=True) or [None]
    return coded


def replace_spoken(interpreter: Interpreter, spoken: Record) -> None:
    """Take another act as the one that went out."""
    frame, part = (
        interpreter.system.frame(interpreter.lane),
        interpreter.system.domain.parts[interpreter.focus],
    )
    place, offered = len(part.constraints), interpreter.notes.offered
    ours, theirs = (offered_name(each, place) for each in (frame.spoken, spoken))
    words = part.slots[place].words
    if ours != theirs:
        if ours >= 0 and not was_offered(frame, ours) and offered[-1:] == [words[ours]]:
            offered = offered[:-1]
        interpreter.notes.offered = list(dict.fromkeys(offered + [words[theirs]] * (theirs >= 0)))
        frame.spoken_row = -1
    frame.spoken_row = frame.subject if spoken.kind == Kind.PROPOSE else frame.spoken_row
    frame.spoken = spoken
