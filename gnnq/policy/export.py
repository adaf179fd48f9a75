"""`gnnq.export`: a policy as ONNX, checked against PyTorch before it is written."""

import dataclasses
import hashlib
import logging
import os
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from gnnq.catalog.policies import EXPORT_FILE, RECORD_FILE, WEIGHTS_FILE
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.subgraphs import in_play
from gnnq.dialogue.typed_graph import TASK_ACTIONS, TypedGraph, graph_of, plain_graph
from gnnq.domain import load_domain
from gnnq.errors import GnnqError, first_line
from gnnq.files import refuse_to_overwrite, write_output
from gnnq.nn.q_network import QNetwork
from gnnq.policy.exported import NEEDS_EXTRA, ExportedPolicy, graph_inputs, model_inputs
from gnnq.policy.folders import PolicyLike
from gnnq.policy.loading import load
from gnnq.policy.neural import NeuralPolicy

TOLERANCE = 1e-4
HOW_TO_OVERWRITE = "overwrite it with --overwrite"


class _Signature(nn.Module):
    """The network with the inputs that the ONNX model has."""

    def __init__(self, network: QNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, x_global: Tensor, x_slots: Tensor | None = None) -> Tensor:
        return self.network.from_nodes([x_global[:, None], *([] if x_slots is None else [x_slots])])


class _GraphSignature(_Signature):
    """The same for a policy for tasks."""

    def forward(  # type: ignore[override]
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        node_type: Tensor,
        i_nodes: Tensor,
        action_node: Tensor,
        action_column: Tensor,
    ) -> Tensor:
        edges = {"edge_index": edge_index, "edge_type": edge_type, "edge_weight": None}
        actions = {"action_node": action_node, "action_column": action_column, "i_nodes": i_nodes}
        batch = torch.zeros_like(node_type)
        graph = SimpleNamespace(x=x, node_type=node_type, batch=batch, **edges, **actions)
        return self.network.action_values(self.network.node_outputs(graph), graph, 1)


def export(policy: PolicyLike, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
    """Write `policy.onnx` and `policy.json` into `folder`, which `gnnq.load` opens without torch.

    The batch size is free, and so is the number of slots if the policy fits any domain.
    """
    policy, folder = load(policy), Path(folder)
    if not isinstance(policy, NeuralPolicy):
        raise GnnqError(f"{policy.name} has no PyTorch network to export.")
    if (folder / WEIGHTS_FILE).exists():
        raise GnnqError(f"{folder} holds a PyTorch policy. Export into a folder of its own.")
    if not overwrite:
        refuse_to_overwrite(folder, HOW_TO_OVERWRITE)
    model = _to_onnx(policy)
    record = dataclasses.replace(policy.record, checksum=hashlib.sha256(model).hexdigest())
    exported = ExportedPolicy(model, record, policy.name, cast(Any, policy.features))
    for batch, slots in ((1, 1), (2, 3), (67, 20)):
        example = _example(policy, batch, slots)
        expected = policy.values(*example)
        gap = np.abs(exported.values(*example) - expected).max() / max(1, np.abs(expected).max())
        if not gap <= TOLERANCE:
            raise GnnqError(
                f"The export differs from PyTorch by {gap:.2g}, so nothing was written."
            )
    contents = {folder / EXPORT_FILE: model, folder / RECORD_FILE: record.to_json()}
    write_output(folder, contents, overwrite, HOW_TO_OVERWRITE)
    return folder


def _example(policy: NeuralPolicy, batch: int, slots: int) -> tuple[Array, TypedGraph]:
    """Random observations. For a policy for tasks, the largest batch is in several domains."""
    widths, own = policy.record.inputs, policy.record.slots
    graph = plain_graph(slots if own is None else len(own), policy.action_set)
    if policy.action_set == TASK_ACTIONS and batch > 2:
        graph = graph_of(load_domain("demo-city"))
    width = np.dot(graph.counts, widths)
    return np.random.default_rng(batch).random((batch, width), np.float32), graph


def _traced_inputs(policy: NeuralPolicy) -> tuple[type[_Signature], dict[str, Array], Any]:
    """The signature, an example of its inputs, and their free dimensions."""
    observations, graph = _example(policy, 5, 7)
    if policy.action_set == TASK_ACTIONS:
        inputs = graph_inputs(
            observations[0], in_play(observations, graph, policy.record.inputs)[0]
        )
        nodes, edges, domains, actions = map(
            torch.export.Dim, ("nodes", "edges", "domains", "actions")
        )
        sizes = [
            {0: nodes},
            {1: edges},
            *({0: n} for n in (edges, nodes, domains, actions, actions)),
        ]
        return _GraphSignature, inputs, dict(zip(inputs, sizes, strict=True))
    batch, slots = torch.export.Dim("batch"), torch.export.Dim("slots")
    of_slots = {0: batch} | ({} if policy.record.slots else {1: slots})
    inputs = model_inputs(observations, policy.record)
    return _Signature, inputs, {"x_global": {0: batch}, "x_slots": of_slots}


def _to_onnx(policy: NeuralPolicy) -> bytes:
    signature, inputs, free = _traced_inputs(policy)
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    try:
        logger.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):  # the exporter's own deprecations
            program = torch.onnx.export(
                signature(policy.network).eval(),
                kwargs={name: torch.tensor(value) for name, value in inputs.items()},
                output_names=["q_values"],
                dynamic_shapes={name: free[name] for name in inputs},
                dynamo=True,
                verbose=False,
            )
    except ImportError as error:
        raise GnnqError(NEEDS_EXTRA) from error
    except torch.onnx.OnnxExporterError as error:
        raise GnnqError(
            f"PyTorch cannot export {policy.name}: {first_line(error.__cause__ or error)}"
        ) from error
    finally:
        logger.setLevel(level)
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with this machine's paths in them
    return bytes(model.SerializeToString())
