"""The settings of a network, and those of each learning algorithm."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

from annotated_types import Ge, Le, MaxLen

from gnnq.custom import is_custom
from gnnq.errors import GnnqError, unknown

NETWORKS = ("graph", "flat")
FEATURE_SETS = ("flat-1", "paper-1", "plus-1", "tasks-1")

LARGEST = 10**12
Share: TypeAlias = Annotated[float, Ge(0), Le(1)]
Weight: TypeAlias = Annotated[float, Ge(0), Le(LARGEST)]
Count: TypeAlias = Annotated[int, Ge(0), Le(LARGEST)]


@dataclass(frozen=True)
class Architecture:
    """The shape of a network.

    Attributes:
        network: graph or flat. In Python also your own class, and as a flag its import path.
        features: flat-1, paper-1, plus-1 or tasks-1, or likewise your own function.
        layer: How nodes talk: mean, attention, or the import path of a PyG layer.
        layer_options: Further arguments for the layer.
        width: The size of a node's state.
        steps: The rounds of messages.
        learn_edges: Learn a probability for each edge, by Concrete dropout.
        shared_edges: Learn one for each edge type instead, so that the weights fit any domain.
        shared_head: One output head for all S-nodes, so that the weights fit any domain.
        layer_norm: Normalise the states after each layer.
        dueling: Split each Q-value into the state's value and the action's advantage.
        hidden: The hidden layers of a flat network.
        dropout: The dropout after each hidden layer, or in a graph network before the heads.
    """

    network: str = "graph"
    features: str = "paper-1"
    layer: str = "mean"
    layer_options: dict[str, bool | int | float | str] = field(default_factory=dict)
    width: Annotated[int, Ge(1), Le(1024)] = 48
    steps: Annotated[int, Ge(0), Le(8)] = 2
    learn_edges: bool = False
    shared_edges: bool = False
    shared_head: bool = False
    layer_norm: bool = False
    dueling: bool = False
    hidden: Annotated[tuple[Annotated[int, Ge(1), Le(2048)], ...], MaxLen(6)] = (300, 100)
    dropout: Annotated[float, Ge(0), Le(0.9)] = 0.0

    def __post_init__(self) -> None:
        for name, known in (("network", NETWORKS), ("features", FEATURE_SETS)):
            if getattr(self, name) not in known and not is_custom(getattr(self, name)):
                raise unknown(name, getattr(self, name), known)
        if self.network != "graph" and self.learn_edges:
            raise GnnqError("Only the built-in graph network has edges to learn.")
        if self.shared_edges and not self.learn_edges:
            raise GnnqError("shared_edges needs learn_edges.")
        if self.network != "flat" and self.features == "flat-1":
            raise GnnqError("A graph network needs the features paper-1 or plus-1.")

    @property
    def fits_any_domain(self) -> bool:
        has_own_edges = self.learn_edges and not self.shared_edges
        is_shared = self.network == "graph" and self.shared_head and not has_own_edges
        return is_shared or is_custom(self.network)


@dataclass(frozen=True)
class Recipe(Architecture):
    """A network and how it learns. Each `learner` has a subclass, which `Recipe(...)` picks.

    Schedules count dialogues, and do not depend on the budget.

    Attributes:
        name: The name under which results are listed.
        learner: The learning algorithm: dqn, a2c, enac, gp-sarsa or companion.
        action_set: The summary actions: the benchmark's summary-1, offers-1 or tasks-1.
        updates_per_dialogue: The lasting rate of updates.
        early_updates: This many more updates are made early on, while data is scarce.
        early_dialogues: The time constant, in dialogues, of those early updates.
        warmup_dialogues: The dialogues before the first update.
        parallel_dialogues: The dialogues that are played side by side, in each domain.
        replay_size: The turns that the replay keeps, for each domain.
        discount: Gamma.
        reward_scale: Rewards are multiplied by this for learning.
        averaging: The policy is a running average over about this share of the updates so far.
    """

    name: str = "custom"
    learner: str = "dqn"
    action_set: Literal["summary-1", "offers-1", "tasks-1"] = "summary-1"
    updates_per_dialogue: Annotated[float, Ge(0.001), Le(1000)] = 1.0
    early_updates: Count = 0
    early_dialogues: Annotated[int, Ge(1), Le(LARGEST)] = 500
    warmup_dialogues: Annotated[int, Ge(1), Le(LARGEST)] = 10
    parallel_dialogues: Annotated[int, Ge(1), Le(4096)] = 16
    replay_size: Annotated[int, Ge(200), Le(10_000_000)] = 100_000
    discount: Share = 0.99
    reward_scale: Annotated[float, Ge(1e-6), Le(LARGEST)] = 0.05
    averaging: Share = 0.0

    def __new__(cls, *_: Any, learner: str = "dqn", **settings: Any) -> "Recipe":
        return super().__new__(recipe_class(learner) if cls is Recipe else cls)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action_set == "offers-1" and self.network != "flat":
            raise GnnqError("A graph network needs the action set summary-1 or tasks-1.")
        if self.action_set == "tasks-1" and not self.fits_any_domain:
            raise GnnqError("tasks-1 needs a graph network whose heads and edges are shared.")

    @property
    def architecture(self) -> Architecture:
        return Architecture(**{name: getattr(self, name) for name in names_of(Architecture)})

    def updates_after(self, dialogues: int) -> int:
        """How many updates have been made once `dialogues` have been played and learned from."""
        early = self.early_updates * -math.expm1(-dialogues / self.early_dialogues)
        return math.ceil(self.updates_per_dialogue * dialogues + early)


@dataclass(frozen=True)
class GradientRecipe(Recipe):
    """Settings of every learner but GP-Sarsa.

    Attributes:
        learning_rate: Adam's step size at the start.
        learning_rate_halflife: It falls as 1 / (1 + dialogues / this). 0 keeps it constant.
        weight_decay: AdamW's decay.
        batch_size: The turns in an update; for eNAC, the dialogues.
        epsilon: The chance of a random action at the start.
        final_epsilon: That chance in the end.
        epsilon_dialogues: The dialogues over which it falls, linearly.
        edge_lists: Train on Batches of Data through PyG's propagate, not the faster dense path.
    """

    learning_rate: Weight = 1e-3
    learning_rate_halflife: Count = 0
    weight_decay: Weight = 0.0
    batch_size: Annotated[int, Ge(1), Le(65_536)] = 64
    epsilon: Share = 0.3
    final_epsilon: Share = 0.0
    epsilon_dialogues: Annotated[int, Ge(1), Le(LARGEST)] = 4000
    edge_lists: bool = False

    def epsilon_at(self, dialogues: int) -> float:
        left = max(0.0, 1 - dialogues / self.epsilon_dialogues)
        return self.final_epsilon + left * (self.epsilon - self.final_epsilon)

    def slowdown_at(self, dialogues: int) -> float:
        """By what the learning rate is divided."""
        return 1 + dialogues / (self.learning_rate_halflife or math.inf)


@dataclass(frozen=True)
class DQNRecipe(GradientRecipe):
    """Settings of DQN and the companion.

    Attributes:
        n_step: The longest return in a target. Returns are cut at exploratory actions.
        double: Use double Q-learning (van Hasselt et al. 2016).
        action_gap: Advantage learning's alpha (Bellemare et al. 2016). 0 is plain DQN.
        target_rate: How far the target network moves towards the online one in an update.
        edge_learning_rate: The edges' own, without decay. With 0 they share the network's.
        edge_temperature: The temperature of the Concrete distribution (equation 12).
        edge_cutoff: In training, an edge whose weight is drawn below this is absent.
        edge_prior: The probability of each edge in the prior (equation 11).
        edge_kl: The weight of the edges' KL term (equation 13).
    """

    n_step: Annotated[int, Ge(1), Le(200)] = 1
    double: bool = False
    action_gap: Annotated[float, Ge(0), Le(0.99)] = 0.0
    target_rate: Share = 0.02
    edge_learning_rate: Weight = 0.0
    edge_temperature: Annotated[float, Ge(0.001), Le(LARGEST)] = 0.1
    edge_cutoff: Share = 0.0
    edge_prior: Annotated[float, Ge(1e-6), Le(0.999)] = 0.5
    edge_kl: Weight = 4e-4


@dataclass(frozen=True)
class TaughtRecipe(GradientRecipe):
    """Settings of the learners that can have a teacher: the companion and A2C.

    Attributes:
        teacher: A rule list such as R1,R2,R3, or a policy's name or folder.
        example_dialogues: The teacher leads this many dialogues. With 0, certainty decides.
    """

    teacher: str = ""
    example_dialogues: Count = 0


@dataclass(frozen=True)
class CompanionRecipe(DQNRecipe, TaughtRecipe):
    """Settings of the companion.

    Attributes:
        votes: The passes with dropout that vote on each action.
        certainty_threshold: The teacher steps back as the mean share of the votes nears this.
        certainty_window: The dialogues over which that mean is taken.
        advice: The scaled reward for doing as the teacher would, and the cost of not doing so.
        two_pools: Replay the teacher's turns apart from the student's.
    """

    learner: str = "companion"
    votes: Annotated[int, Ge(1), Le(1024)] = 32
    certainty_threshold: Share = 0.7
    certainty_window: Annotated[int, Ge(1), Le(100_000)] = 250
    advice: Weight = 0.05
    two_pools: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.dropout or is_custom(self.network):
            raise GnnqError(
                "A companion needs dropout, in a built-in network, to tell how certain it is."
            )


@dataclass(frozen=True)
class A2CRecipe(TaughtRecipe):
    """Settings of A2C.

    Attributes:
        entropy: The weight of the policy's entropy.
    """

    learner: str = "a2c"
    entropy: Weight = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teacher and not self.example_dialogues:
            raise GnnqError("A2C with a teacher needs example_dialogues.")


@dataclass(frozen=True)
class ENACRecipe(GradientRecipe):
    """Settings of eNAC.

    Attributes:
        damping: The ridge of its regression, relative to the mean squared gradient.
    """

    learner: str = "enac"
    damping: Annotated[float, Ge(1e-6), Le(LARGEST)] = 1.0


@dataclass(frozen=True)
class GPSarsaRecipe(Recipe):
    """Settings of GP-Sarsa.

    Attributes:
        gp_noise: The standard deviation of a return.
        gp_threshold: How novel a state must be to enter the dictionary.
        gp_exploration: The factor on the posterior's deviation when it samples Q.
    """

    learner: str = "gp-sarsa"
    gp_noise: Annotated[float, Ge(1e-3), Le(LARGEST)] = 5.0
    gp_threshold: Annotated[float, Ge(1e-9), Le(LARGEST)] = 0.01
    gp_exploration: Weight = 3.0


RECIPE_CLASSES: dict[str, type[Recipe]] = {
    each.learner: each
    for each in (DQNRecipe, A2CRecipe, ENACRecipe, GPSarsaRecipe, CompanionRecipe)
}


def recipe_class(learner: object) -> type[Recipe]:
    if str(learner) not in RECIPE_CLASSES:
        raise unknown("learner", learner, RECIPE_CLASSES)
    return RECIPE_CLASSES[str(learner)]


def names_of(kind: type[Architecture]) -> list[str]:
    return [each.name for each in dataclasses.fields(kind)]


def teacher_of(recipe: Recipe) -> str:
    return recipe.teacher if isinstance(recipe, TaughtRecipe) else ""
