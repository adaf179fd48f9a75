"""Which class trains which recipe."""

from typing import Any

from gnnq.catalog.recipes import RecipeLike, load_recipe
from gnnq.training.a2c import A2C
from gnnq.training.dqn import DQN
from gnnq.training.enac import ENAC
from gnnq.training.gp_sarsa import GPSarsa
from gnnq.training.learner import Learner

LEARNERS: dict[str, type[Learner]] = {each.kind: each for each in (DQN, A2C, ENAC, GPSarsa)}


def learner_for(recipe: RecipeLike, **changes: Any) -> Learner:
    """A new learner of the class that the recipe names."""
    recipe = load_recipe(recipe, **changes)
    return LEARNERS[recipe.learner].from_recipe(recipe)
