"""Turns in a task that are only partly understood, or that go back on something."""

import pytest

import gnnq
from tests.live.test_tasks import city

HOLD = """table: BIKES
transactions:
  hold: {parameters: {hours: integer}, read_back: false}
  order: {parameters: {quantity: integer}}"""
ROAD = "inform(type=road)"
HOTEL = ["inform(hotel.name=heron house)", "intend(book,people=2,arrival=2027-03-01,nights=2)"]


@pytest.mark.parametrize(
    "acts",
    [
        ["inform(name=Zebra)", "thankyou()", "intend(hold,hours=2)"],
        ["inform(type=tandem)", "intend(hold,hours=2)"],
        ["intend(hold)", "inform(name=Zebra)", "inform(hours=2)"],
        ["intend(hold,hours=2,bell=loud)"],
        ["intend(order,quantity=2)", "affirm(quantty=3)"],
    ],
)
def test_whatever_was_not_understood_leads_to_a_read_back(schema, acts):
    dialogue = gnnq.load("heuristic").start(schema(HOLD))
    assert [dialogue.respond(act) for act in (ROAD, *acts)][-1].kind == "propose"
    assert dialogue.respond("affirm(reference)").call


def test_a_correction_that_lands_in_another_domain_is_no_yes():
    assert not city(*HOTEL, "affirm(day=friday)").call
    assert city(*HOTEL, "affirm(restaurant.day=friday)").call


def test_only_the_transaction_under_way_is_cancelled(schema):
    dialogue = gnnq.load("heuristic").start(schema(HOLD))
    for act in (ROAD, "intend(order,quantity=2)"):
        dialogue.respond(act)
    reply = dialogue.respond("cancel(hold)")
    assert (reply.kind, reply.ignored) == ("propose", ("hold",))
    dialogue = city(*HOTEL, "inform(restaurant.food=thai)", "cancel()")
    assert (dialogue.reply.domain, dialogue.reply.ignored) == ("hotel", ())
    assert dialogue.respond("intend(hotel)").kind != "propose"


def test_a_name_takes_its_questions_with_it():
    dialogue = city(*HOTEL, "affirm()")
    dialogue.resolve(True, reference="A7")
    dialogue.respond("intend(restaurant)")
    reply = dialogue.respond("request(name=heron rooms,phone,reference)")
    assert [item.value for item in reply.items] == ["heron rooms", reply.record["phone"]]
    assert reply.ignored == ("reference",)
    assert dialogue.respond("request(name=heron house,reference)").items[-1].value == "A7"


def test_a_stray_question_starts_no_other_errand():
    reply = city(HOTEL[0], "request(fare)").reply
    assert (reply.domain, reply.ignored) == ("hotel", ("fare",))


def test_no_goodbye_while_a_domain_waits():
    dialogue = city(HOTEL[0], "inform(restaurant.food=thai)", "reqalts()")
    replies = [
        dialogue.respond(act)
        for act in ("request(hotel.phone,restaurant.phone)", "thankyou()", "negate()")
    ]
    answered = {r.domain for r in replies if "phone" in (item.slot for item in r.items)}
    assert answered == {"hotel", "restaurant"}
