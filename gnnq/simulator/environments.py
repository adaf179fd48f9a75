"""The conditions of a simulation, and the benchmark's six (Casanueva et al. 2017).

The numbers are those of PyDial's configuration files.
"""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from gnnq.custom import is_custom, label, must_be_given
from gnnq.dialogue.compiled import Array, record
from gnnq.errors import GnnqError, unknown

SIMULATOR_VERSION = 1
"""Rises whenever a seed would give another dialogue than before."""

MAX_GOAL_SIZE = 16
MAX_TURNS = 200
NBEST = 5
COOPERATIVE = "cooperative"


class Habit(IntEnum):
    """The user's probabilities. One whose name ends in 1 and the next exclude each other."""

    GREETING = 0
    INFORM_COMBINATION = 1
    AFFIRM_COMBINATION = 2
    CONSTRAINT_RELAX = 3
    TELL_ABOUT_CHANGE = 4
    NEW_REQUEST_RESP_1 = 5
    NEW_REQUEST_RESP_2 = 6
    COMB_AFFIRM_WITH_AGD_ITEM = 7
    NO_AFTER_REQMORE = 8
    YES_AFTER_REQMORE = 9
    OVERRULE_CORRECTION = 10
    CORRECTING_ACT_1 = 11
    CORRECTING_ACT_2 = 12
    CONFIRM_RANDOM_CONSTR = 13
    REQ_ALTS_AFTER_VEN_REC_1 = 14
    REQ_ALTS_AFTER_VEN_REC_2 = 15
    INFORM_TO_CONFIRM = 16
    THANK_ACK_1 = 17
    THANK_ACK_2 = 18
    DEAL_WITH_PENDING = 19
    ADD_SLOT_TO_REQ = 20
    NO_SLOT_WITH_DONTCARE = 21
    ADD_VENUE_NAME_TO_REQUEST = 22


HABITS = len(Habit)
_STANDARD = {
    Habit.GREETING: (0.3, 0.7),
    Habit.INFORM_COMBINATION: (0.2, 0.7),
    Habit.AFFIRM_COMBINATION: (0.2, 0.7),
    Habit.CONSTRAINT_RELAX: (0.5, 0.8),
    Habit.TELL_ABOUT_CHANGE: (0.4, 0.6),
    Habit.NEW_REQUEST_RESP_1: (0.1, 0.4),
    Habit.NEW_REQUEST_RESP_2: (0.1, 0.4),
    Habit.COMB_AFFIRM_WITH_AGD_ITEM: (0.01, 0.2),
    Habit.NO_AFTER_REQMORE: (0.8, 0.9),
    Habit.YES_AFTER_REQMORE: (0.2, 0.3),
    Habit.OVERRULE_CORRECTION: (0.01, 0.2),
    Habit.CORRECTING_ACT_1: (0.3, 0.5),
    Habit.CORRECTING_ACT_2: (0.3, 0.5),
    Habit.CONFIRM_RANDOM_CONSTR: (0.01, 0.3),
    Habit.REQ_ALTS_AFTER_VEN_REC_1: (0.01, 0.3),
    Habit.REQ_ALTS_AFTER_VEN_REC_2: (0.01, 0.3),
    Habit.INFORM_TO_CONFIRM: (0.01, 0.2),
    Habit.THANK_ACK_1: (0.01, 0.2),
    Habit.THANK_ACK_2: (0.01, 0.2),
    Habit.DEAL_WITH_PENDING: (0.4, 0.6),
    Habit.ADD_SLOT_TO_REQ: (0.2, 0.4),
    Habit.NO_SLOT_WITH_DONTCARE: (0.7, 0.9),
    Habit.ADD_VENUE_NAME_TO_REQUEST: (0.01, 0.2),
}
_UNFRIENDLY = _STANDARD | {
    Habit.GREETING: (0.1, 0.4),
    Habit.INFORM_COMBINATION: (0.0, 0.4),
    Habit.AFFIRM_COMBINATION: (0.0, 0.4),
    Habit.CONSTRAINT_RELAX: (0.2, 0.5),
    Habit.TELL_ABOUT_CHANGE: (0.2, 0.4),
}
USERS = {"standard": _STANDARD, "unfriendly": _UNFRIENDLY}
"""The range from which each habit is drawn, once per dialogue."""

