"""Which words are misheard as which: each word's nearest neighbours by edit distance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from gnnq.dialogue.acts import USER_KINDS
from gnnq.dialogue.compiled import Array, Record, jit, record
from gnnq.dialogue.notation import KIND_NAMES
from gnnq.dialogue.rng import branch, weighted
from gnnq.domain.domain import Domain

PLACES = 6
OFFSET = 0.15
ALL_PAIRS = 512  # a larger vocabulary is compared only within a window of the alphabet
WINDOW = 8

# A word's candidates, nearest first: `sure` ones, then `tied` ones that vie for the last places.
WORD = record(cumulative=("f4", PLACES), start="i8", sure="i4", tied="i4")


class Neighbours(NamedTuple):
    """`words` lists the kinds of act, the slots, then each tracked slot's values and dontcare."""

    words: Array
    candidates: Array


def neighbour_tables(domain: Domain) -> Neighbours:
    vocabularies = [KIND_NAMES[:USER_KINDS], tuple(slot.name for slot in domain.slots)]
    sizes = [len(each) for each in vocabularies]
    for slot in domain.slots[: len(domain.constraints) + 1]:
        vocabularies.append((*slot.values, "dontcare"))
        sizes.append(len(slot.words))
    words, lists, first, start = np.zeros(sum(sizes), WORD), [], 0, 0
    for vocabulary, size in zip(vocabularies, sizes, strict=True):
        lists.append(_fill(words[first : first + len(vocabulary)], vocabulary, start))
        first, start = first + size, start + len(lists[-1])
    return Neighbours(words, np.concatenate(lists).astype(np.int32))


def _distances(vocabulary: Sequence[str]) -> tuple[Array, Array]:
    """For each word, some other words and their distances from it, as two `[words, n]` arrays."""
    size, spellings = len(vocabulary), np.array([word.lower() for word in vocabulary], object)
    order = np.argsort(spellings, kind="stable")
    steps = range(1, size) if size <= ALL_PAIRS else [*range(-WINDOW, 0), *range(1, WINDOW + 1)]
    others = order[(np.argsort(order)[:, None] + np.array(steps)) % size]
    pairs = spellings.repeat(len(steps)).tolist(), spellings[others.ravel()].tolist()
    return others, process.cpdist(*pairs, scorer=Levenshtein.distance).reshape(others.shape)


def _fill(words: Array, vocabulary: Sequence[str], start: int) -> Array:
    """Fill in the records of one vocabulary, and return its candidates."""
    others, distances = _distances(vocabulary)
    order = np.argsort(distances, axis=1, kind="stable")
    others, distances = (np.take_along_axis(each, order, 1) for each in (others, distances))
    places = min(PLACES, others.shape[1])
    closeness = 1 / np.maximum(distances[:, :places], 1)
    chances = (closeness / closeness.sum(1, keepdims=True) + OFFSET) / (1 + OFFSET * places)
    words["cumulative"] = 1
    words["cumulative"][:, : places - 1] = chances.cumsum(1)[:, :-1]
    farthest = distances[:, places - 1 : places]
    words["sure"], words["tied"] = (distances < farthest).sum(1), (distances == farthest).sum(1)
    counts = words["sure"] + words["tied"]
    words["start"] = start + counts.cumsum() - counts
    return others[distances <= farthest]


@jit
def draw_neighbour(tables: Neighbours, word: int, ties: np.uint64, rng: Record) -> int:
    """A neighbour of `word`, as a place in its vocabulary. `ties` seeds the dialogue's shuffle."""
    entry = tables.words[word]
    place = weighted(rng, entry.cumulative)
    if place < entry.sure:
        return int(tables.candidates[entry.start + place])
    chosen, floor, first = 0, np.uint64(0), entry.start + entry.sure
    for _ in range(place - entry.sure + 1):  # the next of the tied words in shuffled order
        lowest = np.uint64(0xFFFFFFFFFFFFFFFF)
        for i in range(first, first + entry.tied):
            rank = branch(ties, tables.candidates[i])
            if floor < rank <= lowest:
                chosen, lowest = tables.candidates[i], rank
        floor = lowest
    return int(chosen)
