"""Random streams small enough for each dialogue to own one (SplitMix64, Steele et al. 2014)."""

import math

import numpy as np

from gnnq.dialogue.compiled import Array, Record, jit, record

STREAM = record(state="u8")

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@jit
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@jit
def branch(seed: np.uint64, number: int) -> np.uint64:
    """The seed of the `number`th stream that descends from `seed`."""
    return scramble(seed + GOLDEN * np.uint64(number + 1))


@jit
def uniform(rng: Record) -> float:
    rng.state += GOLDEN
    return float(np.int64(scramble(rng.state) >> np.uint64(11))) * 2.0**-53


@jit
def chance(rng: Record, probability: float) -> bool:
    return uniform(rng) < probability


@jit
def below(rng: Record, limit: int) -> int:
    """A uniform draw from 0 to `limit` - 1."""
    return int(uniform(rng) * limit)


@jit
def weighted(rng: Record, cumulative: Array) -> int:
    """An index into a short list of cumulative probabilities."""
    draw, index = uniform(rng), 0
    while index < len(cumulative) - 1 and draw >= cumulative[index]:
        index += 1
    return index


@jit
def normal_pair(rng: Record) -> tuple[float, float]:
    """Two independent standard normal draws (Box and Muller)."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(rng)))
    angle = 2.0 * math.pi * uniform(rng)
    return radius * math.cos(angle), radius * math.sin(angle)
