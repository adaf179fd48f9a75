"""What the feature set `tasks-1` adds to `plus-1`."""

from gnnq.dialogue.acts import UNKNOWN, Kind
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.transactions import is_complete, is_filled, is_missing, is_pending
from gnnq.dialogue.features import PLUS_WIDTHS, TASK_WIDTHS, put
from gnnq.dialogue.state import COMPOUND, asked_count
from gnnq.dialogue.tables import Need
from gnnq.dialogue.tracker import questioned_slot


@jit
def add_task_features(
    ontology: Record, state: Record, frame: Record, is_focus: bool, x_i: Array, x_s: Array
) -> None:
    features = (
        1.0,  # so that only a domain which the dialogue has not touched is all zeros
        1.0 * is_focus,
        1.0 * (frame.heard_at == state.turn),
        1.0 * frame.awaits,
        1.0 * (ontology.num_rows > 0),
        1.0 * (frame.intent >= 0),
        1.0 * is_pending(ontology, frame),
        1.0 * frame.is_new_search,
        1.0 * (frame.subject >= 0 and asked_count(ontology, frame) > 0),
        1.0 * frame.conversational,
    )
    put(x_i, PLUS_WIDTHS[0], features)
    for slot in range(ontology.num_constraints):
        known, kind = frame.slots[slot], ontology.slots[slot]
        is_compound = known.p1 > 0 and known.v1 >= COMPOUND
        extras = (
            1.0 * kind.required,
            1.0 * known.is_suggested,
            1.0 * is_compound,
            1.0 * kind.is_list,
        )
        put(x_s, slot * TASK_WIDTHS[1] + PLUS_WIDTHS[1], extras)


@jit
def write_transactions(ontology: Record, frame: Record, x_t: Array) -> None:
    missing, weakest = 0, 1.0
    for slot in range(ontology.num_requestable, ontology.num_slots):
        missing += int(is_missing(ontology, frame, slot))
        if is_filled(ontology, frame, slot):
            weakest = min(weakest, frame.slots[slot].p1)
    for place in range(ontology.num_transactions):
        is_wanted, kind = 1.0 * (place == frame.intent), frame.spoken.kind
        features = (
            is_wanted,
            is_wanted * frame.intent_is_sure,
            is_wanted * frame.on_hold,
            is_wanted * is_complete(ontology, frame),
            is_wanted * min(missing, 4) / 3,
            is_wanted * weakest,
            is_wanted * (kind == Kind.PROPOSE),
            is_wanted * frame.agreement,
            1.0 * (kind == Kind.FAILED),
            1.0 * (kind == Kind.SUCCEEDED),
            1.0 * (frame.successes > 0),
            1.0 * ontology.transactions[place].read_back,
        )
        put(x_t, place * TASK_WIDTHS[2], features)


@jit
def write_parameters(ontology: Record, frame: Record, x_p: Array) -> None:
    for slot in range(ontology.num_requestable, ontology.num_slots):
        known = frame.slots[slot]
        need = ontology.transactions[max(frame.intent, 0)].needs[slot]
        features = (
            known.p1,
            known.p2,
            known.none,
            min(1.0, known.evidence),
            1.0 * is_filled(ontology, frame, slot),
            1.0 * is_missing(ontology, frame, slot),
            1.0 * (known.p1 > 0 and known.v1 == UNKNOWN),
            need / Need.ALWAYS.value,
            1.0 * known.is_suggested,
            min(known.requests, 4) / 3,
            min(known.checks, 3) / 2,
            1.0 * (slot == questioned_slot(ontology, frame.spoken)),
        )
        put(x_p, (slot - ontology.num_requestable) * TASK_WIDTHS[3], features)
