"""The typed graph: the one description of a dialogue's nodes, edges and actions.

Observations, masks, action ids and PyG's `Data` all follow from it. Nodes are ordered by type, and
within a type by domain. With one plain table it is the graph of Chen et al. (2018).
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gnnq.dialogue.compiled import Array, record
from gnnq.domain.domain import Domain
from gnnq.errors import unknown

BENCHMARK_ACTIONS, OFFER_ACTIONS = ACTION_SETS = ("summary-1", "offers-1")
"""A released action set never changes: a new one gets a new id."""


class NodeType(IntEnum):
    INDEPENDENT = 0  # the I-node of a domain
    SLOT = 1


class EdgeType(IntEnum):
    I_TO_S = 0
    S_TO_I = 1
    S_TO_S = 2
    I_TO_I = 3


NO_EDGE = -1
PAPER_RELATIONS = 3


class Verb(IntEnum):
    """What a summary action does."""

    REQUEST = 0
    CONFIRM = 1
    SELECT = 2
    INFORM = 3
    INFORM_BYNAME = 4
    INFORM_ALTERNATIVES = 5
    BYE = 6
    REPEAT = 7
    REQMORE = 8
    RESTART = 9
    PARDON = 10  # `repeat` in offers-1, which asks the user to say it again
    OFFER = 11  # by as many of the surest constraints as the action's `slot` says


KIND_OF_VERB = {verb: verb.name.lower().partition("_")[0] for verb in Verb} | {
    Verb.RESTART: "null",
    Verb.PARDON: "repeat",
    Verb.OFFER: "inform",
}
"""The kind of act that each gives."""

NODE_VERBS = {
    NodeType.SLOT: (Verb.REQUEST, Verb.CONFIRM, Verb.SELECT),
    NodeType.INDEPENDENT: (
        *(Verb.INFORM, Verb.INFORM_BYNAME, Verb.INFORM_ALTERNATIVES),
        *(Verb.BYE, Verb.REPEAT, Verb.REQMORE, Verb.RESTART),
    ),
}
"""The actions that each type of node brings. Action ids take the types in this order."""

ACTION = record(verb="i4", slot="i4", domain="i4", node="i4")


class Shape(NamedTuple):
    """All that the graph needs to know of one domain."""

    prefix: str  # of its names, such as "hotel."
    slots: tuple[str, ...]


class Node(NamedTuple):
    type: NodeType
    domain: int
    slot: int
    name: str


@dataclass(frozen=True, eq=False)
class TypedGraph:
    """Get one from `graph_of`.

    Attributes:
        nodes: Each node's type, domain, slot and name.
        edge_types: `[target, source]`, with `NO_EDGE` where there is none.
        actions: An `ACTION` for each action id.
        action_names: Their names.
    """

    nodes: tuple[Node, ...]
    edge_types: Array
    actions: Array
    action_names: tuple[str, ...]

    @functools.cached_property
    def counts(self) -> tuple[int, ...]:
        """The number of nodes of each type."""
        return tuple(np.bincount([node.type for node in self.nodes]).tolist())


def graph_of(domain: Domain, action_set: str = BENCHMARK_ACTIONS) -> TypedGraph:
    prefixes = [f"{name}." for name in domain.domains] or [""]
    parts = zip(prefixes, domain.parts, strict=True)
    return _build(tuple(Shape(prefix, part.constraints) for prefix, part in parts), action_set)


def plain_graph(slots: int, action_set: str = BENCHMARK_ACTIONS) -> TypedGraph:
    """The graph of any one table with this many constraint slots."""
    return _build((Shape("", tuple(map(str, range(slots)))),), action_set)


@functools.lru_cache(maxsize=256)
def _build(shapes: tuple[Shape, ...], action_set: str) -> TypedGraph:
    if action_set not in ACTION_SETS:
        raise unknown("action set", action_set, ACTION_SETS)
    nodes = tuple(sorted(_nodes(shapes)))
    listed = _offer_actions(nodes) if action_set == OFFER_ACTIONS else _node_actions(nodes)
    names, actions = [], []
    for name, verb, slot, node in listed:
        names.append(shapes[nodes[node].domain].prefix + name)
        actions.append((verb, slot, nodes[node].domain, node))
    return TypedGraph(nodes, _edge_types(nodes), np.array(actions, ACTION), tuple(names))


def _nodes(shapes: tuple[Shape, ...]) -> Iterator[Node]:
    for domain, shape in enumerate(shapes):
        yield Node(NodeType.INDEPENDENT, domain, len(shape.slots), "")
        for place, name in enumerate(shape.slots):
            yield Node(NodeType.SLOT, domain, place, name)


def _edge_types(nodes: tuple[Node, ...]) -> Array:
    types, domains = np.transpose([node[:2] for node in nodes])
    is_i, is_s = types == NodeType.INDEPENDENT, types == NodeType.SLOT
    together = domains[:, None] == domains
    edges = np.full(together.shape, NO_EDGE)
    edges[together & is_s[:, None] & is_i] = EdgeType.I_TO_S
    edges[together & is_i[:, None] & is_s] = EdgeType.S_TO_I
    edges[together & is_s[:, None] & is_s] = EdgeType.S_TO_S
    edges[is_i[:, None] & is_i] = EdgeType.I_TO_I
    np.fill_diagonal(edges, NO_EDGE)
    return edges


def _node_actions(nodes: tuple[Node, ...]) -> Iterator[tuple[str, Verb, int, int]]:
    """Each action's name, verb, slot and node."""
    for node_type, verbs in NODE_VERBS.items():
        for place, node in enumerate(nodes):
            for verb in verbs if node.type == node_type else ():
                yield "_".join(filter(None, (verb.name.lower(), node.name))), verb, node.slot, place


def _offer_actions(nodes: tuple[Node, ...]) -> Iterator[tuple[str, Verb, int, int]]:
    """The restaurant task of Chen et al. (2017), in which three slots make 16 actions."""
    slots = [(node.name, node.slot, place) for place, node in enumerate(nodes) if place > 0]
    with_name = [*slots, ("name", len(slots), 0)]
    yield "repeat", Verb.PARDON, 0, 0
    for verb in NODE_VERBS[NodeType.SLOT]:
        for name, slot, place in slots if verb == Verb.REQUEST else with_name:
            yield f"{verb.name.lower()}_{name}", verb, slot, place
    for count in range(1, len(with_name) + 1):
        yield f"offer_{count}", Verb.OFFER, count, 0
