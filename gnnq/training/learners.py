"""Which class trains which recipe."""

from typing import Any

from gnnq.catalog.recipes import RecipeLike, load_recipe
from gnnq.training.baselines.a2c import A2C
from gnnq.training.baselines.enac import ENAC
from gnnq.training.baselines.gp_sarsa import GPSarsa
from gnnq.training.dqn import DQN
from gnnq.training.learner import Learner
from gnnq.training.teaching.companion import Companion
from gnnq.training.teaching.student import with_teacher_named

LEARNERS: dict[str, type[Learner]] = {
    each.kind: each for each in (DQN, A2C, ENAC, GPSarsa, Companion)
}


def learner_for(recipe: RecipeLike, **changes: Any) -> Learner:
    """A new learner of the class that the recipe names."""
    kind = load_recipe(recipe, **with_teacher_named(changes)).learner
    return LEARNERS[kind].from_recipe(recipe, **changes)
