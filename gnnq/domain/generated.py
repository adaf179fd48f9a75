"""Invented domains of many shapes, for pretraining, property tests and benchmarks."""

import functools
import itertools

import numpy as np

from gnnq.domain.domain import NOT_AVAILABLE, Domain

SYLLABLES = [consonant + vowel for consonant, vowel in itertools.product("bdfgklmprstvz", "aeiou")]


@functools.lru_cache(maxsize=64)
def generate_domain(seed: int, rows: int | None = None, slots: int | None = None) -> Domain:
    """A table of 15 to 1,500 rows and 2 to 14 constraint slots, unless told otherwise.

    As in real tables, values are skewed, slots are correlated, some cells are missing and some
    listed values have no row.
    """
    rng = np.random.default_rng(seed)
    rows = rows or int(np.exp(rng.uniform(np.log(15), np.log(1500))))
    slots = slots or int(np.exp(rng.uniform(np.log(2.5), np.log(15))))
    names = _words(rng, slots + int(rng.integers(1, 9)), 3)
    families = rng.integers(min(rows, max(2, rows // 8)), size=rows)
    columns = {"name": _words(rng, rows, 4)}
    informable = dict(columns)
    for slot in names[:slots]:
        size = int(rng.choice([2, 2, 3, 3, 3, 4, 5, 6, 8, 12, 25, 60]))
        size = min(size, max(2, rows // 2))
        values = ["yes", "no"] if size == 2 and rng.random() < 0.6 else _words(rng, size, 2)
        weights = np.arange(1, size + 1) ** -rng.uniform(0, 1.4)
        weights[2:] *= rng.random(size - 2) < rng.choice([1, 1, 1, 0.5])
        own, inherited = rng.choice(size, (2, rows), p=weights / weights.sum())
        codes = np.where(rng.random(rows) < rng.uniform(0, 0.8), inherited[families], own)
        codes[rng.random(rows) < rng.choice([0, 0, 0, 0.05, 0.3])] = size
        columns[slot] = np.array([*values, NOT_AVAILABLE], object)[codes].tolist()
        informable[slot] = values
    for slot in names[slots:]:
        columns[slot] = [f"{slot} {row}" for row in range(rows)]
    return Domain.from_columns(f"generated-{seed}", "item", columns, informable, names[:slots])


def _words(rng: np.random.Generator, count: int, syllables: int) -> list[str]:
    numbers = rng.choice(len(SYLLABLES) ** syllables, count, replace=False)
    digits = np.unravel_index(numbers, (len(SYLLABLES),) * syllables)
    return ["".join(parts) for parts in np.array(SYLLABLES)[np.transpose(digits)].tolist()]
