import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import gnnq
from gnnq.training.teaching.pools import Agent

TURNS = ["inform(food=thai)", "inform(area=north)", "request(phone)"]


def companion(recipe="gnn-plus-taught", **changes):
    settings = {"early_updates": 0, "certainty_window": 5, "warmup_dialogues": 2, "width": 16}
    return gnnq.LiveCompanion(
        gnnq.Companion.from_recipe(recipe, **settings | changes), "demo-restaurants"
    )


def serve(live, count):
    for i in range(count):
        dialogue = live.start(seed=i)
        for turn in TURNS:
            dialogue.respond(turn)
        live.finish(dialogue, success=i % 3 > 0)


def test_it_learns_what_its_users_want_against_its_teacher():
    """These users leave happy only if they are first asked about the price."""
    live = companion(teacher=lambda _: "request_area", epsilon=0.3, updates_per_dialogue=2)
    for _ in range(150):
        dialogue = live.start()
        live.finish(dialogue, dialogue.respond("hello()").action == "request_pricerange")
    assert live.successes[0] == 0
    assert live.teaching_probability == 0
    assert live.policy.start().respond("hello()").action == "request_pricerange"


@pytest.mark.parametrize("recipe", ["gnn-plus-taught", "companion"])
def test_saving_and_loading_changes_nothing(tmp_path, recipe):
    live = companion(recipe)
    serve(live, 12)
    loaded = gnnq.LiveCompanion.load(live.save(tmp_path), "demo-restaurants")
    for each in (live, loaded):
        serve(each, 8)
    torch.testing.assert_close(
        loaded.student.state_dict(), live.student.state_dict(), atol=0, rtol=0
    )
    assert loaded.successes.tolist() == live.successes.tolist()
    assert gnnq.load(loaded.save(tmp_path)).record.dialogues == 20
    with pytest.raises(gnnq.GnnqError, match="exists already"):
        companion().save(tmp_path)
    with pytest.raises(gnnq.GnnqError, match="slots"):
        gnnq.LiveCompanion.load(tmp_path, "demo-laptops")


def test_a_dialogue_keeps_its_turns_between_requests_and_marks_what_the_host_changed():
    live = companion()
    dialogue = live.start()
    reply = dialogue.respond(TURNS[0])
    dialogue = live.start(state=dialogue.to_json())
    dialogue.respond(TURNS[1], heard=reply.act)
    dialogue = live.start(state=dialogue.to_json())
    dialogue.respond(TURNS[2], heard="reqmore()")
    assert dialogue.hand_in().agents.tolist() == [Agent.TEACHER, Agent.HOST, Agent.TEACHER]


def test_bad_reports_teach_nothing():
    live = companion()
    dialogue = live.start()
    dialogue.respond(TURNS[0])
    state = json.loads(dialogue.to_json())
    for column, value in ((0, [0.5]), (2, 99), (2, None), (7, float("nan"))):
        turn = [value if i == column else each for i, each in enumerate(state["turns"][0])]
        with pytest.raises(gnnq.GnnqError, match="not a saved dialogue"):
            live.start(state=state | {"turns": [turn]})
    with pytest.raises(gnnq.GnnqError, match="True or False"):
        live.finish(dialogue, "no")
    with pytest.raises(gnnq.GnnqError, match="did not come from"):
        companion().finish(dialogue, True)
    live.finish(live.start(), False)
    live.finish(dialogue, True)
    with pytest.raises(gnnq.GnnqError, match="reported already"):
        live.finish(live.start(state=dialogue.to_json()), True)
    assert live.successes.tolist() == [1]


def test_threads_share_one():
    live = companion()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, [live] * 4, [6] * 4))
    assert live.policy.record.dialogues == 24
