"""How the user checks a system act against its goal, and objects to what conflicts."""

from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, Kind, Op
from gnnq.dialogue.compiled import Record, jit
from gnnq.dialogue.rng import below, chance
from gnnq.simulator.benchmark.user import (
    clear_requests,
    give_up,
    inclined,
    one_of_three,
    push,
    reply,
    set_request,
)
from gnnq.simulator.environments import Habit


@jit
def conflicts(user: Record, item: Record) -> bool:
    """Whether the goal wants another concrete value for the item's slot."""
    wanted = acts.value_of(user.constraints, item.slot)
    return bool(wanted >= 0 and wanted != item.value)


@jit
def passes_check(ontology: Record, user: Record, act: Record) -> bool:
    """Examine an `inform` item by item. False if it drew an objection or a side question."""
    is_offer, detailed = not acts.is_none_act(act), _has_detail(ontology, act)
    accepted = acts.value_of(user.constraints, ontology.name_slot)
    rejected = acts.value_of(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value)
    if not is_offer and accepted != NO_VALUE:
        acts.discard(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value)
    unconfirmed, has_asked = list_unconfirmed(ontology, user, act), False
    for i in range(act.count):
        item = act.items[i]
        if item.slot < ontology.num_constraints:
            is_wrong, prompts = conflicts(user, item), True
        elif item.slot == ontology.name_slot and is_offer:
            is_wrong = _name_conflicts(item.value, accepted, rejected, detailed)
            prompts = detailed and (accepted != NO_VALUE or rejected != NO_VALUE)
        else:
            continue
        if is_wrong:
            object_to(ontology, user, item, unconfirmed)
            return False
        may_ask = prompts and unconfirmed.count > 0 and not has_asked
        if may_ask and inclined(user, Habit.CONFIRM_RANDOM_CONSTR):
            _push_check_question(user, unconfirmed)
            has_asked = True
    for i in range(act.count if has_asked else 0):
        set_request(user, act.items[i].slot, act.items[i].value)
    return not has_asked


@jit
def _has_detail(ontology: Record, act: Record) -> bool:
    for i in range(act.count):  # noqa: SIM110
        if act.items[i].slot >= ontology.num_informable:
            return True
    return False


@jit
def _name_conflicts(name: int, accepted: int, rejected: int, detailed: bool) -> bool:
    if rejected == NO_VALUE:
        return accepted >= 0 and name != accepted and detailed
    return name == rejected if accepted == NO_VALUE else name != accepted


@jit
def list_unconfirmed(ontology: Record, user: Record, act: Record) -> Record:
    """The concrete constraints that the act does not cover, in `user.scratch`."""
    unconfirmed, name = user.scratch, acts.offered_name(act, ontology.name_slot)
    unconfirmed.count = 0
    rejected = acts.value_of(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value)
    covers_names = name != NO_VALUE and (
        name == acts.value_of(user.constraints, ontology.name_slot)
        or (rejected >= 0 and rejected != name)
    )
    for i in range(0 if acts.is_none_act(act) else user.constraints.count):
        item = user.constraints.items[i]
        covered = covers_names if item.slot == ontology.name_slot else acts.contains(act, item)
        if item.value != DONTCARE and not covered:
            acts.append(unconfirmed, item)
    return unconfirmed


@jit
def _push_check_question(user: Record, unconfirmed: Record) -> None:
    item = unconfirmed.items[below(user.rng, unconfirmed.count)]
    push(user, Kind.CONFIRM, item.slot, item.value)


@jit
def object_to(ontology: Record, user: Record, item: Record, unconfirmed: Record) -> None:
    if chance(user.rng, (1 - user.patience / user.first_patience) ** 2):
        give_up(user)
        return
    if unconfirmed.count > 0 and inclined(user, Habit.OVERRULE_CORRECTION):
        _push_check_question(user, unconfirmed)
    elif (
        item.slot == ontology.name_slot
        and acts.find(user.constraints, ontology.name_slot, Op.NOT_EQUAL.value) >= 0
    ):
        acts.begin(user.reply, Kind.REQALTS)
    else:
        wanted = acts.value_of(user.constraints, item.slot)
        manner = one_of_three(user, Habit.CORRECTING_ACT_1)
        if manner == 2:
            reply(user, Kind.DENY, item.slot, item.value)
            acts.add(user.reply, item.slot, wanted)
        else:
            reply(user, Kind.NEGATE if manner == 1 else Kind.INFORM, item.slot, wanted)
    clear_requests(user)
