"""The record of a policy in training: what it fits, and what it has been trained on."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from gnnq.catalog.policies import PolicyRecord
from gnnq.catalog.recipes import load_recipe
from gnnq.catalog.settings import Recipe
from gnnq.dialogue.layout import Features
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import TASK_ACTIONS
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.files import validate
from gnnq.policy.base import cannot_act, vocabulary
from gnnq.simulator.environments import SIMULATOR_VERSION


def record_for(
    recipe: Recipe, features: Features, domains: Sequence[Domain], earlier: PolicyRecord | None
) -> PolicyRecord:
    """For training on `domains`, after whatever training the `earlier` record tells of."""
    for each in domains:
        if each.is_task and recipe.action_set != TASK_ACTIONS:
            raise cannot_act(recipe.name, each)
    needs = {(each.constraints, vocabulary(features, each)) for each in domains}
    if len(needs) > 1 and not recipe.fits_any_domain:
        raise GnnqError(f"{recipe.name} learns one domain at a time. Use gnn-plus for several.")
    widths = {System(each, 1, recipe.action_set).layout(features).widths for each in domains}
    if len(widths) > 1:
        raise GnnqError(f"The features {recipe.features} differ in width from domain to domain.")
    latest = {domain.name: domain.fingerprint for domain in domains}
    before = earlier.domains.items() if earlier else ()
    return PolicyRecord(
        learner=recipe.learner,
        architecture=recipe.architecture,
        action_set=recipe.action_set,
        slots=None if recipe.fits_any_domain else domains[0].constraints,
        inputs=widths.pop(),
        vocabulary=vocabulary(features, domains[0]),
        recipe=hyper_parameters(recipe, None)["recipe"],
        domains={name: each for name, each in before if name not in latest} | latest,
        dialogues=earlier.dialogues if earlier else 0,
        simulator_version=SIMULATOR_VERSION,
    )


def hyper_parameters(recipe: Recipe, record: PolicyRecord | None) -> dict[str, Any]:
    """A learner's arguments, as a checkpoint holds them."""
    plain = {"recipe": dataclasses.asdict(recipe), "record": record and dataclasses.asdict(record)}
    return json.loads(json.dumps(plain))


def saved_record(saved: dict[str, Any], recipe: Recipe) -> PolicyRecord:
    """The record in a checkpoint's `hyper_parameters`, which must be those of `recipe`."""
    theirs = load_recipe(saved["recipe"])
    for name, value in dataclasses.asdict(recipe).items():
        if (other := getattr(theirs, name, None)) != value:
            raise GnnqError(f"The checkpoint has {name}={other}, not {value}.")
    return validate(PolicyRecord, saved["record"], "checkpoint")
