"""The simulator as Gymnasium environments, registered as `gnnq/Dialogue-v1`."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import Features
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS
from gnnq.domain import DomainLike, load_domain
from gnnq.errors import GnnqError, unknown
from gnnq.simulator.batch import Purpose, Simulator
from gnnq.simulator.environments import EnvironmentLike, environment

RENDERING: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}


class DialogueVectorEnv(VectorEnv[Any, Any, Any]):
    """`num_envs` dialogues in one compiled call. A finished one restarts on the next step.

    An observation is a vector of `features`, and an action a place in `action_names`. The allowed
    ones are in `info["action_mask"]` and `action_masks()`; any other is carried out all the same.
    The turn limit is part of the task, which is judged there, so it terminates and never truncates.
    At the end, `info` has `success` and `strict_success`.

    Args:
        num_envs: How many dialogues run side by side.
        domain: What `gnnq.load_domain` takes.
        env: A benchmark environment from 1 to 6, or an `Environment`.
        features: "flat-1" (the benchmark's vector), "paper-1", "plus-1" or your own function.
        action_set: "summary-1" (the benchmark's) or "offers-1".
        render_mode: None, or "ansi" for each dialogue's last two acts as text.
        settings: Changes to the environment, such as `error_rate=0.2`.
    """

    metadata: ClassVar[dict[str, Any]] = RENDERING | {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        domain: DomainLike = "demo-restaurants",
        env: EnvironmentLike = 3,
        features: Features = "flat-1",
        action_set: str = BENCHMARK_ACTIONS,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise unknown("render mode", render_mode, RENDERING["render_modes"])
        self.render_mode = render_mode
        self.num_envs, self.domain = num_envs, load_domain(domain)
        conditions = environment(env, **settings)
        self.simulator = Simulator(self.domain, [conditions], num_envs, action_set=action_set)
        self.system = self.simulator.system
        self.layout, self.action_names = self.system.layout(features), self.system.actions
        low, high = (0, 2) if isinstance(features, str) else (-np.inf, np.inf)
        self.single_observation_space = spaces.Box(low, high, (self.layout.width,), np.float32)
        self.single_action_space = spaces.Discrete(self.layout.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._lanes = np.arange(num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start new dialogues: everywhere, or where `options["reset_mask"]` is true."""
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.dtype != bool or chosen.shape != (self.num_envs,):
            raise GnnqError(f"reset_mask must be an array of {self.num_envs} booleans.")
        super().reset(seed=seed)
        self.simulator.reseed(int(self.np_random.integers(2**62)), Purpose.TRAINING)
        self.simulator.restart(chosen)
        observations = self.system.observe(self.layout.features, self._lanes)
        return observations, {"action_mask": self.action_masks()}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if np.min(actions) < 0:
            raise GnnqError(f"Expected actions from 0 to {self.layout.actions - 1}.")
        steps = self.simulator.step(actions, refill=False)
        ended = steps["ending"] > 0
        info = {"action_mask": self.action_masks()}
        for name in ("success", "strict_success"):
            info[name], info[f"_{name}"] = steps[name] > 0, ended
        observations = self.system.observe(self.layout.features, self._lanes)
        return observations, steps["reward"].copy(), ended, np.zeros_like(ended), info

    def action_masks(self) -> Array:
        return self.system.masks.copy()

    def render(self) -> Any:
        """The system's last act in each dialogue, and what the user really answered."""
        if self.render_mode is None:
            return None
        return tuple(
            f"system: {self.simulator.spoken(lane)}\nuser:   {self.simulator.utterance(lane)[0]}"
            for lane in range(self.num_envs)
        )


class DialogueEnv(gymnasium.Env[Array, int]):
    """One dialogue at a time. It takes the arguments of `DialogueVectorEnv`."""

    metadata: ClassVar[dict[str, Any]] = RENDERING  # type: ignore[misc]

    def __init__(
        self,
        domain: DomainLike = "demo-restaurants",
        env: EnvironmentLike = 3,
        features: Features = "flat-1",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._vector = vector = DialogueVectorEnv(
            1, domain, env, features, render_mode=render_mode, **settings
        )
        self.observation_space: spaces.Space[Any] = vector.single_observation_space
        self.action_space: spaces.Space[Any] = vector.single_action_space
        self.action_names, self.layout = vector.action_names, vector.layout
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        observations, info = self._vector.reset()
        return observations[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._vector.simulator.finished:
            raise gymnasium.error.ResetNeeded("The dialogue has ended. Call reset().")
        observations, rewards, ended, _, infos = self._vector.step(np.array([action]))
        info = {"action_mask": infos["action_mask"][0]}
        if ended[0]:
            info |= {name: bool(infos[name][0]) for name in ("success", "strict_success")}
        return observations[0], float(rewards[0]), bool(ended[0]), False, info

    def action_masks(self) -> Array:
        return self._vector.action_masks()[0]

    def render(self) -> Any:
        return self.render_mode and self._vector.render()[0]
