"""The results file: a CSV with one row for each run and budget."""

import csv
import io
from pathlib import Path
from typing import Any

from filelock import FileLock

from gnnq.errors import GnnqError
from gnnq.files import write_files

RUN = ("recipe", "domain", "env", "seed", "dialogues")
MEASURES = ("success", "strict_success", "reward", "turns")
COLUMNS = (
    *RUN,
    *MEASURES,
    *("recipe_hash", "test_seed", "test_dialogues"),
    *("domain_fingerprint", "simulator_version", "cpu_seconds"),
)


def read_scores(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        reader = csv.DictReader(file)
        rows = list(reader)
    if tuple(reader.fieldnames or COLUMNS) != COLUMNS or any(
        None in (*row, *row.values()) for row in rows
    ):
        raise GnnqError(
            f"{path} is not a results file as gnnq benchmark wrote it. Choose another --out."
        )
    return rows


def add_scores(path: Path, new: list[dict[str, Any]]) -> None:
    """Put the rows in place of any for the same runs. Several processes may share the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        rows = {tuple(str(row[name]) for name in RUN): row for row in [*read_scores(path), *new]}
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(
            rows[run] for run in sorted(rows, key=lambda r: (*r[:2], *map(int, r[2:])))
        )
        write_files({path: text.getvalue().encode()})
