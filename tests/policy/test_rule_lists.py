import pytest

import gnnq


@pytest.mark.parametrize(
    ("rules", "action"),
    [
        ("R1,R2,R3", "confirm_pricerange"),
        ("R1, R4, R2, R3", "confirm_pricerange"),
        ("r1* r2 r3", "offer_1"),
        ("R1*,R4,R2,R3", "request_area"),
    ],
)
def test_figure_1_of_the_supplement(rules, action):
    domain = gnnq.load_domain()
    area, food, price = (domain.slot(name).values for name in ("area", "food", "pricerange"))
    heard = {
        f'inform(pricerange="{price[0]}")': 0.5,
        f'inform(pricerange="{price[1]}")': 0.2,
        **{f'inform(area="{v}")': p for v, p in zip(area, (0.09, 0.04, 0.01), strict=False)},
        **{f'inform(food="{v}")': p for v, p in zip(food, (0.08, 0.02), strict=False)},
        "null()": 0.06,
    }
    dialogue = gnnq.load(rules).start(domain)
    assert dialogue.respond(list(heard.items())).action == action
    assert sum(dialogue.belief["area"].values()) == pytest.approx(0.14)


def test_r3_asks_for_each_slot_as_the_seed_says():
    def first(seed):
        return gnnq.load("R3").start(seed=seed).respond("hello()").action

    actions = [first(seed) for seed in range(30)]
    assert set(actions) == {"request_area", "request_food", "request_pricerange"}
    assert actions == [first(seed) for seed in range(30)]


def test_functions_and_policies_take_turns():
    def food_first(now):
        return None if now.belief["food"] else "request_food"

    dialogue = gnnq.RuleList(lambda _: "restart", [food_first, "heuristic"]).start()
    assert dialogue.respond("inform(area=north,pricerange=cheap)").action == "request_food"
    assert dialogue.respond("inform(food=thai)").action == "inform"


def test_a_policy_advises_what_it_would_do():
    listed, alone = (
        gnnq.evaluate(each, dialogues=300)
        for each in (gnnq.RuleList(gnnq.load("heuristic")), "heuristic")
    )
    assert listed.reward == alone.reward


def test_mistakes():
    with pytest.raises(gnnq.GnnqError, match="Unknown rule 'R7'"):
        gnnq.load("R1,R7")
    with pytest.raises(gnnq.GnnqError, match="mix the action sets"):
        gnnq.RuleList("R1", gnnq.load("heuristic"))
    dialogue = gnnq.RuleList(lambda _: "request food").start()
    with pytest.raises(gnnq.GnnqError, match="Did you mean 'request_food'"):
        dialogue.respond("inform(area=north)")
    assert dialogue.belief["area"] == {}
