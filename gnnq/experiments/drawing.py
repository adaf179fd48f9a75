"""A dialogue's graph as SVG."""

import math
from html import escape
from typing import Any

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.typed_graph import EdgeType, Node, NodeType, TypedGraph
from gnnq.domain import Domain

COLOURS = ("#334e8c", "#2f8f83", "#b5651d", "#8a5aa8")
LEGEND = (
    "In each graph, domains are blue, slots green, transactions brown and parameters purple. The "
    "node that acts has a red ring. Links are dashed. Where the policy has attention, an edge is "
    "as heavy as the share that its target gives it, averaged over the rounds."
)
SIDE = 340  # of each domain's square
PER_ROW = 3


def node_label(node: Node, domain: Domain) -> str:
    name = domain.parts[node.domain].name
    return f"{name}.{node.name}" if domain.domains and node.name else node.name or name


def draw_graph(
    graph: TypedGraph, domain: Domain, own: Any, shares: Array | None, chosen: int | None
) -> str:
    """`own` is the part in play, `shares` its edges' attention, and `chosen` the node that acts."""
    numbers = own.nodes.tolist()
    nodes = [graph.nodes[each] for each in numbers]
    places, (width, height) = _places(nodes)
    parts = [f'<svg role="img" aria-label="graph" width="{width}" viewBox="0 0 {width} {height}">']
    for i, (source, target) in enumerate(own.edge_index.T.tolist()):
        share = None if shares is None else float(shares[i])
        parts.append(_edge(places[source], places[target], share, int(own.edge_type[i])))
    for number, node, (x, y) in zip(numbers, nodes, places, strict=True):
        ring = (
            'stroke="#d22" stroke-width="4" class="chosen"' if number == chosen else 'stroke="#fff"'
        )
        label = escape((node.name or domain.parts[node.domain].name)[:24])
        parts.append(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="11" fill="{COLOURS[node.type]}" {ring}/>'
            f'<text x="{x:.0f}" y="{y + 26:.0f}" text-anchor="middle" font-size="12" '
            f'stroke="#fff" stroke-width="3" paint-order="stroke">{label}</text>'
        )
    return "".join([*parts, "</svg>"])


def _places(nodes: list[Node]) -> tuple[list[tuple[float, float]], tuple[int, int]]:
    """Each domain's I-node lies in the middle of a square, and its other nodes in a ring."""
    domains = list(dict.fromkeys(node.domain for node in nodes))
    rings = {
        d: [n for n in nodes if n.domain == d and n.type != NodeType.INDEPENDENT] for d in domains
    }
    side = max(SIDE, 26 * max(map(len, rings.values())))
    places = []
    for node in nodes:
        (row, column), ring = divmod(domains.index(node.domain), PER_ROW), rings[node.domain]
        radius = side / 2 - 50 if node in ring else 0
        angle = 2 * math.pi * (ring.index(node) + 0.5) / len(ring) if radius else 0
        middle = (column + 0.5) * side, (row + 0.5) * side
        places.append((middle[0] - radius * math.sin(angle), middle[1] - radius * math.cos(angle)))
    return places, (side * min(len(domains), PER_ROW), side * math.ceil(len(domains) / PER_ROW))


def _edge(
    start: tuple[float, float], end: tuple[float, float], share: float | None, kind: int
) -> str:
    """It bends to the right of its direction, so that the two directions lie apart."""
    (x1, y1), (x2, y2) = start, end
    bend = f"{(x1 + x2) / 2 - (y2 - y1) / 10:.0f} {(y1 + y2) / 2 + (x2 - x1) / 10:.0f}"
    title, share = ("", 0.15) if share is None else (f"<title>{share:.2f}</title>", share)
    dashes = ' stroke-dasharray="6 4"' * (kind == EdgeType.LINK)
    return (
        f'<path d="M{x1:.0f} {y1:.0f} Q{bend} {x2:.0f} {y2:.0f}" fill="none" stroke="#456" '
        f'stroke-width="{0.5 + 4 * share:.1f}" opacity="{0.15 + 0.6 * share:.2f}"{dashes}>'
        f"{title}</path>"
    )
