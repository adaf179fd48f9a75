import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnnq
from gnnq.dialogue.notation import parse
from gnnq.language.understanding import Parser

RESTAURANTS = Parser(gnnq.load_domain("demo-restaurants"))
BIKES = Parser(gnnq.load_domain("docs/examples/bikes.csv"))
TOWNS = ["ely", "york"] * 3
TRIPS = Parser(
    gnnq.load_domain(
        pd.DataFrame({"departure": TOWNS, "destination": TOWNS[::-1], "stops": [1, 2] * 3})
    )
)


@pytest.mark.parametrize(
    ("parser", "text", "asked", "act"),
    [
        (
            RESTAURANTS,
            "Hi, I'd like cheap Thai food in the north",
            None,
            "inform(pricerange=cheap,food=thai,area=north)",
        ),
        (RESTAURANTS, "somewhere downtown please", None, "inform(area=centre)"),
        (RESTAURANTS, "I don't care", "area", "inform(area=dontcare)"),
        (RESTAURANTS, "any area, but italian", None, "inform(food=italian,area=dontcare)"),
        (RESTAURANTS, "any italian place", "area", "inform(food=italian)"),
        (RESTAURANTS, "what's the phone number and the address?", None, "request(phone,addr)"),
        (RESTAURANTS, "where is it?", None, "request(addr)"),
        (
            RESTAURANTS,
            "what is the postcode of the golden fig",
            None,
            "request(name=the golden fig,postcode)",
        ),
        (RESTAURANTS, "is it cheap?", None, "confirm(pricerange=cheap)"),
        (RESTAURANTS, "is there a cheap restaurant?", None, "inform(pricerange=cheap)"),
        (RESTAURANTS, "not thai, greek", "food", "inform(food!=thai,food=greek)"),
        (RESTAURANTS, "no, greek", "food", "inform(food=greek)"),
        (RESTAURANTS, "I don't want thai", None, "inform(food!=thai)"),
        (RESTAURANTS, "not thai or italian", None, "inform(food!=thai,food!=italian)"),
        (RESTAURANTS, "chinese or thai", None, "inform(food=chinese,food=thai)"),
        (RESTAURANTS, "thai, and their phone?", None, "request(food=thai,phone)"),
        (RESTAURANTS, "anything else?", None, "reqalts()"),
        (RESTAURANTS, "yes", "food", "affirm()"),
        (RESTAURANTS, "no", "food", "negate()"),
        (RESTAURANTS, "thanks, bye", None, "bye()"),
        (RESTAURANTS, "can we start over", None, "restart()"),
        (RESTAURANTS, "say that again", None, "repeat()"),
        (RESTAURANTS, "qwerty", None, "null()"),
        (BIKES, "a red electric road bike", None, "inform(colour=red,type=road,electric=yes)"),
        (BIKES, "not electric", None, "inform(electric=no)"),
        (BIKES, "is it electric?", None, "request(electric)"),
        (BIKES, "about £950", None, "inform(price=£950)"),
        (BIKES, "under 700", None, "inform(price<700)"),
        (BIKES, "less than 1,100", None, 'inform(price<"1,100")'),
        (BIKES, "under 1000 pounds", None, "inform(price<1000)"),
        (BIKES, "between 600 and 900", None, "inform(price>=600,price<=900)"),
        (BIKES, "the cheapest", None, "inform(price=lowest)"),
        (TRIPS, "at most 1 stop", None, "inform(stops<=1)"),
        (BIKES, "something cheap", None, "inform(price_range=under 800)"),
        (BIKES, "no more than 800", None, "inform(price<=800)"),
        (BIKES, "not too expensive", None, "inform(price_range!=1800 or more)"),
        (BIKES, "does it have electric?", None, "request(electric)"),
        (BIKES, "what do you have in red", None, "inform(colour=red)"),
        (BIKES, "electric is not needed", None, "inform(electric=dontcare)"),
        (TRIPS, "from ely to york", None, "inform(departure=ely,destination=york)"),
        (TRIPS, "for 2 people", None, "null()"),
        (TRIPS, "two stops", None, "inform(stops=2)"),
        (BIKES, "I need 2 of them", None, "null()"),
        (BIKES, "pebble & pine", None, "inform(brand=Pebble & Pine)"),
        (BIKES, "how much is it?", None, "request(price)"),
        (BIKES, "tell me about the meadow 8", None, "inform(name=Meadow 8)"),
    ],
)
def test_understanding(parser, text, asked, act):
    assert parser.parse(text, asked) == [(parse(act), 1)]


def test_a_misspelling_is_understood_with_less_confidence():
    ((act, score),) = RESTAURANTS.parse("itallian")
    assert act == parse("inform(food=italian)")
    assert 0.5 < score < 1


def test_a_conversation_finds_a_fitting_restaurant_and_its_phone():
    chat = gnnq.Chat("gnn-plus.universal", seed=0)
    said = chat.respond("an expensive italian restaurant in the centre")
    record = chat.reply.record
    assert (record["food"], record["area"], record["pricerange"]) == (
        "italian",
        "centre",
        "expensive",
    )
    assert record["name"] in said
    assert record["phone"] in chat.respond("what's their number?")
    assert record["addr"] in chat.respond("request(addr)")
    assert chat.respond("goodbye") == "Goodbye!"


@given(
    st.lists(
        st.sampled_from([*BIKES.lexicon.phrases, "not", "any", "is it", "no", "1,2,3", "9pm"])
        | st.text(),
        max_size=8,
    )
)
def test_any_sentence_gives_a_distribution(words):
    assert 0 < sum(score for _, score in BIKES.parse(" ".join(words))) <= 1 + 1e-9


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a black city bike under 2000", "price: "),
        ("a blue cargo bike under 2000", "price: under 2000 and type: cargo. There is a match if"),
    ],
)
def test_a_bound_is_kept_and_a_no_says_what_would_help(text, said):
    chat = gnnq.Chat("heuristic", "docs/examples/bikes.csv")
    assert said in chat.respond(text)
    assert chat.reply.relax or float(chat.reply.record["price"][1:].replace(",", "")) < 2000
