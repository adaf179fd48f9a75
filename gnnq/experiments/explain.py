"""Why a policy did what it did: one dialogue, turn by turn, as figures and as a web page."""

import base64
from html import escape

import torch
from matplotlib.figure import Figure

from gnnq.dialogue.compiled import Array
from gnnq.domain import Domain
from gnnq.errors import GnnqError
from gnnq.evaluation import Transcript, Turn
from gnnq.policy.base import Policy
from gnnq.policy.neural import NeuralPolicy
from gnnq.training.pictures import draw_matrix, edge_figure, to_png

STYLE = """
body { font: 15px/1.4 sans-serif; max-width: 68rem; margin: auto; padding: 1rem }
section { border-top: 1px solid #ccd; margin-top: 1.5rem }
code { overflow-wrap: anywhere } img { max-width: 100% }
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


def attention(policy: Policy, turn: Turn) -> Array:
    """The share that each node gives to each other, `[steps, target, source]`."""
    if not (isinstance(policy, NeuralPolicy) and has_attention(policy)):
        raise GnnqError(f"{policy.name} has no attention. gnn-a and gnn-a-c do.")
    with torch.inference_mode():
        return policy.network.message_shares(torch.tensor(turn.observation)[None])[0].numpy()  # type: ignore[operator]


def attention_figure(policy: Policy, turn: Turn, domain: Domain) -> Figure:
    """A turn's attention in each round: Figure 3 of Chen et al. (2018)."""
    matrices, side = attention(policy, turn), 2.2 + 0.36 * len(domain.constraints)
    figure = Figure((side * len(matrices), side), layout="constrained")
    for step, axes in enumerate(figure.subplots(1, len(matrices), squeeze=False)[0]):
        draw_matrix(axes, matrices[step], domain.constraints, f"Attention, round {step + 1}")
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
    picture = (
        _image(attention_figure(policy, turn, domain), "attention") if has_attention(policy) else ""
    )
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
