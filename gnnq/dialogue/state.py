"""All that the system knows about one dialogue: a `STATE`, and a `FRAME` for each domain."""

from enum import IntEnum

from gnnq.dialogue.acts import ACT, DONTCARE, ITEM, NO_VALUE, USER_KINDS, Kind, begin
from gnnq.dialogue.compiled import Record, jit, record
from gnnq.dialogue.rng import STREAM
from gnnq.domain.domain import MAX_SLOTS


class Method(IntEnum):
    """How the user is searching. The strongest, `NONE` aside, is the dialogue's mode."""

    NONE = 0
    BY_CONSTRAINTS = 1
    BY_NAME = 2
    FINISHED = 3
    BY_ALTERNATIVES = 4


METHODS = 5
MAX_BELIEFS = 160  # when the list is full, the weakest belief makes room
MAX_TERMS = 768
MAX_OFFERED = 64  # when the list is full, the oldest offer is forgotten

# A belief is about a condition on a slot. That of equality is the value's own code.
# Any other has an id from `COMPOUND` on, which its terms carry.
COMPOUND = 2**30
TERM = record(condition="i4", wish=ITEM)
BELIEF = record(probability="f8", support="f8", condition="i4", slot="i4")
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
    # Only in a conversation.
    asked="f4",  # this turn's score for a question about it
    said_at="i4",  # the last turn with a wish on it
    unmet="u1",  # the subject fails the wish
    is_suggested="u1",  # along a link, another domain has a value for it
    suggestion=ITEM,
)
STATE = record(
    focus="i4",  # the domain that is being talked about
    has_focus="u1",  # among several domains, the user has named one
    unclear="u1",  # the system must ask which one is meant
    turn="i4",
    masks="u1",
    mask_bye="u1",
    conversational="u1",  # whether it keeps the promises, or else the benchmark's conventions
)
FRAME = record(
    rng=STREAM,
    turn="i4",  # the user's turns in this domain
    # Beliefs.
    method=("f8", METHODS),
    kinds=("f8", USER_KINDS),  # this turn's score for each kind of act
    labels=("f8", METHODS),  # and for each method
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
    # Only in a conversation.
    conversational="u1",
    subject="i4",  # the row last named or offered, or -1
    subject_was_named="u1",
    subject_in_doubt="u1",  # the user may mean another entity
    spoken_row="i4",  # the row that `spoken` is about, or -1
    spoken_is_offer="u1",
    is_new_search="u1",  # the wishes have changed since the last offer
    has_refusals="u1",  # of rows, by name
    best_row="i4",  # the row to offer, or -1
    next_row="i4",  # the best one that the user has not seen, or -1
    stated="u1",  # this turn had a wish
    answer_due="u1",  # this turn named an entity, or asked about the subject
    declined="u1",  # this turn said no to "anything else?"
    overflowed="u1",  # this turn had more wishes than there is room for
    has_absent="u1",
    absent=ITEM,  # a value that this turn asked for, and no row has
    next_condition="i4",
    term_count="i4",
    # Transactions.
    intent="i4",  # the one that the user wants, or -1
    intent_is_sure="u1",  # they surely asked for it, about `intent_row`
    intent_row="i4",
    on_hold="u1",  # it failed or was refused, and nothing has changed since
    withdrawn="u1",  # this turn cancelled it, or refused the read-back
    agreement="f4",  # this turn's score for a yes to the read-back
    booked_row="i4",  # that of the last one that succeeded, or -1
    successes="i4",
    receipt_due="u1",
    # Among several domains.
    touched="u1",  # the dialogue has been here
    awaits="u1",  # the user has spoken of it, and the system not yet
    heard_at="i4",  # the dialogue's turn when it was last tracked
    spoke_at="i4",
    rank="i4",  # how pressing it is in this turn
    due="i4",  # its `duty`
    # Lists.
    spoken=ACT,  # the system's last act
    previous=ACT,
    accepted=ACT,
    scratch=ACT,
    wishes=ACT,  # scratch too: one hypothesis's on one slot
    requested=("f8", MAX_SLOTS),
    slots=(SLOT_STATE, MAX_SLOTS),
    beliefs=(BELIEF, MAX_BELIEFS),  # only those above zero
    terms=(TERM, MAX_TERMS),
)


@jit
def reset(ontology: Record, frame: Record) -> None:
    """Start afresh: nothing is known, and the system has said hello."""
    frame.turn = frame.belief_count = frame.repeats = frame.offers = frame.offered_count = 0
    frame.wants_alternatives = frame.repeated = frame.new_offer = frame.surveyed = 0
    frame.offer_refused = frame.offer_pursued = frame.confidence = frame.mean_confidence = 0
    frame.last_offered = NO_VALUE
    frame.subject = frame.spoken_row = frame.intent = frame.booked_row = frame.intent_row = -1
    frame.intent_is_sure = frame.on_hold = frame.withdrawn = frame.agreement = 0
    frame.successes = frame.receipt_due = frame.awaits = frame.heard_at = frame.spoke_at = 0
    frame.subject_in_doubt = 0
    frame.subject_was_named = frame.is_new_search = frame.has_refusals = frame.has_absent = 0
    frame.stated = frame.answer_due = frame.declined = frame.overflowed = 0
    frame.next_condition = frame.term_count = 0
    frame.mode = Method.BY_CONSTRAINTS
    frame.accepted.count = 0
    frame.matches = -1
    begin(frame.spoken, Kind.HELLO)
    begin(frame.previous, Kind.HELLO)
    for kind in range(USER_KINDS):
        frame.kinds[kind] = 0
    for method in range(METHODS):
        frame.method[method] = method == Method.NONE
    for slot in range(ontology.num_slots):
        frame.requested[slot] = 0
    for slot in range(tracked_slots(ontology, frame)):
        known = frame.slots[slot]
        known.p1 = known.p2 = known.p3 = known.dontcare = known.doubt = known.volunteered = 0
        known.requests = known.checks = known.asked = known.said_at = known.evidence = 0
        known.none, known.is_suggested = 1, 0
        known.v1, known.v2 = 0, runner_up(ontology, slot, 0)


@jit
def tracked_slots(ontology: Record, frame: Record) -> int:
    """How many slots have beliefs. In a conversation, a wish may also bound a detail."""
    return int(ontology.num_slots if frame.conversational else ontology.num_informable)


@jit
def runner_up(ontology: Record, slot: int, best: int) -> int:
    """The second value of a slot in which no other than `best` has any belief."""
    if best != 0:
        return 0
    return 1 if ontology.slots[slot].num_values > 1 else DONTCARE


@jit
def thanked(frame: Record) -> bool:
    return bool(frame.kinds[Kind.THANKYOU.value] > 0.5 or frame.kinds[Kind.ACK.value] > 0.5)


@jit
def was_offered(frame: Record, name: int) -> bool:
    """Whether `name` has been offered since the last none-act."""
    for i in range(min(frame.offered_count, MAX_OFFERED)):  # noqa: SIM110
        if frame.offered[i] == name:
            return True
    return False


@jit
def asked_count(ontology: Record, frame: Record) -> int:
    count = 0
    for slot in range(ontology.num_requestable):
        count += int(frame.requested[slot] > 0.5)
    return count


@jit
def concrete_count(frame: Record) -> int:
    """How many slots are accepted with another value than dontcare."""
    count = 0
    for i in range(frame.accepted.count):
        count += int(frame.accepted.items[i].value != DONTCARE)
    return count
