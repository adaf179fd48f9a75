"""What a network sees of a frame. A released feature set never changes: a new one gets a new id.

- `flat-1` is the benchmark's vector, with an entry for every value, all on the I-node.
- `paper-1` is the same state with sorted top-K beliefs, so its widths are those of any domain.
- `plus-1` adds the dialogue's history and each slot's part in the search.
- `tasks-1` adds what `task_features` writes: transactions, their parameters and the focus.
"""

import math

from gnnq.catalog.settings import FEATURE_SETS
from gnnq.dialogue import acts
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, USER_KINDS, Kind
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.informs import believed_name
from gnnq.dialogue.search import discriminable, first_row_named, narrow, next_wish, search
from gnnq.dialogue.state import METHODS, Method, asked_count, concrete_count
from gnnq.dialogue.survey import sort_by_belief, survey
from gnnq.dialogue.tables import Table, cell
from gnnq.dialogue.tracker import questioned_slot
from gnnq.domain.domain import Domain

FLAT, PAPER, PLUS, TASKS = range(len(FEATURE_SETS))

DIALOGUE_WIDTH = 12  # method and discourse act
SEARCH_WIDTH = 27  # the last act's outcome and the match summary
PAPER_WIDTHS = (DIALOGUE_WIDTH + 6 + SEARCH_WIDTH, 6)
PLUS_WIDTHS = (62, 22)
TASK_WIDTHS = (62 + 10, 22 + 4, 12, 12)


def widths(features: str, domain: Domain) -> tuple[int, ...]:
    """The width of each node type's input."""
    if features != "flat-1":
        return {"paper-1": PAPER_WIDTHS, "plus-1": PLUS_WIDTHS, "tasks-1": TASK_WIDTHS}[features]
    beliefs = sum(domain.slot(name).size + 2 for name in domain.informable)
    return beliefs + DIALOGUE_WIDTH + len(domain.slots) + SEARCH_WIDTH, 0


@jit
def write_features(
    ontology: Record, table: Table, frame: Record, code: int, mask: Array, x_i: Array, x_s: Array
) -> None:
    """Write the inputs of a domain's I-node and S-nodes. `mask` is that of the I-node's actions."""
    if code == FLAT:
        _flat(ontology, table, frame, x_i)
    elif code == PAPER:
        _paper(ontology, table, frame, x_i, x_s)
    else:
        _plus(ontology, table, frame, mask, x_i, x_s)


@jit
def put(out: Array, at: int, values: tuple[float, ...]) -> int:
    """Write `values` at `at`, and return the place after them."""
    for i in range(len(values)):
        out[at + i] = values[i]
    return at + len(values)


@jit
def _flat(ontology: Record, table: Table, frame: Record, out: Array) -> None:
    at = len(out) - SEARCH_WIDTH - ontology.num_requestable - DIALOGUE_WIDTH
    for i in range(at):
        out[i] = 0
    for i in range(frame.belief_count):
        belief = frame.beliefs[i]
        slot = ontology.slots[belief.slot]
        if belief.condition < slot.num_values and belief.slot < ontology.num_informable:
            place = slot.num_values + 1 if belief.condition == DONTCARE else belief.condition
            out[slot.first_feature + place] = belief.probability
    for i in range(ontology.num_informable):
        out[ontology.slots[i].first_feature + ontology.slots[i].num_values] = frame.slots[i].none
    at = _method_and_discourse(frame, out, at)
    for i in range(ontology.num_requestable):
        out[at + i] = frame.requested[ontology.request_order[i]]
    _search_outcome(ontology, table, frame, out, at + ontology.num_requestable)


