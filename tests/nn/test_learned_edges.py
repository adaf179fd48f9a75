import pytest
import torch

import gnnq
from tests.nn.planted import planted_auc

QUICK = {"early_updates": 0, "updates_per_dialogue": 1}


@pytest.mark.parametrize("recipe", ["gnn-m-c", "gnn-a-c"])
def test_planted_edges_are_recovered(recipe):
    assert planted_auc(recipe, seed=0, updates=400) >= 0.95 > planted_auc(recipe, 0, updates=0)


@pytest.mark.parametrize("recipe", ["gnn-m-c", "gnn-a-c"])
def test_in_the_zoo_the_i_nodes_edges_lead(recipe):
    p = gnnq.load(f"{recipe}.Laptops11").network.edges.probabilities
    assert (p[0].sum() + p[:, 0].sum()) / 22 - p[1:, 1:].sum() / 110 >= 0.15


def test_a_pruned_policy_and_its_graph_lack_the_unlikely_edges(briefly_trained, fit, tmp_path):
    policy = briefly_trained("gnn-a-c")
    before = policy.network.edges.probabilities.clone()
    threshold = before[before > 0].median().item()
    pruned = gnnq.load(policy.pruned(threshold).save(tmp_path))
    torch.testing.assert_close(pruned.network.edges.probabilities, before * (before >= threshold))
    assert torch.equal(policy.network.edges.probabilities, before)
    dialogue = pruned.start()
    reply, graph = dialogue.respond("inform(food=thai)"), dialogue.graph
    assert graph.validate()
    assert graph.edge_index.T.flip(1).tolist() == (before >= threshold).nonzero().tolist()
    assert pruned.network(graph).tolist() == pytest.approx([*reply.q_values.values()], abs=1e-5)
    module = gnnq.DQN.from_pretrained(pruned)
    fit(module, gnnq.DialogueDataModule(dialogues=60))
    assert module.policy.start().graph.num_edges == graph.num_edges < 12


def test_what_cannot_be_pruned():
    with pytest.raises(gnnq.GnnqError, match="no learned edges"):
        gnnq.load("gnn-plus.universal").pruned(0.5)
    with pytest.raises(gnnq.GnnqError, match="is a probability"):
        gnnq.load("gnn-m-c.Laptops11").pruned(50)


def test_edges_by_type_fit_any_domain_and_export(fit, tmp_path):
    edges = {"learn_edges": True, "shared_edges": True, "edge_learning_rate": 0.05}
    module = gnnq.DQN.from_recipe("gnn-plus", **edges, **QUICK)
    fit(module, gnnq.DialogueDataModule(["demo-restaurants", "generated-1"], dialogues=60))
    policy = module.policy
    p = policy.network.edges.probabilities
    assert (p[1, 0], p[1, 2]) == (p[2, 0], p[2, 1]) != (0.5, 0.5)
    dialogue = policy.start("demo-laptops")
    q_values = dialogue.respond("hello()").q_values
    assert policy.network(dialogue.graph).tolist() == pytest.approx([*q_values.values()], abs=1e-5)
    exported = gnnq.load(gnnq.export(policy, tmp_path)).start("demo-laptops")
    assert exported.respond("hello()").q_values == pytest.approx(q_values, abs=1e-5)
    assert policy.pruned(1).start("demo-laptops").graph.num_edges == 0
