"""The sets of summary actions. A released set never changes: a new one gets a new id."""

import functools
from collections.abc import Sequence

from gnnq.dialogue import actions, offer_actions
from gnnq.dialogue.compiled import Array, Record, rule
from gnnq.dialogue.lookup import Table
from gnnq.errors import unknown

BENCHMARK_ACTIONS, OFFER_ACTIONS = ACTION_SETS = ("summary-1", "offers-1")
OFFERS = ACTION_SETS.index(OFFER_ACTIONS)


def action_names(action_set: str, constraints: Sequence[str]) -> tuple[str, ...]:
    if action_set not in ACTION_SETS:
        raise unknown("action set", action_set, ACTION_SETS)
    return (offer_actions if action_set == OFFER_ACTIONS else actions).action_names(constraints)


@functools.cache
def action_count(action_set: str, slots: int) -> int:
    return len(action_names(action_set, [""] * slots))


@rule
def write_mask(ontology: Record, state: Record, mask: Array) -> None:
    if state.action_set == OFFERS:
        for action in range(len(mask)):
            mask[action] = offer_actions.is_allowed(ontology, state, action)
    else:
        for action in range(len(mask)):
            mask[action] = actions.is_allowed(ontology, state, action)


@rule
def perform(ontology: Record, table: Table, state: Record, action: int) -> None:
    """Write the action's full act to `state.spoken`."""
    if state.action_set == OFFERS:
        offer_actions.perform(ontology, table, state, action)
    else:
        actions.perform(ontology, table, state, action)