@jit
def _paper(ontology: Record, table: Table, frame: Record, out: Array, x_s: Array) -> None:
    at = _method_and_discourse(frame, out, 0)
    name, (first, second) = frame.slots[ontology.name_slot], _top_requests(ontology, frame)
    asked = frame.requested[ontology.name_slot]
    at = put(out, at, (name.p1, name.p2, name.none, asked, first, second))
    _search_outcome(ontology, table, frame, out, at)
    at = 0
    for slot in range(ontology.num_constraints):
        known = frame.slots[slot]
        p3, dontcare = 1.0 * known.p3, 1.0 * known.dontcare
        at = put(x_s, at, (known.p1, known.p2, p3, dontcare, known.none, frame.requested[slot]))


@jit
def _method_and_discourse(frame: Record, out: Array, at: int) -> int:
    """PyDial's two blocks of six, of which `restart` and `silence` are always 0."""
    method, kinds = frame.method, frame.kinds
    ack, hello = kinds[Kind.ACK.value], kinds[Kind.HELLO.value]
    repeat, thanks = kinds[Kind.REPEAT.value], kinds[Kind.THANKYOU.value]
    none = max(0.0, 1.0 - ack - hello - repeat - thanks - kinds[Kind.BYE.value])
    at = put(out, at, (method[0], method[1], method[2], method[3], method[4], 0.0))
    return put(out, at, (ack, hello, none, repeat, 0.0, thanks))


@jit
def _top_requests(ontology: Record, frame: Record) -> tuple[float, float]:
    """The two highest beliefs that a slot other than `name` is being asked about."""
    first = second = 0.0
    for slot in range(ontology.num_requestable):
        p = frame.requested[slot] if slot != ontology.name_slot else 0.0
        first, second = max(first, p), max(second, min(first, p))
    return first, second


@jit
def _count_bins(count: int) -> tuple[float, float, float, float]:
    return 1.0 * (count == 0), 1.0 * (count == 1), 1.0 * (2 <= count <= 4), 1.0 * (count > 4)


@jit
def _search_outcome(ontology: Record, table: Table, frame: Record, out: Array, at: int) -> int:
    """Just-none, just-offered, then five bits on the matches of the 1 to 5 surest slots."""
    out[at] = acts.is_none_act(frame.spoken)
    out[at + 1] = acts.offered_name(frame.spoken, ontology.name_slot) != NO_VALUE
    at += 2
    query = sort_by_belief(frame)
    accepted, query.count = query.count, 0
    count, can_narrow = 0, False
    for k in range(5):
        if k == 0 or query.count < accepted:
            start, query.count = query.count, accepted
            query.count = min(accepted, next_wish(query, start))
            if k == 0:
                count = search(ontology, table, query)
            else:
                count = narrow(ontology, table, count, query, start)
            can_narrow = discriminable(ontology, table, query, count)
        at = put(out, at, (*_count_bins(count), 1.0 * can_narrow))
    return at


@jit
def _plus(
    ontology: Record, table: Table, frame: Record, mask: Array, out: Array, x_s: Array
) -> None:
    survey(ontology, table, frame)
    at = _user_features(ontology, frame, out, 0)
    at = _search_features(ontology, frame, out, at)
    at = _history_features(ontology, frame, out, at)
    put(out, at, (1.0 * mask[0], 1.0 * mask[1], 1.0 * mask[2]))  # the three kinds of inform
    offered, width = frame.last_offered, len(x_s) // max(1, ontology.num_constraints)
    row = -1 if offered == NO_VALUE else first_row_named(ontology, table, offered)
    for slot in range(ontology.num_constraints):
        on_offer = NO_VALUE if row < 0 else cell(ontology, table, row, slot)
        _slot_features(ontology, frame, slot, on_offer, x_s, slot * width)


@jit
def _user_features(ontology: Record, frame: Record, out: Array, at: int) -> int:
    labelled = max(1e-6, 1.0 - frame.method[Method.NONE.value])
    for method in range(1, METHODS):
        out[at] = min(1.0, frame.method[method] / labelled)
        out[at + 1] = frame.mode == method
        at += 2
    for kind in range(USER_KINDS):
        out[at + kind] = frame.kinds[kind]
    name, (first, second) = believed_name(ontology, frame), _top_requests(ontology, frame)
    features = (
        1.0 * frame.confidence,
        1.0 * frame.mean_confidence,
        first,
        second,
        min(asked_count(ontology, frame), 3) / 3,
        frame.slots[ontology.name_slot].p1,
        1.0 * (name != NO_VALUE and name != frame.last_offered),  # an answer would switch entities
    )
    return put(out, at + USER_KINDS, features)


