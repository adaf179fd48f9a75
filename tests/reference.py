"""Access to the traces and statistics recorded from PyDial."""

import gzip
import json
from pathlib import Path

import numpy as np

from gnnq.dialogue.acts import ACT, HYPOTHESIS
from gnnq.dialogue.notation import decode, encode, parse

BENCHMARK = Path(__file__).parents[2] / "shared" / "benchmark"
DOMAINS = {"CR": "CamRestaurants", "SFR": "SFRestaurants", "LAP": "Laptops11"}
TASKS = [(env, short) for env in range(1, 7) for short in DOMAINS]


def traces(env, short):
    with gzip.open(BENCHMARK / f"reference/traces/env{env}-{short}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def coded(text, domain):
    act = np.zeros(1, ACT)
    encode(parse(text), domain, act[0])
    return act


def canonical(text, domain):
    """The act as we would write it."""
    return decode(coded(text, domain)[0], domain)


def coded_nbest(nbest, domain):
    array = np.zeros(len(nbest), HYPOTHESIS)
    for hypothesis, (text, score) in zip(array, nbest, strict=True):
        encode(parse(text), domain, hypothesis.act)
        hypothesis.score = score
    return array
