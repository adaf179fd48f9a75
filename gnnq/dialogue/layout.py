"""Where each node's inputs lie in an observation, which is one vector: node after node."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.typed_graph import TypedGraph

FeatureFunction: TypeAlias = Callable[[Any, Array], Sequence[Array]]
"""From a `System` and some of its lanes to a `[lanes, nodes, width]` array for each node type."""

Features: TypeAlias = str | FeatureFunction


@dataclass(frozen=True, eq=False)
class Layout:
    """Get one from `System.layout`.

    Attributes:
        features: A feature set's id, or your own function.
        widths: The width of each node type's input.
        graph: The nodes and their actions.
    """

    features: Features
    widths: tuple[int, ...]
    graph: TypedGraph

    @functools.cached_property
    def width(self) -> int:
        return int(np.dot(self.graph.counts, self.widths))

    @property
    def actions(self) -> int:
        return len(self.graph.actions)

    @functools.cached_property
    def spans(self) -> Array:
        """`[domain, node type, 2]`: where those nodes' inputs start and stop."""
        spans, at = np.zeros((self.graph.counts[0], len(self.widths), 2), np.int64), 0
        for node in reversed(self.graph.nodes):
            span = spans[node.domain, node.type]
            span[1] = span[1] or self.width - at
            at += self.widths[node.type]
            span[0] = self.width - at
        return spans

    def split(self, observations: Array) -> list[Array]:
        """A `[batch, nodes, width]` array for each node type."""
        shapes = list(zip(self.graph.counts, self.widths, strict=True))
        parts = np.split(observations, np.cumsum([n * width for n, width in shapes])[:-1], axis=1)
        return [p.reshape(len(p), *shape) for p, shape in zip(parts, shapes, strict=True)]
