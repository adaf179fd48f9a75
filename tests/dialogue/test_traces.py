"""The system's side, replayed against PyDial's recorded dialogues."""

import numpy as np
import pytest

from gnnq.dialogue.notation import decode, encode, parse
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.system import System
from gnnq.domain import load_domain
from tests.reference import DOMAINS, TASKS, canonical, coded_nbest, traces

METHODS = ["none", "byconstraints", "byname", "finished", "byalternatives", "restart"]
DISCOURSE = ["ack", "hello", "none", "repeat", "silence", "thankyou"]


def flat_vector(step, domain):
    belief, features = step["belief"], step["features"]
    blocks = [(s, [*domain.slot(s).values, "**NONE**", "dontcare"]) for s in domain.informable]
    blocks += [("method", METHODS), ("discourseAct", DISCOURSE), ("requested", domain.requestable)]
    vector = [belief[block].get(entry, 0) for block, entries in blocks for entry in entries]
    flags = [features["lastActionInformNone"], features["offerHappened"], *features["inform_info"]]
    return np.array(vector + flags, float)


def can_say(system, action, text):
    """Whether the action gives this act: at once if it takes no random draw, else for some draw."""
    before, expected = system.frames.copy(), canonical(text, system.domain)
    for seed in range(200_000):
        system.frames[:] = before
        system.frames[0, 0].rng.state = seed
        system.speak(0, action)
        said = decode(system.frames[0, 0].spoken, system.domain)
        if system.frames[0, 0].rng.state == seed:
            return said == expected
        if said.items[0] == expected.items[0] and set(said.items) == set(expected.items):
            return True
    return False


def meets_first_offer_quirk(dialogue, step):
    """Until a run's very first offer, PyDial does not take a question as a search by name."""
    never_offered = not dialogue["venue_carried_over"] and not step["features"]["lastInformedVenue"]
    return never_offered and any(
        act.startswith(("request(", "confirm(")) for act, _ in step["nbest"]
    )


@pytest.mark.parametrize(("env", "short"), TASKS)
def test_beliefs_masks_and_acts_are_pydials(benchmark_data, env, short):
    domain = load_domain(DOMAINS[short])
    system = System(domain, 1)
    names, flat = system.actions, system.layout("flat-1")
    state, dialogues = system.frames[0, 0], traces(env, short)
    method = flat.width - 27 - len(domain.slots) - 12
    system.states["masks"] = env not in (2, 4)
    assert len(dialogues) == 40
    for dialogue in dialogues:
        system.reset(0)
        for step in dialogue["steps"][:25]:
            encode(parse(step["heard"]), domain, state.spoken)
            latch = state.wants_alternatives
            system.listen(0, coded_nbest(step["nbest"], domain))
            expected = flat_vector(step, domain)
            ours = system.observe("flat-1", np.arange(1))[0]
            if meets_first_offer_quirk(dialogue, step):  # so take PyDial's method, and go on
                ours[method : method + 6] = expected[method : method + 6]
                state.method = expected[method : method + 5]
                state.mode = 1 + np.argmax(state.method[1:])
                state.wants_alternatives = latch or state.mode == 4
                system.refresh(0)
            np.testing.assert_allclose(ours, expected, atol=1e-6)
            for slot, beliefs in system.beliefs(0).items():
                recorded = {v: p for v, p in step["belief"][slot].items() if v != "**NONE**"}
                assert beliefs == pytest.approx(recorded, abs=1e-12)
            assert {names[a] for a in np.flatnonzero(system.masks[0])} == set(step["allowed"])
            before = system.frames.copy()
            assert can_say(system, Builtin.HANDCRAFTED, step["handcrafted_act"]), step
            system.frames[:] = before
            if "action" in step:
                assert can_say(system, names.index(step["action"]), step["system_act"]), step
