"""A schema says what each column of a table is for. Ontology files are read as schemas."""

import dataclasses
import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml

from gnnq.domain.parameters import TransactionSchema
from gnnq.domain.tables import SUFFIXES, read_json, read_text
from gnnq.errors import GnnqError
from gnnq.files import MAX_SETTINGS_BYTES, validate

_AFFIXES = re.compile(r"^ontology[-_]|[-_.](rules|ontology|dbase|db|database)$")


@dataclass(frozen=True)
class Schema:
    """The settings of a domain's YAML file. What is left out is inferred from the table.

    Attributes:
        table: The table's path, relative to the YAML file.
        sheet: The sheet or table to read, if the file holds several.
        decimal: The decimal mark, if the table leaves it in doubt.
        kind: What an entity is called.
        name: The column that names the entity.
        constraints: The columns that users search by.
        details: The columns that users can only ask about. By default, all the others.
        bins: For a constraint that is a number or a time, the edges between its ranges.
        lists: The constraints whose cells are lists, such as tags.
        required: The constraints that are asked about before any offer.
        where: Wishes that always hold, such as `sold=no`. Other rows are left out.
        values: A slot's values, if users may name some that no row has.
        synonyms: Other ways to say a value, as `{slot: {value: [words]}}`.
        aliases: Other names for a slot, as `{slot: [words]}`.
        unique_names: Tell namesakes apart by extending their names.
        transactions: What the host can do for the user, by name. Without a table, it is a form.
        domains: In place of all the above, several domains by name: a file or a built-in one each.
        links: With `domains`, `{domain.slot: [the slots whose value it may take over]}`.
    """

    table: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    kind: str | None = None
    name: str | None = None
    constraints: list[str] | None = None
    details: list[str] | None = None
    bins: dict[str, list[str | float]] = field(default_factory=dict)
    lists: list[str] | None = None
    required: list[str] = field(default_factory=list)
    where: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    synonyms: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    unique_names: bool = True
    transactions: dict[str, TransactionSchema] = field(default_factory=dict)
    domains: dict[str, str] = field(default_factory=dict)
    links: dict[str, list[str]] = field(default_factory=dict)

    def to_yaml(self, folder: Path) -> str:
        """The text of a file in `folder`."""
        settings = {
            k: v
            for k, v in dataclasses.asdict(self).items()
            if v or (v == [] and k not in ("required", "where"))
        }
        settings.pop("unique_names", None)
        settings |= {} if self.unique_names else {"unique_names": False}
        if self.table:
            settings["table"] = Path(os.path.relpath(self.table, folder)).as_posix()
        text = yaml.safe_dump(
            settings, default_flow_style=None, sort_keys=False, allow_unicode=True
        )
        hints = {
            "synonyms": "# synonyms: {SLOT: {VALUE: [another way to say it]}}\n",
            "aliases": "# aliases: {SLOT: [another name for it]}\n",
        }
        unused = (hint for name, hint in hints.items() if name not in settings and self.table)
        return text + "".join(unused)


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text, so that `no`, `007` and `9:30` stay as typed."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("references (*name) are not supported")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [name.value for name, _ in node.value if isinstance(name.value, str)]
        for name, count in Counter(names).items():
            if count > 1:
                raise yaml.YAMLError(f"{name!r} is there twice")
        return super().construct_mapping(node, deep)


def settings_for(path: Path) -> tuple[dict[str, Any], bool]:
    """The settings of a YAML file, an ontology or a table, and whether an ontology gave them."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yaml(path), False
    if (ontology := _read_ontology(path)) is not None:
        return _from_ontology(ontology, path) | {"table": str(_table_beside(path))}, True
    for other in sorted(path.parent.glob("*.json")):
        is_partner = other != path and _stem(other) == _stem(path)
        if is_partner and (ontology := _read_ontology(other)) is not None:
            return _from_ontology(ontology, other) | {"table": str(path)}, True
    return {"table": str(path)}, False


def _read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise GnnqError(f"{path} is larger than the limit of {MAX_SETTINGS_BYTES:,} bytes.")
    try:
        data = yaml.load(read_text(path), _TextLoader)
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise GnnqError(f"Cannot read {path}: {' '.join(str(error).split())}") from error
    if isinstance(data, dict):
        data = {name.lower(): value for name, value in data.items() if value != ""}
    if isinstance(data, dict) and isinstance(listed := data.get("transactions"), dict):
        data["transactions"] = {name: each or {} for name, each in listed.items()}
    schema = validate(Schema, data, path)
    if (table := schema.table) is None:
        if schema.domains or schema.transactions:
            return data
        raise GnnqError(f"{path} does not say where the entities are. Add a line 'table: FILE'.")
    return data | {"table": str(path.parent / Path(table.replace("\\", "/")).expanduser())}


def _stem(path: Path) -> str:
    return _AFFIXES.sub("", path.stem.lower())


def domain_name(path: Path) -> str:
    return _AFFIXES.sub("", path.stem)


def _read_ontology(path: Path) -> dict[str, Any] | None:
    if path.suffix.lower() != ".json" or path.stat().st_size > MAX_SETTINGS_BYTES:
        return None
    data = read_json(path)
    return data if isinstance(data, dict) and "informable" in data else None


def _from_ontology(ontology: dict[str, Any], path: Path) -> dict[str, Any]:
    """PyDial and ADVISER list `system_requestable` slots. DSTC has `informable` alone."""
    informable = ontology["informable"]
    if not isinstance(informable, dict) or not all(
        isinstance(v, list) for v in informable.values()
    ):
        raise GnnqError(f"{path}: 'informable' should give each slot a list of values.")
    settings = {
        "kind": ontology.get("type"),
        "name": ontology.get("key"),
        "constraints": ontology.get("system_requestable") or list(informable),
        "details": ontology.get("requestable"),
        "values": {
            slot: [v if isinstance(v, str) else json.dumps(v) for v in values]
            for slot, values in informable.items()
        },
    }
    validate(Schema, settings, path)
    return settings


def _table_beside(path: Path) -> Path:
    """The table with the ontology's name, or else the only one in its folder."""
    tables = [
        p for p in sorted(path.parent.iterdir()) if p.suffix.lower() in SUFFIXES and p != path
    ]
    partners = [p for p in tables if _stem(p) == _stem(path)]
    if path.name.endswith("-rules.json"):
        partners = [p for p in partners if p.name.endswith("-dbase.db")] or partners
    else:
        partners = partners or tables
    if len(partners) != 1:
        found = f"found {', '.join(p.name for p in partners[:5])}" if partners else "found none"
        name = domain_name(path)
        raise GnnqError(
            f"{path} needs one table beside it, such as {name}-dbase.db or {name}.csv: {found}."
        )
    return partners[0]
