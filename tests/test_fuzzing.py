"""Every reader of our own takes a damaged file or refuses it with a `GnnqError`."""

import contextlib
import copy
import dataclasses
import json
import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import gnnq
from gnnq.experiments.report import tables
from gnnq.experiments.summary import load_results

FILES = Path(__file__).parent / "format_1"
BIKES = Path(__file__).parents[1] / "docs/examples/bikes.csv"
ODD = [None, True, -1, 0, 3, 10**30, 1.5, float("nan"), "", "name", "a\0", [], [[]], [1], ["x"], {}]
many = settings(max_examples=200)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@st.composite
def damaged(draw, original):
    """The data with one part of it removed, or replaced by something odd."""
    root = [copy.deepcopy(original)]
    *path, last = draw(st.sampled_from(list(places(root))[1:]))
    parent = root
    for key in path:
        parent = parent[key]
    parent[last] = draw(st.sampled_from([*ODD, {"x": 1}, {"area": None}]))
    if path and draw(st.integers(0, 9)) == 0:
        del parent[last]
    return root[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(shutil.copytree(FILES / "policy", tmp_path_factory.mktemp("fuzz") / "policy"))


@contextlib.contextmanager
def works_or_is_refused():
    try:
        yield
    except gnnq.GnnqError as error:
        assert str(error).strip()  # noqa: PT017


@many
@given(damaged(json.loads((FILES / "policy/policy.json").read_text())))
def test_a_policys_record(folder, record):
    (folder / "policy.json").write_text(json.dumps(record))
    with works_or_is_refused():
        assert gnnq.load(folder).start().respond("hello()").action
        assert gnnq.DQN.from_pretrained(folder).recipe.width == 4


@many
@given(damaged(json.loads((FILES / "dialogue.json").read_text())))
def test_a_saved_dialogue(state):
    with works_or_is_refused():
        assert gnnq.load("heuristic").start(state=json.dumps(state)).respond("affirm()").act


@many
@given(damaged([{"act": "inform", "slots": {"food": "thai"}, "score": 0.5}, ["hello()", 0.2]]))
def test_an_n_best_list(nbest):
    with works_or_is_refused():
        assert gnnq.load("heuristic").start().respond(nbest).act


@many
@given(damaged(json.loads(json.dumps(dataclasses.asdict(gnnq.Recipe()))) | {"base": "dqn"}))
def test_a_recipe(folder, settings):
    (folder / "recipe.yaml").write_text(yaml.safe_dump(settings))
    with works_or_is_refused():
        assert gnnq.load_recipe(folder / "recipe.yaml").updates_after(100) > 0


SCHEMA = {
    "table": str(BIKES),
    "kind": "bike",
    "name": "model",
    "constraints": ["brand", "colour", "price"],
    "details": ["sku"],
    "bins": {"price": [800, 1100]},
    "values": {"colour": ["mauve"]},
    "synonyms": {"colour": {"red": ["crimson"]}},
    "aliases": {"colour": ["color"]},
}


@settings(max_examples=100)
@given(damaged(SCHEMA))
def test_a_schema(folder, schema):
    (folder / "schema.yaml").write_text(yaml.safe_dump(schema))
    with works_or_is_refused():
        assert len(gnnq.load_domain(folder / "schema.yaml")) > 0


@settings(max_examples=100)
@given(damaged([line.split(",") for line in (FILES / "scores.csv").read_text().splitlines()]))
def test_a_results_file(folder, rows):
    rows = rows if isinstance(rows, list) else [rows]
    lines = (",".join(map(str, row)) if isinstance(row, list) else str(row) for row in rows)
    (folder / "scores.csv").write_text("\n".join(lines))
    with works_or_is_refused():
        assert tables(load_results([folder / "scores.csv"]))


@many
@given(st.lists(st.sampled_from([*'/(="é3', "not", "cheap", "thai", "or", "under", "any"])))
def test_typed_words(words):
    with works_or_is_refused():
        assert gnnq.Chat(gnnq.load("heuristic"), gnnq.load_domain()).respond(" ".join(words))
