from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from gnnq.dialogue.typed_graph import NODE_VERBS, plain_graph
from gnnq.graph import as_batch, batch_of
from gnnq.nn.plug_in import as_part_of_run
from gnnq.nn.q_network import QNetwork

OUTPUTS = max(map(len, NODE_VERBS.values()))


class OwnNetwork(QNetwork):
    """Lets any PyG model be the whole Q-network.

    The model is built as `Model(in_channels, out_channels)`. Its `forward` maps a `Batch` to
    `[nodes, out_channels]`, and each node's actions take the first of its outputs. It is run once
    here, which also builds any lazy weights.
    """

    def __init__(self, inputs: Sequence[int], model: Callable[[int, int], nn.Module]) -> None:
        super().__init__(inputs)
        self.model = model(max(inputs), OUTPUTS)
        graph = plain_graph(2)
        xs = [torch.zeros(2, n, width) for n, width in zip(graph.counts, inputs, strict=False)]
        with torch.no_grad():
            shape = tuple(self.eval().node_outputs(batch_of(xs, graph)).shape)
        self.train()
        if shape != (6, OUTPUTS):
            raise ValueError(f"for 6 nodes it gives the shape {shape}, not {(6, OUTPUTS)}")

    def node_outputs(self, data: Any) -> Tensor:
        batch = data if isinstance(data, Data) else as_batch(data)
        batch = batch if isinstance(batch, Batch) else Batch.from_data_list([batch])
        if not self.training:
            return self.model(batch)
        with as_part_of_run(self.model, self.generator):
            return self.model(batch)
