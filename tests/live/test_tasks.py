"""Transactions, forms and several domains."""

import copy
import json
import pickle
import runpy
import sqlite3
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from torch_geometric.data import Batch

import gnnq
from gnnq import Item
from tests import multiwoz
from tests.live import random_tasks

BOOKING = [
    "inform(restaurant.food=thai)",
    "intend(book,people=2,day=friday)",
    "inform(time=7pm)",
    "negate(people=3)",
    "affirm()",
]
TASKS = {"features": "tasks-1", "action_set": "tasks-1"}


def city(*acts, policy="heuristic", **options):
    dialogue = gnnq.load(policy).start("demo-city", seed=0, **options)
    for act in acts:
        dialogue.respond(act)
    return dialogue


@pytest.fixture(scope="module")
def trained(fit):
    module = gnnq.DQN.from_recipe("gnn-tasks", layer="attention", early_updates=100)
    domains = ["demo-city", "demo-laptops"]
    fit(module, gnnq.DialogueDataModule(domains, user="cooperative", dialogues=100))
    return module.policy


def test_random_acts_break_no_promise(trained):
    assert random_tasks.play(1500, policies=("random", "heuristic", trained))[1] > 20


def test_multiwoz_goals_are_met(benchmark_data):
    successes, wrong_calls, _ = zip(*multiwoz.score(gnnq.load("heuristic")), strict=True)
    assert len(successes) > 990
    assert sum(successes) >= 0.99 * len(successes)
    assert not any(wrong_calls)


def test_a_kill_at_any_step_gives_the_same_call_and_no_other():
    dialogue, states = city(), []
    for act in BOOKING:
        states.append(dialogue.to_json())
        call = dialogue.respond(act).call
    assert call.arguments == {"people": "3", "day": "friday", "time": "19:00"}
    for step, state in enumerate(states):
        again = city(state=state)
        assert [again.respond(act).call for act in BOOKING[step:]] == [None] * (4 - step) + [call]
    for twin in (
        city(state=dialogue.to_json()),
        copy.copy(dialogue),
        pickle.loads(pickle.dumps(dialogue)),
    ):
        assert twin.call == twin.reply.call == call
        for attempt in (twin.restart, lambda twin=twin: twin.respond("affirm()")):
            with pytest.raises(gnnq.GnnqError, match="is open"):
                attempt()
        twin.resolve(True, reference="A7")
        after = city(state=twin.to_json())
        assert after.reply.act == 'succeeded(book,reference="A7")'
        assert after.respond("affirm()").call is None
        assert after.respond("request(reference,people)").items[1:] == (
            Item("reference", "A7"),
            Item("people", "3"),
        )
    assert city(*BOOKING).call.id != call.id


def test_after_a_failure_a_change_or_a_retry_is_read_back_and_has_a_new_id():
    dialogue = city(*BOOKING)
    ids = {dialogue.call.id}
    for change in (["inform(time=20:00)"], ["reqalts()", "ack()"], ["intend(book)"]):
        assert dialogue.resolve(False).act == "failed(book)"
        assert dialogue.respond("affirm()").kind == "reqmore"
        assert [dialogue.respond(act).kind for act in change][-1] == "propose"
        ids.add(dialogue.respond("affirm()").call.id)
    assert len(ids) == 4


@pytest.mark.parametrize(
    "answer",
    [
        *("negate()", "cancel()", "ack()", "reqalts()", "request(phone)", "thankyou()", "bye()"),
        *("affirm(people=4)", "affirm(people=many)", "affirm(people>=3)", "affirm(food=greek)"),
        [("affirm()", 0.4)],
    ],
)
@pytest.mark.parametrize("allowed", [None, ["restaurant.call_book"]])
def test_nothing_but_a_yes_to_the_read_back_makes_a_call(answer, allowed):
    assert city(*BOOKING[:-1]).respond(answer, allowed=allowed).call is None


def test_a_yes_to_another_read_back_than_ours_makes_no_call():
    dialogue = city(*BOOKING[:-1])
    assert (
        dialogue.respond("affirm()", heard=dialogue.reply.act.replace('"3"', '"5"')).kind
        == "propose"
    )
    assert dialogue.respond("affirm()", heard="reqmore()").kind == "propose"
    assert dialogue.respond("affirm()", heard=dialogue.reply.act.replace('"3"', "3")).kind == "call"


@pytest.mark.parametrize("item", ['people="many"', 'time="25:70"', 'people="2.5"', 'day="noon"'])
def test_a_bad_value_is_reported_and_asked_again(item):
    reply = city(*BOOKING[:-1]).respond(f"inform({item})")
    assert (reply.act, reply.ignored) == (f"request({item.partition('=')[0]})", (item,))


