"""What a network sees of the state. A released feature set never changes: a new one gets a new id.

An observation is one vector: the I-node's inputs, then each S-node's.

- `flat-1` is the benchmark's vector, with an entry for every value, all on the I-node.
- `paper-1` is the same state with sorted top-K beliefs, so its widths are those of any domain.
- `plus-1` adds the dialogue's history and each slot's part in the search.
"""

import math
from typing import NamedTuple

from gnnq.dialogue import acts
from gnnq.dialogue.action_sets import BENCHMARK_ACTIONS, action_count
from gnnq.dialogue.actions import GENERAL, General
from gnnq.dialogue.acts import DONTCARE, NO_VALUE, USER_KINDS, Kind
from gnnq.dialogue.beliefs import is_accepted
from gnnq.dialogue.compiled import Array, Record, rule
from gnnq.dialogue.informs import believed_name
from gnnq.dialogue.lookup import Table, discriminable, first_row_named, narrow, search
from gnnq.dialogue.state import METHODS, Method, asked_count, concrete_count
from gnnq.dialogue.survey import sort_by_belief, survey
from gnnq.dialogue.tracker import questioned_slot
from gnnq.domain.domain import Domain
from gnnq.errors import GnnqError, unknown

FEATURE_SETS = ("flat-1", "paper-1", "plus-1")
FLAT, PAPER, PLUS = range(3)
MAX_FLAT_WIDTH = 20_000

DIALOGUE_WIDTH = 12  # method and discourse act
SEARCH_WIDTH = 27  # the last act's outcome and the match summary
PAPER_WIDTHS = (DIALOGUE_WIDTH + 6 + SEARCH_WIDTH, 6)
PLUS_WIDTHS = (62, 22)


class Layout(NamedTuple):
    """The shape of an observation, and of the mask that goes with it."""

    features: str
    global_width: int
    slot_width: int
    slots: int
    action_set: str = BENCHMARK_ACTIONS

    @property
    def width(self) -> int:
        return self.global_width + self.slots * self.slot_width

    @property
    def actions(self) -> int:
        return action_count(self.action_set, self.slots)

    @property
    def code(self) -> int:
        return FEATURE_SETS.index(self.features)


def layout(features: str, domain: Domain, action_set: str = BENCHMARK_ACTIONS) -> Layout:
    if features not in FEATURE_SETS:
        raise unknown("feature set", features, FEATURE_SETS)
    if features == "plus-1" and action_set != BENCHMARK_ACTIONS:
        raise GnnqError(f"The features plus-1 go only with the action set {BENCHMARK_ACTIONS}.")
    if features != "flat-1":
        widths = PAPER_WIDTHS if features == "paper-1" else PLUS_WIDTHS
        return Layout(features, *widths, len(domain.constraints), action_set)
    beliefs = sum(domain.slot(name).size + 2 for name in domain.informable)
    width = beliefs + DIALOGUE_WIDTH + len(domain.slots) + SEARCH_WIDTH
    if width > MAX_FLAT_WIDTH:
        raise GnnqError(
            f"The flat vector of {domain.name} would have {width:,} entries, and the limit is "
            f"{MAX_FLAT_WIDTH:,}. Use a graph recipe such as gnn-plus (features plus-1)."
        )
    return Layout(features, width, 0, len(domain.constraints), action_set)


@rule
def write_features(
    ontology: Record, table: Table, state: Record, code: int, mask: Array, out: Array
) -> None:
    if code == FLAT:
        _flat(ontology, table, state, out)
    elif code == PAPER:
        _paper(ontology, table, state, out)
    else:
        _plus(ontology, table, state, mask, out)


@rule
def _put(out: Array, at: int, values: tuple[float, ...]) -> int:
    """Write `values` at `at`, and return the place after them."""
    for i in range(len(values)):
        out[at + i] = values[i]
    return at + len(values)


