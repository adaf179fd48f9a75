"""Recipes: every setting of a learner, as one flat record read from `configs/NAME.yaml`."""

import dataclasses
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from gnnq.catalog import shipped
from gnnq.errors import GnnqError, unknown
from gnnq.files import read_settings, validate


def within(default: Any, least: float, most: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True)
class Architecture:
    """The shape of a network.

    Attributes:
        network: A graph network, or a flat one.
        features: The feature set: flat-1, paper-1 or plus-1.
        layer: How nodes talk: mean, attention, or the import path of a PyG layer.
        layer_options: Further arguments for the layer.
        width: The size of a node's state.
        steps: The rounds of messages.
        learn_edges: Learn a probability for each edge, by Concrete dropout.
        shared_head: One output head for all S-nodes, so that the weights fit any domain.
        layer_norm: Normalise the states after each layer.
        dueling: Split each Q-value into the state's value and the action's advantage.
        hidden: The hidden layers of a flat network.
        dropout: The dropout after each hidden layer, or in a graph network before the heads.
    """

    network: Literal["graph", "flat"] = "graph"
    features: Literal["flat-1", "paper-1", "plus-1"] = "paper-1"
    layer: str = "mean"
    layer_options: dict[str, bool | int | float | str] = field(default_factory=dict)
    width: int = within(48, 1, 1024)
    steps: int = within(2, 0, 8)
    learn_edges: bool = False
    shared_head: bool = False
    layer_norm: bool = False
    dueling: bool = False
    hidden: tuple[int, ...] = (300, 100)
    dropout: float = within(0.0, 0, 0.9)

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            if "range" in setting.metadata:
                (least, most), value = setting.metadata["range"], getattr(self, setting.name)
                if not least <= value <= most or math.isinf(value):
                    span = f"at least {least}" if most == math.inf else f"from {least} to {most}"
                    raise GnnqError(f"{setting.name} must be {span}, not {value}.")
        if len(self.hidden) > 6 or not all(1 <= size <= 2048 for size in self.hidden):
            raise GnnqError("hidden takes at most 6 layers, of 1 to 2048 units each.")
        if self.network == "flat" and self.learn_edges:
            raise GnnqError("A flat network has no edges to learn.")
        if self.network == "graph" and self.features == "flat-1":
            raise GnnqError("A graph network needs the features paper-1 or plus-1.")

    @property
    def fits_any_domain(self) -> bool:
        return self.network == "graph" and self.shared_head and not self.learn_edges


