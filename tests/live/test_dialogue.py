import copy
import json
import pickle

import pandas as pd
import pytest

import gnnq

SHOPS = pd.DataFrame(
    {
        "name": ["Bean There", "Bean There", "Crumbs", "Dough", "Eclair", "Flan"],
        "area": ["north", "south", "north", "south", "north", "south"],
        "wifi": ["yes", "no", "no", "yes", "yes", "no"],
        "phone": ["01", "02", "03", "04", "05", "06"],
    }
)


@pytest.fixture
def dialogue():
    return gnnq.load("heuristic").start("demo-restaurants", seed=0)


@pytest.mark.parametrize("name", ["gnn-plus.universal", "heuristic", "handcrafted"])
def test_a_live_dialogue_sees_what_the_simulator_does(name):
    policy = gnnq.load(name)
    for played in gnnq.sample_dialogues(policy, "demo-laptops", env=6, dialogues=25):
        dialogue, heard = policy.start("demo-laptops", benchmark=True), "hello()"
        for turn in played.turns[:-1]:
            reply = dialogue.respond(turn.nbest, heard=heard)
            assert (reply.action, dialogue.allowed) == (turn.action, turn.allowed)
            assert reply.q_values == pytest.approx(turn.q_values, abs=1e-5)
            for slot, belief in turn.belief.items():
                assert dialogue.belief[slot] == pytest.approx(belief)
            heard = turn.system


@pytest.mark.parametrize(
    ("nbest", "belief"),
    [
        ("inform(food=THAI)", {"thai": 1}),
        (("inform(food=thai)", 0.4), {"thai": 0.4}),
        ([["inform(food=thai)", 3], ["inform(food=greek)", 1]], {"thai": 0.75, "greek": 0.25}),
        ([{"act": "inform", "slots": {"food": "thai"}, "score": 0.7}], {"thai": 0.7}),
        ([(gnnq.Act("inform", (gnnq.Item("food", "dontcare"),)), 1.0)], {"dontcare": 1}),
        ([("inform(food=thai)", 0)], {}),
        ([], {}),
    ],
)
def test_forms_of_input(dialogue, nbest, belief):
    dialogue.respond(nbest)
    assert dialogue.belief["food"] == pytest.approx(belief)


def test_unknown_input_is_reported_and_the_rest_is_used(dialogue):
    reply = dialogue.respond("inform(type=restaurant,food=martian,stars=5,area=east,phone=12)")
    assert reply.ignored == ('food="martian"', 'stars="5"', 'phone="12"')
    assert {slot: b for slot, b in dialogue.belief.items() if b} == {"area": {"east": 1}}


@pytest.mark.parametrize(
    "arguments",
    [
        {"nbest": ["inform(area=west)", "inform(food"]},
        {"nbest": "infrom(area=west)"},
        {"nbest": [("inform(area=west)", float("nan"))]},
        {"nbest": [("inform(area=west)", 10**400)]},
        {"nbest": gnnq.Act("inform", 5)},
        {"nbest": 5},
        {"nbest": {"act": "inform", "slots": [{"slot": "area", "value": "west"}]}},
        {"nbest": "inform(area=west)", "allowed": ["reqest_area"]},
        {"nbest": "inform(area=west)", "allowed": []},
        {"nbest": "inform(area=west)", "heard": "shout()"},
    ],
)
def test_bad_input_changes_nothing(dialogue, arguments):
    dialogue.respond("inform(area=east)")
    before = dialogue.to_json()
    with pytest.raises(gnnq.GnnqError):
        dialogue.respond(**arguments)
    assert dialogue.to_json() == before


def test_the_host_can_steer():
    dialogue = gnnq.load("gnn-plus.universal").start()
    assert (
        dialogue.respond("inform(food=thai)", allowed=["confirm_food"]).act
        == 'confirm(food="thai")'
    )
    dialogue.respond("inform(=dontcare)", heard="request(area)")
    assert dialogue.belief["area"] == {"dontcare": 1}


def test_repeat_restart_stuck_and_done(dialogue):
    first = dialogue.respond("inform(food=thai)")
    assert dialogue.respond("repeat()").act == first.act
    assert not first.stuck
    assert any(dialogue.respond([]).stuck for _ in range(10))
    assert dialogue.respond("restart()").act == "hello()"
    assert dialogue.belief["food"] == {}
    last = dialogue.respond("bye()")
    assert (first.done, last.done, last.act) == (False, True, "bye()")


def test_a_namesake_gives_its_own_details():
    dialogue = gnnq.load("heuristic").start(gnnq.load_domain(SHOPS))
    offer = dialogue.respond("inform(area=south,wifi=no)")
    answer = dialogue.respond("request(phone)")
    assert offer.record["name"].startswith("Bean There")
    assert offer.record["phone"] == answer.items[1].value == "02"


