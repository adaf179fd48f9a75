"""From a table and what is known of its schema to a `Domain`, with an account of each choice."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gnnq.domain.columns import BLANKS, NO, YES, Column, category, slot_name, text_of, tidy
from gnnq.domain.domain import MAX_CONSTRAINTS, MAX_INFORMABLE, Bins, Domain, check_size, key
from gnnq.domain.inference import MOST_UNBINNED, Numbers, find_name, judge, read_numbers
from gnnq.domain.numbers import amount, labels, minutes, propose_edges, show
from gnnq.domain.schema import Schema, domain_name, settings_for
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
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        frame = source.reset_index(named) if named else source
        return _Builder("table", "The DataFrame", frame, validate(Schema, changes, "schema"), False).build()
    if not isinstance(source, Path):
        raise GnnqError(f"A domain is a name, a path or a DataFrame, not {type(source).__name__}.")
    settings, from_ontology = settings_for(source)
    schema = validate(Schema, settings | changes, source)
    frame = read_table(Path(schema.table or ""), schema.sheet)
    return _Builder(domain_name(source), str(schema.table), frame, schema, from_ontology).build()


class _Builder:
    def __init__(self, name: str, source: str, frame: pd.DataFrame, schema: Schema, from_ontology: bool) -> None:
        chosen = schema.details is not None and schema.constraints is not None
        check_size(source, len(frame), 1 if chosen else max(1, frame.shape[1] - 2))
        table = tidy(frame, source)
        self.name, self.source, self.schema, self.from_ontology = name, source, schema, from_ontology
        self.columns, self.notes = table.columns, table.notes
        self.decimal = schema.decimal or frame.attrs.get("decimal", ".")
        self.kind = schema.kind or _singular(name)
        self.reasons: dict[str, str] = {}
        self.numbers: dict[str, Numbers | None] = {}
        self.told = "the ontology says so" if from_ontology else "the schema says so"

    def build(self) -> Reading:
        named_by = self._choose_name()
        constraints = self._choose_constraints(named_by)
        details = self._choose_details(named_by, constraints)
        listed = {self._column(slot, lenient=True): values for slot, values in self.schema.values.items()}
        columns, informable, bins = {}, {}, {}
        for slot in (each for each in self.columns if each in constraints or each in details):
            own_name = "other_name" if slot == "name" else slot
            if slot in constraints and (ranges := self._bins(slot)):
                columns[own_name], own_name = self.columns[slot].cells(), self._range_name(slot)
                columns[own_name], informable[own_name] = self._ranges(slot, ranges), labels(ranges)
                bins[own_name] = ranges
                self.reasons[own_name], self.reasons[slot] = self.reasons[slot], f"the exact {own_name}"
            elif slot in constraints or (slot in listed and len(informable) < MAX_INFORMABLE - 1):
                columns[own_name], informable[own_name] = self._categories(slot, listed.get(slot))
            else:
                columns[own_name] = self.columns[slot].cells()
        searched = ["other_name" if s == "name" else s for s in constraints if s not in {b.source for b in bins.values()}]
        names = self._names(named_by, constraints + details)
        domain = Domain.from_columns(
            self.name, self.kind, {"name": names} | columns, {"name": names} | informable, [*searched, *bins]
        )
        schema = dataclasses.replace(
            self.schema,
            kind=self.kind,
            name=named_by,
            constraints=constraints,
            details=details,
            bins={b.source: [show(e, True) if b.is_time else e for e in b.edges] for b in bins.values()},
            values={slot: values for slot, values in listed.items() if slot in informable},
        )
        domain = dataclasses.replace(domain, bins=bins)
        return Reading(self._with_wording(domain), schema, self.reasons, self.notes)

    def _column(self, heading: str, lenient: bool = False) -> str:
        name = slot_name(heading)
        if name not in self.columns and not lenient:
            raise GnnqError(f"{self.source}: {unknown('or empty column', heading, self.columns)}")
        return name

    def _choose_name(self) -> str | None:
        if self.schema.name is not None:
            named_by, reason = self._column(self.schema.name), self.told
        else:
            searched = set(map(slot_name, self.schema.constraints or ())) - {"name"}
            named_by, reason = find_name({n: c for n, c in self.columns.items() if n not in searched})  # type: ignore[assignment]
        self.reasons["name"] = reason if named_by in ("name", None) else f"column {named_by}: {reason}"
        return named_by

    def _choose_constraints(self, named_by: str | None) -> list[str]:
        others = [slot for slot in self.columns if slot != named_by]
        if self.schema.constraints is not None:
            wanted = [slot for slot in self.schema.constraints if slot_name(slot) != (named_by or "name")]
            chosen = list(dict.fromkeys(map(self._column, wanted)))
            self.reasons |= dict.fromkeys(others, self.told)
        else:
            chosen = []
            for slot in others:
                column = self.columns[slot]
                column = column.as_category() if len(column.values) < 50 else column
                is_searched, self.reasons[slot] = judge(slot, column, False)
                could_bin = judge(slot, column, True)[0] and self._range_name(slot, check=False) is not None
                if could_bin and self._numbers(slot) and (not is_searched or self._has_many(slot)):
                    is_searched, self.reasons[slot] = judge(slot, column, True)
                is_told = slot in map(slot_name, self.schema.details or ())
                if (is_searched and not is_told) or slot in map(slot_name, self.schema.bins):
                    chosen.append(slot)
        if not chosen:
            raise GnnqError(
                f"{self.source} has no column to search by, such as one whose values recur. Name some "
                "with 'gnnq domain check FILE --constraints COLUMN ...', or with constraints= in Python."
            )
        if len(chosen) > MAX_CONSTRAINTS:
            raise GnnqError(
                f"{self.source} has {len(chosen)} columns to search by, and the limit is "
                f"{MAX_CONSTRAINTS}. Choose some with 'gnnq domain check FILE --constraints COLUMN ...'."
            )
        return chosen

    def _choose_details(self, named_by: str | None, constraints: list[str]) -> list[str]:
        wanted: Iterable[str] = self.columns
        if self.schema.details is not None:
            wanted = [self._column(slot, lenient=self.from_ontology) for slot in self.schema.details]
            absent = [slot for slot in wanted if slot not in self.columns and slot != "name"]
            self.notes += [f"The ontology's slot {slot} has no data, and is left out." for slot in absent]
        return [s for s in dict.fromkeys(wanted) if s in self.columns and s not in (named_by, *constraints)]

    # Numbers

    def _numbers(self, slot: str) -> Numbers | None:
        if slot not in self.numbers:
            self.numbers[slot] = read_numbers(slot, self.columns[slot], self.decimal, self.source)
        return self.numbers[slot]

    def _has_many(self, slot: str) -> bool:
        numbers = self._numbers(slot)
        return numbers is not None and len(np.unique(numbers.cells[~np.isnan(numbers.cells)])) > MOST_UNBINNED

    def _range_name(self, slot: str, check: bool = True) -> Any:
        if not {f"{slot}_range", f"{slot}range"} & set(self.columns):
            return f"{slot}_range"
        return f"{slot}_band" if check else None

    def _bins(self, slot: str) -> Bins | None:
        given = {self._column(name): edges for name, edges in self.schema.bins.items()}.get(slot)
        is_inferred = self.schema.constraints is None
        if given == [] or (given is None and (self.from_ontology or len(self.columns[slot].values) < 2)):
            return None
        numbers = self._numbers(slot)
        if given is None:
            is_range = self.reasons[slot].endswith("by range") if is_inferred else self._has_many(slot)
            return Bins(slot, propose_edges(numbers.cells, numbers.is_time), numbers.is_time) if numbers and is_range else None
        if numbers is None:
            raise GnnqError(f"{self.source}: column {slot!r} has bins, but not all its cells are numbers of one unit.")
        edges = [minutes(str(e)) if numbers.is_time else (amount(text_of(e)) or [None])[0] for e in given]
        if None in edges:
            example = "['09:00', '17:30']" if numbers.is_time else "[400, 800]"
            raise GnnqError(f"The bins of {slot!r} should be a list of edges, such as {example}.")
        return Bins(slot, tuple(sorted({float(e) for e in edges if e is not None})), numbers.is_time)

    def _ranges(self, slot: str, bins: Bins) -> list[str]:
        numbers = self._numbers(slot)
        assert numbers is not None
        codes = np.where(np.isnan(numbers.cells), 0, 1 + np.searchsorted(bins.edges, numbers.cells, "right"))
        return Column(["", *labels(bins)], codes).cells()

    # Values and names

    def _categories(self, slot: str, listed: list[str] | None) -> tuple[list[str], list[str]]:
        """The slot's cells and values: the listed ones in their order, then the table's."""
        column = self.columns[slot].as_category()
        found = {key(value): value for value in sorted(column.values, key=key)}
        values = {}
        for value in (category(text_of(each)) for each in listed or ()):
            if set(found) <= {"yes", "no"} and key(value) in YES | NO:
                value = "yes" if key(value) in YES else "no"
            if key(value) not in BLANKS:
                values[key(value)] = found.get(key(value), value)
        if listed and (added := [value for each, value in found.items() if each not in values]):
            self.notes.append(f"Added to the values of {slot}, from the table: {', '.join(added[:8])}.")
        return column.cells(), list((values | found).values())

    def _names(self, named_by: str | None, others: list[str]) -> list[str]:
        """A name of its own for each row. Namesakes are told apart by a column, else by number."""
        rows = len(next(iter(self.columns.values())).codes)
        column = self.columns[named_by] if named_by else Column([""], np.zeros(rows, np.intp))
        names = np.array(column.words, object)[column.codes]
        shared = (np.bincount(column.codes)[column.codes] > 1) & (column.codes > 0)
        if shared.any():
            short = [self.columns[s] for s in others if max(map(len, self.columns[s].words)) <= 60]
            pairs = [len(np.unique(column.codes[shared] * rows + c.codes[shared])) for c in short]
            if short and max(pairs) > len(np.unique(column.codes[shared])):
                best = short[int(np.argmax(pairs))]
                endings = np.array(["", *(f" ({word})" for word in best.values)], object)
                names[shared] += endings[best.codes[shared]]
            self.notes.append(f"{shared.sum()} rows share a name with another, so their names are extended.")
        unique, counts = [], {"none": 1}  # name=none means that nothing was found
        for row, name in enumerate(names.tolist(), 1):
            name = base = name or f"{self.kind} {row}"
            while key(name) in counts:
                counts[key(base)] += 1
                name = f"{base} ({counts[key(base)]})"
            counts[key(name)] = 1
            unique.append(name)
        return unique

    def _with_wording(self, domain: Domain) -> Domain:
        def slot_of(heading: str) -> str:
            if key(slot_name(heading)) not in domain.places:
                raise unknown("slot among the synonyms or aliases:", heading, domain.requestable)
            return domain.slot(slot_name(heading)).name

        synonyms: dict[str, dict[str, list[str]]] = {}
        for heading, words in self.schema.synonyms.items():
            slot = domain.slot(slot_of(heading))
            for value, others in words.items():
                if key(value) not in slot.codes:
                    raise unknown(f"value of {slot.name} among the synonyms:", value, slot.values)
                synonyms.setdefault(slot.name, {})[slot.words[slot.codes[key(value)]]] = others
        aliases = {slot_of(heading): words for heading, words in self.schema.aliases.items()}
        return dataclasses.replace(domain, synonyms=synonyms, aliases=aliases)


def _singular(name: str) -> str:
    """What to call an entity, going by the file's name: "restaurant" for `my-restaurants.csv`."""
    word = slot_name(name).rpartition("_")[2]
    is_plural = len(word) > 3 and word.isalpha() and word.endswith("s") and not word.endswith(("ss", "us", "ies", "ches", "shes", "xes"))
    return word[:-1] if is_plural else "item"
