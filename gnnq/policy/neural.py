"""A policy whose values come from a torch network, and its files."""

import copy
import dataclasses
import hashlib
import os
from contextlib import nullcontext
from numbers import Real
from pathlib import Path

import safetensors.torch
import torch
from torch_geometric.data import Data

from gnnq.catalog.policies import FORMAT, RECORD_FILE, WEIGHTS_FILE, PolicyRecord
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction
from gnnq.dialogue.typed_graph import TypedGraph
from gnnq.domain.loading import DEFAULT_DOMAIN
from gnnq.errors import GnnqError
from gnnq.files import locked, refuse_to_overwrite, write_files
from gnnq.nn import LearnedEdges
from gnnq.nn.q_network import QNetwork
from gnnq.nn.threads import one_thread
from gnnq.policy.base import LearnedPolicy
from gnnq.policy.format_1 import renamed_weights
from gnnq.policy.networks import Parts, build_network


class NeuralPolicy(LearnedPolicy):
    """A trained network.

    Attributes:
        network: Maps `Dialogue.graph`, a `Batch` of graphs or plain observations to Q-values.
        record: What `policy.json` says about it.
    """

    def __init__(
        self,
        network: QNetwork,
        record: PolicyRecord,
        name: str | None = None,
        features: FeatureFunction | None = None,
    ) -> None:
        super().__init__(record, name, features)
        self.network = network

    def values(self, observations: Array, graph: TypedGraph | None = None) -> Array:
        return run(self.network, observations, graph)

    def pruned(self, threshold: float) -> "NeuralPolicy":
        """A copy without the learned edges whose probability is below `threshold`.

        Its dialogues' graphs lack them too, and fine-tuning does not bring them back.
        """
        if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
            raise GnnqError(f"A threshold is a probability, not {threshold!r:.40}.")
        twin = copy.copy(self)
        twin.network = copy.deepcopy(self.network)
        twin.record = dataclasses.replace(self.record, scores=())
        twin.trained_on = self.trained_on or [DEFAULT_DOMAIN] * bool(self.record.scores)
        twin.edges.prune(threshold)
        return twin

    @property
    def edges(self) -> LearnedEdges:
        if not isinstance(edges := getattr(self.network, "edges", None), LearnedEdges):
            raise GnnqError(f"{self.name} has no learned edges. gnn-m-c and gnn-a-c do.")
        return edges

    def own_graph(self, data: Data) -> Data:
        if not self.record.architecture.learn_edges:
            return data
        return data.edge_subgraph(self.edges.logits_of(data).cpu().sigmoid() > 0)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
        """Write `policy.safetensors` and `policy.json` into `folder`, for `gnnq.load`.

        In a distributed run, every process may save the same policy to the same folder.
        """
        folder = Path(folder)
        weights = safetensors.torch.save(self.network.state_dict())
        checksum = hashlib.sha256(weights).hexdigest()
        record = dataclasses.replace(self.record, checksum=checksum, format=FORMAT)
        contents = {folder / WEIGHTS_FILE: weights, folder / RECORD_FILE: record.to_json()}
        with locked(folder / WEIGHTS_FILE):
            if not (overwrite or _saved_by_another_rank(contents)):
                refuse_to_overwrite(folder, "pass overwrite=True")
            write_files(contents)
        return folder

    @classmethod
    def from_bytes(
        cls, weights: bytes, record: PolicyRecord, name: str, parts: Parts
    ) -> "NeuralPolicy":
        network = build_network(record, parts)
        try:
            tensors = safetensors.torch.load(weights)
            network.load_state_dict(renamed_weights(tensors) if record.format == 1 else tensors)
        except (RuntimeError, safetensors.SafetensorError) as error:
            raise GnnqError(
                f"{name} is damaged: its weights do not fit its {RECORD_FILE}."
            ) from error
        if not all(parameter.isfinite().all() for parameter in network.parameters()):
            raise GnnqError(f"{name} is damaged: some of its weights are not finite.")
        return cls(network.eval(), record, name, parts.features)


def _saved_by_another_rank(contents: dict[Path, bytes]) -> bool:
    is_distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
    return is_distributed and all(p.is_file() and p.read_bytes() == c for p, c in contents.items())


def run(network: QNetwork, observations: Array, graph: TypedGraph | None = None) -> Array:
    """The network's outputs, as NumPy in and out, wherever its weights are."""
    # torch gives one observation to one thread anyway, so a live turn leaves the setting alone.
    with torch.inference_mode(), one_thread() if len(observations) > 1 else nullcontext():
        inputs = torch.from_numpy(observations).to(network.some_weight)
        return network(inputs, graph).float().numpy(force=True)
