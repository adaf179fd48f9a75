import pytest
import torch
from torch_geometric.data import Batch

import gnnq
from gnnq.graph import to_observations

TURNS = [
    "hello()",
    [("inform(food=thai)", 0.6), ("inform(area=east)", 0.3)],
    "reqalts()",
    "request(phone)",
]


@pytest.mark.parametrize(
    "recipe", ["gnn-m", "gnn-a", "gnn-m-c", "gnn-a-c", "gnn-plus", "dqn", "dqn-tuned"]
)
def test_a_batch_of_graphs_gives_the_dense_values_and_gradients(briefly_trained, recipe):
    policy = briefly_trained(recipe)
    dialogue, network = policy.start(seed=0), policy.network
    replies, graphs = zip(
        *((dialogue.respond(turn), dialogue.graph) for turn in TURNS), strict=True
    )
    batch = Batch.from_data_list(list(graphs))
    by_edge, dense = network(batch), network(to_observations(batch, *network.inputs))
    torch.testing.assert_close(by_edge, dense)
    torch.testing.assert_close(dense, torch.tensor([list(r.q_values.values()) for r in replies]))
    torch.testing.assert_close(network(graphs[1]), dense[1])
    probe = torch.randn_like(dense)
    gradients = [
        torch.autograd.grad(q, list(network.parameters()), probe) for q in (by_edge, dense)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_the_graph_has_an_i_node_an_s_node_per_slot_and_three_edge_types():
    dialogue = gnnq.load("heuristic").start("demo-restaurants")
    dialogue.respond([("inform(food=thai)", 0.3), ("inform(food=greek)", 0.6)])
    graph = dialogue.graph
    assert graph.validate()
    assert graph.node_type.tolist() == [0, 1, 1, 1]
    assert graph.edge_type.bincount().tolist() == [3, 3, 6]
    assert not graph.has_self_loops()
    assert graph.x[2, :5].tolist() == pytest.approx([0.6, 0.3, 0, 0, 0.1])
    assert graph.action_mask.sum() == len(dialogue.allowed)


def test_the_network_follows_the_graphs_own_edges(briefly_trained):
    policy = briefly_trained("gnn-a")
    graph = policy.start().graph
    assert not torch.allclose(
        policy.network(graph), policy.network(graph.edge_subgraph(graph.edge_type != 1))
    )


def test_graphs_of_different_sizes_share_a_batch():
    policy = gnnq.load("gnn-plus.universal")
    graphs = [policy.start(domain).graph for domain in ("demo-restaurants", "demo-laptops")]
    small, large = policy.network(Batch.from_data_list(graphs))
    torch.testing.assert_close(small[:16], policy.network(graphs[0]))
    torch.testing.assert_close(large, policy.network(graphs[1]))
    assert small[16:].isneginf().all()


@pytest.mark.parametrize("recipe", ["gnn-plus", "gnn-a-c"])
def test_training_on_edge_lists_reaches_propagate_and_learns_as_well(fit, recipe):
    rewards = []
    for edge_lists in (False, True):
        calls = []
        module = gnnq.DQN.from_recipe(recipe, edge_lists=edge_lists, early_updates=300)
        module.prepare([gnnq.load_domain()], 0)
        module.network.layers[0].register_propagate_forward_hook(lambda *_, c=calls: c.append(1))
        fit(module, gnnq.DialogueDataModule(env=1, dialogues=400))
        assert bool(calls) == edge_lists
        rewards.append(gnnq.evaluate(module.policy, env=1, dialogues=1000).reward)
    assert rewards[1] > max(10, rewards[0] - 0.5)
