"""A policy that runs in ONNX Runtime, without torch."""

import functools
from typing import Any

import numpy as np

from gnnq.catalog.policies import PolicyRecord
from gnnq.dialogue.compiled import Array
from gnnq.dialogue.layout import FeatureFunction
from gnnq.dialogue.subgraphs import Subgraph, in_play
from gnnq.dialogue.typed_graph import TASK_ACTIONS, TypedGraph, plain_graph
from gnnq.errors import GnnqError, first_line
from gnnq.policy.base import LearnedPolicy

NEEDS_EXTRA = "ONNX needs the extra: in gnnq's folder, run pip install '.[onnx]'."
MAX_WORKING_BYTES = 2**31
GRAPH_INPUTS = ("edge_index", "edge_type", "node_type", "i_nodes", "action_node", "action_column")


class ExportedPolicy(LearnedPolicy):
    """What `gnnq.load` makes of a folder that `gnnq export` wrote.

    An ONNX model is a program, so a stranger's gets no loops, no other files and bounded memory.
    """

    def __init__(
        self, model: bytes, record: PolicyRecord, name: str, features: FeatureFunction | None = None
    ) -> None:
        super().__init__(record, name, features)
        self.model = model
        try:
            self.session = _session(model)
        except ImportError as error:
            raise GnnqError(NEEDS_EXTRA) from error
        except Exception as error:  # its errors share no narrower base
            raise GnnqError(f"{name} is damaged: {first_line(error)}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        """ONNX Runtime's sessions cannot be pickled."""
        return type(self), (self.model, self.record, self.name, self.features)

    def values(self, observations: Array, graph: TypedGraph | None = None) -> Array:
        if graph is None or self.action_set != TASK_ACTIONS:
            inputs = model_inputs(observations, self.record)
            slots = len(self.record.slots) if self.record.slots else inputs["x_slots"].shape[1]
            actions = len(plain_graph(slots, self.action_set).actions)
            return self._run(inputs, (len(observations), actions))
        values = np.zeros((len(observations), len(graph.actions)), np.float32)
        for i, own in enumerate(in_play(observations, graph, self.record.inputs)):
            values[i, own.action_id] = self._run(
                graph_inputs(observations[i], own), own.action_id.shape
            )
        return values

    def _run(self, inputs: dict[str, Array], shape: tuple[int, ...]) -> Array:
        try:
            values = self.session.run(None, inputs)[0]
        except Exception as error:
            raise GnnqError(f"{self.name} is damaged: {first_line(error)}") from error
        if values.shape != shape:
            raise GnnqError(f"{self.name} is damaged: it does not give one value for each action.")
        return values


def _session(model: bytes) -> Any:
    import onnx
    import onnxruntime

    parsed = onnx.load_from_string(model)
    graph = parsed.graph
    attributes = [each for node in graph.node for each in node.attribute]
    tensors = [*graph.initializer, *(each.t for each in attributes)]
    if (
        parsed.functions
        or graph.sparse_initializer
        or any(node.domain for node in graph.node)
        or any(each.HasField("g") or each.HasField("sparse_tensor") for each in attributes)
        or any(each.external_data or each.data_type == each.STRING for each in tensors)
    ):
        raise ValueError("it holds more than plain arithmetic on its own weights.")
    _limit_memory()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised
    options.add_session_config_entry("session.use_env_allocators", "1")
    unlimited = ["ConstantFolding"]  # it allocates outside the limit
    return onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], disabled_optimizers=unlimited
    )


@functools.cache
def _limit_memory() -> None:
    """For the sessions that ask for the shared allocator."""
    import onnxruntime as ort

    cpu = ort.OrtMemoryInfo(
        "Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    )
    ort.create_and_register_allocator(cpu, ort.OrtArenaCfg({"max_mem": MAX_WORKING_BYTES}))


def model_inputs(observations: Array, record: PolicyRecord) -> dict[str, Array]:
    """`x_global` is `[batch, width]`. Graphs also take `x_slots`, `[batch, slots, width]`."""
    global_width, slot_width = record.inputs
    inputs = {"x_global": observations[:, :global_width]}
    if slot_width:
        shape = len(observations), -1, slot_width
        inputs["x_slots"] = observations[:, global_width:].reshape(shape)
    return inputs


def graph_inputs(observation: Array, graph: Subgraph) -> dict[str, Array]:
    """Those of a policy for tasks, which takes one graph at a time."""
    x = observation[graph.inputs] * graph.is_input
    return {"x": x} | {name: getattr(graph, name) for name in GRAPH_INPUTS}
