import math

import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import MessagePassing, Sequential, global_mean_pool

from gnnq.graph import full_graph
from gnnq.nn import AttentionComm, LearnedEdges, MeanComm

LAYERS = [MeanComm, AttentionComm]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scalar_layer(kind):
    """One channel, with W(I to S) = 2, W(S to I) = 3, W(S to S) = 5, W(I) = 7 and W(S) = -1."""
    layer = kind(1, 1, key_channels=1) if kind is AttentionComm else kind(1, 1)
    with torch.no_grad():
        for linear, value in zip([*layer.relations, *layer.roots], (2, 3, 5, 7, -1), strict=True):
            linear.weight.fill_(value)
        for root in layer.roots:
            root.bias.zero_()
    return layer


def test_mean_by_hand():
    x = torch.tensor([[1.0], [2.0], [30.0]])
    out = scalar_layer(MeanComm)(x, *full_graph(2))
    node_0 = 7 * 1 + (3 * 2 + 3 * 30) / 2
    node_1 = -1 * 2 + (2 * 1 + 5 * 30) / 2
    node_2 = max(0, -1 * 30 + (2 * 1 + 5 * 2) / 2)
    assert out.flatten().tolist() == [node_0, node_1, node_2]


def test_attention_by_hand():
    layer, x = scalar_layer(AttentionComm), torch.tensor([[1.0], [2.0], [3.0]])
    with torch.no_grad():
        layer.lin_key.weight.copy_(torch.tensor([[1.0], [0.5], [-1.0]]))
        layer.lin_query.weight.fill_(0.5)

    def blend(*edges):
        total = sum(z * math.exp(score) for z, score, _ in edges)
        return sum(z * math.exp(score) * message for z, score, message in edges) / total

    weight = torch.tensor([1, 0.5, 1, 1, 0.25, 1])  # 1>0, 2>0, 0>1, 2>1, 0>2, 1>2
    expected = [
        7 * 1 + blend((1, 1 * 0.5, 3 * 2), (0.5, 1.5 * 0.5, 3 * 3)),
        -2 + blend((1, 1 * 1, 2 * 1), (1, -3 * 1, 5 * 3)),
        max(0, -3 + blend((0.25, 1 * 1.5, 2 * 1), (1, -2 * 1.5, 5 * 2))),
    ]
    assert layer(x, *full_graph(2), weight).flatten().tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", LAYERS)
