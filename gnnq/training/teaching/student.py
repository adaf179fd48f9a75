"""A learner that can have a teacher."""

import os
from typing import Any, Self

import numpy as np

from gnnq.catalog.recipes import RecipeLike
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.policy.base import NO_ADVICE, Policy
from gnnq.policy.networks import ModuleClass
from gnnq.policy.rule_lists import RuleLike, RuleList
from gnnq.training.learner import Learner
from gnnq.training.replay import Decisions

IN_PYTHON = "(given in Python)"  # stands in a recipe for a teacher that no name can load


class Student(Learner):
    """Its `teacher` is what a `RuleList` takes: a policy, a function, or a list of them.

    No file holds code, so a teacher that is a Python object must be passed again to resume.
    """

    def __init__(
        self,
        recipe: RecipeLike,
        record: dict[str, Any] | None = None,
        layer: ModuleClass | None = None,
        teacher: RuleLike | None = None,
        features: FeatureFunction | None = None,
        network: ModuleClass | None = None,
    ) -> None:
        super().__init__(recipe, record, layer, features, network)
        self._given = teacher
        self._teacher: Policy | None = None

    @classmethod
    def from_recipe(
        cls, recipe: RecipeLike, layer: ModuleClass | str | None = None, **changes: Any
    ) -> Self:
        student = super().from_recipe(recipe, layer, **with_teacher_named(changes))
        student._given = changes.get("teacher")
        return student

    @property
    def teacher(self) -> Policy | None:
        source = self._given or self.recipe.teacher
        if source == IN_PYTHON:
            raise GnnqError("This learner's teacher was given in Python. Pass teacher= again.")
        if source and self._teacher is None:
            try:
                self._teacher = RuleList(source, action_set=self.recipe.action_set)
            except GnnqError as error:
                raise GnnqError(f"Cannot use the teacher. {error}") from error
        return self._teacher

    def prepare(self, domains: list[Domain], seed: int) -> None:
        for domain in domains:
            if self.teacher:
                self.teacher.check(domain)
        super().prepare(domains, seed)

    def advice(self, now: Decisions) -> Array:
        """The teacher's action in each dialogue, or `NO_ADVICE`."""
        if self.teacher is None:
            return np.full(len(now.lanes), NO_ADVICE)
        return self.teacher.advise(now.system, now.lanes)


def with_teacher_named(changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` as a recipe can hold them."""
    if "teacher" not in changes:
        return changes
    teacher = changes["teacher"]
    is_name = not teacher or isinstance(teacher, str | os.PathLike)
    return changes | {"teacher": str(teacher or "") if is_name else IN_PYTHON}
