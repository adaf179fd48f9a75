"""The weights of format 1, which named each node type and edge type."""

import re

from torch import Tensor

_OF_NETWORK = {
    "input_i": "encoders.0",
    "input_s": "encoders.1",
    "head_i": "heads.0",
    "head_s": "heads.1",
}
_OF_LAYER = {
    "i_to_s.weight": "relations.0.weight",
    "s_to_i.weight": "relations.1.weight",
    "s_to_s.weight": "relations.2.weight",
    "keep_i.weight": "roots.0.weight",
    "keep_i.bias": "roots.0.bias",
    "keep_s.weight": "roots.1.weight",
    "keep_s.bias": "roots.1.bias",
    "keys": "lin_key.weight",
    "queries": "lin_query.weight",
}


def renamed_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Under today's names, in the same order. The names may start with a learner's `network.`."""
    layers = [name.removesuffix("i_to_s.weight") for name in weights if ".i_to_s." in name]
    in_layers = {layer + old: layer + new for layer in layers for old, new in _OF_LAYER.items()}
    own = re.compile(rf"^(\w+\.)?({'|'.join(_OF_NETWORK)})\b")
    renamed = {}
    for name, tensor in weights.items():
        if name in in_layers:
            renamed[in_layers[name]] = tensor.flatten(0, 1) if tensor.dim() == 3 else tensor
        else:
            renamed[own.sub(lambda m: (m[1] or "") + _OF_NETWORK[m[2]], name)] = tensor
    return renamed
