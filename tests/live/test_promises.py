"""The wishes and promises of a conversation."""

import json
from pathlib import Path

import pandas as pd
import pytest

import gnnq
from gnnq import Item
from tests.live import random_talk

UNIVERSAL = "gnn-plus.universal"
BIKES = pd.read_csv("docs/examples/bikes.csv", dtype=str)
GEAR = pd.DataFrame(
    {
        "name": [f"item {chr(97 + i)}" for i in range(12)],
        "colour": ["red", "blue", "green", ""] * 3,
        "price": [f"${100 + 45 * i}.99" for i in range(12)],
        "tags": ["warm", "warm, light", "light, dry", "dry, warm, light", "dry", "light"] * 2,
        "sold": ["no"] * 10 + ["yes"] * 2,
        "due": [f"{13 + i}/02/2027" for i in range(12)],
    }
)

everyone = pytest.mark.parametrize("policy", [UNIVERSAL, "heuristic", "random", "R1,R2,R3"])


def start(policy, domain="demo-restaurants", **schema):
    return gnnq.load(policy).start(gnnq.load_domain(domain, **schema), seed=0)


def offer(dialogue, *acts):
    """Say the acts, then "don't care" until the system informs."""
    for act in acts:
        reply = dialogue.respond(act)
    for _ in range(30):
        if reply.kind == "inform":
            return reply
        reply = dialogue.respond("inform(=dontcare)")
    raise AssertionError("It never informs.")


def all_offers(dialogue, *acts):
    replies = [offer(dialogue, *acts)]
    while replies[-1].record:
        replies.append(dialogue.respond("reqalts()"))
    return [each.record for each in replies[:-1]], replies[-1]


def test_random_acts_break_no_promise():
    assert random_talk.play(6000, dialogues_per_table=24)[1] >= 12


@pytest.mark.parametrize("options", [{"masks": False}, {"benchmark": True}])
def test_the_judge_notices_broken_promises(monkeypatch, options):
    begin = gnnq.Policy.start
    monkeypatch.setattr(gnnq.Policy, "start", lambda *a, **k: begin(*a, **k | options))
    with pytest.raises(AssertionError):
        random_talk.play(300)


@pytest.mark.parametrize("name", gnnq.list_pretrained())
def test_every_zoo_policy_answers_every_opening_question(benchmark_data, name):
    policy, tag = gnnq.load(name), name.split(".")[1]
    built_in = ["demo-restaurants", "demo-laptops", "CamRestaurants", "SFRestaurants", "Laptops11"]
    for domain in map(gnnq.load_domain, built_in):
        if policy.record.slots in (None, domain.constraints):
            dialogue, tag = policy.start(domain), None if domain.name == tag else tag
            for row in range(len(domain)):
                entity, slot = domain.record(row)["name"], domain.slots[-1 - row % 3].name
                dialogue.restart()
                reply = dialogue.respond(gnnq.Act("request", (Item("name", entity), Item(slot))))
                assert reply.items == (Item("name", entity), Item(slot, reply.record[slot]))
    assert tag in (None, "universal")


@everyone
def test_questions_are_about_the_entity_last_named_or_offered(policy):
    dialogue = start(policy)
    named = dialogue.respond('request(name="the golden skillet",phone)')
    assert named.items[1] == Item("phone", named.record["phone"])
    offered = offer(dialogue, "inform(food=thai)").record
    assert offered["name"] != "the golden skillet"
    assert dialogue.respond("request(phone)").items[1].value == offered["phone"]
    assert dialogue.respond("confirm(area=south)").items[1] == Item("area", offered["area"])
    assert dialogue.respond("thankyou()").act == "reqmore()"
    assert dialogue.offered == [offered["name"]]


@everyone
def test_a_denied_name_is_never_offered_again_unless_it_is_named(policy):
    dialogue = start(policy)
    first = offer(dialogue, "inform(food=thai)").record["name"]
    others, _ = all_offers(dialogue, f'deny(name="{first}")')
    assert first not in [each["name"] for each in others] != []
    assert Item("name", first, negated=True) in dialogue.wishes
    assert dialogue.respond(f'inform(name="{first}")').record["name"] == first
    assert dialogue.wishes == (Item("food", "thai"),)


@everyone
def test_either_value_will_do(policy):
    dialogue = start(policy)
    rows, _ = all_offers(dialogue, {"act": "inform", "slots": {"food": ["chinese", "thai"]}})
    assert {row["food"] for row in rows} == {"chinese", "thai"}


