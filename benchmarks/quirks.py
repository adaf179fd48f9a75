"""What a policy gains from two habits that suit the simulated user better than a real one."""

from collections.abc import Callable

from gnnq.dialogue.acts import Kind
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.system import System
from gnnq.policy.base import Policy, best_allowed


def no_early_reqmore(system: System) -> None:
    system.masks[system.frames[:, 0]["offers"] == 0, system.actions.index("reqmore")] = False


def reqmore_when_thanked(system: System) -> None:
    kinds = system.frames[:, 0]["kinds"]
    thanked = (kinds[:, Kind.THANKYOU] + kinds[:, Kind.ACK] > 0.5) & (
        system.frames[:, 0]["offers"] > 0
    )
    system.masks[thanked] = False
    system.masks[thanked, system.actions.index("reqmore")] = True


HABITS = {
    'With masks off it can ask "anything else?" before any offer, which makes the simulated user '
    "recite its goal": no_early_reqmore,
    'When thanked it can restate the offer or add a detail, where a person would ask "anything '
    'else?"': reqmore_when_thanked,
}


class Restrained(Policy):
    """A policy under a narrower mask."""

    def __init__(self, policy: Policy, restrain: Callable[[System], None]) -> None:
        self.name, self.policy, self.restrain = policy.name, policy, restrain

    def decide(self, system: System, lanes: Array) -> tuple[Array, Array | None]:
        _, values = self.policy.decide(system, lanes)  # from the usual mask, which is a feature
        assert values is not None
        self.restrain(system)
        return best_allowed(values, system.masks[lanes]), values