@dataclass(frozen=True)
class Recipe(Architecture):
    """A network and how it learns. Schedules count dialogues, and do not depend on the budget.

    Attributes:
        name: The name under which results are listed.
        learner: The learning algorithm.
        action_set: The summary actions: the benchmark's summary-1, or offers-1.
        learning_rate: Adam's step size at the start.
        learning_rate_halflife: It falls as 1 / (1 + dialogues / this). 0 keeps it constant.
        weight_decay: AdamW's decay.
        batch_size: The turns in an update; for eNAC, the dialogues.
        updates_per_dialogue: The lasting rate of updates.
        early_updates: This many more updates are made early on, while data is scarce.
        early_dialogues: The time constant, in dialogues, of those early updates.
        warmup_dialogues: The dialogues before the first update.
        parallel_dialogues: The dialogues that are played side by side, in each domain.
        replay_size: The turns that the replay keeps, for each domain.
        discount: Gamma.
        reward_scale: Rewards are multiplied by this for learning.
        n_step: The longest return in a target. Returns are cut at exploratory actions.
        double: Let the online network pick the action that the target network values.
        action_gap: Advantage learning's alpha (Bellemare et al. 2016). 0 is plain DQN.
        target_rate: How far the target network moves towards the online one in an update.
        averaging: The policy is a running average over about this share of the updates so far.
        epsilon: The chance of a random action at the start.
        final_epsilon: That chance in the end.
        epsilon_dialogues: The dialogues over which it falls, linearly.
        edge_temperature: The temperature of the Concrete distribution (equation 12).
        edge_kl: The weight of the edges' KL term (equation 13).
        entropy: For A2C, the weight of the policy's entropy.
        damping: For eNAC, the ridge of its regression, relative to the mean squared gradient.
        gp_noise: For GP-Sarsa, the standard deviation of a return.
        gp_threshold: For GP-Sarsa, how novel a state must be to enter the dictionary.
        gp_exploration: For GP-Sarsa, the factor on the posterior's deviation when it samples Q.
        teacher: For a companion or A2C: a rule list such as R1,R2,R3, or a policy's name or folder.
        example_dialogues: The teacher leads this many dialogues and leaves. 0 lets certainty say.
        votes: For a companion, the passes with dropout that vote on each action.
        certainty_threshold: The teacher steps back as the mean share of the votes nears this.
        certainty_window: The dialogues over which that mean is taken.
        advice: The scaled reward for doing as the teacher would, and the cost of not doing so.
        two_pools: Replay the teacher's turns apart from the student's.
    """

    name: str = "custom"
    learner: Literal["dqn", "a2c", "enac", "gp-sarsa", "companion"] = "dqn"
    action_set: Literal["summary-1", "offers-1"] = "summary-1"
    learning_rate: float = within(1e-3, 0)
    learning_rate_halflife: int = within(0, 0)
    weight_decay: float = within(0.0, 0)
    batch_size: int = within(64, 1, 65_536)
    updates_per_dialogue: float = within(1.0, 0.001, 1000)
    early_updates: int = within(0, 0)
    early_dialogues: int = within(500, 1)
    warmup_dialogues: int = within(10, 1)
    parallel_dialogues: int = within(16, 1, 4096)
    replay_size: int = within(100_000, 200, 10_000_000)
    discount: float = within(0.99, 0, 1)
    reward_scale: float = within(0.05, 1e-6)
    n_step: int = within(1, 1, 200)
    double: bool = False
    action_gap: float = within(0.0, 0, 0.99)
    target_rate: float = within(0.02, 0, 1)
    averaging: float = within(0.0, 0, 1)
    epsilon: float = within(0.3, 0, 1)
    final_epsilon: float = within(0.0, 0, 1)
    epsilon_dialogues: int = within(4000, 1)
    edge_temperature: float = within(0.1, 0.001)
    edge_kl: float = within(4e-4, 0)
    entropy: float = within(0.0, 0)
    damping: float = within(1.0, 1e-6)
    gp_noise: float = within(5.0, 1e-3)
    gp_threshold: float = within(0.01, 1e-9)
    gp_exploration: float = within(3.0, 0)
    teacher: str = ""
    example_dialogues: int = within(0, 0)
    votes: int = within(32, 1, 1024)
    certainty_threshold: float = within(0.7, 0, 1)
    certainty_window: int = within(250, 1, 100_000)
    advice: float = within(0.05, 0)
    two_pools: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action_set == "offers-1" and self.network == "graph":
            raise GnnqError("A graph network needs the action set summary-1.")
        if self.teacher and self.learner not in ("companion", "a2c"):
            raise GnnqError("This recipe takes no teacher. companion and gnn-plus-taught do.")
        if self.teacher and self.learner == "a2c" and not self.example_dialogues:
            raise GnnqError("A2C with a teacher needs example_dialogues.")
        if self.learner == "companion" and not self.dropout:
            raise GnnqError("A companion needs dropout, to tell how certain it is.")

    @property
    def architecture(self) -> Architecture:
        return Architecture(
            **{f.name: getattr(self, f.name) for f in dataclasses.fields(Architecture)}
        )

    def updates_after(self, dialogues: int) -> int:
        """How many updates have been made once `dialogues` have been played and learned from."""
        early = self.early_updates * -math.expm1(-dialogues / self.early_dialogues)
        return math.ceil(self.updates_per_dialogue * dialogues + early)

    def epsilon_at(self, dialogues: int) -> float:
        left = max(0.0, 1 - dialogues / self.epsilon_dialogues)
        return self.final_epsilon + left * (self.epsilon - self.final_epsilon)

    def learning_rate_at(self, dialogues: int) -> float:
        return self.learning_rate / (1 + dialogues / (self.learning_rate_halflife or math.inf))


RecipeLike: TypeAlias = dict[str, Any] | str | os.PathLike[str] | Recipe


def list_recipes() -> list[str]:
    return sorted(path.stem for path in shipped("configs").glob("*.yaml"))


def load_recipe(recipe: RecipeLike, **changes: Any) -> Recipe:
    """A recipe by name or from a YAML file, with any settings changed."""
    if isinstance(recipe, Recipe):
        recipe = dataclasses.asdict(recipe)
    settings = recipe if isinstance(recipe, dict) else recipe_settings(recipe)
    return validate(Recipe, settings | changes, "recipe" if isinstance(recipe, dict) else recipe)


def fine_tuning_recipe(
    trained_with: dict[str, Any], architecture: Architecture, changes: dict[str, Any]
) -> Recipe:
    """A policy's own recipe, under the gentler settings of `fine-tune.yaml` and then `changes`.

    With a teacher among them, a policy that had none is taught as in `gnn-plus-taught`.
    """
    gentle = read_settings(shipped("configs") / "tuning" / "fine-tune.yaml")
    if changes.get("teacher") or changes.get("learner") == "companion":
        teaching = read_settings(shipped("configs") / "gnn-plus-taught.yaml")
        known = trained_with if trained_with.get("learner") == "companion" else teaching
        gentle |= {name: known.get(name, teaching[name]) for name in teaching if name != "base"}
    recipe = load_recipe(trained_with | dataclasses.asdict(architecture) | gentle, **changes)
    shape = dataclasses.replace(recipe.architecture, dropout=architecture.dropout)
    if shape != architecture or recipe.action_set != trained_with.get("action_set", "summary-1"):
        raise GnnqError("Fine-tuning cannot change a policy's architecture or action set.")
    return recipe


def recipe_settings(recipe: str | os.PathLike[str], depth: int = 0) -> dict[str, Any]:
    """What a recipe's file sets, on top of what its `base` recipe does."""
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
    return inherited | {"name": path.stem} | settings