@rule
def _flat(ontology: Record, table: Table, state: Record, out: Array) -> None:
    at = len(out) - SEARCH_WIDTH - ontology.requestable - DIALOGUE_WIDTH
    for i in range(at):
        out[i] = 0
    for i in range(state.belief_count):
        belief = state.beliefs[i]
        slot = ontology.slots[belief.slot]
        if belief.value < slot.values:
            place = slot.values + 1 if belief.value == DONTCARE else belief.value
            out[slot.first_feature + place] = belief.probability
    for i in range(ontology.informable):
        out[ontology.slots[i].first_feature + ontology.slots[i].values] = state.slots[i].none
    at = _method_and_discourse(state, out, at)
    for i in range(ontology.requestable):
        out[at + i] = state.requested[ontology.request_order[i]]
    _search_outcome(ontology, table, state, out, at + ontology.requestable)


@rule
def _paper(ontology: Record, table: Table, state: Record, out: Array) -> None:
    at = _method_and_discourse(state, out, 0)
    name, (first, second) = state.slots[ontology.name], _top_requests(ontology, state)
    asked = state.requested[ontology.name]
    at = _put(out, at, (name.p1, name.p2, name.none, asked, first, second))
    at = _search_outcome(ontology, table, state, out, at)
    for slot in range(ontology.constraints):
        known = state.slots[slot]
        p3, dontcare = 1.0 * known.p3, 1.0 * known.dontcare
        at = _put(out, at, (known.p1, known.p2, p3, dontcare, known.none, state.requested[slot]))


@rule
def _method_and_discourse(state: Record, out: Array, at: int) -> int:
    """PyDial's two blocks of six, of which `restart` and `silence` are always 0."""
    method, kinds = state.method, state.kinds
    ack, hello = kinds[Kind.ACK.value], kinds[Kind.HELLO.value]
    repeat, thanks = kinds[Kind.REPEAT.value], kinds[Kind.THANKYOU.value]
    none = max(0.0, 1.0 - ack - hello - repeat - thanks - kinds[Kind.BYE.value])
    at = _put(out, at, (method[0], method[1], method[2], method[3], method[4], 0.0))
    return _put(out, at, (ack, hello, none, repeat, 0.0, thanks))


@rule
def _top_requests(ontology: Record, state: Record) -> tuple[float, float]:
    """The two highest beliefs that a slot other than `name` is being asked about."""
    first = second = 0.0
    for slot in range(ontology.requestable):
        p = state.requested[slot] if slot != ontology.name else 0.0
        first, second = max(first, p), max(second, min(first, p))
    return first, second


@rule
def _count_bins(count: int) -> tuple[float, float, float, float]:
    return 1.0 * (count == 0), 1.0 * (count == 1), 1.0 * (2 <= count <= 4), 1.0 * (count > 4)


@rule
def _search_outcome(ontology: Record, table: Table, state: Record, out: Array, at: int) -> int:
    """Just-none, just-offered, then five bits on the matches of the 1 to 5 surest slots."""
    out[at] = acts.is_none_act(state.spoken)
    out[at + 1] = acts.offered_name(state.spoken, ontology.name) != NO_VALUE
    at += 2
    query = sort_by_belief(state)
    accepted, query.count = query.count, min(query.count, 1)
    count = search(ontology, table, query)
    can_narrow = discriminable(ontology, table, query, count)
    for k in range(5):
        if 0 < k < accepted:
            query.count += 1
            count = narrow(table, count, query.items[k])
            can_narrow = discriminable(ontology, table, query, count)
        at = _put(out, at, (*_count_bins(count), 1.0 * can_narrow))
    return at


@rule
def _plus(ontology: Record, table: Table, state: Record, mask: Array, out: Array) -> None:
    survey(ontology, table, state)
    at = _user_features(ontology, state, out, 0)
    at = _search_features(ontology, state, out, at)
    at = _history_features(ontology, state, out, at)
    for each in (General.INFORM, General.INFORM_BYNAME, General.INFORM_ALTERNATIVES):
        out[at] = mask[len(mask) - GENERAL + each.value]
        at += 1
    offered = state.last_offered
    row = -1 if offered == NO_VALUE else first_row_named(ontology, table, offered)
    for slot in range(ontology.constraints):
        on_offer = NO_VALUE if row < 0 else table.cells[row, slot]
        at = _slot_features(ontology, state, slot, on_offer, out, at)


