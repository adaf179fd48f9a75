"""Completing a schema: which column names the entity, which are searched, and by what ranges."""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np

from gnnq.domain.columns import Column, text_of
from gnnq.domain.domain import MAX_CONSTRAINTS
from gnnq.domain.inference import (
    BY_MEMBER,
    BY_RANGE,
    MOST_UNBINNED,
    are_counts,
    find_name,
    judge,
    read_numbers,
)
from gnnq.domain.lists import looks_like_lists
from gnnq.domain.numbers import (
    Bins,
    Numbers,
    amount,
    dates,
    may_be_numbers,
    minutes,
    propose_edges,
    show,
)
from gnnq.domain.schema import Schema
from gnnq.domain.spelling import slot_name
from gnnq.errors import GnnqError, unknown

MAX_EDGES = 250
HOW_TO_CHOOSE = "with 'gnnq domain check FILE --constraints COLUMN ...', or constraints= in Python"


class Roles:
    """What the schema says of each column, and where it is silent, what the table suggests.

    An ontology is taken at its word: its numbers are not cut into ranges.

    Attributes:
        name: The column that names the entity, if any does.
        constraints: The columns that are searched.
        details: The columns that can only be asked about.
        bins: The ranges of the constraints that have them.
        reasons: Why each column has its role.
    """

    def __init__(
        self,
        columns: dict[str, Column],
        schema: Schema,
        decimal: str | None,
        source: str,
        from_ontology: bool,
    ) -> None:
        self.columns, self.schema, self.source = columns, schema, source
        self.usual_decimal, self.from_ontology = decimal, from_ontology
        for heading in (
            () if from_ontology else (*schema.bins, *schema.values, *(schema.details or ()))
        ):
            self.column(heading)
        told = "the ontology says so" if from_ontology else "the schema says so"
        self.reasons = dict.fromkeys(columns, told)
        self._numbers: dict[str, Numbers | None] = {}
        self.name = self._choose_name()
        self.constraints = self._choose_constraints()
        self.details = self._choose_details()
        self.bins = {
            slot: bins
            for slot in self.constraints
            if not self.is_list(slot) and (bins := self._choose_bins(slot))
        }

    def complete(self, kind: str) -> Schema:
        """The schema that leaves nothing to infer."""
        bins: dict[str, list[str | float]] = {s: [] for s in self.constraints if self._has_many(s)}
        for slot, each in self.bins.items():
            bins[slot] = [show(e, True) if each.is_time else e for e in each.edges]
        values = {s: v for s, v in self.schema.values.items() if slot_name(s) in self.columns}
        lists = [slot for slot in self.constraints if self.is_list(slot)]
        return dataclasses.replace(
            self.schema,
            kind=kind,
            name=self.name,
            constraints=self.constraints,
            details=self.details,
            bins=bins,
            values=values,
            lists=lists or self.schema.lists,
        )

    def numbers(self, slot: str) -> Numbers | None:
        if slot not in self._numbers:
            column = self.columns[slot]
            self._numbers[slot] = read_numbers(
                slot, column, self.schema.decimal, self.usual_decimal, self.source
            )
        return self._numbers[slot]

    def comparable(self, slot: str) -> Numbers | None:
        """The numbers, times or dates by which a wish may bound any column."""
        column = self.columns[slot]
        if slot not in self._numbers and not may_be_numbers(column.values):
            return None
        if moments := dates(column.values):
            return Numbers(np.array([np.nan, *moments])[column.codes], is_date=True)
        try:
            return self.numbers(slot)
        except GnnqError:  # its decimal mark is in doubt, so a bound on it is reported as ignored
            return None

    def is_list(self, slot: str) -> bool:
        if self.schema.lists is not None:
            return slot in map(self.column, self.schema.lists)
        is_guessed = self.reasons[slot] == BY_MEMBER
        return is_guessed or (not self.from_ontology and looks_like_lists(self.columns[slot]))

    def _has_many(self, slot: str) -> bool:
        numbers = len(self.columns[slot].values) > MOST_UNBINNED and self.numbers(slot)
        return bool(numbers and numbers.distinct > MOST_UNBINNED and not are_counts(numbers))

    def column(self, heading: str) -> str:
        if slot_name(heading) not in self.columns:
            raise GnnqError(f"{self.source}: {unknown('or empty column', heading, self.columns)}")
        return slot_name(heading)

    def _choose_name(self) -> str | None:
        if self.schema.name is not None:
            return self.column(self.schema.name)
        searched = set(map(slot_name, self.schema.constraints or ())) - {"name"}
        name, reason = find_name({n: c for n, c in self.columns.items() if n not in searched})
        self.reasons[name or "name"] = reason
        return name

    def _choose_constraints(self) -> list[str]:
        if self.schema.constraints is None:
            details = set(map(slot_name, self.schema.details or ()))
            chosen = [s for s in self.columns if s not in (self.name, *details) and self._suits(s)]
        else:
            wanted = [s for s in self.schema.constraints if slot_name(s) != (self.name or "name")]
            chosen = list(map(self.column, wanted))
        if self.schema.constraints is None:
            chosen += map(self.column, [*self.schema.bins, *(self.schema.lists or ())])
        chosen += map(self.column, self.schema.required)
        if not chosen:
            raise GnnqError(
                f"{self.source} has no column to search by, such as one whose values recur. "
                f"Name some {HOW_TO_CHOOSE}."
            )
        if len(set(chosen)) > MAX_CONSTRAINTS:
            raise GnnqError(
                f"{self.source} has {len(chosen)} columns to search by, and the limit is "
                f"{MAX_CONSTRAINTS}. Choose some {HOW_TO_CHOOSE}."
            )
        return list(dict.fromkeys(chosen))

    def _suits(self, slot: str) -> bool:
        suits, self.reasons[slot] = judge(slot, self.columns[slot], lambda: self.numbers(slot))
        if self.reasons[slot] == BY_RANGE and self.has_own_ranges(slot):
            suits, self.reasons[slot] = False, "another column has its ranges"
        return suits

    def has_own_ranges(self, slot: str) -> bool:
        return any(re.fullmatch(rf"{slot}_?range", other) for other in self.columns)

    def _choose_details(self) -> list[str]:
        wanted: Sequence[str] = list(self.columns)
        if self.schema.details is not None and self.schema.constraints is not None:
            wanted = list(map(slot_name, self.schema.details))
        taken = (self.name, *self.constraints)
        return [
            slot for slot in dict.fromkeys(wanted) if slot in self.columns and slot not in taken
        ]

    def _choose_bins(self, slot: str) -> Bins | None:
        given = {slot_name(name): edges for name, edges in self.schema.bins.items()}.get(slot)
        if given is None:
            is_ranged = self.reasons[slot] == BY_RANGE or self._has_many(slot)
            numbers = self.numbers(slot) if is_ranged and not self.from_ontology else None
            if numbers is None:
                return None
            return Bins(slot, propose_edges(numbers.cells, numbers.is_time), numbers.is_time)
        if not given:
            return None
        numbers = self.numbers(slot)
        if numbers is None:
            raise GnnqError(
                f"{self.source}: column {slot!r} has bins, but is not numbers of one unit."
            )
        if len(given) > MAX_EDGES:
            raise GnnqError(f"{self.source}: {slot!r} can have at most {MAX_EDGES} bins.")
        edges = {_edge(slot, text_of(each), numbers.is_time) for each in given}
        return Bins(slot, tuple(sorted(edges)), numbers.is_time)


def _edge(slot: str, text: str, is_time: bool) -> float:
    edge = minutes(text) if is_time else (amount(text) or (None,))[0]
    if edge is None:
        example = "['09:00', '17:30']" if is_time else "[400, 800]"
        raise GnnqError(f"The bins of {slot!r} should be a list of edges, such as {example}.")
    return edge
