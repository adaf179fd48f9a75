"""Results files: CSVs that a sweep fills row by row, and that tell it what is left to do."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gnnq.errors import GnnqError
from gnnq.files import locked, write_files

RUN = ("recipe", "domain", "env", "seed", "dialogues")
MEASURES = ("success", "strict_success", "reward", "turns")
PROVENANCE = (
    "recipe_hash",
    "test_seed",
    "test_dialogues",
    "domain_fingerprint",
    "simulator_version",
)
COLUMNS = (*RUN, *MEASURES, *PROVENANCE, "cpu_seconds")


@dataclass(frozen=True)
class ResultsFile:
    """It has one row for each run and budget. Several processes may share it."""

    path: Path
    columns: tuple[str, ...] = COLUMNS

    def read(self) -> list[dict[str, str]]:
        """Without empty rows, or the repeated headings of files that were joined."""
        if not self.path.exists():
            return []
        with self.path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            reader = csv.DictReader(file)
            try:
                rows = [row for row in reader if any(row.values()) and row.get("seed") != "seed"]
            except csv.Error as error:
                raise GnnqError(f"{self.path} is not a results file: {error}.") from error
            is_ours = tuple(reader.fieldnames or self.columns) == self.columns
        if not is_ours or any(None in (*row, *row.values()) for row in rows):
            raise GnnqError(
                f"{self.path} is not a results file as gnnq wrote it: expected the comma-separated "
                f"columns {', '.join(self.columns)}. Choose another --out."
            )
        return rows

    def rows_for(self, identities: Sequence[dict[str, Any]]) -> list[dict[str, str] | None]:
        """The row that has all the values of each identity, if there is one."""
        names = (*RUN, *PROVENANCE)
        rows = {tuple(row[name] for name in names): row for row in self.read()}
        return [rows.get(tuple(str(each[name]) for name in names)) for each in identities]

    def add(self, new: list[dict[str, Any]]) -> None:
        """Put the rows in place of any for the same runs."""
        with locked(self.path):
            rows = {tuple(str(row[name]) for name in RUN): row for row in [*self.read(), *new]}
            order = sorted(rows, key=lambda run: (*run[:2], *(part.zfill(20) for part in run[2:])))
            write_files({self.path: to_csv(self.columns, (rows[run] for run in order))})


def to_csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
