"""`gnnq.load`: a policy by name or from its folder."""

from typing import TYPE_CHECKING

from gnnq.dialogue.layout import FeatureFunction
from gnnq.policy.base import Policy
from gnnq.policy.folders import PolicyLike, load_one
from gnnq.policy.rule_lists import RuleList, is_rule_list

if TYPE_CHECKING:
    from gnnq.policy.networks import ModuleClass


def load(
    policy: PolicyLike,
    layer: "ModuleClass | None" = None,
    features: FeatureFunction | None = None,
    network: "ModuleClass | None" = None,
) -> Policy:
    """Load a policy.

    Args:
        policy: A name from `list_pretrained`; a folder written by `Policy.save`, `gnnq train` or
            `gnnq export`; "handcrafted", "heuristic" or "random"; or a rule list, as "R1,R2,R3".
        layer: The class of your own layer, if the policy has one.
        features: Likewise your own feature function.
        network: Likewise the class of your own network.
    """
    return RuleList(policy) if is_rule_list(policy) else load_one(policy, layer, features, network)