def test_a_number_stands_for_its_range():
    dialogue = gnnq.load("heuristic").start("docs/examples/bikes.csv")
    assert dialogue.respond({"act": "inform", "slots": {"price": 479}}).ignored == ()
    assert dialogue.belief["price_range"] == {"under 800": 1}


def test_a_restored_dialogue_goes_on_as_the_original():
    policy = gnnq.load("gnn-plus.universal")
    for played in gnnq.sample_dialogues(policy, env=6, dialogues=15):
        kept = restored = policy.start(seed=1)
        for turn in played.turns:
            restored = policy.start(state=restored.to_json())
            ours, theirs = kept.respond(turn.nbest), restored.respond(turn.nbest)
            assert (ours.act, ours.stuck) == (theirs.act, theirs.stuck)
            assert ours.q_values == pytest.approx(theirs.q_values, abs=1e-6)


def test_state_survives_changed_rows():
    policy = gnnq.load("heuristic")
    dialogue = policy.start(gnnq.load_domain(SHOPS))
    assert dialogue.respond("inform(area=south,wifi=yes)").record["name"] == "Dough"
    added = pd.DataFrame([["Apple", "east", "no", "07"]], columns=SHOPS.columns)
    changed = gnnq.load_domain(pd.concat([added, SHOPS[::-1]]).replace("04", "44"))
    assert (
        policy.start(changed, state=dialogue.to_json()).respond("request(phone)").items[1].value
        == "44"
    )
    gone = policy.start(gnnq.load_domain(SHOPS.drop(3)), state=dialogue.to_json())
    assert gone.belief["area"] == {"south": 1}
    assert gone.respond("repeat()").record is None
    assert gone.respond("request(phone)").record is None


@pytest.mark.parametrize("change", [{"format": 99}, {"state": {"masks": -1}}, {"frames": {"": {}}}])
def test_a_damaged_state_is_refused(dialogue, change):
    with pytest.raises(gnnq.GnnqError, match="not a saved dialogue"):
        dialogue.policy.start(state=json.loads(dialogue.to_json()) | change)


def test_a_numbered_name_does_not_pass_to_another_row():
    policy, nameless = gnnq.load("heuristic"), SHOPS.drop(columns="name")
    dialogue = policy.start(gnnq.load_domain(nameless))
    assert dialogue.respond("inform(area=south,wifi=yes)").record["phone"] == "04"
    same, shifted = (
        policy.start(gnnq.load_domain(t), state=dialogue.to_json())
        for t in (nameless, nameless[1:])
    )
    assert same.respond("request(phone)").record["phone"] == "04"
    assert shifted.respond("repeat()").act == "reqmore()"
    assert shifted.respond("request(phone)").record["phone"] == "04"  # offered anew, as item 3


def test_the_tables_own_spellings_work():
    table = SHOPS.rename(columns={"wifi": "Wi-Fi"}).assign(
        stars=[3.0, 4.0] * 3, price=range(10, 70, 10)
    )
    dialogue = gnnq.load("heuristic").start(gnnq.load_domain(table))
    assert (
        dialogue.respond({"act": "inform", "slots": [["Wi-Fi", "TRUE"], ["stars", "4.0"]]}).ignored
        == ()
    )
    dialogue.respond("affirm()", heard="confirm(price=10)")
    assert [dialogue.belief[s] for s in ("wi_fi", "stars", "price_range")] == [
        {"yes": 1},
        {"4": 1},
        {"under 30": 1},
    ]


def test_an_items_value_may_be_a_number(dialogue):
    assert dialogue.respond(gnnq.Act("inform", (gnnq.Item("food", 5),))).ignored == ('food="5"',)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize(
    "name", ["heuristic", "R1,R2,R3", "gnn-a-c.CamRestaurants", "export", "chat"]
)
def test_a_copy_goes_on_as_the_original_and_apart_from_it(tmp_path, clone, name):
    policy = gnnq.export("gnn-m.CamRestaurants", tmp_path) if name == "export" else name
    kept = gnnq.Chat("heuristic", seed=1) if name == "chat" else gnnq.load(policy).start(seed=1)
    copied = clone(kept)
    for turn in ("inform(food=thai)", "inform(area=north)", "repeat()", "reqalts()", "bye()"):
        copied = clone(copied)
        clone(copied).respond("inform(food=greek,pricerange=cheap)")
        assert copied.respond(turn) == kept.respond(turn)
        assert clone(copied).to_json() == kept.to_json()


def test_a_chat_is_saved_with_its_open_question():
    chat = gnnq.Chat("heuristic")
    chat.respond("thai food")
    restored = gnnq.Chat("heuristic", state=chat.to_json())
    assert restored.respond("I don't care") == chat.respond("I don't care")
    assert restored.dialogue.belief == chat.dialogue.belief
