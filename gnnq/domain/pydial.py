"""The benchmark's domains: where they are kept, how to download them and how to read them."""

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import platformdirs

from gnnq.domain.domain import BENCHMARK, Domain
from gnnq.errors import GnnqError, first_line

SOURCES = tuple(
    f"https://raw.githubusercontent.com/{copy}/ontology/ontologies/"
    for copy in (
        "zxsted/Pydial/1cf89035b92e57c9626734ee2c99057ff77951c0",
        "haywoodsh/pydial/94e335cf6e43703cfcfd4ff8804fd58d35627d27",
        "lgessler/pydial/4e2bf4abaa79cb4d5479f6be74c5143e86e33459",
    )
)
CHECKSUMS = {
    "CamRestaurants-dbase.db": "52a7508b3d2f5c50104da66a228a18b1a1f9b2a542a59c461e82838ee597a777",
    "CamRestaurants-rules.json": "f38672c5425f5c54e713e476fa53ed560230bfbddd4ca909c03dcd782da76f66",
    "Laptops11-dbase.db": "ffb3dd676b06176d0255c337e3cd0cc70536769bbbac3454a42443e49d2d5f06",
    "Laptops11-rules.json": "ffaf9f508504b4306a731ada7c2047ce21a15393eedc829a1b5661f24dfa716d",
    "SFRestaurants-dbase.db": "a3fcad362801a19c03d06cff9378a7d6f9e2e19046bf775dd8276f341b470b0d",
    "SFRestaurants-rules.json": "ff6faf0ecffcbc5c2fb0baaa8dece19ae60cbcdd039c712b40ed5ad801c0d1b5",
}


def data_folder() -> Path:
    """Where domains are looked up by name: `$GNNQ_DATA`, else the user's cache."""
    chosen = os.environ.get("GNNQ_DATA")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("gnnq") / "domains"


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


def fetch(urls: Sequence[str]) -> Path:
    """Download the benchmark's six files, each from the first copy that has it unchanged."""
    import pooch

    folder = data_folder()
    for name, checksum in CHECKSUMS.items():
        path = folder / name
        if path.exists() and pooch.file_hash(str(path)) != checksum:
            raise GnnqError(f"{path} is not the benchmark's file. Move it away, then fetch again.")
        for url in urls:
            try:
                pooch.retrieve(f"{url.rstrip('/')}/{name}", checksum, fname=name, path=folder)
                break
            except (OSError, ValueError) as error:
                failure = first_line(error)
        else:
            raise GnnqError(
                f"Could not fetch {name}: {failure}. You can also set GNNQ_DATA to the "
                "folder ontology/ontologies of a copy of PyDial."
            )
    return folder
