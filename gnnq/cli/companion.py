from pathlib import Path
from statistics import fmean
from typing import Any

from jsonargparse import ArgumentParser, Namespace

from gnnq.cli import options, sweeps

TEACHER, IDEAL = "R1 R2 R3", "dropout-dqn-32"  # the two losses are measured against these
METHODS = [
    *("plain-dqn", "dropout-dqn-1", IDEAL, "plain-a2c", "pretrained-a2c"),
    *("example-actions", "companion-one-pool", "companion"),
    *(TEACHER, "R1 R4 R2 R3", "R1* R2 R3", "R1* R4 R2 R3"),
]
ERROR_RATE = 0.48  # at which the teacher succeeds as often as in the paper


def add_arguments(parser: ArgumentParser) -> None:
    text = f"recipes and rule lists. {TEACHER} and {IDEAL} always run"
    parser.add_argument("--methods", nargs="+", default=METHODS, help=text)
    parser.add_argument("--domain", default="CamRestaurants", help=options.DOMAIN_HELP)
    parser.add_argument("--error-rate", type=float, default=ERROR_RATE, help="of the channel")
    parser.add_argument("--dialogues", type=int, default=10_000, help="in each run")
    parser.add_argument("--out", default="companion", help="a folder; finished runs are kept")
    sweeps.add_arguments(parser, seeds=5)


def run(args: Namespace) -> None:
    from gnnq.catalog.settings import teacher_of
    from gnnq.dialogue.typed_graph import graph_of
    from gnnq.domain import load_domain
    from gnnq.experiments import teaching
    from gnnq.experiments.scores import ResultsFile, to_csv
    from gnnq.experiments.teaching_figures import pooled_confusion, teaching_curves
    from gnnq.files import refuse_to_overwrite, write_files
    from gnnq.simulator.environments import Environment
    from gnnq.training.pictures import to_png

    domain, env = load_domain(args.domain), Environment(args.error_rate, masks=False)
    methods = list(map(teaching.load_method, args.methods))
    names = [each.name for each in methods]
    methods += [teaching.load_method(each) for each in (IDEAL, TEACHER) if each not in names]
    sweeps.check(args, [args.dialogues], methods, [domain])
    folder = Path(args.out)
    results = ResultsFile(folder / "runs.csv", teaching.RUN_COLUMNS)
    if not results.path.exists():
        refuse_to_overwrite(folder, "empty it")
    sizes = (args.dialogues,), args.test_dialogues
    jobs = [
        teaching.OnlineJob(method, domain, env, seed, *sizes, args.wandb)
        for method in methods
        for seed in dict.fromkeys(args.seeds)
    ]
    rows, failure = sweeps.complete(jobs, results, args)
    if failure:
        raise failure
    summary = teaching.summarise(rows, TEACHER, IDEAL)
    files = {
        "companion.csv": to_csv(teaching.SUMMARY_COLUMNS, summary),
        "curves.png": to_png(teaching_curves(rows, teaching.acceptable_rate(rows, TEACHER))),
    }
    if taught := [each for each in methods if teacher_of(each)]:
        last = taught[-1]
        own = [row for row in rows if row["recipe"] == last.name]
        actions = graph_of(domain, last.action_set).action_names
        files["confusion.png"] = to_png(pooled_confusion(own, actions))
    write_files({folder / name: content for name, content in files.items()})
    _show_means(f"Means over seeds, from {folder / 'companion.csv'}", summary)


def _show_means(title: str, summary: list[dict[str, Any]]) -> None:
    from gnnq.cli.display import show_table

    table = []
    for method in dict.fromkeys(row["method"] for row in summary):
        safety, efficiency, *rates = (
            fmean(row[name] for row in summary if row["method"] == method)
            for name in ("safety_loss", "efficiency_loss", "final_success", "test_success")
        )
        table.append(
            (method, f"{safety:.1f}", f"{efficiency / 1e4:.1f}", *(f"{rate:.3f}" for rate in rates))
        )
    show_table(
        title,
        ("method", "safety loss", "efficiency loss / 10^4", "final success", "alone, in a test"),
        table,
    )
