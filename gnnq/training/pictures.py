"""Pictures of a graph policy, as matplotlib figures."""

import io
from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gnnq.dialogue.compiled import Array

if TYPE_CHECKING:
    from gnnq.policy.neural import NeuralPolicy


def edge_figure(policy: "NeuralPolicy") -> Figure:
    """The learned probability of each edge: Figure 4 of Chen et al. (2018)."""
    edges = policy.edges
    slots = (
        ("a slot", "another") if policy.record.architecture.shared_edges else policy.record.slots
    )
    assert slots is not None
    figure = Figure((3 + 0.4 * len(slots),) * 2, layout="constrained")
    draw_matrix(
        figure.subplots(), edges.probabilities.detach().numpy(), slots, "Edge probabilities"
    )
    return figure


def to_png(figure: Figure, dpi: int = 100) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=dpi)
    return picture.getvalue()


def draw_matrix(axes: Axes, matrix: Array, slots: Sequence[str], title: str) -> None:
    """A heat map with a row for each receiving node and a column for each sender."""
    nodes = ["I-node", *slots]
    draw_shares(axes, matrix, nodes, nodes)
    axes.set(title=title, xlabel="from", ylabel="to")
    for target, source in permutations(range(len(nodes) if len(nodes) <= 16 else 0), 2):
        share = matrix[target, source]
        label_cell(axes, target, source, share, f"{share:.2f}")


def draw_shares(axes: Axes, shares: Array, rows: Sequence[str], columns: Sequence[str]) -> None:
    """A heat map of figures from 0 to 1."""
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)


def label_cell(axes: Axes, row: int, column: int, share: float, text: str) -> None:
    colour = "white" if share > 0.6 else "black"
    axes.text(column, row, text, ha="center", va="center", size=8, color=colour)
