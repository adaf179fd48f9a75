"""The part of a typed graph that is in play, so that a turn's cost follows the domains touched."""

import functools
from typing import NamedTuple

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.typed_graph import NO_EDGE, NodeType, TypedGraph


class Subgraph(NamedTuple):
    """One graph, or several as PyG batches them.

    Attributes:
        inputs: For each entry of `x`, its place in the flattened observations.
        is_input: Which entries are no padding.
        edge_index: Sorted by target.
        edge_type: Each edge's type.
        node_type: Each node's type.
        batch: Each node's graph.
        i_nodes: The I-nodes.
        action_node: Each action's node.
        action_column: Which of that node's outputs it is.
        action_id: Its place in the flattened `[graphs, actions]` of the whole graph.
        nodes: Each node's place in the whole graph.
    """

    inputs: Array
    is_input: Array
    edge_index: Array
    edge_type: Array
    node_type: Array
    batch: Array
    i_nodes: Array
    action_node: Array
    action_column: Array
    action_id: Array
    nodes: Array


def in_play(observations: Array, graph: TypedGraph, widths: tuple[int, ...]) -> list[Subgraph]:
    """Each observation's subgraph: the domains whose I-node's inputs are not all zero."""
    domains = graph.counts[NodeType.INDEPENDENT]
    x_i = observations[:, : domains * widths[0]].reshape(-1, domains, widths[0])
    return [_subgraph(graph, widths, row.tobytes()) for row in np.asarray(x_i.any(2))]


@functools.lru_cache(maxsize=4096)
def _subgraph(graph: TypedGraph, widths: tuple[int, ...], domains: bytes) -> Subgraph:
    is_used = np.frombuffer(domains, bool) if any(domains) else np.ones(len(domains), bool)
    types, owners = np.transpose([node[:2] for node in graph.nodes])
    sizes, nodes = np.array(widths)[types], np.flatnonzero(is_used[owners])
    columns = np.arange(max(widths))
    is_input = columns < sizes[nodes, None]
    edge_types = graph.edge_types[np.ix_(nodes, nodes)]
    target, source = np.nonzero(edge_types != NO_EDGE)
    actions = np.flatnonzero(is_used[graph.actions["domain"]])
    action_node = nodes.searchsorted(graph.actions["node"][actions])
    _, first, which = np.unique(action_node, return_index=True, return_inverse=True)
    return Subgraph(
        inputs=((sizes.cumsum() - sizes)[nodes, None] + columns) * is_input,
        is_input=is_input,
        edge_index=np.stack([source, target]),
        edge_type=edge_types[target, source].astype(np.int64),
        node_type=types[nodes],
        batch=np.zeros(len(nodes), np.int64),
        i_nodes=np.flatnonzero(types[nodes] == NodeType.INDEPENDENT),
        action_node=action_node,
        action_column=np.arange(len(actions)) - first[which],
        action_id=actions,
        nodes=nodes,
    )


def joined(parts: list[Subgraph], width: int, actions: int) -> Subgraph:
    """As one batch, for observations of this `width`, with this many `actions` each."""
    if len(parts) == 1:
        return parts[0]
    numbers = np.arange(len(parts))
    firsts = np.cumsum([0, *(len(each.nodes) for each in parts[:-1])])
    shifts = dict.fromkeys(("edge_index", "i_nodes", "action_node"), firsts)
    shifts |= {"inputs": numbers * width, "batch": numbers, "action_id": numbers * actions}
    fields = []
    for name, arrays in zip(Subgraph._fields, zip(*parts, strict=True), strict=True):
        axis = int(name == "edge_index")
        whole = np.concatenate(arrays, axis)
        if name in shifts:
            shift = shifts[name].repeat([each.shape[axis] for each in arrays])
            whole += shift[:, None] if name == "inputs" else shift
        fields.append(whole)
    return Subgraph(*fields)
