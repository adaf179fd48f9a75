"""`gnnq.load_domain`: a domain by name, from a file or from a DataFrame."""

import functools
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from gnnq.domain.domain import BENCHMARK, Domain
from gnnq.domain.generated import generate_domain
from gnnq.domain.pydial import data_folder, read_benchmark
from gnnq.errors import GnnqError, unknown

if TYPE_CHECKING:
    from pandas import DataFrame

DomainLike: TypeAlias = Union[str, os.PathLike[str], Domain, "DataFrame"]

DEFAULT_DOMAIN = "demo-restaurants"
DEMOS = {path.stem: path for path in sorted((Path(__file__).parent / "demo").glob("*.yaml"))}


def load_domain(source: DomainLike = "demo-restaurants", **schema: Any) -> Domain:
    """Load a domain.

    Args:
        source: One of
            - "demo-restaurants" or "demo-laptops", which come with gnnq;
            - the name of a PyDial domain in the data folder, such as "CamRestaurants";
            - "generated-0", "generated-1", ...: invented domains of many shapes;
            - a table (CSV, TSV, Excel, JSON, SQLite or a DataFrame), whose ontology is inferred;
            - an ontology file beside its table, or a YAML file from `gnnq domain check`.
        schema: For a table, any setting of that YAML file, such as `constraints=["area", "food"]`.
    """
    if isinstance(source, Domain):
        return source
    if isinstance(source, str) and re.fullmatch(r"generated-\d+", source):
        return generate_domain(int(source.removeprefix("generated-")))
    if isinstance(source, str | os.PathLike):
        source = locate(source)
        if not schema and (domain := _shipped(source, _stamp(source))) is not None:
            return domain
    from gnnq.domain.building import read_domain

    return read_domain(source, **schema).domain


def locate(source: str | os.PathLike[str]) -> Path:
    """The file that a name or path stands for."""
    name, folder = str(source), data_folder()
    if name in DEMOS:
        return DEMOS[name]
    for path in (Path(source).expanduser(), folder / f"{name}-rules.json"):
        if path.is_file():
            if name in BENCHMARK and _shipped(path, _stamp(path)) is None:
                raise GnnqError(
                    f"The files of {name} in {folder} are not the benchmark's. Move them away and "
                    "run 'gnnq data fetch', or load them by their path."
                )
            return path
    if name in BENCHMARK:
        raise GnnqError(
            f"{name} is not in {folder}. Run 'gnnq data fetch', or set GNNQ_DATA to a folder with "
            f"{name}-rules.json and {name}-dbase.db."
        )
    if Path(name).is_dir():
        raise GnnqError(f"{name} is a folder. Name the table or the ontology file in it.")
    if Path(name).suffix or os.sep in name:
        raise GnnqError(f"There is no file {name}.")
    present = [path.name.removesuffix("-rules.json") for path in folder.glob("*-rules.json")]
    raise unknown(
        "domain", name, dict.fromkeys([*DEMOS, *BENCHMARK, *present]), "A path works too."
    )


def _stamp(path: Path) -> tuple[tuple[str, int, int], ...]:
    """What changes when the file or its partner does."""
    stem = path.name.removesuffix("-rules.json").removesuffix("-dbase.db")
    pair = [path.with_name(stem + end) for end in ("-rules.json", "-dbase.db")]
    return tuple(
        (str(p.resolve()), p.stat().st_mtime_ns, p.stat().st_size) for p in pair if p.exists()
    )


@functools.lru_cache(maxsize=16)
def _shipped(path: Path, stamp: object) -> Domain | None:
    """A demo or benchmark domain, read once. None if the file is anything else."""
    if path not in DEMOS.values():
        return read_benchmark(path)
    from gnnq.domain.building import read_domain

    return read_domain(path).domain
