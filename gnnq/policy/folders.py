"""Finding a policy's folder, and reading it without trusting it."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any, TypeAlias

from gnnq.catalog import shipped
from gnnq.catalog.policies import (
    EXPORT_FILE,
    PLAN_FILE,
    RECORD_FILE,
    WEIGHTS_FILE,
    PolicyRecord,
    list_pretrained,
    read_record,
)
from gnnq.dialogue.rule_policies import Builtin
from gnnq.dialogue.system import MAX_WIDTH
from gnnq.dialogue.typed_graph import BENCHMARK_ACTIONS, OFFER_ACTIONS, TASK_ACTIONS
from gnnq.domain.domain import MAX_CONSTRAINTS
from gnnq.domain.loading import DomainLike
from gnnq.errors import GnnqError, unknown
from gnnq.files import leftover_drafts, read_settings
from gnnq.policy.base import LearnedPolicy, Policy, RulePolicy

PolicyLike: TypeAlias = str | os.PathLike[str] | Policy

RULES = tuple(rule.name.lower() for rule in Builtin)
MAX_WEIGHT_BYTES = 1_000_000_000


def load_one(
    policy: PolicyLike, layer: Any = None, features: Any = None, network: Any = None
) -> Policy:
    """As `gnnq.load`, but for rule lists."""
    if isinstance(policy, Policy):
        return policy
    if not isinstance(policy, str | os.PathLike):
        advice = " Pass its .policy." * hasattr(type(policy), "policy")
        raise GnnqError(
            f"Expected a policy, a name or a path, not {type(policy).__name__}.{advice}"
        )
    if policy in RULES:
        return RulePolicy(str(policy))
    folder = find_policy(policy)
    is_export = (folder / EXPORT_FILE).exists() and not (folder / WEIGHTS_FILE).exists()
    weights, record = _read(folder / (EXPORT_FILE if is_export else WEIGHTS_FILE))
    _check(record, folder)
    loaded: LearnedPolicy
    if is_export:
        from gnnq.policy.exported import ExportedPolicy

        loaded = ExportedPolicy(weights, record, str(policy), features)
    else:
        from gnnq.policy.networks import Parts
        from gnnq.policy.neural import NeuralPolicy

        parts = Parts(layer, features, network)
        loaded = NeuralPolicy.from_bytes(weights, record, str(policy), parts)
    loaded.trained_on = _run_domains(folder)
    return loaded


def _run_domains(folder: Path) -> list[DomainLike]:
    """The domains of the `gnnq train` run that this policy is in. Its own files hold no path."""
    path = folder.resolve().parent / PLAN_FILE
    with contextlib.suppress(GnnqError, LookupError, TypeError):
        if folder.resolve().name == "policy":
            return [str(each) for each in read_settings(path)["domain"]]
    return []


def find_policy(policy: str | os.PathLike[str]) -> Path:
    if policy in list_pretrained():
        return shipped("zoo") / policy
    if policy in RULES:
        raise GnnqError(f"{policy} is rules, and has no network. Try gnn-plus.universal.")
    path = Path(policy).expanduser()
    for folder in (path.parent if path.is_file() else path, path / "policy"):
        if (folder / RECORD_FILE).is_file():
            return folder
    if path.exists():
        raise GnnqError(f"{path} is not a policy: it has no {RECORD_FILE}.")
    raise unknown(
        "policy", str(policy), [*RULES, *list_pretrained()], "A policy's folder works too."
    )


def _check(record: PolicyRecord, folder: Path) -> None:
    is_flat = record.architecture.network == "flat"
    if record.action_set not in (BENCHMARK_ACTIONS, OFFER_ACTIONS if is_flat else TASK_ACTIONS):
        raise GnnqError(f"{folder} has the unknown action set {record.action_set!r}. Upgrade gnnq.")
    widths = record.inputs
    fits = len(widths) == (4 if record.action_set == TASK_ACTIONS else 2)
    fits = (
        fits and 0 < widths[0] <= MAX_WIDTH and all(0 <= w <= MAX_WIDTH // 16 for w in widths[1:])
    )
    slots = None if record.slots is None else 0 < len(record.slots) <= MAX_CONSTRAINTS
    if not fits or slots is not (None if record.architecture.fits_any_domain else True):
        raise GnnqError(f"{folder / RECORD_FILE} is damaged: its inputs or slots are impossible.")


def _read(path: Path) -> tuple[bytes, PolicyRecord]:
    """The weights and their record, which is still a draft if a save was killed between the two."""
    record = read_record(path.parent)
    if not path.is_file():
        raise GnnqError(f"{path} is missing.")
    if path.stat().st_size > MAX_WEIGHT_BYTES:
        raise GnnqError(f"{path} is larger than the limit of {MAX_WEIGHT_BYTES:,} bytes.")
    weights = path.read_bytes()
    checksum = hashlib.sha256(weights).hexdigest()
    if record.checksum == checksum:
        return weights, record
    for draft in filter(Path.is_file, leftover_drafts(path.with_name(RECORD_FILE))):
        with contextlib.suppress(GnnqError):
            if (record := read_record(path.parent, draft.name)).checksum == checksum:
                return weights, record
    raise GnnqError(f"{path} is damaged or cut short: its checksum is not that in {RECORD_FILE}.")
