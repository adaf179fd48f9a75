import copy
import json
import pickle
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
    assert dialogue.episode().agents.tolist() == [Agent.TEACHER, Agent.HOST, Agent.TEACHER]


def test_bad_reports_teach_nothing(tmp_path):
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
    loaded = gnnq.LiveCompanion.load(live.save(tmp_path), "demo-restaurants")
    with pytest.raises(gnnq.GnnqError, match="reported already"):
        loaded.finish(loaded.start(state=state), True)
    assert loaded.successes.tolist() == [0, 1]


def test_threads_share_one():
    live = companion()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, [live] * 4, [6] * 4))
    assert live.policy.record.dialogues == 24


def test_a_restart_is_part_of_the_dialogue():
    dialogue = companion().start()
    for turn in (*TURNS, "restart()", TURNS[0]):
        dialogue.respond(turn)
    assert len(dialogue.episode().actions) == 4


def test_a_stale_copy_does_not_save_over_a_newer_one(tmp_path):
    folder = companion().save(tmp_path / "live")
    first, second = (gnnq.LiveCompanion.load(folder, "demo-restaurants") for _ in range(2))
    serve(first, 3)
    for place in (folder, tmp_path / "backup", folder):
        first.save(place)
    with pytest.raises(gnnq.GnnqError, match="another has saved"):
        second.save(folder)
    assert gnnq.load(folder).record.dialogues == 3


def test_a_damaged_save_is_refused(tmp_path):
    path = companion().save(tmp_path) / "live.ckpt"
    whole = path.read_bytes()
    weights = whole.index(b"data/0") + 200
    for content in (whole[:5000], whole[:weights] + b"\xff" * 400 + whole[weights + 400 :]):
        path.write_bytes(content)
        with pytest.raises(gnnq.GnnqError, match="damaged"):
            gnnq.LiveCompanion.load(tmp_path, "demo-restaurants")


def test_a_new_teacher_is_not_forgotten_and_one_that_has_left_is_not_needed(tmp_path):
    teacher = [lambda _: None, "heuristic"]
    live = gnnq.LiveCompanion.load(
        companion(certainty_threshold=0).save(tmp_path), "demo-restaurants", teacher
    )
    with pytest.raises(gnnq.GnnqError, match="Pass teacher= again"):
        gnnq.LiveCompanion.load(live.save(tmp_path), "demo-restaurants")
    serve(live, 40)
    assert gnnq.LiveCompanion.load(live.save(tmp_path), "demo-restaurants").student.teacher is None


def test_a_copied_dialogue_reports_to_the_same_learner_and_a_pickle_is_refused():
    live = companion()
    dialogue = live.start()
    dialogue.respond(TURNS[0])
    live.finish(copy.deepcopy(dialogue), True)
    assert live.policy.record.dialogues == 1
    with pytest.raises(gnnq.GnnqError, match="to_json"):
        pickle.dumps(dialogue)
