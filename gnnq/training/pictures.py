"""Pictures of a graph policy, as matplotlib figures."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gnnq.dialogue.compiled import Array
from gnnq.errors import GnnqError

if TYPE_CHECKING:
    from gnnq.policy.neural import NeuralPolicy


def edge_figure(policy: "NeuralPolicy") -> Figure:
    """The learned probability of each edge: Figure 4 of Chen et al. (2018)."""
    edges = getattr(policy.network, "edges", None)
    if edges is None:
        raise GnnqError(f"{policy.name} has no learned edges. gnn-m-c and gnn-a-c do.")
    slots = policy.record.slots or ()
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
    axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(nodes)), nodes, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(nodes)), nodes, parse_math=False)
    axes.set(title=title, xlabel="from", ylabel="to")
    for target in range(len(nodes) if len(nodes) <= 16 else 0):
        for source in (each for each in range(len(nodes)) if each != target):
            share = matrix[target, source]
            colour = "white" if share > 0.6 else "black"
            axes.text(
                source, target, f"{share:.2f}", ha="center", va="center", size=8, color=colour
            )
