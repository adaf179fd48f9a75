"""Upgrading the checkpoints and live saves of format 1, which held the raw bytes of records."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gnnq.dialogue.compiled import Array, record
from gnnq.dialogue.fields import to_fields
from gnnq.policy.format_1 import renamed_weights


def _all(kind: str, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


# The records as they were, under today's field names. These must never change.
_STREAM = record(state="u8")
_ACT = record(kind="i4", count="i4", items=(record(value="i4", slot="i2", op="u1", kind="u1"), 72))
_QUEUE = record(seed="u8", started="i8", limit="i8", running="i8")
_LANE = record(running="u1", number="i8", ties="u8", channel=_STREAM, hypotheses="i8")
_USER = record(
    rng=_STREAM,
    **_all("i8", "patience first_patience"),
    awaits_first_offer="u1",
    habits=("f8", 23),
    **dict.fromkeys(["reply", "agenda", "constraints", "requests", "used", "dropped"], _ACT),
    scratch=_ACT,
)
_SLOT = record(
    **_all("f8", "p1 p2") | _all("f4", "p3 dontcare") | _all("f8", "none"),
    **_all("i4", "v1 v2") | _all("f8", "evidence") | _all("f4", "doubt volunteered"),
    **_all("u1", "requests checks switched blocks") | _all("f4", "entropy agreement"),
)
_STATE = record(
    rng=_STREAM,
    **_all("u1", "masks mask_bye action_set") | _all("i4", "turn"),
    method=("f8", 5),
    kinds=("f8", 14),
    **_all("f4", "confidence mean_confidence") | _all("i4", "belief_count mode matches"),
    **_all("u1", "discriminable search_changed surveyed unoffered offer_matches"),
    **_all("u1", "wants_alternatives repeated new_offer") | _all("i4", "repeats offers"),
    **_all("i4", "last_offered") | _all("f4", "offer_refused offer_pursued"),
    offered_count="i4",
    offered=("i4", 64),
    **dict.fromkeys(["spoken", "previous", "accepted", "scratch"], _ACT),
    requested=("f8", 128),
    slots=(_SLOT, 72),
    beliefs=(record(probability="f8", support="f8", condition="i4", slot="i4"), 160),
)
_EPISODE = ("observations", "masks", "actions", "rewards", "explored", "chances")


def upgrade_checkpoint(checkpoint: dict[str, Any], network: nn.Module) -> None:
    """The learner's part of a checkpoint, in place."""
    weights = checkpoint["state_dict"]
    if "span" in weights:  # GP-Sarsa's
        checkpoint["posterior"] = {k: weights.pop(k) for k in ("mean", "covariance", "span")}
    checkpoint["state_dict"] = renamed_weights(weights)
    for optimizer in checkpoint.get("optimizer_states", ()):
        _upgrade_optimizer(optimizer, checkpoint["state_dict"], network)


def upgrade_live(state: dict[str, Any], network: nn.Module) -> None:
    state["weights"] = renamed_weights(state["weights"])
    _upgrade_optimizer(state["optimizer"], state["weights"], network)
    _upgrade_memory(state["memory"])


def _upgrade_optimizer(
    saved: dict[str, Any], weights: dict[str, Tensor], network: nn.Module
) -> None:
    """It numbers the parameters, and attention's have changed their place and shape."""
    now = dict(network.named_parameters("network"))
    before = [name for name in weights if name in now]
    saved["state"] = {
        list(now).index(before[number]): {
            name: each.view_as(now[before[number]]) if each.dim() else each
            for name, each in moments.items()
        }
        for number, moments in saved["state"].items()
    }


def upgrade_progress(progress: dict[str, Any], columns: dict[str, Any]) -> None:
    """One process's dialogues and memories, in place. `columns` has an episode's dtypes."""
    outcomes = progress["outcomes"]
    if outcomes.size(-1) < 3:  # gnnq 0.1 did not number the dialogues
        progress["outcomes"] = torch.column_stack([outcomes, torch.arange(len(outcomes))])
    progress["collectors"] = []
    for saved in progress.pop("arenas"):
        arrays = [each.numpy() for each in saved["arrays"]]
        typed = zip(columns.items(), arrays[5:], strict=True)
        _upgrade_memory(saved["memory"])
        progress["collectors"].append(
            {
                "simulator": {"fields": _simulator_fields(*arrays[:5]), "python_users": {}},
                "under_way": {name: raw.view(kind) for (name, kind), raw in typed},
                "memory": saved["memory"],
            }
        )


def _simulator_fields(
    queue: Array, lanes: Array, users: Array, states: Array, masks: Array
) -> dict[str, Array]:
    states = states.view(_STATE)
    records = {"queue": queue.view(_QUEUE), "lanes": lanes.view(_LANE), "users": users.view(_USER)}
    return to_fields(records | {"frames": states[:, None], "masks": masks.view(np.bool_)}) | {
        "states.masks": states["masks"],
        "states.mask_bye": states["mask_bye"],
        "lanes.turns": states["turn"],
    }


def _upgrade_memory(memory: dict[str, Any]) -> None:
    if "episodes" in memory:
        memory["episodes"] = [dict(zip(_EPISODE, e, strict=True)) for e in memory["episodes"]]
    if "pools" in memory:
        memory["pools"] = dict(
            zip(("pool_of", "rows", "first", "last"), memory["pools"], strict=True)
        )
