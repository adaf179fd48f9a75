"""Reading the benchmark's domains exactly as PyDial does."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from gnnq.domain.domain import BENCHMARK, Domain


def read_benchmark(path: Path) -> Domain | None:
    """One of the three benchmark domains, untidied, from either of its files. Else None."""
    name = path.name.removesuffix("-rules.json").removesuffix("-dbase.db")
    if name not in BENCHMARK:
        return None
    try:
        rules = json.loads(path.with_name(f"{name}-rules.json").read_bytes())
        uri = f"{path.with_name(f'{name}-dbase.db').resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.row_factory = sqlite3.Row
            rows = database.execute(f"SELECT * FROM {name} ORDER BY rowid LIMIT 1000").fetchall()
        columns = {slot: [row[slot] for row in rows] for slot in rules["requestable"]}
        domain = Domain.from_columns(
            name, rules["type"], columns, rules["informable"], rules["system_requestable"]
        )
        return domain if domain.is_benchmark else None
    except (OSError, ValueError, LookupError, TypeError, sqlite3.Error):
        return None  # the general reader says what is wrong
