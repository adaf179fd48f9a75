"""`gnnq.load_domain`: a domain by name, from a file or from a DataFrame."""

import functools
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from gnnq.domain.domain import BENCHMARK, MAX_DOMAINS, Domain
from gnnq.domain.downloads import data_folder, multiwoz_table
from gnnq.domain.generated import generate_domain
from gnnq.domain.pydial import read_benchmark
from gnnq.errors import GnnqError, unknown
from gnnq.files import validate

if TYPE_CHECKING:
    from pandas import DataFrame

    from gnnq.domain.building import Reading

DomainLike: TypeAlias = Union[str, os.PathLike[str], Domain, "DataFrame"]

DEFAULT_DOMAIN = "demo-restaurants"
DEMOS = {path.stem: path for path in sorted((Path(__file__).parent / "demo").glob("demo-*.yaml"))}
MULTIWOZ = Path(__file__).parent / "multiwoz" / "MultiWOZ.yaml"


def load_domain(source: DomainLike = "demo-restaurants", **schema: Any) -> Domain:
    """Load a domain.

    Args:
        source: One of
            - "demo-restaurants", "demo-laptops" or "demo-city", which come with gnnq;
            - "MultiWOZ", whose tables are in the data folder;
            - the name of a PyDial domain in the data folder, such as "CamRestaurants";
            - "generated-0", "generated-1", ...: invented domains of many shapes;
            - a table (CSV, TSV, Excel, JSON, SQLite or a DataFrame), whose ontology is inferred;
            - an ontology file beside its table, or a YAML file from `gnnq domain check`;
            - a YAML file of a form, or of several domains.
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
    return read(source, **schema)[0]


def read(source: "Path | DataFrame", **schema: Any) -> tuple[Domain, list["Reading"]]:
    """The domain, and an account of each of its parts."""
    from gnnq.domain.building import read_domain
    from gnnq.domain.joining import join
    from gnnq.domain.schema import Schema, domain_name, settings_for

    settings = settings_for(source)[0] if _is_yaml(source) else {}  # type: ignore[arg-type]
    if "domains" not in settings or not isinstance(source, Path):
        reading = read_domain(source, **schema)
        return reading.domain, [reading]
    several = validate(Schema, settings | schema, source)
    if several != Schema(domains=several.domains, links=several.links):
        raise GnnqError(f"{source} lists domains, so its only other setting is links.")
    if len(several.domains) > MAX_DOMAINS:
        raise GnnqError(f"{source} has more than {MAX_DOMAINS} domains, which is the limit.")
    readings = {}
    for name, each in several.domains.items():
        beside = source.parent / Path(each.replace("\\", "/")).expanduser()
        path = locate(beside if beside.suffix or beside.exists() else each)
        own = settings_for(path)[0] if _is_yaml(path) else {}
        if "domains" in own:
            raise GnnqError(
                f"{source} lists {each}, which lists domains too. Files cannot nest or cycle."
            )
        is_fetched = path.parent == MULTIWOZ.parent and "table" in own
        table = {"table": str(multiwoz_table(Path(own["table"]).name))} if is_fetched else {}
        readings[name] = read_domain(path, **table)
    parts = {name: each.domain for name, each in readings.items()}
    return join(domain_name(source), parts, several.links, source), list(readings.values())


def _is_yaml(source: object) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in (".yaml", ".yml")


def locate(source: str | os.PathLike[str]) -> Path:
    """The file that a name or path stands for."""
    name, folder = str(source), data_folder()
    if name in DEMOS:
        return DEMOS[name]
    if name.casefold() == "multiwoz":
        return MULTIWOZ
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
        "domain",
        name,
        dict.fromkeys([*DEMOS, *BENCHMARK, "MultiWOZ", *present]),
        "A path works too.",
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
    return read(path)[0]
