"""A name of its own for each row, so that a name never leads to another row's details."""

from collections.abc import Sequence

import numpy as np

from gnnq.domain.columns import Column
from gnnq.domain.domain import key

LONGEST_ENDING = 60


def unique_names(named: Column, others: Sequence[Column], kind: str) -> tuple[list[str], int]:
    """The rows' names, and how many were shared.

    Namesakes get the value of the column that best tells them apart, as in "Pizza Place (north)",
    and failing that a number. A row without a name is called by its kind and number.
    """
    names = np.array(named.words, object)[named.codes]
    shared = (np.bincount(named.codes)[named.codes] > 1) & (named.codes > 0)
    groups = named.codes[shared] * (len(names) + 1)
    short = [c for c in others if shared.any() and max(map(len, c.words)) <= LONGEST_ENDING]
    parts = [len(np.unique(groups + column.codes[shared])) for column in short]
    if max(parts, default=0) > len(np.unique(groups)):
        best = short[int(np.argmax(parts))]
        names[shared] += np.array(["", *(f" ({v})" for v in best.values)], object)[
            best.codes[shared]
        ]
    unique, counts = [], {"none": 1}  # name=none means that nothing was found
    for row, text in enumerate(names.tolist(), 1):
        name = base = text or f"{kind} {row}"
        while key(name) in counts:
            counts[key(base)] += 1
            name = f"{base} ({counts[key(base)]})"
        counts[key(name)] = 1
        unique.append(name)
    return unique, int(shared.sum())
