from pathlib import Path

import pandas as pd
import pytest

import gnnq
from gnnq.experiments.explain import attention
from gnnq.experiments.scores import COLUMNS, ResultsFile


def write(recipe, rewards, version="a"):
    rows = [
        dict.fromkeys(COLUMNS, 1)
        | {"recipe": recipe, "domain": "Laptops11", "env": env, "seed": seed, "dialogues": 4000}
        | {"reward": reward, "recipe_hash": version}
        for (env, seed), reward in rewards.items()
    ]
    ResultsFile(Path("scores.csv")).add(rows)


def test_means_intervals_and_differences_by_hand(cli):
    write("dqn", {(3, 0): 1, (3, 1): 2, (3, 2): 3})
    write("my_net", {(3, 0): 2, (3, 1): 4, (3, 2): 6, (4, 0): 0, (4, 1): 0})
    code, output, _ = cli("report scores.csv --alone --baseline dqn --out report")
    assert code == 0
    dqn, mine = (line for line in output.splitlines() if line.startswith(("| dqn", "| my")))
    assert "| 2.00 ± 2.48 |  | 61.1 / 4.30 |" in dqn  # t is 4.303 for three seeds
    assert "| 2 | 2 |" in mine  # the third seed lacks a task, so it is left out of the mean
    assert "| 1.50 ± 6.35 | +2.00 ± 2.48 (1 tasks) |" in mine
    assert r"my\_net & 2 & 2" in Path("report/report.tex").read_text()
    assert Path("report/curves.png").read_bytes().startswith(b"\x89PNG")
    assert "exists already" in cli("report --out report")[2]


def test_results_of_two_versions_are_not_mixed(cli):
    write("dqn", {(3, 0): 1})
    write("dqn", {(3, 1): 1}, version="b")
    assert "mix 2 versions of dqn" in cli("report scores.csv")[2]


def test_our_results_come_from_todays_recipes_and_simulator():
    from gnnq.experiments.jobs import recipe_hash
    from gnnq.experiments.summary import OUR_RESULTS
    from gnnq.simulator.environments import SIMULATOR_VERSION

    results = pd.read_csv(OUR_RESULTS / "scores.csv", dtype={"recipe_hash": str})
    assert set(results["simulator_version"]) == {SIMULATOR_VERSION}
    for recipe, rows in results.groupby("recipe"):
        assert set(rows["recipe_hash"].str[:8]) == {recipe_hash(gnnq.load_recipe(recipe))[:8]}


def test_a_plug_in_goes_from_a_recipe_to_the_report(cli):
    Path("gat.yaml").write_text(
        "base: gnn-m\nlayer: torch_geometric.nn.GATv2Conv\nearly_updates: 0"
    )
    sweep = "--domains demo-restaurants --envs 3 --seeds 0 --budgets 20 --workers 1"
    assert cli(f"benchmark --recipes gat.yaml {sweep}")[0] == 0
    output = cli("report scores.csv")[1]
    assert "| gat | 1 | 1 |" in output
    assert "| gnn-plus | 18 |" in output


def test_the_page_keeps_text_as_text(cli, briefly_trained):
    Path("t.csv").write_text(
        "name,area,food,pricerange\n" + "<script>,<b>,$x^$,a\n<i>,<u>,y,b\n" * 2
    )
    briefly_trained("gnn-a-c").save("policy")
    assert cli("explain policy --domain t.csv")[0] == 0
    page = Path("explain.html").read_text(encoding="utf-8")
    assert not any(tag in page for tag in ("<script", "<b>", "<u>", "<i>", "http"))
    assert "&lt;" in page
    assert page.count('alt="attention"') == page.count("<h2>Turn ") > 0
    assert 'alt="edges"' in page


def test_attention_is_a_distribution_over_the_other_nodes(briefly_trained):
    policy = briefly_trained("gnn-a")
    domain = gnnq.load_domain("demo-restaurants")
    shares = attention(policy, gnnq.sample_dialogues(policy, domain)[0].turns[-1], domain)
    assert shares.sum(-1) == pytest.approx(1, abs=1e-5)
    assert not shares.diagonal(axis1=1, axis2=2).any()


def test_the_files_of_shards_add_up_whether_listed_or_joined(cli):
    header, *rows = (Path(__file__).parents[1] / "format_1/scores.csv").read_text().splitlines(True)
    parts = {"a.csv": [header, *rows[:4]], "b.csv": [header, *rows[3:]]}
    for name, lines in (parts | {"both.csv": parts["a.csv"] + parts["b.csv"]}).items():
        Path(name).write_text("".join(lines))
    assert cli("report a.csv b.csv") == cli("report both.csv")
    assert cli("report a.csv b.csv")[1].count("| dqn | 1 | 2 |") == 3


def test_results_that_a_spreadsheet_saved(cli):
    text = (Path(__file__).parents[1] / "format_1/scores.csv").read_text()
    saved = text.replace(",", ";").replace(".", ",").replace("reward", " Reward")
    Path("clean.csv").write_text(text)
    Path("saved.csv").write_text(f"My runs\n\n{saved};;;\n", encoding="utf-16")
    Path("total.csv").write_text(text + "Total,,18,3,10800,5.2,5.2,,,,,,,,\n")
    assert cli("report saved.csv --alone") == cli("report clean.csv --alone")
    assert "in row 8, domain cannot be ''" in cli("report total.csv")[2]


def test_names_stay_text_in_markdown_and_latex(cli):
    write("[a]$b$&~~c~~<d|e>", {(3, 0): 1})
    assert r"| \[a\]\$b\$\&\~\~c\~\~\<d\|e\> |" in cli("report scores.csv --alone --out r")[1]
    latex = Path("r/report.tex").read_text()
    assert r"{[}a{]}\$b\$\&" in latex
    assert r"\textless{}d\textbar{}e\textgreater{}" in latex