def test_a_form_with_two_transactions(schema):
    bank = schema(
        "transactions:\n  pay:\n    parameters: {name: text, sum: number, on: date}\n"
        "    read_back: false\n  close:\n"
    )
    dialogue = gnnq.load("heuristic").start(bank)
    assert (
        dialogue.respond("inform(name=Jo)").act == 'select(transaction="pay",transaction="close")'
    )
    call = dialogue.respond('intend(pay,sum="1,200.50",on=2027-03-01)').call
    assert (call.arguments, call.record) == (
        {"name": "Jo", "sum": "1200.5", "on": "2027-03-01"},
        None,
    )
    dialogue.resolve(True)
    assert dialogue.respond("intend(close)").act == "propose(close)"


def test_the_user_can_come_back_and_a_link_is_only_suggested():
    dialogue = city("inform(hotel.area=north,hotel.stars>=2)")
    hotel = dialogue.reply.record
    assert dialogue.respond("intend(taxi)").items == (Item("departure", hotel["name"]),)
    assert dialogue.belief["taxi.departure"] == {}
    assert dialogue.respond("negate()").kind in ("request", "confirm")
    assert dialogue.respond("request(hotel.phone)").record == hotel
    assert dialogue.respond("reqalts()").record["area"] == "north"
    assert list(map(str, dialogue.wishes)) == ['hotel.area="north"', 'hotel.stars>="2"']
    assert dialogue.respond("inform(taxi.destination=@train.name)").ignored


def test_an_act_that_touches_two_domains_is_served_in_both():
    dialogue = city("inform(hotel.area=north,restaurant.food=thai)")
    first, second = dialogue.reply, dialogue.respond("ack()")
    assert {first.domain, second.domain} == {"hotel", "restaurant"}
    assert first.record
    assert second.record


def test_a_yes_with_a_wish_elsewhere_books_first():
    dialogue = city(*BOOKING[:-1], "affirm(hotel.area=north)")
    assert dialogue.resolve(True).domain == "restaurant"
    assert dialogue.respond("ack()").record["area"] == "north"


def test_a_graph_has_the_domains_in_play_and_every_type(trained):
    dialogue, graphs = city(policy=trained), []
    for act in ("inform(hotel.area=north)", "intend(taxi)"):
        reply = dialogue.respond(act)
        graphs.append(dialogue.graph)
        values = trained.network(dialogue.graph)
        assert values.tolist() == pytest.approx([*reply.q_values.values()], abs=1e-5)
        assert len(dialogue.graph.action_mask) == len(values)
    assert [each.num_nodes for each in graphs] == [10, 16]
    assert graphs[1].validate()
    assert (graphs[1].node_type.unique().tolist(), graphs[1].edge_type.unique().tolist()) == (
        [0, 1, 2, 3],
        [*range(9)],
    )
    torch.testing.assert_close(trained.network(Batch.from_data_list(graphs))[1], values)


def test_a_policy_for_tasks_saves_exports_and_fits_other_tasks(trained, tmp_path, benchmark_data):
    exported = gnnq.load(gnnq.export(trained, tmp_path / "onnx"))
    loaded = gnnq.load(trained.save(tmp_path / "policy"))
    for domain, act in (
        ("MultiWOZ", "inform(hotel.area=north,train.day=monday)"),
        ("demo-laptops", "hello()"),
    ):
        ours, theirs = (each.start(domain).respond(act).q_values for each in (loaded, exported))
        assert theirs == pytest.approx(ours, abs=1e-4)


def test_one_network_learns_from_graphs_of_different_sizes(fit):
    module, domains = gnnq.DQN.from_recipe("gnn-tasks"), ["demo-city", "demo-laptops"]
    fit(module, gnnq.DialogueDataModule(domains, user="cooperative", dialogues=400))
    for domain in domains:
        ours, chance, rules = (
            gnnq.evaluate(p, domain, 1, 200, user="cooperative").reward
            for p in (module.policy, "random", "heuristic")
        )
        assert ours > (chance + rules) / 2 > chance


def test_a_live_companion_learns_from_a_booking(tmp_path):
    student = gnnq.Companion.from_recipe(
        "gnn-plus-taught", warmup_dialogues=1, early_updates=0, **TASKS
    )
    live = gnnq.LiveCompanion(student, "demo-city")
    before, dialogue = copy.deepcopy(student.network.state_dict()), live.start()
    for act in ["reqalts(restaurant.food=thai)", *BOOKING[1:]]:
        dialogue = live.start(state=dialogue.to_json())
        dialogue.respond(act)
    dialogue.resolve(True)
    live.finish(dialogue, True)
    assert not torch.equal(before["heads.2.weight"], student.network.heads[2].weight)
    assert gnnq.LiveCompanion.load(live.save(tmp_path), "demo-city").successes.tolist() == [1]


