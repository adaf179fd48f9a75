from statistics import fmean

from jsonargparse import ArgumentParser, Namespace

from gnnq.catalog import shipped
from gnnq.catalog.policies import RECORD_FILE, list_pretrained
from gnnq.cli.display import show_table
from gnnq.errors import unknown
from gnnq.files import read_settings


def add_arguments(parser: ArgumentParser) -> None:
    text = "a wildcard such as '*.Laptops11', or a name to see its model card"
    parser.add_argument("pattern", nargs="?", default="*", help=text)


def run(args: Namespace) -> None:
    names = list_pretrained(args.pattern)
    if not names:
        raise unknown("policy", args.pattern, list_pretrained())
    if args.pattern in names:
        print((shipped("zoo") / args.pattern / "README.md").read_text(encoding="utf-8"))
        return
    rows = []
    for name in names:
        record = read_settings(shipped("zoo") / name / RECORD_FILE)
        success, strict, reward = (
            fmean(score[measure] for score in record["scores"])
            for measure in ("success", "strict_success", "reward")
        )
        budget, tasks = f"{record['dialogues']:,}", len(record["scores"])
        rows.append((name, budget, tasks, f"{success:.1%}", f"{strict:.1%}", f"{reward:.2f}"))
    headings = ("policy", "dialogues", "tasks", "success", "strict", "reward")
    show_table(
        "Means over each policy's benchmark tasks. 'gnnq zoo NAME' shows its card.", headings, rows
    )
