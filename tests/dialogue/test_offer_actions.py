"""The restaurant task's 16 actions, in live dialogues and against the simulated user."""

import numpy as np
import pytest

import gnnq
from gnnq.dialogue.notation import decode
from gnnq.simulator.batch import Simulator
from gnnq.simulator.environments import environment


@pytest.fixture
def dialogue():
    rows = [
        ("ash", "north", "thai", "cheap", "1"),
        ("birch", "north", "thai", "dear", "2"),
        ("cedar", "south", "thai", "dear", "3"),
        ("damson", "south", "greek", "cheap", "4"),
    ]
    names = ("name", "area", "food", "pricerange", "phone")
    columns = {
        name: list(cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    }
    values = {name: sorted(set(columns[name])) for name in names[:4]}
    domain = gnnq.Domain.from_columns("four", "place", columns, values, names[1:4])
    return gnnq.load("R1,R2,R3").start(domain, masks=False, seed=0, benchmark=True)


def say(dialogue, nbest, action):
    dialogue.policy = gnnq.RuleList(lambda _: action, action_set="offers-1")
    return dialogue.respond(nbest)


def test_the_actions_are_the_supplements(dialogue):
    slots = ["area", "food", "pricerange"]
    assert list(dialogue.actions) == [
        "repeat",
        *(f"request_{slot}" for slot in slots),
        *(f"{kind}_{slot}" for kind in ("confirm", "select") for slot in [*slots, "name"]),
        *(f"offer_{n}" for n in (1, 2, 3, 4)),
    ]


@pytest.mark.parametrize(("n", "name"), [(1, "ash"), (2, "birch"), (3, "cedar"), (4, "cedar")])
def test_an_offer_fits_the_n_surest_constraints(dialogue, n, name):
    nbest = [
        ("inform(food=thai,pricerange=dear,area=south)", 0.6),
        ("inform(food=thai,pricerange=dear)", 0.2),
        ("inform(food=thai)", 0.2),
    ]
    assert say(dialogue, nbest, f"offer_{n}").record["name"] == name


def test_a_value_less_likely_than_silence_is_no_constraint(dialogue):
    nbest = [("inform(food=thai,area=south)", 0.4), ("inform(food=thai)", 0.6)]
    assert say(dialogue, nbest, "offer_2").act == 'inform(name="ash",food="thai")'


def test_an_offer_also_answers_and_gives_alternatives(dialogue):
    turns = ["inform(area=north)", "request(phone)", "reqalts()", "request(phone)", "reqalts()"]
    assert [say(dialogue, turn, "offer_4").act for turn in turns] == [
        'inform(name="ash",area="north")',
        'inform(name="ash",phone="1")',
        'inform(name="birch",area="north")',
        'inform(name="birch",phone="2")',
        'inform(name="none",name!="ash",name!="birch",area="north")',
    ]
    assert say(dialogue, "request(name=ash,phone)", "offer_4").act == 'inform(name="ash",phone="1")'
    assert say(dialogue, "bye()", "offer_4").act == "bye()"


def test_what_is_said_again_answers_the_earlier_question(dialogue):
    say(dialogue, [("inform(area=south)", 0.3)], "confirm_area")
    assert say(dialogue, "null()", "repeat").act == "repeat()"
    dialogue = dialogue.policy.start(dialogue.domain, state=dialogue.to_json())
    say(dialogue, "affirm()", "offer_1")
    assert dialogue.belief["area"] == {"south": 1.0}


def test_the_user_repeats_itself_until_its_patience_ends():
    simulator = Simulator(gnnq.load_domain(), [environment(2)], 1, 1, action_set="offers-1")
    user, said = simulator.users[0], []
    patience = int(user.patience)
    while not simulator.finished:
        said.append(str(decode(user.reply, simulator.system.domain)))
        simulator.step(np.zeros(1, int))
    assert said == [said[0]] * patience + ["bye()"]


def test_the_error_rate_gives_the_rules_the_papers_success(benchmark_data):
    from gnnq.cli.companion import ERROR_RATE

    result = gnnq.evaluate("R1,R2,R3", "CamRestaurants", 4, 4000, error_rate=ERROR_RATE)
    assert abs(result.success - 0.695) < 3 * result.success_se
