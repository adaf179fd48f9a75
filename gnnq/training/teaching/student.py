"""A learner that can have a teacher."""

from typing import Any, Self, TypeAlias

import numpy as np

from gnnq.catalog.recipes import RecipeLike
from gnnq.dialogue.compiled import Array
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.policy.base import NO_ADVICE, Policy
from gnnq.policy.loading import PolicyLike, load
from gnnq.policy.neural import LayerClass
from gnnq.policy.rule_lists import RuleFunction, RuleList
from gnnq.training.learner import Learner
from gnnq.training.replay import Moment

TeacherLike: TypeAlias = PolicyLike | RuleFunction

IN_PYTHON = "(given in Python)"  # stands in a recipe for a teacher that no name can load


class Student(Learner):
    """Its `teacher` is what `gnnq.load` takes, or a function from a `Situation` to an action.

    No file holds code, so a teacher that is a Python object must be passed again to resume.
    """

    def __init__(
        self,
        recipe: RecipeLike,
        record: dict[str, Any] | None = None,
        layer: LayerClass | None = None,
        teacher: TeacherLike | None = None,
    ) -> None:
        super().__init__(recipe, record, layer)
        self._given = teacher
        self._teacher: Policy | None = None

    @classmethod
    def from_recipe(
        cls, recipe: RecipeLike, layer: LayerClass | str | None = None, **changes: Any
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
            self._teacher = as_teacher(source, self.recipe.action_set)
        return self._teacher

    def prepare(self, domains: list[Domain], seed: int) -> None:
        for domain in domains:
            if self.teacher:
                self.teacher.check(domain)
        super().prepare(domains, seed)

    def advice(self, now: Moment) -> Array:
        """The teacher's action in each dialogue, or `NO_ADVICE`."""
        if self.teacher is None:
            return np.full(len(now.lanes), NO_ADVICE)
        return self.teacher.advise(now.system, now.lanes)


def as_teacher(source: TeacherLike, action_set: str) -> Policy:
    rule = source if callable(source) else load(source)
    if isinstance(rule, Policy) and rule.name == "handcrafted":
        raise GnnqError("handcrafted names no summary actions. Use heuristic.")
    return RuleList(rule, action_set=action_set)


def with_teacher_named(changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` as a recipe can hold them."""
    if "teacher" not in changes:
        return changes
    teacher = changes["teacher"]
    is_object = callable(teacher) or isinstance(teacher, Policy)
    return changes | {"teacher": IN_PYTHON if is_object else str(teacher or "")}
