"""Property tests that run with Numba's bounds checks on."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import gnnq
from gnnq.catalog.settings import FEATURE_SETS
from gnnq.dialogue.rule_policies import Builtin
from gnnq.domain.generated import generate_domain
from gnnq.simulator.batch import Simulator
from tests.live import random_tasks

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
environments = st.builds(
    gnnq.Environment,
    error_rate=st.sampled_from([0, 0.3, 1]),
    user=st.sampled_from(["standard", "unfriendly"]),
    masks=st.booleans(),
    mask_bye=st.booleans(),
    max_turns=st.sampled_from([1, 25, 200]),
    goal_size=st.integers(1, 16),
    unsatisfiable=st.sampled_from([0, 0.5, 1]),
)
shapes = st.tuples(
    st.integers(0, 999), st.sampled_from([1, 2, 5, 90, 700]), st.sampled_from([1, 2, 7, 64])
)
TINY = gnnq.Domain.from_columns(
    "tiny", "thing", {"name": ["a"], "b": ["c"]}, {"name": ["a"], "b": ["c"]}, ["b"]
)


@seeded
@given(shapes.map(lambda shape: generate_domain(*shape)), environments, st.integers(0, 99))
@example(TINY, gnnq.Environment(error_rate=1, masks=False), 0)
def dialogues_end(domain, env, seed):
    simulator, rng = Simulator(domain, [env], 16, 16, seed), np.random.default_rng(seed)
    count = simulator.system.masks.shape[1]
    for _ in range(env.max_turns):
        for features in set(FEATURE_SETS) - {"tasks-1"}:
            x = simulator.system.observe(features, np.arange(16))
            assert ((x >= 0) & (x <= 2)).all()
        assert simulator.system.masks.any(1).all()
        actions = np.concatenate(
            [
                np.repeat(list(Builtin), 3),
                rng.integers(count, size=4),
                rng.integers(count - 7, count, 3),
            ]
        )
        simulator.step(actions)
    assert simulator.finished


@settings(seeded, max_examples=25)
@given(
    shapes.map(lambda shape: generate_domain(*shape)),
    st.sampled_from(list(Builtin)),
    st.integers(0, 99),
)
def live_dialogues_take_anything(domain, rule, seed):
    policy, rng = gnnq.load(rule.name.lower()), np.random.default_rng(seed)
    dialogue = policy.start(domain, masks=seed % 2, seed=seed)

    def pick(options):
        return options[rng.integers(len(options))]

    def act(kinds):
        slots = [pick(domain.slots) for _ in range(pick([0, 1, 1, 2, 90]))]
        items = [
            gnnq.Item(
                pick([s.name] * 9 + ["", "type"]),
                pick([*s.words, None, "dontcare", "none", "x"]),
                rng.random() < 0.1,
            )
            for s in slots
        ]
        return gnnq.Act(pick(kinds), tuple(items))

    for turn in range(80):
        user = [
            "inform",
            "inform",
            "request",
            "confirm",
            "deny",
            "affirm",
            "negate",
            "reqalts",
            "select",
        ]
        heard = act(["inform", "request", "confirm", "select", "null"]) if turn % 3 == 0 else None
        allowed = [pick(dialogue.actions)] if turn % 5 == 0 else None
        dialogue.respond(
            [(act(user), rng.random()) for _ in range(rng.integers(6))], heard, allowed
        )
        assert all(sum(belief.values()) <= 1 + 1e-6 for belief in dialogue.belief.values())
        if turn % 20 == 0:
            dialogue = policy.start(domain, state=dialogue.to_json())


@settings(seeded, max_examples=40)
@given(shapes.map(lambda shape: generate_domain(*shape)), environments, st.integers(0, 99))
@example(TINY, gnnq.Environment(error_rate=1, masks=False), 0)
def dialogues_of_offer_actions_end(domain, env, seed):
    simulator = Simulator(domain, [env], 16, 16, seed, action_set="offers-1")
    rng, count, slots = (
        np.random.default_rng(seed),
        len(simulator.system.actions),
        len(domain.constraints),
    )
    favourites = [0, 2 * slots + 1, 3 * slots + 2, count - 1, count - 1]  # repeat, name, offer
    for _ in range(env.max_turns):
        simulator.system.observe("paper-1", np.arange(16))
        simulator.step(np.concatenate([rng.integers(count, size=6), rng.choice(favourites, 10)]))
    assert simulator.finished


def check_all():
    with pytest.raises(IndexError):  # so the checks really are on
        Simulator(TINY, [gnnq.Environment()], 1).system.observe("plus-1", np.array([7]))
    dialogues_end()
    dialogues_of_offer_actions_end()
    live_dialogues_take_anything()
    random_tasks.play(800, policies=("random", "heuristic"))
