"""Options that several commands share."""

from typing import TYPE_CHECKING, Any

from jsonargparse import ArgumentParser, Namespace

from gnnq.custom import import_named

if TYPE_CHECKING:
    from gnnq.domain import Domain
    from gnnq.policy.base import Policy

DOMAIN_HELP = "a domain's name, or the path of a table, an ontology or a YAML file"
ENVIRONMENT = {
    "error_rate": (float, "the share of user acts that are misheard"),
    "channel": (str, "the n-best tables: set1 or set3"),
    "user": (str, "standard, unfriendly, cooperative, or the import path of your own class"),
    "masks": (bool, "rule out actions that make no sense"),
    "mask_bye": (bool, "forbid hanging up even without masks"),
    "max_turns": (int, "the most decisions in a dialogue"),
    "turn_reward": (float, "the reward for each decision"),
    "success_reward": (float, "the reward for success"),
    "failure_reward": (float, "the reward for failure"),
    "goal_size": (int, "the slots that a goal constrains, outside the benchmark"),
    "unsatisfiable": (float, "the share of goals that no row satisfies, likewise"),
    "reward": (str, "the import path of your own reward function"),
}
OWN_CODE = ("features", "network", "user", "reward")


def add_overrides(parser: ArgumentParser, title: str, settings: dict[str, tuple[Any, str]]) -> None:
    """A flag for each setting, spelled with hyphens or underscores."""
    group = parser.add_argument_group(title)
    for name, (kind, text) in settings.items():
        flags = dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"])
        group.add_argument(*flags, type=kind, help=text)


def overrides(args: Namespace, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that were given, with any import path replaced by what it names."""
    given = {name: args[name] for name in settings if args.get(name) is not None}
    for name in given.keys() & OWN_CODE:
        if "." in given[name] or ":" in given[name]:
            given[name] = import_named(name, given[name], "an import path such as my_file.name")
    return given


def add_policy(parser: ArgumentParser, default: str | None = None) -> None:
    text = "a zoo name, a folder, handcrafted, heuristic or random"
    optional: dict[str, Any] = {"nargs": "?", "default": default} if default else {}
    parser.add_argument("policy", help=text, **optional)
    for part in ("layer", "features", "network"):
        parser.add_argument(f"--{part}", help=f"the import path of your own {part}, if it has any")


def add_policy_domain(parser: ArgumentParser) -> None:
    usual = "Usually the one that the policy was trained on, or for the zoo demo-restaurants"
    parser.add_argument("--domain", help=f"{DOMAIN_HELP}. {usual}")


def rules_for(domain: "Domain") -> tuple[str, ...]:
    """The rule policies that can act on it."""
    return ("heuristic",) if domain.is_task else ("handcrafted", "heuristic")


def load_policy(args: Namespace) -> "Policy":
    from gnnq.policy.loading import load

    parts = overrides(args, dict.fromkeys(["features", "network"]))
    if args.layer:
        from gnnq.policy.networks import import_layer

        parts["layer"] = import_layer(args.layer)
    return load(args.policy, **parts)
