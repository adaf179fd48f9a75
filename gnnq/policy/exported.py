"""A policy that runs in ONNX Runtime, without torch."""

from gnnq.catalog.policies import PolicyRecord
from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError, first_line
from gnnq.policy.base import LearnedPolicy

NEEDS_EXTRA = "ONNX needs the extra: in gnnq's folder, run pip install '.[onnx]'."


class ExportedPolicy(LearnedPolicy):
    """What `gnnq.load` makes of a folder that `gnnq export` wrote."""

    def __init__(self, model: bytes, record: PolicyRecord, name: str) -> None:
        super().__init__(record, name)
        try:
            import onnxruntime
        except ImportError as error:
            raise GnnqError(NEEDS_EXTRA) from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no narrower base
            raise GnnqError(f"{name} is damaged: {first_line(error)}") from error

    def values(self, observations: Array) -> Array:
        return self.session.run(None, model_inputs(observations, self.record))[0]


def model_inputs(observations: Array, record: PolicyRecord) -> dict[str, Array]:
    """`x_global` is `[batch, width]`. Graphs also take `x_slots`, `[batch, slots, width]`."""
    global_width, slot_width = record.inputs
    inputs = {"x_global": observations[:, :global_width]}
    if slot_width:
        inputs["x_slots"] = observations[:, global_width:].reshape(
            len(observations), -1, slot_width
        )
    return inputs
