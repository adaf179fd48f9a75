"""The typed graph: the one description of a dialogue's nodes, edges and actions.

Observations, masks, action ids and PyG's `Data` all follow from it. Nodes are ordered by type, and
within a type by domain. With one plain table it is the graph of Chen et al. (2018).
"""

import functools
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from gnnq.dialogue.compiled import Array, record
from gnnq.domain.domain import Domain, Transaction, key
from gnnq.errors import GnnqError, unknown

BENCHMARK_ACTIONS, OFFER_ACTIONS, TASK_ACTIONS = ACTION_SETS = ("summary-1", "offers-1", "tasks-1")
"""A released action set never changes: a new one gets a new id."""


class NodeType(IntEnum):
    INDEPENDENT = 0  # the I-node of a domain
    SLOT = 1
    TRANSACTION = 2
    PARAMETER = 3


class EdgeType(IntEnum):
    I_TO_S = 0
    S_TO_I = 1
    S_TO_S = 2
    I_TO_I = 3
    I_TO_T = 4
    T_TO_I = 5
    T_TO_P = 6
    P_TO_T = 7
    LINK = 8


NO_EDGE = -1
PAPER_RELATIONS = 3


def relations_of(node_types: int) -> int:
    """How many edge types go with the paper's two node types, or with all."""
    return len(EdgeType) if node_types == len(NodeType) else PAPER_RELATIONS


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
    CLARIFY = 12  # asks which domain or transaction is meant. In tasks-1, it replaces `restart`
    PROPOSE = 13  # the action's `slot` is the transaction's place
    CALL = 14


KIND_OF_VERB = {verb: verb.name.lower().partition("_")[0] for verb in Verb} | {
    Verb.RESTART: "null",
    Verb.PARDON: "repeat",
    Verb.OFFER: "inform",
    Verb.CLARIFY: "request",
}
"""The kind of act that each gives."""

NODE_VERBS = {
    NodeType.SLOT: (Verb.REQUEST, Verb.CONFIRM, Verb.SELECT),
    NodeType.INDEPENDENT: (
        *(Verb.INFORM, Verb.INFORM_BYNAME, Verb.INFORM_ALTERNATIVES),
        *(Verb.BYE, Verb.REPEAT, Verb.REQMORE, Verb.RESTART),
    ),
    NodeType.TRANSACTION: (Verb.PROPOSE, Verb.CALL),
    NodeType.PARAMETER: (Verb.REQUEST, Verb.CONFIRM, Verb.SELECT),
}
"""The actions that each type of node brings. Action ids take the types in this order."""

ACTION = record(verb="i4", slot="i4", domain="i4", node="i4")


class Shape(NamedTuple):
    """All that the graph needs to know of one domain."""

    prefix: str  # of its names, such as "hotel."
    slots: tuple[str, ...]
    transactions: tuple[Transaction, ...] = ()
    parameters: tuple[tuple[int, str], ...] = ()  # each one's place and name


Link: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # target and source, as domain and slot


class Node(NamedTuple):
    type: NodeType
    domain: int
    slot: int
    name: str


class TypedGraph:
    """Get one from `graph_of`.

    Attributes:
        nodes: Each node's type, domain, slot and name.
        edge_types: `[target, source]`, with `NO_EDGE` where there is none.
        actions: An `ACTION` for each action id.
        action_names: Their names.
        counts: The number of nodes of each type that the action set knows.
        is_plain: Whether it is the graph of one table without transactions.
    """

    def __init__(self, shapes: tuple[Shape, ...], links: tuple[Link, ...], action_set: str) -> None:
        if action_set not in ACTION_SETS:
            raise unknown("action set", action_set, ACTION_SETS)
        self.nodes = nodes = tuple(sorted(_nodes(shapes)))
        self.edge_types = _edge_types(nodes, shapes, links)
        is_offers, has_tasks = action_set == OFFER_ACTIONS, action_set == TASK_ACTIONS
        listed = list(_offer_actions(nodes) if is_offers else _node_actions(nodes, has_tasks))
        actions = [(verb, slot, nodes[node].domain, node) for _, verb, slot, node in listed]
        self.actions = np.array(actions, ACTION)
        self.action_names = tuple(
            shapes[nodes[node].domain].prefix + name for name, *_, node in listed
        )
        counts = np.bincount([node.type for node in nodes], minlength=4 if has_tasks else 2)
        self.counts = tuple(counts.tolist())
        self.is_plain = len(nodes) == 1 + self.counts[NodeType.SLOT] and not shapes[0].prefix


