"""Untidy tables, schemas and ontologies."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gnnq
from gnnq.domain.building import read_domain

AREAS = ["north", "south"] * 6
NAMES = [f"place {letter}" for letter in "abcdefghijkl"]


def load(schema=None, **columns):
    frame = pd.DataFrame({"name": NAMES, "area": AREAS} | columns).dropna(axis=1, how="all")
    return gnnq.load_domain(frame, **schema or {})


def test_the_name_is_found_or_made():
    assert load(name=None, id=range(12), title=NAMES).record(1)["name"] == "place b"
    assert load(name=None, train_id=[f"T{i}" for i in range(12)]).record(1)["name"] == "T1"
    assert load(name=None).record(1)["name"] == "item 2"
    assert load({"name": "code"}, code=range(12)).record(1) == {
        "name": "1",
        "other_name": "place b",
        "area": "south",
    }


def test_every_row_gets_a_name_of_its_own():
    names = (
        load(name=["A", "a", "None", "", "dontcare", "B", "B", "B", "B (north)", *"xyz"])
        .slot("name")
        .values
    )
    assert len({name.lower() for name in names} - {"none", "dontcare"}) == 12
    assert names[:2] == ("A (north)", "A (south)")


def test_blanks_are_missing_but_none_is_a_value():
    domain = load(
        parking=[
            "None",
            "None",
            "street",
            "Street ",
            "street",
            "dontcare",
            "?",
            " ",
            None,
            np.nan,
            "N/A",
            "none",
        ]
    )
    assert domain.slot("parking").values == ("None", "street")
    assert [domain.record(row)["parking"] for row in range(5, 11)] == ["not available"] * 6


def test_columns_called_type_near_and_method_are_ordinary():
    domain = load(
        type=["item", "inn", "inn"] * 4, near=AREAS[::-1], method=["none", "byname", "x"] * 4
    )
    assert domain.constraints == ("area", "method", "near", "type")
    dialogue = gnnq.load("heuristic").start(domain)
    dialogue.respond("inform(type=inn,method=none,near=north)")
    assert [dialogue.belief[s] for s in ("type", "method", "near")] == [
        {"inn": 1},
        {"none": 1},
        {"north": 1},
    ]
    assert gnnq.evaluate("heuristic", domain, env=1, dialogues=500).success > 0.95


def test_lists_nesting_and_uneven_keys(tmp_path):
    rows = [
        {"name": n, "at": {"area": a, "geo": [1, i]}, "tags": ["x", "y"]}
        for i, (n, a) in enumerate(zip(NAMES, AREAS, strict=True))
    ]
    rows[3] = {"Name": "odd", "extra": 1}
    (tmp_path / "places.json").write_text(json.dumps(rows))
    domain = gnnq.load_domain(tmp_path / "places.json")
    assert domain.constraints == ("at_area",)
    assert (domain.record(0)["tags"], domain.record(3)["name"], domain.kind) == (
        "x, y",
        "odd",
        "place",
    )


def test_a_slot_with_one_value_is_a_detail_unless_asked_for():
    assert load(city=["York"] * 12).constraints == ("area",)
    dialogue = gnnq.load("heuristic").start(
        load({"constraints": ["City", "name"]}, city=["York"] * 12)
    )
    assert dialogue.respond("inform(city=york)").record["city"] == "York"


@pytest.mark.parametrize(
    "style", ["{:.0f}", "{:.2f}", "£{:,.0f}", "{:,.2f} EUR", "{:_.2f}", "{:.3e}"]
)
def test_prices_are_binned_however_they_are_written(style):
    prices = [style.format(p) for p in np.linspace(300, 2500, 12)]
    prices = [p.replace(".", ",").replace("_", ".") for p in prices] if "_" in style else prices
    domain = load(price=prices)
    assert domain.slot("price_range").values == (
        "under 900",
        "900 to 1500",
        "1500 to 2100",
        "2100 or more",
    )
    assert (domain.record(3)["price_range"], domain.record(3)["price"]) == (
        "900 to 1500",
        prices[3],
    )


def test_a_stray_word_among_numbers_is_pointed_out():
    frame = pd.DataFrame({"name": NAMES, "price": ["about 40", *range(50, 61)]})
    reading = read_domain(frame)
    assert reading.domain.record(0)["price_range"] == "not available"
    assert "'about 40' is no number" in reading.notes[0]


def test_mixed_units_and_codes_are_not_numbers():
    domain = load(disk=["1 TB", "512 GB", "2 TB"] * 4, zone=[f"{i:04}" for i in range(12)])
    assert (domain.constraints, domain.bins) == (("area", "disk"), {})


def test_the_written_schema_gives_the_same_domain_and_can_be_edited(tmp_path):
    reading = read_domain(Path("docs/examples/bikes.csv"))
    path = tmp_path / "bikes.yaml"
    path.write_text(reading.schema.to_yaml(tmp_path))
    assert gnnq.load_domain(path).fingerprint == reading.domain.fingerprint
    table = Path("docs/examples/bikes.csv").resolve()
    path.write_text(
        f"table: {table}\nconstraints: [Price, electric]\nbins: {{price: [1000]}}\n"
        f"synonyms: {{electric: {{no: [pedal only]}}}}"
    )
    domain = gnnq.load_domain(path)
    assert domain.slot("price_range").values == ("under 1000", "1000 or more")
    assert domain.synonyms == {"electric": {"no": ["pedal only"]}}


@pytest.mark.parametrize(
    ("ontology", "table", "extra"),
    [
        (
            "inns-rules.json",
            "inns-dbase.db",
            {"system_requestable": ["name", "area"], "type": "inn"},
        ),
        ("Inns.json", "Inns.db", {"system_requestable": ["area"], "key": "name"}),
        ("ontology_inns.json", "inns.csv", {"method": ["none"]}),
    ],
)
def test_ontologies_beside_their_tables(tmp_path, ontology, table, extra):
    import sqlite3

    frame = pd.DataFrame({"id": range(12), "name": NAMES, "area": AREAS, "phone": NAMES})
    frame.to_csv(tmp_path / table) if table.endswith("csv") else frame.to_sql(
        "inns", sqlite3.connect(tmp_path / table)
    )
    informable = {"area": ["south", "east", "South", "dontcare"], "name": NAMES[:3]}
    slots = {"informable": informable, "requestable": ["name", "area", "phone", "fax"]}
    (tmp_path / ontology).write_text(json.dumps(slots | extra))
    for name in (ontology, table):
        domain = gnnq.load_domain(tmp_path / name)
        assert (domain.constraints, domain.requestable) == (("area",), ("name", "area", "phone"))
        assert domain.slot("area").values == ("south", "east", "north")


def test_limits():
    with pytest.raises(gnnq.GnnqError, match="limit is 64"):
        load(**{f"slot {i}": AREAS for i in range(70)})
    with pytest.raises(gnnq.GnnqError, match="more than 128 columns"):
        load(**{f"slot {i}": AREAS for i in range(200)})
    with pytest.raises(gnnq.GnnqError, match="more than 1,000,000 rows"):
        gnnq.load_domain(pd.DataFrame({"a": np.zeros(1_000_001), "b": 1}))
    large = gnnq.load_domain(pd.DataFrame({"area": AREAS * 2000}))
    with pytest.raises(gnnq.GnnqError, match="flat vector"):
        gnnq.DialogueEnv(large)


def test_thousands_free_and_doubtful_numbers():
    domain = load(
        {"bins": {"fee": [1, 1000]}},
        fee=["free", "$900", "$1.2k", "TBA"] * 3,
        rate=["£5/day", "£9/week"] * 6,
    )
    assert [domain.record(row)["fee_range"] for row in range(4)] == [
        "under 1",
        "1 to 1000",
        "1000 or more",
        "not available",
    ]
    with pytest.raises(gnnq.GnnqError, match="decimal mark"):
        load(price=["900", *(f"{i}.500" for i in range(1, 12))])
    assert load(course=[f"CSE{100 + i}" for i in range(12)]).bins == {}


@pytest.mark.parametrize(
    "schema", [{"bins": {"aera": [3]}}, {"values": {"aera": ["x"]}}, {"details": ["aera"]}]
)
def test_a_typo_in_the_schema_is_an_error(schema):
    with pytest.raises(gnnq.GnnqError, match="Did you mean 'area'"):
        load(schema | {"constraints": ["area"]})


def test_a_dataframes_index_and_float32():
    domain = gnnq.load_domain(pd.DataFrame({"rating": np.float32([4.1, 3.2] * 6)}, index=NAMES))
    assert domain.record(0) == {"name": "place a", "rating": "4.1"}


@pytest.mark.parametrize(
    ("cells", "is_list"),
    [
        (["a, b", "b", "b, a", "c; a"] * 3, True),
        (['["a", "b"]', '["b"]', "[]", '["c", "a"]'] * 3, True),
        ([["a", "b"], ["b"], ["a", "c"]] * 4, True),
        (["Leeds, UK", "York, UK", "Lyon, France"] * 4, False),
        (["1,200", "3,400", "1,5"] * 4, False),
    ],
)
def test_a_column_of_lists_is_searched_by_its_members(cells, is_list):
    slot = load(tags=cells).slot("tags")
    assert (slot.values == ("a", "b", "c")) == bool(slot.members) == is_list
    assert not load({"lists": []}, tags=cells).slot("tags").members


def test_small_counts_stay_exact():
    memory = [f"{2**i} GB" for i in range(12)]
    domain = load(seats=range(2, 14), memory=memory, price=[f"${i}" for i in range(2, 14)])
    assert domain.constraints == ("area", "memory", "price_range", "seats")


def test_dates_are_compared_unless_their_order_is_in_doubt():
    sure, unsure = ([f"{day + i}/2/2027" for i in range(12)] for day in (9, 1))
    assert set(load(sure=sure, unsure=unsure).numbers) == {"sure"}


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"where": ["area"]}, "such as sold=no"),
        ({"where": ["area=mars"]}, "no row has"),
        ({"where": ["area<3"]}, "no number"),
        ({"where": ["aria=north"]}, "Did you mean 'area'"),
        ({"required": ["aria"]}, "Did you mean 'area'"),
    ],
)
def test_a_bad_where_or_required_is_named(schema, message):
    with pytest.raises(gnnq.GnnqError, match=message):
        load(schema)