CHANNELS: dict[str, dict[str, Any]] = {
    "set1": {
        "lengths": [[0.264, 0.215, 0.138, 0.099, 0.08], [0.3, 0.068, 0.085, 0.072, 0.079]],
        "positions": [0, 0.179, 0.063, 0.027, 0.017],
        "means": [
            [0.871, 0.103, 0.045, 0.032, 0.027, 0.049],
            [0.757, 0.179, 0.077, 0.048, 0.037, 0.065],
        ],
        "variances": [
            [0.029, 0.01, 0.002, 0.001, 0, 0.001],
            [0.052, 0.014, 0.003, 0.001, 0, 0.002],
        ],
    },
    "set3": {
        "lengths": [[0.147, 0.43, 0.212, 0.147, 0.048], [0.351, 0.388, 0.158, 0.071, 0.02]],
        "positions": [0, 0.116, 0.027, 0.007, 0.002],
        "means": [
            [0.905, 0.101, 0.017, 0.008, 0.005, 0.01],
            [0.871, 0.164, 0.065, 0.043, 0.03, 0.054],
        ],
        "variances": [
            [0.016, 0.013, 0.002, 0.001, 0, 0.001],
            [0.029, 0.02, 0.005, 0.002, 0.001, 0.003],
        ],
    },
}
"""N-best lengths and scores, without an error and with one, and where an error puts the truth."""

_PROFILE = record(lengths=("f8", NBEST), means=("f8", NBEST + 1), deviations=("f8", NBEST + 1))
CONDITIONS = record(
    error_rate="f8",
    noisy="u1",
    python_user="u1",
    conversational="u1",
    masks="u1",
    mask_bye="u1",
    max_turns="i8",
    goal_size="i8",
    unsatisfiable="f8",
    turn_reward="f8",
    success_reward="f8",
    failure_reward="f8",
    lowest=("f8", HABITS),
    highest=("f8", HABITS),
    positions=("f8", NBEST),
    correct=_PROFILE,
    incorrect=_PROFILE,
)


