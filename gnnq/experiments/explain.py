"""Why a policy did what it did: one dialogue, turn by turn, as figures and as a web page."""

import base64
from html import escape
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from gnnq.dialogue.compiled import Array
from gnnq.dialogue.system import System
from gnnq.dialogue.typed_graph import TypedGraph
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.evaluation import Transcript, Turn
from gnnq.experiments.drawing import LEGEND, draw_graph, node_label
from gnnq.graph import in_play
from gnnq.policy.base import Policy
from gnnq.policy.neural import NeuralPolicy
from gnnq.training.pictures import draw_matrix, edge_figure, to_png

STYLE = """
body { font: 15px/1.4 sans-serif; max-width: 68rem; margin: auto; padding: 1rem }
section { border-top: 1px solid #ccd; margin-top: 1.5rem }
code { overflow-wrap: anywhere } img, svg { max-width: 100%; height: auto }
h3 { margin: .6rem 0 .2rem; font-size: 1em }
.columns { display: flex; flex-wrap: wrap; gap: 0 2.5rem; align-items: start }
td { padding: 0 .6rem 0 0 } td:nth-child(2) { text-align: right } meter { width: 5rem }
"""


def has_attention(policy: Policy) -> bool:
    return (
        isinstance(policy, NeuralPolicy)
        and policy.record.architecture.layer == "attention"
        and policy.record.architecture.network == "graph"
    )


def graph_of_turn(
    policy: Policy, turn: Turn, domain: Domain
) -> tuple[TypedGraph, Any, Array | None]:
    """The whole graph, the part in play, and any attention on its edges as `[steps, edges]`."""
    layout = System(domain, 1, policy.action_set).layout(policy.features_on(domain))
    own = in_play(torch.tensor(turn.observation)[None], layout.graph, layout.widths)
    if not (isinstance(policy, NeuralPolicy) and has_attention(policy)):
        return layout.graph, own, None
    with torch.inference_mode():
        return layout.graph, own, policy.network.message_shares(own).numpy()  # type: ignore[operator]


def attention(policy: Policy, turn: Turn, domain: Domain) -> Array:
    """The share that each node in play gives to each other, `[steps, target, source]`."""
    _, own, shares = graph_of_turn(policy, turn, domain)
    if shares is None:
        raise GnnqError(f"{policy.name} has no attention. gnn-a and gnn-a-c do.")
    matrices = np.zeros((len(shares), len(own.nodes), len(own.nodes)), np.float32)
    matrices[:, own.edge_index[1], own.edge_index[0]] = shares
    return matrices


def attention_figure(policy: Policy, turn: Turn, domain: Domain) -> Figure:
    """A turn's attention in each round: Figure 3 of Chen et al. (2018)."""
    matrices, (graph, own, _) = attention(policy, turn, domain), graph_of_turn(policy, turn, domain)
    names = [node_label(graph.nodes[each], domain) for each in own.nodes[1:]]
    side = 2.2 + 0.36 * len(names)
    figure = Figure((side * len(matrices), side), layout="constrained")
    for step, axes in enumerate(figure.subplots(1, len(matrices), squeeze=False)[0]):
        draw_matrix(axes, matrices[step], names, f"Attention, round {step + 1}")
    return figure


def page(policy: Policy, domain: Domain, played: Transcript) -> str:
    """A self-contained page, without scripts or links."""
    title, outcome = (
        escape(f"{policy.name} on {domain.name}"),
        "Success" if played.success else "Failure",
    )
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>',
        f"<h1>{title}</h1>",
        f"<p>The user's goal: <code>{escape(played.goal)}</code></p>",
        f"<p>{outcome} in {len(played.turns)} turns, reward {played.reward:g}.</p>",
        f"<p>{LEGEND}</p>",
    ]
    if isinstance(policy, NeuralPolicy) and policy.record.architecture.learn_edges:
        parts.append(
            f"<section><h2>The learned graph</h2>{_image(edge_figure(policy), 'edges')}</section>"
        )
    parts += [_turn(policy, domain, number, turn) for number, turn in enumerate(played.turns, 1)]
    return "\n".join([*parts, "</html>"])


def _turn(policy: Policy, domain: Domain, number: int, turn: Turn) -> str:
    beliefs = [
        (f"{s} = {v}", p) for s, values in turn.belief.items() for v, p in list(values.items())[:3]
    ]
    values = [(action, q) for action, q in (turn.q_values or {}).items() if action in turn.allowed]
    columns = (
        _bars("Heard", turn.nbest)
        + _bars("Beliefs", beliefs)
        + _bars(
            "Q-values of the best allowed actions", sorted(values, key=lambda each: -each[1])[:6]
        )
    )
    graph, own, shares = graph_of_turn(policy, turn, domain)
    names = graph.action_names
    chosen = graph.actions["node"][names.index(turn.action)] if turn.action in names else None
    picture = draw_graph(graph, domain, own, None if shares is None else shares.mean(0), chosen)
    if shares is not None and graph.is_plain:
        picture += _image(attention_figure(policy, turn, domain), "attention")
    action = f"({turn.action})" if turn.action else ""
    return (
        f"<section><h2>Turn {number}</h2><p>User: <code>{escape(turn.user)}</code><br>"
        f"System: <code>{escape(turn.system)}</code> {escape(action)}</p>"
        f'<div class="columns">{columns}</div>{picture}</section>'
    )


def _bars(title: str, rows: list[tuple[str, float]]) -> str:
    cells = "".join(
        f'<tr><td><code>{escape(name)}</code><td>{value:.3f}<td><meter value="{value:.3f}"></meter>'
        for name, value in rows
    )
    return f"<div><h3>{title}</h3><table>{cells}</table></div>" if rows else ""


def _image(figure: Figure, description: str) -> str:
    data = base64.b64encode(to_png(figure, dpi=80)).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'
