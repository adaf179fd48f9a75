"""Recipes: the settings of a learner, from `configs/NAME.yaml` or from a policy to fine-tune."""

import dataclasses
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from gnnq.catalog import shipped
from gnnq.catalog.settings import (
    RECIPE_CLASSES,
    Architecture,
    Recipe,
    names_of,
    recipe_class,
    teacher_of,
)
from gnnq.custom import label
from gnnq.errors import GnnqError, unknown
from gnnq.files import read_settings, validate

RecipeLike: TypeAlias = dict[str, Any] | str | os.PathLike[str] | Recipe

ALL_SETTINGS = {name for kind in RECIPE_CLASSES.values() for name in names_of(kind)}
_IN_FORMAT_1 = {"gp_noise", "damping", "entropy"}  # it held every learner's settings


def list_recipes() -> list[str]:
    return sorted(path.stem for path in shipped("configs").glob("*.yaml"))


def load_recipe(recipe: RecipeLike, **changes: Any) -> Recipe:
    """A recipe by name or from a YAML file, with any settings changed."""
    if isinstance(recipe, Recipe):
        return _merged(dataclasses.asdict(recipe), {}, changes, "recipe")
    if not isinstance(recipe, dict):
        return _merged(*_layers(recipe), changes, recipe)
    inherited, own = (recipe, {}) if recipe.keys() >= _IN_FORMAT_1 else ({}, recipe)
    return _merged(inherited, own, changes, "recipe")


def _merged(
    inherited: dict[str, Any], own: dict[str, Any], changes: dict[str, Any], source: object
) -> Recipe:
    """Another learner's setting is an error, unless it is left over from a change of learner."""
    changes = {name: label(value) for name, value in changes.items()}
    if changes.get("learner", own.get("learner")) != own.get("learner"):
        inherited, own = inherited | own, {}
    settings = inherited | own | changes
    kind = recipe_class(settings.get("learner", "dqn"))
    for name in ALL_SETTINGS.difference(names_of(kind)).intersection(settings):
        if settings.pop(name) and name == "teacher":
            raise GnnqError("This recipe takes no teacher. companion and gnn-plus-taught do.")
        if name in own | changes and name != "teacher":
            takers = [each for each, other in RECIPE_CLASSES.items() if name in names_of(other)]
            raise GnnqError(
                f"{source}: {name} is a setting of {', '.join(takers)}, not of {kind.learner}."
            )
    return validate(kind, settings, source)


class FineTuning(NamedTuple):
    gentle: Recipe
    full_rate: Recipe  # for a move to other slots, where fresh heads have much to learn


def fine_tuning(
    trained_with: dict[str, Any], architecture: Architecture, changes: dict[str, Any]
) -> FineTuning:
    """A policy's own recipe, under the gentler settings of `fine-tune.yaml` and then `changes`.

    With a teacher among them, a policy that had none is taught as in `gnn-plus-taught`.
    """
    settings = trained_with | dataclasses.asdict(architecture)
    settings |= read_settings(shipped("configs") / "tuning" / "fine-tune.yaml")
    if changes.get("teacher") or changes.get("learner") == "companion":
        teaching = read_settings(shipped("configs") / "gnn-plus-taught.yaml")
        known = trained_with if trained_with.get("learner") == "companion" else teaching
        settings |= {name: known.get(name, teaching[name]) for name in teaching if name != "base"}
    gentle = _merged(settings, {}, changes, "recipe")
    shape = dataclasses.replace(gentle.architecture, dropout=architecture.dropout)
    if shape != architecture or gentle.action_set != trained_with.get("action_set", "summary-1"):
        raise GnnqError("Fine-tuning cannot change a policy's architecture or action set.")
    own = recipe_settings(gentle.name) if gentle.name in list_recipes() else trained_with
    kept = {
        "learner": gentle.learner,
        "teacher": teacher_of(gentle),
        "action_set": gentle.action_set,
    }
    kept |= dataclasses.asdict(gentle.architecture)
    return FineTuning(gentle, _merged(own | kept, {}, changes, "recipe"))


def recipe_settings(recipe: str | os.PathLike[str], depth: int = 0) -> dict[str, Any]:
    """What a recipe's file sets, on top of what its `base` recipe does."""
    inherited, own = _layers(recipe, depth)
    return inherited | own


def _layers(
    recipe: str | os.PathLike[str], depth: int = 0
) -> tuple[dict[str, Any], dict[str, Any]]:
    path = shipped("configs") / f"{recipe}.yaml" if recipe in list_recipes() else Path(recipe)
    if not path.is_file():
        raise unknown("recipe", str(recipe), list_recipes(), "A path to a YAML file works too.")
    settings = read_settings(path)
    if not isinstance(settings, dict):
        raise GnnqError(f"{path} should hold lines such as 'base: gnn-plus' and 'width: 64'.")
    if depth > 10:
        raise GnnqError(f"{path} is its own base.")
    base = settings.pop("base", None)
    if base is not None and base not in list_recipes() and (path.parent / str(base)).is_file():
        base = path.parent / str(base)
    inherited = {} if base is None else recipe_settings(str(base), depth + 1)
    return inherited, {"name": path.stem} | settings
