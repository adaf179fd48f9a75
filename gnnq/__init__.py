"""Graph-neural-network dialogue policies: a model zoo, a fast simulator and Lightning training.

Each name is imported on first use: listing the zoo needs no torch, and inference no Lightning.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from gnnq import nn
    from gnnq.catalog.policies import list_pretrained
    from gnnq.catalog.recipes import list_recipes, load_recipe
    from gnnq.catalog.settings import Recipe
    from gnnq.dialogue.notation import Act, Item
    from gnnq.dialogue.reply import Call, Reply
    from gnnq.dialogue.system import System
    from gnnq.domain import Domain, load_domain
    from gnnq.errors import GnnqError
    from gnnq.evaluation import Result, evaluate, sample_dialogues
    from gnnq.experiments.confusion import confusion_matrix
    from gnnq.language.chat import Chat
    from gnnq.live.dialogue import Dialogue
    from gnnq.policy.base import Policy
    from gnnq.policy.export import export
    from gnnq.policy.loading import load
    from gnnq.policy.rule_lists import RuleList, Situation
    from gnnq.simulator.environments import Environment
    from gnnq.simulator.gym import DialogueEnv, DialogueVectorEnv
    from gnnq.simulator.rewards import Turns
    from gnnq.training.data import DialogueDataModule
    from gnnq.training.dqn import DQN
    from gnnq.training.learners import A2C, ENAC, GPSarsa, learner_for
    from gnnq.training.outcomes import efficiency_loss, safety_loss
    from gnnq.training.teaching.companion import Companion
    from gnnq.training.teaching.live import LiveCompanion

__version__ = "0.2.0"

_HOMES = {
    "catalog.policies": ["list_pretrained"],
    "catalog.recipes": ["list_recipes", "load_recipe"],
    "catalog.settings": ["Recipe"],
    "dialogue.reply": ["Call", "Reply"],
    "dialogue.system": ["System"],
    "simulator.rewards": ["Turns"],
    "dialogue.notation": ["Act", "Item"],
    "domain": ["Domain", "load_domain"],
    "errors": ["GnnqError"],
    "evaluation": ["Result", "evaluate", "sample_dialogues"],
    "experiments.confusion": ["confusion_matrix"],
    "policy.base": ["Policy"],
    "language.chat": ["Chat"],
    "live.dialogue": ["Dialogue"],
    "policy.export": ["export"],
    "policy.loading": ["load"],
    "policy.rule_lists": ["RuleList", "Situation"],
    "simulator.environments": ["Environment"],
    "simulator.gym": ["DialogueEnv", "DialogueVectorEnv"],
    "training.teaching.companion": ["Companion"],
    "training.data": ["DialogueDataModule"],
    "training.dqn": ["DQN"],
    "training.learners": ["A2C", "ENAC", "GPSarsa", "learner_for"],
    "training.teaching.live": ["LiveCompanion"],
    "training.outcomes": ["efficiency_loss", "safety_loss"],
}
__all__ = ["nn", *(name for names in _HOMES.values() for name in names)]


def __getattr__(name: str) -> Any:
    if name == "nn":
        return importlib.import_module("gnnq.nn")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"gnnq.{home}"), name)
    raise AttributeError(f"module 'gnnq' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


gymnasium.register(
    "gnnq/Dialogue-v1",
    entry_point="gnnq.simulator.gym:DialogueEnv",
    vector_entry_point="gnnq.simulator.gym:DialogueVectorEnv",
)