@dataclass(frozen=True)
class Environment:
    """The conditions under which dialogues are simulated.

    Attributes:
        error_rate: The share of user acts whose first hypothesis is wrong.
        channel: The tables of n-best lengths and scores, "set1" or "set3". With None the channel
            is clean if the error rate is 0, and otherwise "set1".
        user: PyDial's "standard" or "unfriendly"; "cooperative", which also makes transactions in
            several domains; or a class of your own: see `PythonUsers`. What the last two
            say reaches the tracker as it is.
        masks: Whether actions that make no sense in a state are ruled out.
        mask_bye: Whether the system may not hang up even with masks off. False is PyDial 3's way.
        max_turns: The most decisions in a dialogue.
        turn_reward: The reward for each decision.
        success_reward: The reward at the end of a successful dialogue.
        failure_reward: The reward at the end of any other.
        goal_size: The slots that a goal constrains. The benchmark's domains keep their own rule.
        unsatisfiable: The share of goals that no row satisfies, likewise outside the benchmark.
        reward: Your own function from a batch of `Turns` to their rewards.
    """

    error_rate: float = 0.0
    channel: str | None = None
    user: str | Callable[..., Any] = "standard"
    masks: bool = True
    mask_bye: bool = True
    max_turns: int = 25
    turn_reward: float = -1.0
    success_reward: float = 20.0
    failure_reward: float = 0.0
    goal_size: int = 3
    unsatisfiable: float = 0.0
    reward: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        for name in ("user", "reward"):
            if is_custom(value := getattr(self, name)):
                raise must_be_given(name, value)
        if not self.python_user and str(self.user) not in USERS:
            raise unknown(
                "user",
                str(self.user),
                [*USERS, COOPERATIVE],
                "The class of your own user works too.",
            )
        if self.python_user and self.noisy:
            raise GnnqError(
                "A user in Python brings its own errors: leave out error_rate and channel."
            )
        if not (self.reward is None or callable(self.reward)):
            raise GnnqError("reward takes a function. For a number, set success_reward.")
        if self.channel is not None and self.channel not in CHANNELS:
            raise unknown("channel", self.channel, CHANNELS)
        for name, least, most in (
            ("error_rate", 0, 1),
            ("unsatisfiable", 0, 1),
            ("max_turns", 1, MAX_TURNS),
            ("goal_size", 1, MAX_GOAL_SIZE),
        ):
            if not least <= getattr(self, name) <= most:
                raise GnnqError(
                    f"{name} must be from {least} to {most}, not {getattr(self, name)}."
                )
        rewards = self.turn_reward, self.success_reward, self.failure_reward
        if not all(isinstance(each, Real) and math.isfinite(each) for each in rewards):
            raise GnnqError("Rewards must be finite numbers. A function goes in reward=.")

    @property
    def noisy(self) -> bool:
        return self.channel is not None or self.error_rate > 0

    @property
    def python_user(self) -> bool:
        return callable(self.user) or self.user == COOPERATIVE

    @property
    def conversational(self) -> bool:
        """Whether the promises hold. With PyDial's user, its conventions do instead."""
        return self.python_user

    def settings(self) -> dict[str, Any]:
        """As plain data, with a label in place of any code."""
        settings = {name: label(value) for name, value in vars(self).items()}
        return {name: v for name, v in settings.items() if name != "reward" or v is not None}

    @property
    def number(self) -> int | None:
        """Which of the benchmark's six this is, if any."""
        return next((number for number, each in ENVIRONMENTS.items() if each == self), None)

    def conditions(self) -> Array:
        """This environment as one `CONDITIONS` record."""
        array = np.zeros(1, CONDITIONS)
        out, channel = array[0], CHANNELS[self.channel or "set1"]
        for name in CONDITIONS.names or ():
            if hasattr(self, name):
                out[name] = getattr(self, name)
        habits = USERS.get(str(self.user), _STANDARD)
        out.lowest, out.highest = np.transpose([habits[habit] for habit in Habit])
        out.positions = np.cumsum(channel["positions"]) / sum(channel["positions"])
        for row, profile in enumerate((out.correct, out.incorrect)):
            profile.lengths = np.cumsum(channel["lengths"][row]) / sum(channel["lengths"][row])
            profile.means = channel["means"][row]
            profile.deviations = np.sqrt(channel["variances"][row])
        return array


ENVIRONMENTS = {
    1: Environment(),
    2: Environment(masks=False),
    3: Environment(0.15, "set1"),
    4: Environment(0.15, "set1", masks=False),
    5: Environment(0.15, "set1", user="unfriendly"),
    6: Environment(0.30, "set3"),
}

EnvironmentLike: TypeAlias = int | Environment


def environment(env: EnvironmentLike, **changes: Any) -> Environment:
    """One of the benchmark's environments by number, or your own, with any fields changed."""
    if not isinstance(env, Environment):
        if not isinstance(env, Integral) or env not in ENVIRONMENTS:
            raise GnnqError(f"Unknown environment {env!r}. The benchmark's are 1 to 6.")
        env = ENVIRONMENTS[env]
    known = [field.name for field in dataclasses.fields(Environment)]
    for name in changes:
        if name not in known:
            raise unknown("setting", name, known)
    if callable(changes.get("user")) or changes.get("user") == COOPERATIVE:
        changes = {"error_rate": 0.0, "channel": None} | changes
    return dataclasses.replace(env, **changes)