def test_a_run_with_bookings_resumes_exactly(fit, tmp_path):
    def run(path=None, **options):
        module = gnnq.DQN.from_recipe("gnn-tasks", early_updates=0)
        data = gnnq.DialogueDataModule("demo-city", user="cooperative", dialogues=40)
        return module, fit(module, data, path, **options)

    run(max_steps=8)[1].save_checkpoint(tmp_path / "half.ckpt")
    whole, resumed = (run(path)[0].state_dict() for path in (None, tmp_path / "half.ckpt"))
    torch.testing.assert_close(whole, resumed, atol=0, rtol=0)


@pytest.mark.parametrize("policy", ["gnn-plus.universal", "handcrafted", "R1,R2,R3"])
def test_a_policy_that_cannot_act_names_one_that_can(policy):
    with pytest.raises(gnnq.GnnqError, match=r"cannot act on demo-city.* heuristic can"):
        city(policy=policy)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("domains: {a: BIKES, b: BIKES}\nlinks: {a.colour: [b.color]}", "Did you mean 'b.colour'"),
        ("domains: {a: BIKES, b: BIKES}\nlinks: {a.sku: [b.sku]}", "not searched by"),
        ("domains: {a: BIKES, A: BIKES}", "two domains have one name"),
        ("domains: {a: BIKES, a: BIKES}", "'a' is there twice"),
        ("domains: {a: main.yaml}", "cannot nest or cycle"),
        ("domains: {a: other.yaml}", "cannot nest or cycle"),
        ("domains: {a: nowhere.yaml}", "no file"),
        ("domains: {a: BIKES}\ntable: BIKES", "only other setting is links"),
        ("domains: {" + ", ".join(f"d{i}: BIKES" for i in range(65)) + "}", "more than 64"),
        ("table: BIKES\ntransactions: {buy: {parameters: {Colour: text}}}", "'colour' names two"),
        ("transactions: {buy: {parameters: {n: int}}}", "Unknown type of n"),
        ("transactions: {buy: {parameters: {n: text}, one_of: [m]}}", "parameter of buy"),
        ("transactions: {buy: {parameter: {n: text}}}", "transactions.buy.parameter"),
        ("transactions: {buy: {}}\nconstraints: [a]", "settings for a table"),
    ],
)
def test_a_bad_schema_gets_one_clear_line(schema, text, message):
    with pytest.raises(gnnq.GnnqError, match=message) as error:
        schema(text, other="domains: {b: main.yaml}")
    assert "\n" not in str(error.value)


def test_many_domains_cost_only_those_touched(schema, trained):
    many = schema("domains: {" + ", ".join(f"d{i}: demo-restaurants" for i in range(64)) + "}")
    dialogue = trained.start(many)
    assert dialogue.respond("reqalts(d63.food=thai)").domain == "d63"
    assert dialogue.respond("request(phone)").items[1].slot == "phone"
    assert dialogue.graph.num_nodes == 4
    assert list(json.loads(dialogue.to_json())["frames"]) == ["d63"]


def test_chat_books_across_domains():
    chat, calls = gnnq.Chat("heuristic", "demo-city"), []
    for text in [
        *("somewhere in the north", "a hotel", "book it for 2 people", "2027-03-04", "three"),
        *("no, 4 nights", "yes", "a thai restaurant", "book a table for four on friday at 7pm"),
        *("yes", "a taxi from the hotel to the restaurant", "arrive by 18:45", "yes please"),
    ]:
        chat.respond(text)
        if call := chat.reply.call:
            assert chat.resolve(True, reference="A7") == "That is done (reference: A7)."
            calls.append(call)
    hotel, table, taxi = calls
    assert hotel.arguments == {"people": "2", "arrival": "2027-03-04", "nights": "4"}
    assert table.arguments == {"people": "4", "day": "friday", "time": "19:00"}
    assert [*taxi.arguments.values()] == [hotel.record["name"], table.record["name"], "18:45"]
    assert chat.respond("what was the reference?") == "The reference is A7."


def test_explain_draws_each_turns_graph(cli, trained):
    trained.save("policy")
    assert cli("explain policy --domain demo-city")[0] == 0
    page = Path("explain.html").read_text()
    assert page.count("<svg") == page.count('class="chosen"') == page.count("<h2>Turn") > 2


def test_the_web_service_books_once_for_many_yeses(tmp_path):
    path = tmp_path / "bookings.db"
    server = runpy.run_path("docs/examples/booking_service.py")["server"](path, 0)
    threading.Thread(target=server.serve_forever).start()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def post(act):
        body = json.dumps({"user": "ann", "act": act}).encode()
        with direct.open(f"http://127.0.0.1:{server.server_port}", body) as answer:
            return json.load(answer)["act"]

    try:
        assert list(map(post, BOOKING[:-1]))[-1].startswith("propose(")
        with ThreadPoolExecutor(6) as pool:
            answers = list(pool.map(post, ["affirm()"] * 6))
    finally:
        server.shutdown()
        server.server_close()
    assert answers.count('succeeded(book,reference="B1")') == 1
    assert sqlite3.connect(path).execute("SELECT count(*) FROM bookings").fetchone() == (1,)