@pytest.mark.parametrize(
    ("acts", "letters"),
    [
        (["inform(price<=250)"], "abcd"),
        (["inform(price>=250)"], "efghijkl"),
        ([{"act": "inform", "slots": {"price": {">": 145.99, "<=": "$235.99"}}}], "cd"),
        (["inform(price<200)", "inform(price<300)"], "abcde"),
        (["inform(price<200)", "inform(price>500)"], "jkl"),
        (["inform(price>500)", "inform(price=highest)"], "lkj"),
        (["inform(price=270)"], "ed"),
        (["inform(price!=280.99)", "inform(price=280.99)"], "ed"),
        (["inform(price=240)", "inform(price>500)"], "jkl"),
        (["inform(colour!=red)", "deny(colour=blue)"], "cgk"),
        (["inform(colour!=red)", "inform(colour=red)"], "aei"),
        (["inform(colour=red,price<200)", "inform(colour=dontcare)"], "abc"),
        (["inform(tags=warm)", "inform(tags=light)"], "bdhj"),
        (["inform(tags=warm,tags!=light)"], "ag"),
        (["inform(due>=2027-02-23)"], "kl"),
        (["inform(price<200)", "inform(colour=pink)", "reqalts()"], "abc"),
    ],
)
def test_what_wishes_mean(acts, letters):
    dialogue = start("heuristic", GEAR, bins={"price": [200, 300]})
    for act in acts[:-1]:
        dialogue.respond(act, allowed=["reqmore"])
    rows, _ = all_offers(dialogue, acts[-1])
    assert "".join(row["name"][-1] for row in rows) == letters


def test_a_no_says_which_wish_to_give_up():
    dialogue = start(UNIVERSAL, GEAR)
    reply = dialogue.respond("inform(colour=green,price<150,tags=warm)")
    assert (reply.matches, reply.relax) == (0, ("colour", "price"))
    reply = dialogue.respond("inform(colour=Nike,price=dontcare,tags=dry)")
    assert reply.act == 'inform(name="none",colour="Nike")'
    assert "Nike" not in str(dialogue.wishes)


def test_an_uncertain_bound_is_confirmed_and_a_no_keeps_the_earlier_wish():
    dialogue = start("heuristic", GEAR)
    dialogue.respond("inform(price<=500)")
    reply = dialogue.respond([("inform(price>=300)", 0.6)])
    assert dialogue.belief["price_range"] == pytest.approx({"<=500 and >=300": 0.6, "<=500": 0.4})
    assert reply.act == 'confirm(price<="500",price>="300")'
    twin = dialogue.policy.start(dialogue.domain, state=dialogue.to_json())
    dialogue.respond("negate()")
    twin.respond("affirm()")
    assert dialogue.belief["price_range"] == pytest.approx({"<=500": 1})
    assert twin.belief["price_range"] == {"<=500 and >=300": 1}


@pytest.mark.parametrize(
    "item",
    ['colour<"3"', 'price<="5kg"', 'price>"cheap"', 'size="4"', '="dontcare"', 'colour!="x"'],
)
def test_what_has_no_effect_is_reported(item):
    assert start("heuristic", GEAR).respond(f"inform({item})").ignored == (item,)


def test_too_many_wishes_are_refused_and_nothing_is_lost():
    dialogue = start("heuristic", GEAR)
    dialogue.respond({"act": "inform", "slots": {"price": {"!=": list(range(150))}}})
    before = dialogue.to_json()
    with pytest.raises(gnnq.GnnqError, match="at most 192 wishes"):
        dialogue.respond({"act": "inform", "slots": {"price": {"!=": list(range(150, 300))}}})
    assert dialogue.to_json() == before


@everyone
def test_nothing_else_states_every_wish(policy):
    dialogue = start(policy, "demo-laptops")
    wishes = {slot: dialogue.domain.record(3)[slot] for slot in dialogue.domain.constraints[:6]}
    rows, last = all_offers(dialogue, {"act": "inform", "slots": wishes})
    assert {i.slot: i.value for i in last.items if i.slot != "name"} == wishes
    assert [i.value for i in last.items if i.negated] == [row["name"] for row in rows]


@everyone
def test_each_of_many_matches_is_offered_once(policy):
    table = pd.DataFrame({"name": range(400), "size": ["big", "small"] * 200})
    dialogue = start(policy, table)
    dialogue.respond("inform(size=big)", allowed=[dialogue.actions[1]])
    rows, last = all_offers(dialogue, "reqalts()")
    assert [row["name"] for row in rows] == dialogue.offered == list(map(str, range(0, 400, 2)))
    assert (len(last.items), last.matches, last.relax) == (202, 200, ())


@everyone
def test_one_wish_is_enough_for_an_offer(policy):
    dialogue = start(policy, "demo-laptops")
    dialogue.respond("inform(pricerange=budget)")
    assert dialogue.respond("reqalts()").record["pricerange"] == "budget"
    one_column = pd.DataFrame({"name": list("abcd"), "cuisine": ["thai", "greek"] * 2})
    assert start(policy, one_column).respond("inform(cuisine=thai)").record["name"] == "a"


@everyone
def test_the_record_is_the_namesake_that_matches(benchmark_data, policy):
    wishes = "inform(allowedforkids=0,goodformeal=lunch)"
    rows, _ = all_offers(start(policy, "SFRestaurants"), wishes)
    assert {(row["allowedforkids"], row["goodformeal"]) for row in rows} == {("0", "lunch")}
    assert "poesia" in [row["name"] for row in rows]


