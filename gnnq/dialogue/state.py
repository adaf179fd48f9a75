"""All that the system knows about one dialogue."""

from enum import IntEnum

from gnnq.dialogue.acts import ACT, DONTCARE, NO_VALUE, USER_KINDS, Kind, begin
from gnnq.dialogue.chance import STREAM
from gnnq.dialogue.compiled import Record, record, rule
from gnnq.domain.domain import MAX_INFORMABLE, MAX_SLOTS


class Method(IntEnum):
    """How the user is searching. The strongest, `NONE` aside, is the dialogue's mode."""

    NONE = 0
    BY_CONSTRAINTS = 1
    BY_NAME = 2
    FINISHED = 3
    BY_ALTERNATIVES = 4


METHODS = 5
MAX_BELIEFS = 160  # when the list is full, the weakest belief makes room
MAX_OFFERED = 64  # when the list is full, the oldest offer is forgotten

BELIEF = record(probability="f8", support="f8", value="i4", slot="i4")
SLOT_STATE = record(
    # The three strongest beliefs (dontcare competes), and the two special ones.
    p1="f8",
    p2="f8",
    p3="f4",
    dontcare="f4",
    none="f8",
    v1="i4",
    v2="i4",
    evidence="f8",  # this turn's support for any of its values
    # What the focus rule drops, kept for the features.
    doubt="f4",  # how strongly the user has contradicted v1
    volunteered="f4",  # the evidence given without being asked
    requests="u1",
    checks="u1",  # confirms and selects
    switched="u1",  # whether v1 changed this turn
    # Its part in the search, filled in by `survey`.
    blocks="u1",  # nothing matches, but something would without this slot
    entropy="f4",
    agreement="f4",  # the share of matches with the value of the one next on offer
)
STATE = record(
    rng=STREAM,
    masks="u1",
    mask_bye="u1",
    action_set="u1",
    turn="i4",
    # Beliefs.
    method=("f8", METHODS),
    kinds=("f8", USER_KINDS),  # this turn's score for each kind of act
    confidence="f4",
    mean_confidence="f4",
    belief_count="i4",
    # Derived from the beliefs.
    mode="i4",
    matches="i4",
    discriminable="u1",
    search_changed="u1",
    surveyed="u1",
    unoffered="u1",  # some match has not been offered yet
    offer_matches="u1",  # the entity last offered is a match
    # History.
    wants_alternatives="u1",  # the latch of the mask
    repeated="u1",  # the system's last act equals the one before
    new_offer="u1",  # the system's last act offered another entity than before
    repeats="i4",
    offers="i4",
    last_offered="i4",
    offer_refused="f4",
    offer_pursued="f4",
    offered_count="i4",
    offered=("i4", MAX_OFFERED),  # since the last none-act
    spoken=ACT,  # the system's last act
    previous=ACT,
    accepted=ACT,
    scratch=ACT,
    requested=("f8", MAX_SLOTS),
    slots=(SLOT_STATE, MAX_INFORMABLE),
    beliefs=(BELIEF, MAX_BELIEFS),  # only those above zero
)


@rule
def reset(ontology: Record, state: Record) -> None:
    """Start a dialogue: nothing is known, and the system has said hello."""
    state.turn = state.belief_count = state.repeats = state.offers = state.offered_count = 0
    state.wants_alternatives = state.repeated = state.new_offer = state.surveyed = 0
    state.offer_refused = state.offer_pursued = state.confidence = state.mean_confidence = 0
    state.last_offered = NO_VALUE
    state.mode = Method.BY_CONSTRAINTS
    state.accepted.count = 0
    state.matches = -1
    begin(state.spoken, Kind.HELLO)
    begin(state.previous, Kind.HELLO)
    for method in range(METHODS):
        state.method[method] = method == Method.NONE
    for slot in range(ontology.requestable):
        state.requested[slot] = 0
    for slot in range(ontology.informable):
        known = state.slots[slot]
        known.p1 = known.p2 = known.p3 = known.dontcare = known.doubt = known.volunteered = 0
        known.requests = known.checks = 0
        known.none = 1
        known.v1, known.v2 = 0, runner_up(ontology, slot, 0)


@rule
def runner_up(ontology: Record, slot: int, best: int) -> int:
    """The second value of a slot in which no other than `best` has any belief."""
    if best != 0:
        return 0
    return 1 if ontology.slots[slot].values > 1 else DONTCARE


@rule
def thanked(state: Record) -> bool:
    return bool(state.kinds[Kind.THANKYOU.value] > 0.5 or state.kinds[Kind.ACK.value] > 0.5)


@rule
def was_offered(state: Record, name: int) -> bool:
    """Whether `name` has been offered since the last none-act."""
    for i in range(min(state.offered_count, MAX_OFFERED)):  # noqa: SIM110
        if state.offered[i] == name:
            return True
    return False


@rule
def asked_count(ontology: Record, state: Record) -> int:
    count = 0
    for slot in range(ontology.requestable):
        count += int(state.requested[slot] > 0.5)
    return count


@rule
def concrete_count(state: Record) -> int:
    """How many slots are accepted with another value than dontcare."""
    count = 0
    for i in range(state.accepted.count):
        count += int(state.accepted.items[i].value != DONTCARE)
    return count
