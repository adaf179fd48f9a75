"""Among several domains, which may speak in this turn."""

from gnnq.dialogue.acts import Kind
from gnnq.dialogue.compiled import Array, Record, jit
from gnnq.dialogue.conversation.promises import FREE, duty
from gnnq.dialogue.conversation.transactions import is_pending
from gnnq.dialogue.typed_graph import Verb

SILENT, IDLE, WAITING, ADDRESSED, OBLIGED, AGREED = range(6)


@jit
def rank_domains(ontologies: Array, state: Record, frames: Array) -> int:
    """Give each frame its `due` and `rank`. Those of the highest, which it returns, may speak."""
    highest = SILENT
    for domain in range(len(frames)):  # "nothing more" is no goodbye while a domain still waits
        if domain != state.focus and frames[domain].touched and frames[domain].awaits:
            frames[state.focus].declined = 0
    for domain in range(len(frames)):
        frame, is_focus = frames[domain], domain == state.focus
        frame.rank = SILENT
        if is_focus or frame.touched:
            is_fresh = frame.heard_at == state.turn
            frame.due = duty(ontologies[domain], frame) if is_fresh or frame.awaits else FREE
            frame.rank = _rank(ontologies[domain], frame, is_focus, is_fresh)
            if is_focus and state.unclear and frame.due == FREE:
                frame.due, frame.rank = Verb.CLARIFY.value, OBLIGED
            highest = max(highest, frame.rank)
    return highest


@jit
def _rank(ontology: Record, frame: Record, is_focus: bool, is_fresh: bool) -> int:
    """What the user has just said comes first. A domain that had to wait gets the next lull."""
    if is_fresh and frame.due != FREE and (is_focus or frame.awaits):
        return AGREED if frame.due == Verb.CALL.value else OBLIGED
    kind = frame.spoken.kind
    has_asked = kind == Kind.REQUEST or kind == Kind.CONFIRM or kind == Kind.SELECT
    is_under_way = is_focus and (has_asked or is_pending(ontology, frame))
    if is_fresh and (frame.awaits or is_under_way):
        return ADDRESSED
    return WAITING if frame.awaits else IDLE if is_focus else SILENT
