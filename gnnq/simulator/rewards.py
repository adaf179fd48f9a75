"""The reward for a turn: the built-in one, and a user's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnq.custom import label
from gnnq.dialogue.compiled import Array, jit
from gnnq.errors import GnnqError


@dataclass(frozen=True)
class Turns:
    """What a reward function is shown: an array entry for each of the system's decisions.

    Attributes:
        actions: The summary action, such as "request_area". Empty for the handcrafted policy.
        kinds: The kind of the system's act, such as "request".
        turns: The decision's number in its dialogue, from 1.
        ended: Whether the dialogue ends here.
        success: Whether it ends here in success.
        rewards: The built-in reward.
    """

    actions: Array
    kinds: Array
    turns: Array
    ended: Array
    success: Array
    rewards: Array


@jit
def builtin_reward(conditions: Any, ended: Any, success: Any) -> Any:
    """For one turn or an array of them, under an `Environment` or its `CONDITIONS`."""
    outcome = success * conditions.success_reward + (1 - success) * conditions.failure_reward
    return conditions.turn_reward + ended * outcome


def own_rewards(function: Callable[[Turns], Any], turns: Turns) -> Array:
    rewards = np.asarray(function(turns))
    is_numbers = rewards.dtype.kind in "biuf" and rewards.shape == turns.rewards.shape
    if not (is_numbers and np.isfinite(rewards).all()):
        raise GnnqError(
            f"The reward {label(function)} should return one finite number for each turn."
        )
    return rewards.astype(float)
