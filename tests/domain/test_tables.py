"""One table, saved in many ways, gives one domain."""

import datetime
import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gnnq

FRAME = pd.DataFrame(
    {
        "Name": ["Café Zoë", 'The "Best", Ever', "A=B (new)", "Dough; Re", "Eclair", "Flan"],
        "Part of Town": ["north", "south", "north", "south", "north", "south"],
        "Stars": [4, 4, 3, 3, 4, 3],
        "Wifi": ["yes", "no", "no", "yes", "yes", "no"],
        "Postcode": ["01234", "00501", "10001", "02139", "", "90210"],
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, _, BODY = CSV.partition("\n")


def records(domain):
    return domain.constraints, [domain.record(row) for row in range(len(domain))]


EXPECTED = records(gnnq.load_domain(FRAME))


def test_what_is_inferred():
    assert EXPECTED[0] == ("part_of_town", "stars", "wifi")
    first = {
        "name": "Café Zoë",
        "part_of_town": "north",
        "stars": "4",
        "wifi": "yes",
        "postcode": "01234",
    }
    assert EXPECTED[1][0] == first
    assert EXPECTED[1][4]["postcode"] == "not available"


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n").encode("cp1252"),
        CSV.replace("\n", "\r").encode(),
        FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
        FRAME.to_csv(index=False, sep=";").encode(),
        ("sep=;\n" + FRAME.to_csv(index=False, sep=";")).encode(),
        FRAME.to_csv(index=False, sep="|", quoting=1).encode(),
        FRAME.to_csv().encode(),
        f"Our cafés, spring list\n\n{CSV}".encode(),
        f"Our cafés,,,,\n,,,,\n{CSV},,,,\n\nSource: the town hall,,,,\n".encode(),
        f"{CSV}Total,,21,,\n".encode(),
        f"{HEADER.upper()}\n\n{BODY}{HEADER}\n".encode(),
        CSV.replace("\n", ",,\n").encode(),
        f"{HEADER}\n,,(of five),,\n{BODY}".encode(),
        CSV.replace("Flan,south", "Flan,\uff53outh.").encode(),
        CSV.replace(",north,", ", north ,").replace(",4,", ",4.0,").encode(),
        CSV.replace("Eclair,north", "Eclair,NORTH")
        .replace("yes", "TRUE")
        .replace(",no,", ",N,")
        .encode(),
        CSV.replace(",\n", ",?\n").encode(),
    ],
)
def test_ways_of_saving_text(tmp_path, content):
    (tmp_path / "cafes.CSV").write_bytes(content)
    assert records(gnnq.load_domain(tmp_path / "cafes.CSV")) == EXPECTED


def test_other_formats(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Read me first"]]).to_excel(
            book, sheet_name="notes", header=False, index=False
        )
        FRAME.to_excel(book, sheet_name="cafes", index=False, startrow=2, startcol=1)
        book.sheets["cafes"]["A1"] = "Our cafés"
    FRAME.astype({"Stars": float}).to_json(tmp_path / "b.json", orient="records")
    FRAME.to_json(tmp_path / "c.jsonl", orient="records", lines=True)
    (tmp_path / "d.json").write_text(
        json.dumps({"count": 6, "cafes": FRAME.to_dict("records")}, indent=1)
    )
    with closing(sqlite3.connect(tmp_path / "e #1?.sqlite")) as database:
        FRAME.to_sql("my cafes", database, index=False)
    for source in [
        *tmp_path.iterdir(),
        FRAME.set_index("Name"),
        FRAME.convert_dtypes(),
        FRAME.astype("category"),
    ]:
        assert records(gnnq.load_domain(source)) == EXPECTED, source


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        FRAME[:4].to_excel(book, sheet_name="old", index=False)
        FRAME.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(gnnq.GnnqError, match="several tables: old, new"):
        gnnq.load_domain(tmp_path / "book.xlsx")
    assert records(gnnq.load_domain(tmp_path / "book.xlsx", sheet="new")) == EXPECTED


def test_a_workbooks_times_and_booleans(tmp_path):
    times = [datetime.time(6 + hour, 15) for hour in range(12)]
    pd.DataFrame(
        {"name": list("abcdefghijkl"), "leaves": times, "direct": [True, False] * 6}
    ).to_excel(tmp_path / "t.xlsx")
    domain = gnnq.load_domain(tmp_path / "t.xlsx")
    assert domain.constraints == ("direct", "leaves_range")
    assert domain.record(0)["leaves_range"] == "before 09:00"
    assert domain.record(0)["direct"] == "yes"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", HEADER, "no rows"),
        ("a.csv", "name\na\nb\n", "one column"),
        ("a.csv", BODY, "looks like data"),
        ("a.csv", CSV + "Gateau, the second,north,4,yes,1\n", "row 8 has more cells"),
        ("a.csv", CSV + '"Gateau,north,4,yes,1\n', "Check the quotes"),
        ("a.csv", CSV.replace("Wifi", "STARS"), "two columns called 'stars'"),
        ("a.csv", "name,phone\na,1\nb,2\n", "no column to search by"),
        (
            "a.csv",
            "name;price\n" + "".join(f"n{i};{i}.299\n" for i in range(1, 12)),
            "decimal mark",
        ),
        ("a.json", '[{"name": ', "not valid JSON"),
        ("a.json", "[1, 2]", "list of records"),
        ("a.xlsx", CSV, "Cannot read"),
        ("a.db", CSV * 9, "Cannot read"),
        ("a.pdf", CSV, "Save it as CSV"),
        ("a.yaml", "table: missing.csv", "missing.csv"),
        ("a.yaml", "tabel: a.csv", "Did you mean 'table'"),
        ("a-rules.json", '{"informable": {}}', "a-dbase.db"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(gnnq.GnnqError, match=message) as error:
        gnnq.load_domain(tmp_path / name)
    assert "\n" not in str(error.value)


@settings(max_examples=300)
@given(st.data(), st.sampled_from([("csv", CSV), ("json", FRAME.to_json(orient="records"))]))
def test_a_mangled_file_is_read_or_refused(tmp_path_factory, data, sample):
    suffix, content = sample[0], bytearray(sample[1].encode())
    for _ in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(content)))
        pieces = st.sampled_from(
            [b",", b'"', b"\n", b";", b"\t", b"[", b"{}", b"_", b"1e999"]
        ) | st.binary(max_size=3)
        content[at : at + data.draw(st.integers(0, 40))] = data.draw(pieces)
    path = tmp_path_factory.getbasetemp() / f"mangled.{suffix}"
    path.write_bytes(content)
    try:
        domain = gnnq.load_domain(path)
    except gnnq.GnnqError:
        return
    assert gnnq.evaluate("heuristic", domain, dialogues=5).turns >= 1


def test_symbols_in_utf_8(tmp_path):
    (tmp_path / "t.csv").write_text("name,parking\nA,✓\nB,10 €\nC,✓\nD,10 €\n", encoding="utf-8")
    assert gnnq.load_domain(tmp_path / "t.csv").slot("parking").values == ("10 €", "✓")


def test_merged_cells_count_for_each_row(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.sort_values("Part of Town").set_index(["Part of Town", "Name"]).to_excel(book)
        assert book.sheets["Sheet1"].merged_cells.ranges
    assert sorted(
        records(gnnq.load_domain(tmp_path / "t.xlsx"))[1], key=lambda r: r["name"]
    ) == sorted(EXPECTED[1], key=lambda r: r["name"])