@jit
def _search_features(ontology: Record, frame: Record, out: Array, at: int) -> int:
    volunteered, weakest = 0.0, 1.0
    for i in range(frame.accepted.count):
        known = frame.slots[frame.accepted.items[i].slot]
        volunteered += known.volunteered
        if known.v1 != DONTCARE:
            weakest = min(weakest, known.p1)
    features = (
        min(math.log1p(max(frame.matches, 0)) / 5, 1.2),
        1.0 * frame.discriminable,
        1.0 * frame.search_changed,
        1.0 * frame.unoffered,
        1.0 * frame.offer_matches,
        min(frame.accepted.count, 6) / 4,
        min(concrete_count(frame), 5) / 3,
        min(volunteered, 4.0) / 3,
        weakest,
    )
    return put(out, put(out, at, _count_bins(frame.matches)), features)


@jit
def _history_features(ontology: Record, frame: Record, out: Array, at: int) -> int:
    act = frame.spoken
    is_offer = acts.offered_name(act, ontology.name_slot) != NO_VALUE
    features = (
        min(frame.turn, 25) / 15,
        1.0 * (act.kind == Kind.HELLO),
        1.0 * (act.kind == Kind.REQUEST),
        1.0 * (act.kind == Kind.CONFIRM or act.kind == Kind.SELECT),
        1.0 * (act.kind == Kind.REQMORE),
        1.0 * is_offer,
        1.0 * (is_offer and act.items[act.count - 1].slot > ontology.name_slot),  # it gave a detail
        1.0 * frame.new_offer,
        1.0 * acts.is_none_act(act),
        1.0 * acts.is_no_more(act),
        1.0 * frame.repeated,
        min(frame.repeats, 4) / 3,
        1.0 * (frame.offers > 0),
        min(frame.offers, 5) / 4,
        1.0 * frame.offer_refused * (frame.offers > 0),
        1.0 * frame.offer_pursued * (frame.offers > 0),
        1.0 * frame.wants_alternatives,
    )
    return put(out, at, features)


@jit
def _slot_features(
    ontology: Record, frame: Record, slot: int, on_offer: int, out: Array, at: int
) -> int:
    known, accepted = frame.slots[slot], is_accepted(ontology, frame, slot)
    is_concrete = known.v1 != DONTCARE
    value, p = (known.v1, known.p1) if is_concrete else (known.v2, known.p2)
    conflicts = known.unmet == 1 if frame.conversational and accepted else on_offer != value
    just_asked = slot == questioned_slot(ontology, frame.spoken)
    features = (
        p,
        known.p2 if is_concrete and known.v2 != DONTCARE else 1.0 * known.p3,
        1.0 * known.dontcare,
        known.none,
        1.0 * (accepted and is_concrete),
        1.0 * (accepted and not is_concrete),
        known.evidence,
        1.0 * known.switched,
        min(1.0, known.doubt),
        1.0 * known.volunteered,
        frame.requested[slot],
        min(known.entropy / 2, 1.5),
        1.0 * known.agreement,
        1.0 * known.blocks,
        min(math.log(ontology.slots[slot].num_values) / 4, 1.3),
        p * (on_offer != NO_VALUE and conflicts),
        1.0 * (frame.spoken.kind == Kind.INFORM and acts.find(frame.spoken, slot) >= 0),
        1.0 * (known.requests > 0),
        min(known.requests, 4) / 3,
        min(known.checks, 3) / 2,
        1.0 * (just_asked and frame.spoken.kind == Kind.REQUEST),
        1.0 * (just_asked and frame.spoken.kind != Kind.REQUEST),
    )
    return put(out, at, features)