def graph_of(domain: Domain, action_set: str = BENCHMARK_ACTIONS) -> TypedGraph:
    """With transactions or several domains, the benchmark's actions grow into `tasks-1`."""
    known = _GRAPHS.setdefault(domain, {})
    if action_set not in known:
        if domain.is_task and action_set == OFFER_ACTIONS:
            raise GnnqError(f"The actions {action_set} cannot act on {domain.name}. heuristic can.")
        prefixes = [f"{name}." for name in domain.domains] or [""]
        shapes = tuple(map(_shape, prefixes, domain.parts))
        ends = ((target, source) for target, sources in domain.links.items() for source in sources)
        links = tuple((_end(domain, target), _end(domain, source)) for target, source in ends)
        grows = domain.is_task and action_set == BENCHMARK_ACTIONS
        known[action_set] = _build(shapes, links, TASK_ACTIONS if grows else action_set)
    return known[action_set]


def plain_graph(slots: int, action_set: str = BENCHMARK_ACTIONS) -> TypedGraph:
    """The graph of any one table with this many constraint slots."""
    return _build((Shape("", tuple(map(str, range(slots)))),), (), action_set)


_GRAPHS: WeakKeyDictionary[Domain, dict[str, TypedGraph]] = WeakKeyDictionary()
_build = functools.lru_cache(maxsize=256)(TypedGraph)


def _shape(prefix: str, part: Domain) -> Shape:
    parameters = enumerate((each.name for each in part.parameters), len(part.slots))
    return Shape(prefix, part.constraints, part.transactions, tuple(parameters))


def _end(domain: Domain, qualified: str) -> tuple[int, int]:
    """A column that is cut into ranges has its node under those."""
    name, slot = qualified.split(".")
    part = domain.domains[name]
    slot = next((each for each in part.bins if part.exact_slot(each) == slot), slot)
    return list(domain.domains).index(name), part.places[key(slot)]


def _nodes(shapes: tuple[Shape, ...]) -> Iterator[Node]:
    for domain, shape in enumerate(shapes):
        yield Node(NodeType.INDEPENDENT, domain, len(shape.slots), "")
        for place, name in enumerate(shape.slots):
            yield Node(NodeType.SLOT, domain, place, name)
        for place, transaction in enumerate(shape.transactions):
            yield Node(NodeType.TRANSACTION, domain, place, transaction.name)
        for place, name in shape.parameters:
            yield Node(NodeType.PARAMETER, domain, place, name)


def _edge_types(
    nodes: tuple[Node, ...], shapes: tuple[Shape, ...], links: tuple[Link, ...]
) -> Array:
    types, domains = np.transpose([node[:2] for node in nodes])
    is_i, is_s, is_t = (types == each for each in list(NodeType)[:3])
    together = domains[:, None] == domains
    edges = np.full(together.shape, NO_EDGE, np.int8)
    edges[together & is_s[:, None] & is_i] = EdgeType.I_TO_S
    edges[together & is_i[:, None] & is_s] = EdgeType.S_TO_I
    edges[together & is_s[:, None] & is_s] = EdgeType.S_TO_S
    edges[is_i[:, None] & is_i] = EdgeType.I_TO_I
    edges[together & is_t[:, None] & is_i] = EdgeType.I_TO_T
    edges[together & is_i[:, None] & is_t] = EdgeType.T_TO_I
    of_slot = {(node.domain, node.slot): i for i, node in enumerate(nodes) if not is_t[i]}
    for place in np.flatnonzero(is_t):
        _, domain, number, _ = nodes[place]
        own = shapes[domain].transactions[number].parameters
        others = [of_slot[domain, slot] for slot, name in shapes[domain].parameters if name in own]
        edges[others, place], edges[place, others] = EdgeType.T_TO_P, EdgeType.P_TO_T
    for target, source in links:  # names and details belong to the I-node
        edges[of_slot.get(target, target[0]), of_slot.get(source, source[0])] = EdgeType.LINK
    np.fill_diagonal(edges, NO_EDGE)
    return edges


def _node_actions(nodes: tuple[Node, ...], has_tasks: bool) -> Iterator[tuple[str, Verb, int, int]]:
    """Each action's name, verb, slot and node."""
    for node_type, verbs in NODE_VERBS.items():
        for place, node in enumerate(nodes):
            for verb in verbs if node.type == node_type else ():
                verb = Verb.CLARIFY if has_tasks and verb == Verb.RESTART else verb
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
