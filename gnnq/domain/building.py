"""From a table and its schema to a `Domain`, with an account of each choice."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gnnq.domain.columns import Column, text_of, tidy
from gnnq.domain.domain import Domain, Slot, check_size, key
from gnnq.domain.filters import rows_where
from gnnq.domain.lists import member_column, with_members
from gnnq.domain.names import unique_names
from gnnq.domain.numbers import Bins, Numbers, labels
from gnnq.domain.parameters import form, with_transactions
from gnnq.domain.roles import Roles
from gnnq.domain.schema import Schema, domain_name, settings_for
from gnnq.domain.spelling import BLANKS, NO, YES, category, slot_name
from gnnq.domain.tables import read_table
from gnnq.errors import GnnqError, unknown
from gnnq.files import validate


@dataclass(frozen=True)
class Reading:
    """A domain, the full schema that gives it, why each slot has its role, and other remarks."""

    domain: Domain
    schema: Schema
    reasons: dict[str, str]
    notes: list[str]


def read_domain(source: Path | pd.DataFrame, **changes: Any) -> Reading:
    if isinstance(source, pd.DataFrame):
        levels = [n for n in source.index.names if n is not None and n not in source.columns]
        frame = source.reset_index(levels) if levels else source
        if frame.index.name is None and frame.index.inferred_type == "string":
            frame = frame.reset_index(
                names="index" if "name" in frame else "name", allow_duplicates=True
            )
        return _build("table", frame, validate(Schema, changes, "The schema"), False)
    if not isinstance(source, Path):
        raise GnnqError(f"A domain is a name, a path or a DataFrame, not {type(source).__name__}.")
    settings, from_ontology = settings_for(source)
    schema = validate(Schema, settings | changes, source)
    if schema.links or schema.domains:
        raise GnnqError(f"{source} has domains or links, so it cannot have other settings.")
    if schema.table is None:
        return _form(domain_name(source), schema, source)
    frame = read_table(Path(schema.table or ""), schema.sheet)
    return _build(domain_name(source), frame, schema, from_ontology)


def _form(name: str, schema: Schema, source: Path) -> Reading:
    wording = Schema(kind=schema.kind, synonyms=schema.synonyms, aliases=schema.aliases)
    if dataclasses.replace(schema, transactions={}) != wording:
        raise GnnqError(f"{source} has settings for a table. Add a line 'table: FILE'.")
    domain = with_transactions(form(name, schema.kind or name), schema.transactions, source)
    return Reading(dataclasses.replace(domain, **_wording(domain, schema)), schema, {}, [])


def _build(name: str, frame: pd.DataFrame, schema: Schema, from_ontology: bool) -> Reading:
    source, kind = schema.table or "The DataFrame", schema.kind or _singular(name)
    is_chosen = None not in (schema.constraints, schema.details)  # then other columns do not count
    check_size(source, len(frame), 1 if is_chosen else max(1, frame.shape[1] - 1))
    columns, notes = tidy(frame, source)
    roles = Roles(columns, schema, frame.attrs.get("decimal", "."), source, from_ontology)
    if schema.where:
        kept = rows_where(schema.where, roles)
        notes.append(f"Left out {np.sum(~kept):,} rows that fail {', '.join(schema.where)}.")
        columns = {s: Column.of(c.words, c.codes[kept], c.has_lists) for s, c in columns.items()}
        columns = {slot: column for slot, column in columns.items() if column.present}
        roles = Roles(columns, schema, frame.attrs.get("decimal", "."), source, from_ontology)
    used = {slot: c for slot, c in columns.items() if slot in (*roles.constraints, *roles.details)}
    listed = {slot_name(slot): values for slot, values in schema.values.items()}

    unnamed = Column([""], np.zeros_like(columns[roles.constraints[0]].codes))
    named = columns.get(roles.name or "", unnamed)
    names, shared = unique_names(named, list(used.values()), kind)
    if not schema.unique_names:
        is_own = [key(word) not in ("", "none") for word in named.words]
        pairs = zip(named.codes.tolist(), names, strict=True)
        names, shared = [named.words[code] if is_own[code] else new for code, new in pairs], 0
    if shared:
        notes.append(f"{shared} rows share a name with another, so their names are extended.")
    cells, values, bins = {"name": names}, {"name": names}, {}
    searched, lists, comparable = {}, [], {}
    reasons = {"name": roles.reasons[roles.name or "name"]}
    if roles.name not in ("name", None):
        reasons["name"] = f"column {roles.name}: {reasons['name']}"

    for heading, column in used.items():
        slot = "other_name" if heading == "name" else heading
        reasons[slot] = roles.reasons[heading]
        if (found := roles.comparable(heading)) and not roles.is_list(heading):
            comparable[slot] = found
        if heading in roles.bins:  # the exact numbers stay, as a detail beside their ranges
            cells[slot], exact = column.cells(), slot
            slot = f"{slot}_band" if roles.has_own_ranges(heading) else f"{slot}_range"
            reasons[slot], reasons[exact] = reasons[exact], f"searched through {slot}"
            bins[slot], numbers = roles.bins[heading], roles.numbers(heading)
            assert numbers is not None
            comparable[slot] = comparable[exact] = numbers
            if len(strays := column.codes[np.isnan(numbers.cells) & (column.codes > 0)]):
                stray = column.words[strays[0]]
                notes.append(f"In {exact}, {stray!r} is no number, so its row has no {slot}.")
            column, values[slot] = _ranges(numbers, bins[slot]), labels(bins[slot])
        elif heading in roles.constraints and roles.is_list(heading):
            column, members = member_column(column)
            values[slot] = _values(slot, members, listed.get(heading, []), notes)
            lists.append(slot)
        elif heading in roles.constraints or heading in listed:
            column = column.as_category()
            values[slot] = _values(slot, column.values, listed.get(heading, []), notes)
        cells[slot] = column.cells()
        if heading in roles.constraints:
            searched[heading] = slot

    domain = Domain.from_columns(name, kind, cells, values, list(searched.values()), comparable)
    domain = dataclasses.replace(
        domain,
        slots=tuple(with_members(each) if each.name in lists else each for each in domain.slots),
        bins=bins,
        required=tuple(searched[roles.column(heading)] for heading in schema.required),
        name_column=roles.name or "name",
    )
    domain = with_transactions(domain, schema.transactions, source)
    domain = dataclasses.replace(domain, **_wording(domain, schema))
    return Reading(domain, roles.complete(kind), reasons, notes)


def _ranges(numbers: Numbers, bins: Bins) -> Column:
    places = 1 + np.searchsorted(bins.edges, numbers.cells, "right")
    return Column(["", *labels(bins)], np.where(np.isnan(numbers.cells), 0, places))


def _values(slot: str, present: list[str], listed: list[str], notes: list[str]) -> list[str]:
    """The listed values in their order, then the table's others in alphabetical order."""
    found = {key(value): value for value in sorted(present, key=key)}
    values, is_yes_no = {}, set(found) <= {"yes", "no"}
    for value in (category(text_of(each)) for each in listed):
        if is_yes_no and key(value) in YES | NO:
            value = "yes" if key(value) in YES else "no"
        if key(value) not in BLANKS:
            values[key(value)] = value
    if listed and (added := [value for each, value in found.items() if each not in values]):
        notes.append(f"Added to the values of {slot}, from the table: {', '.join(added[:8])}.")
    return list((values | found).values())


def _wording(domain: Domain, schema: Schema) -> dict[str, Any]:
    """The schema's synonyms and aliases, under the domain's own spellings."""

    def slot_of(heading: str) -> Slot:
        if key(slot_name(heading)) not in domain.places:
            raise unknown("slot among the synonyms or aliases:", heading, domain.places)
        return domain.slot(slot_name(heading))

    synonyms: dict[str, dict[str, list[str]]] = {}
    for heading, words in schema.synonyms.items():
        slot = slot_of(heading)
        for value, others in words.items():
            if key(value) not in slot.codes:
                raise unknown(f"value of {slot.name} among the synonyms:", value, slot.values)
            synonyms.setdefault(slot.name, {})[slot.words[slot.codes[key(value)]]] = others
    aliases = {slot_of(heading).name: words for heading, words in schema.aliases.items()}
    return {"synonyms": synonyms, "aliases": aliases}


def _singular(name: str) -> str:
    """What to call an entity, going by the file's name: "restaurant" for `my-restaurants.csv`."""
    plural = re.fullmatch(r"(?:.*_)?([a-z]{3,})(?<![su])(?<!ie|xe)(?<![cs]he)s", slot_name(name))
    return plural[1] if plural else "item"
