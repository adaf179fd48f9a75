import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnq import Act, GnnqError, Item
from gnnq.dialogue.notation import parse


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("inform()", []),
        (
            " Inform ( food = thai , area='north east' ) ",
            [("food", "thai"), ("area", "north east")],
        ),
        ('inform(name!="a, (b) = \\"c\\"")', [("name", 'a, (b) = "c"', True)]),
        ("inform(=dontcare)", [("", "dontcare")]),
        ("inform(name=jo's place,phone)", [("name", "jo's place"), ("phone",)]),
        ('inform(frame size="")', [("frame size", "")]),
    ],
)
def test_parsing(text, items):
    assert parse(text) == Act("inform", tuple(Item(*item) for item in items))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "inform",
        "inform(food=thai",
        'inform(food="thai)',
        "inform(food=)",
        "inform(,)",
        "a(b=c=d)",
    ],
)
def test_malformed_acts(text):
    with pytest.raises(GnnqError, match="Malformed act"):
        parse(text)


@given(
    st.lists(st.builds(Item, st.from_regex(r"[a-z_]+", fullmatch=True), st.text(), st.booleans()))
)
def test_any_value_survives_writing_and_reading(items):
    act = Act("inform", tuple(items))
    assert parse(str(act)) == act


@settings(max_examples=500)
@given(st.text("ab =!,\"'()\\\n"))
def test_any_text_is_read_or_refused(body):
    try:
        act = parse(f"inform({body})")
    except GnnqError:
        return
    assert parse(str(act)) == act
