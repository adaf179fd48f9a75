import inspect
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from gnnq.graph import full_graph


@contextmanager
def as_part_of_run(module: nn.Module, generator: torch.Generator) -> Iterator[None]:
    """Train someone else's module: its noise follows `generator`, and acting teaches it nothing.

    Without gradients it is acting, on a few alike dialogues. So batch norm then uses its running
    statistics, as it will in the policy, and leaves them as they are.
    """
    norms = [each for each in module.modules() if getattr(each, "track_running_stats", False)]
    for each in norms:
        each.train(torch.is_grad_enabled())
    device = next(module.parameters(), torch.empty(0)).device
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        seed = int(torch.randint(2**62, (), generator=generator))
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            torch.get_device_module(device).manual_seed(seed)
        yield


class PlugIn(nn.Module):
    """Lets any PyG layer stand where `MeanComm` does, followed by a ReLU.

    The layer gets `x` and `edge_index`, and whichever of `edge_type`, `node_type` and `edge_weight`
    its `forward` names. It is run once here, which also builds any lazy weights.
    """

    def __init__(self, layer: nn.Module, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.layer, self.generator = layer, torch.Generator()
        self.takes = set(inspect.signature(layer.forward).parameters)
        with torch.no_grad():
            size = self.eval()(torch.zeros(3, in_channels), *full_graph(2)).size(1)
        self.train()
        if size != out_channels:
            raise ValueError(
                f"it gives {size} outputs, not {out_channels} (with heads, set concat: false)"
            )

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        node_type: Tensor,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        offered = {"edge_type": edge_type, "node_type": node_type, "edge_weight": edge_weight}
        taken = {name: value for name, value in offered.items() if name in self.takes}
        if not self.training:
            return self.layer(x, edge_index, **taken).relu()
        with as_part_of_run(self.layer, self.generator):
            return self.layer(x, edge_index, **taken).relu()