@everyone
def test_required_slots_come_before_any_offer_and_where_always_holds(policy):
    dialogue = start(policy, GEAR, required=["colour"], where=["Sold=FALSE", "price>110"])
    for act in ("inform(tags=dry)", "reqalts()", "null()", "null()", "null()"):
        assert dialogue.respond(act).record is None
    rows, _ = all_offers(dialogue, "inform(colour=green)")
    assert [row["name"] for row in rows] == ["item c"]
    named = start(policy, GEAR, required=["colour"]).respond("request(name=item b,price)")
    assert named.items[1].value == "$145.99"


@pytest.mark.parametrize("wish", ["price<=750", "price=750", 'price_range="800 to 1100"'])
def test_a_wish_on_a_price_survives_a_changed_table(wish):
    dialogue = start(UNIVERSAL, BIKES)
    dialogue.respond(f"inform({wish})")
    changed = gnnq.load_domain(BIKES[5:], bins={"price": [700, 1200]})
    restored = dialogue.policy.start(changed, state=dialogue.to_json())
    expected = {
        "price<=750": ['price<="750"'],
        "price=750": ['price_range="700 to 1200"'],
    }.get(wish, ['price>="800"', 'price<"1100"'])
    assert list(map(str, restored.wishes)) == expected


def test_a_repeat_after_the_table_has_changed_is_true():
    def repeated(table, dialogue):
        return dialogue.policy.start(gnnq.load_domain(table), state=dialogue.to_json()).respond(
            "repeat()"
        )

    dialogue = start(UNIVERSAL, GEAR)
    assert offer(dialogue, "inform(colour=red,price<300)").record["name"] == "item a"
    assert Item("price", "$9.99") in repeated(GEAR.replace("$100.99", "$9.99"), dialogue).items
    assert repeated(GEAR.replace("$100.99", "$999.99"), dialogue).record["name"] == "item e"
    assert dialogue.respond("inform(price<50)").record is None
    assert repeated(GEAR.replace("$100.99", "$9.99"), dialogue).record["name"] == "item a"


def test_an_export_and_a_live_companion_keep_the_promises(tmp_path):
    domain = gnnq.load_domain(GEAR)
    live = gnnq.LiveCompanion(gnnq.Companion.from_recipe("gnn-plus-taught"), domain)
    for dialogue in (gnnq.load(gnnq.export(UNIVERSAL, tmp_path)).start(domain), live.start()):
        rows, _ = all_offers(dialogue, "inform(price<200,tags!=dry)")
        assert [row["name"] for row in rows] == ["item a", "item b"]
    live.finish(live.start(state=dialogue.to_json()), True)
    assert live.successes.tolist() == [1]


def test_explain_shows_conditions(cli):
    Path("thrifty.py").write_text(
        "from tests.own_parts import Picky\n"
        "class Thrifty(Picky):\n"
        "    def respond(self, reply): return 'bye()' if reply.record else 'reqalts(price<=900)'\n"
    )
    BIKES.to_csv("bikes.csv", index=False)
    assert cli(f"explain {UNIVERSAL} --domain bikes.csv --user thrifty.Thrifty")[0] == 0
    assert "price_range = &lt;=900" in Path("explain.html").read_text()


def test_an_item_keeps_its_three_parts():
    assert Item("food", "thai", True) == Item("food", "thai", op="!=") == ("food", "thai", True)
    bound = Item(*json.loads(json.dumps(Item("price", "5", op="<="))))
    assert (bound.op, bound.negated, str(bound)) == ("<=", False, 'price<="5"')


def test_a_shared_name_stands_for_one_of_its_rows():
    rows = {"name": ["Ace", "Ace", "Bolt"], "area": ["north", "south", "north"], "phone": [*"123"]}
    domain = gnnq.load_domain(pd.DataFrame(rows), constraints=["area"])
    dialogue = gnnq.load("heuristic").start(domain)
    assert dialogue.respond("request(name=Ace,phone)").record["phone"] == "1"
    assert dialogue.respond("request(name=ace,area=south,phone)").record["phone"] == "2"
    assert dialogue.respond("request(name=Ace,phone)").record["phone"] == "2"
    assert dialogue.respond("deny(name=Ace,area=south)").record["name"] == "Bolt"
    assert dialogue.respond("reqalts()").record is None


def test_a_number_replaces_a_bound_that_it_contradicts_within_its_range():
    dialogue = gnnq.load("heuristic").start("docs/examples/bikes.csv")
    cheapest = dialogue.respond("inform(price=lowest)").record
    dialogue.respond(f"inform(price>{cheapest['price'].replace(',', '')})")
    assert (
        dialogue.respond({"act": "inform", "slots": {"price": cheapest["price"]}}).record
        == cheapest
    )


def test_an_order_that_is_asked_for_again_starts_from_its_first():
    dialogue = gnnq.load("heuristic").start("docs/examples/bikes.csv")
    acts = ["inform(price=lowest)", "reqalts()", "inform(price=lowest)"]
    first, second, third = (dialogue.respond(act).record for act in acts)
    assert first == third != second