@pytest.mark.parametrize("slots", [1, 2, 7])
@pytest.mark.parametrize("graph", ["full", "partial", "weighted", "weighted partial", "isolated"])
def test_edge_list_and_dense_agree_in_outputs_and_gradients(kind, slots, graph):
    layer = kind(5, 6).double()
    x = torch.randn(slots + 1, 5, dtype=torch.double, requires_grad=True)
    z = (0.1 + torch.rand(slots + 1, slots + 1, dtype=torch.double)).requires_grad_()
    edge_index, edge_type, node_type = full_graph(slots)
    kept = torch.rand(len(edge_type)) < (0.6 if "partial" in graph else 1)
    kept &= (edge_index[1] != 1) | (graph != "isolated")
    order = torch.randperm(int(kept.sum()))
    edge_index, edge_type = edge_index[:, kept][:, order], edge_type[kept][order]
    present = torch.zeros_like(z).index_put((edge_index[1], edge_index[0]), z.new_ones(()))
    weight = present * z if "weighted" in graph else present
    listed = weight[edge_index[1], edge_index[0]] if "weighted" in graph else None

    by_edge = layer(x, edge_index, edge_type, node_type, listed)
    out_i, out_s = layer.dense([x[None, :1], x[None, 1:]], None if graph == "full" else weight)
    dense = torch.cat([out_i[0], out_s[0]])
    torch.testing.assert_close(by_edge, dense)
    inputs, probe = [x, z, *layer.parameters()], torch.randn_like(dense)
    gradients = [
        torch.autograd.grad(out, inputs, probe, retain_graph=True, materialize_grads=True)
        for out in (by_edge, dense)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("kind", LAYERS)
def test_an_edge_of_weight_zero_is_absent(kind):
    layer, x = kind(4, 4), 30 * torch.randn(4, 4)
    edge_index, edge_type, node_type = full_graph(3)
    kept = torch.arange(12) % 4 != 0
    without = layer(x, edge_index[:, kept], edge_type[kept], node_type)
    torch.testing.assert_close(layer(x, edge_index, edge_type, node_type, kept.float()), without)


@pytest.mark.parametrize("kind", LAYERS)
def test_permuting_slots_permutes_outputs(kind):
    layer, x, order = kind(4, 8), torch.randn(5, 4), torch.tensor([0, 3, 1, 4, 2])
    torch.testing.assert_close(layer(x[order], *full_graph(4)), layer(x, *full_graph(4))[order])


@pytest.mark.parametrize("kind", LAYERS)
def test_layers_train_in_a_stock_model_with_a_data_loader(kind):
    graphs = []
    for slots in [2, 3, 5] * 4:
        edge_index, edge_type, node_type = full_graph(slots)
        x = torch.randn(slots + 1, 3)
        graphs.append(
            Data(x, edge_index, y=x[1:, :1].mean(0), edge_type=edge_type, node_type=node_type)
        )
    steps = [
        (kind(3, 16), "x, e, et, nt -> x"),
        (global_mean_pool, "x, batch -> x"),
        torch.nn.Linear(16, 1),
    ]
    model = Sequential("x, e, et, nt, batch", steps)
    optimiser, losses = torch.optim.Adam(model.parameters(), 0.02), []
    for _ in range(60):
        for b in DataLoader(graphs, batch_size=12):
            loss = (
                (model(b.x, b.edge_index, b.edge_type, b.node_type, b.batch)[:, 0] - b.y)
                .square()
                .mean()
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
    assert losses[-1] < losses[0] / 10
    assert isinstance(model[0], MessagePassing)
    assert repr(model[0]) == f"{kind.__name__}(3, 16)"


def test_sampled_edges_follow_their_probabilities_and_the_kl_is_equation_11():
    edges = LearnedEdges(2)
    assert edges.kl().item() == pytest.approx(0, abs=1e-6)
    edges.logits.data = torch.tensor([[0.5, 0.8], [0.3, 0.5]]).logit()
    expected = torch.tensor([[0, 0.8], [0.3, 0]])
    torch.testing.assert_close(edges(20_000).mean(0), expected, atol=0.015, rtol=0)
    torch.testing.assert_close(edges.eval()(5), expected)
    kl = sum(-math.log(0.5) + p * math.log(p) + (1 - p) * math.log(1 - p) for p in (0.8, 0.3))
    assert edges.kl().item() == pytest.approx(kl, abs=1e-6)


@pytest.mark.parametrize("kind", [MeanComm, AttentionComm])
def test_torch_scatter_is_reached_and_changes_nothing(kind, monkeypatch):
    torch_scatter = pytest.importorskip("torch_scatter", reason="needs the extra `scatter`")
    calls, segment_csr = [], torch_scatter.segment_csr
    monkeypatch.setattr(
        torch_scatter, "segment_csr", lambda *a, **k: calls.append(1) or segment_csr(*a, **k)
    )
    layer, x, results = kind(5, 7), torch.randn(12, 5, requires_grad=True), []
    for is_present in (True, False):
        monkeypatch.setattr("torch_geometric.typing.WITH_TORCH_SCATTER", is_present)
        out = layer(x, *full_graph(11))
        results.append([out, *torch.autograd.grad(out.square().sum(), [x, *layer.parameters()])])
        assert len(calls) == 1
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("kind", LAYERS)
def test_a_node_without_edges_is_finite_in_half_precision(kind):
    layer, x, weight = kind(4, 4).half(), torch.randn(3, 4).half(), torch.zeros(3, 3).half()
    listed = layer(x, *full_graph(2), weight.new_zeros(6))
    assert all(
        h.isfinite().all() for h in (listed, *layer.dense([x[None, :1], x[None, 1:]], weight))
    )


@pytest.mark.parametrize("kind", LAYERS)
@pytest.mark.parametrize(("name", "value"), [("edge", 3), ("edge", -1), ("node", 2), ("node", -1)])
def test_a_type_out_of_range_raises(kind, name, value):
    graph = {key: each.clone() for key, each in full_graph(3)._asdict().items()}
    graph[f"{name}_type"][0] = value
    with pytest.raises(ValueError, match=f"{name}_type holds {value}"):
        kind(4, 4)(torch.randn(4, 4), **graph)


@pytest.mark.parametrize("kind", LAYERS)
def test_any_number_of_types_with_lazy_inputs_and_no_bias(kind):
    layer = kind(-1, 6, act=None, num_node_types=4, num_relations=5, bias=False)
    x, node_type = torch.randn(4, 3), torch.tensor([3, 0, 2, 1])
    out = layer(x, torch.tensor([[0, 2], [1, 3]]), torch.tensor([4, 3]), node_type)
    own = torch.stack([layer.roots[c](row) for c, row in zip(node_type, x, strict=True)])
    received = [torch.zeros(6), layer.relations[4](x[0]), torch.zeros(6), layer.relations[3](x[2])]
    torch.testing.assert_close(out, own + torch.stack(received))
    assert not any("bias" in name for name in layer.state_dict())
    fresh = kind(-1, 6, act=None, num_node_types=4, num_relations=5, bias=False)
    fresh.load_state_dict(layer.state_dict())
    torch.testing.assert_close(fresh.state_dict(), layer.state_dict())


@pytest.mark.parametrize("kind", LAYERS)
def test_pygs_own_arguments_are_passed_on(kind):
    forward, backward = kind(4, 4), kind(4, 4, flow="target_to_source")
    backward.load_state_dict(forward.state_dict())
    x, (edge_index, *types) = torch.randn(4, 4), full_graph(3)
    expected = forward(x, edge_index, *types)
    torch.testing.assert_close(backward(x, edge_index.flip(0), *types), expected)
    assert (forward.has_dense, backward.has_dense) == (True, False)
