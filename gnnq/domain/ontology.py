"""Read PyDial's `NAME-rules.json` with its `NAME-dbase.db`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from gnnq.domain.domain import Domain


def read_pydial(rules: Path, database: Path) -> Domain:
    name = rules.name.removesuffix("-rules.json")
    o = json.loads(rules.read_bytes())
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as db:
        rows = db.execute(f"select {','.join(o['requestable'])} from {name} order by rowid").fetchall()
    columns = dict(zip(o["requestable"], zip(*rows)))
    return Domain.from_columns(name, o["type"], columns, o["informable"], o["system_requestable"])
