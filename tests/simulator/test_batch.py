import os
import subprocess
import sys

import numpy as np
import pytest

import gnnq
from gnnq.dialogue.acts import DONTCARE
from gnnq.dialogue.rule_policies import Builtin
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import environment


def outcomes(size, purpose=Purpose.TEST):
    simulator = Simulator(gnnq.load_domain("demo-laptops"), [environment(6)], size, 300, 5, purpose)
    ended = []
    while not simulator.finished:
        steps = simulator.step(np.full(size, Builtin.RANDOM))
        ended += steps[steps["ending"] > 0].tolist()
    return sorted(ended)


def test_dialogues_do_not_depend_on_the_batch_size():
    assert [each[0] for each in outcomes(64)] == list(range(300))
    assert outcomes(1) == outcomes(64) == outcomes(500)


def test_training_and_test_dialogues_differ_under_one_seed():
    assert outcomes(64) != outcomes(64, Purpose.TRAINING)


def test_an_action_out_of_range_is_refused():
    simulator = Simulator(gnnq.load_domain(), [environment(1)], 2)
    with pytest.raises(gnnq.GnnqError, match="from 0 to 15"):
        simulator.step(np.array([0, 16]))


@pytest.mark.parametrize(("size", "share"), [(1, 0), (3, 0), (6, 0), (4, 0.3)])
def test_goals_come_from_rows(size, share):
    domain = gnnq.load_domain("demo-laptops")
    simulator = Simulator(domain, [environment(1, goal_size=size, unsatisfiable=share)], 2000)
    goals = simulator.users["constraints"]
    assert set(goals["count"]) == {size}
    slots, values = goals["items"]["slot"][:, :size], goals["items"]["value"][:, :size]
    fits = ((domain.cells[:, slots] == values) | (values == DONTCARE)).all(-1).any(0)
    assert 1 - fits.mean() == pytest.approx(share, abs=0.1 * share)
    assert (values != DONTCARE).any(1).all()


def test_dialogues_end_within_bounds_in_generated_domains():
    """Numba reads this setting once, so the property test has a process of its own."""
    script = "from tests.simulator.bounds import check_all; check_all()"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
