"""How much of the score counts as what."""

from gnnq.dialogue import acts
from gnnq.dialogue.compiled import Array, Record, jit

POSSIBLE = 0.2
CLEAR = 0.5  # what has more than this is taken as said
SURE = 0.9
CERTAIN = 0.99


@jit
def score_of(nbest: Array, item: Record) -> float:
    """That of all the hypotheses that have this item."""
    total = 0.0
    for i in range(len(nbest)):
        total += nbest[i].score * acts.contains(nbest[i].act, item)
    return total