@rule
def _user_features(ontology: Record, state: Record, out: Array, at: int) -> int:
    labelled = max(1e-6, 1.0 - state.method[Method.NONE.value])
    for method in range(1, METHODS):
        out[at] = min(1.0, state.method[method] / labelled)
        out[at + 1] = state.mode == method
        at += 2
    for kind in range(USER_KINDS):
        out[at + kind] = state.kinds[kind]
    name, (first, second) = believed_name(ontology, state), _top_requests(ontology, state)
    features = (
        1.0 * state.confidence,
        1.0 * state.mean_confidence,
        first,
        second,
        min(asked_count(ontology, state), 3) / 3,
        state.slots[ontology.name].p1,
        1.0 * (name != NO_VALUE and name != state.last_offered),  # an answer would switch entities
    )
    return _put(out, at + USER_KINDS, features)


@rule
def _search_features(ontology: Record, state: Record, out: Array, at: int) -> int:
    volunteered, weakest = 0.0, 1.0
    for i in range(state.accepted.count):
        known = state.slots[state.accepted.items[i].slot]
        volunteered += known.volunteered
        if known.v1 != DONTCARE:
            weakest = min(weakest, known.p1)
    features = (
        min(math.log1p(state.matches) / 5, 1.2),
        1.0 * state.discriminable,
        1.0 * state.search_changed,
        1.0 * state.unoffered,
        1.0 * state.offer_matches,
        min(state.accepted.count, 6) / 4,
        min(concrete_count(state), 5) / 3,
        min(volunteered, 4.0) / 3,
        weakest,
    )
    return _put(out, _put(out, at, _count_bins(state.matches)), features)


@rule
def _history_features(ontology: Record, state: Record, out: Array, at: int) -> int:
    act = state.spoken
    is_offer = acts.offered_name(act, ontology.name) != NO_VALUE
    features = (
        min(state.turn, 25) / 15,
        1.0 * (act.kind == Kind.HELLO),
        1.0 * (act.kind == Kind.REQUEST),
        1.0 * (act.kind == Kind.CONFIRM or act.kind == Kind.SELECT),
        1.0 * (act.kind == Kind.REQMORE),
        1.0 * is_offer,
        1.0 * (is_offer and act.items[act.count - 1].slot > ontology.name),  # it gave a detail
        1.0 * state.new_offer,
        1.0 * acts.is_none_act(act),
        1.0 * acts.is_no_more(act),
        1.0 * state.repeated,
        min(state.repeats, 4) / 3,
        1.0 * (state.offers > 0),
        min(state.offers, 5) / 4,
        1.0 * state.offer_refused * (state.offers > 0),
        1.0 * state.offer_pursued * (state.offers > 0),
        1.0 * state.wants_alternatives,
    )
    return _put(out, at, features)


@rule
def _slot_features(
    ontology: Record, state: Record, slot: int, on_offer: int, out: Array, at: int
) -> int:
    known, accepted = state.slots[slot], is_accepted(ontology, state, slot)
    is_concrete = known.v1 != DONTCARE
    value, p = (known.v1, known.p1) if is_concrete else (known.v2, known.p2)
    just_asked = slot == questioned_slot(ontology, state.spoken)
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
        state.requested[slot],
        min(known.entropy / 2, 1.5),
        1.0 * known.agreement,
        1.0 * known.blocks,
        min(math.log(ontology.slots[slot].values) / 4, 1.3),
        p * (on_offer != NO_VALUE and on_offer != value),  # conflict with the entity on offer
        1.0 * (state.spoken.kind == Kind.INFORM and acts.find(state.spoken, slot) >= 0),
        1.0 * (known.requests > 0),
        min(known.requests, 4) / 3,
        min(known.checks, 3) / 2,
        1.0 * (just_asked and state.spoken.kind == Kind.REQUEST),
        1.0 * (just_asked and state.spoken.kind != Kind.REQUEST),
    )
    return _put(out, at, features)
