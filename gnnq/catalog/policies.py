"""The record that travels with each set of weights, and the zoo's index."""

import fnmatch
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gnnq.catalog import shipped
from gnnq.catalog.settings import Architecture
from gnnq.errors import GnnqError
from gnnq.files import read_settings, validate

FORMAT = 2
RECORD_FILE = "policy.json"
WEIGHTS_FILE = "policy.safetensors"
EXPORT_FILE = "policy.onnx"
PLAN_FILE = "run.json"


@dataclass(frozen=True)
class PolicyRecord:
    """The contents of `policy.json`.

    Attributes:
        learner: The algorithm that trained it.
        architecture: The network's shape, with the id of its feature set.
        action_set: The id of its summary actions.
        slots: The constraint slots that it needs, or None if it fits any domain.
        inputs: The width of each node type's input.
        vocabulary: For `flat-1`, a hash of the slots' values, to which its inputs are tied.
        recipe: Every setting of the training run.
        domains: The fingerprint of each domain that it was trained on.
        dialogues: The training dialogues, those of any policy that it started from included.
        simulator_version: The version of the simulator that it was trained against.
        scores: Results of `gnnq.evaluate`.
        checksum: The SHA-256 of the weights file.
    """

    learner: str
    architecture: Architecture
    action_set: str
    slots: tuple[str, ...] | None
    inputs: tuple[int, ...]
    vocabulary: str | None = None
    recipe: dict[str, Any] = field(default_factory=dict)
    domains: dict[str, str] = field(default_factory=dict)
    dialogues: int = 0
    simulator_version: int = 0
    scores: tuple[dict[str, Any], ...] = ()
    checksum: str = ""
    format: int = FORMAT

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode() + b"\n"


def read_record(folder: Path, name: str = RECORD_FILE) -> PolicyRecord:
    path = folder / name
    data = read_settings(path)
    if isinstance(data, dict) and data.get("format") not in range(1, FORMAT + 1):
        raise GnnqError(
            f"{path} has format {data.get('format')!r}, and this gnnq reads up to {FORMAT}. "
            "If it is newer, upgrade gnnq."
        )
    return validate(PolicyRecord, data, path)


def list_pretrained(pattern: str = "*") -> list[str]:
    """The names of the zoo's policies that match a wildcard pattern, such as "*.Laptops11"."""
    names = sorted(path.parent.name for path in shipped("zoo").glob(f"*/{RECORD_FILE}"))
    return [name for name in names if fnmatch.fnmatchcase(name.casefold(), pattern.casefold())]
