"""Tables for the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gnnq.cli import printable

if TYPE_CHECKING:
    from gnnq.evaluation import Result


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(printable(title))
    table = Table(*(Column(each, overflow="fold") for each in headings), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def show_results(results: Sequence["Result"]) -> None:
    first = results[0]
    env = f"Env. {first.env}" if first.env else "custom environment"
    rows = (
        (
            each.policy,
            f"{each.success:.1%} ± {100 * each.success_se:.1f}",
            f"{each.strict_success:.1%}",
            f"{each.reward:.2f} ± {each.reward_se:.2f}",
            f"{each.turns:.2f}",
        )
        for each in results
    )
    title = f"{first.domain}, {env}, {first.dialogues:,} test dialogues (± one standard error)"
    show_table(title, ("policy", "success", "strict", "reward", "turns"), rows)
