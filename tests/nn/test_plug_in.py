import pytest
import torch
from torch_geometric.nn import GATv2Conv, GENConv

import gnnq

QUICK = {"early_updates": 0, "updates_per_dialogue": 1}


def test_a_layer_with_batch_norm_saves_the_policy_that_it_trained(fit, tmp_path):
    module = gnnq.DQN.from_recipe("gnn-plus", layer=GENConv, **QUICK)
    data = gnnq.DialogueDataModule(env=1, dialogues=300)
    fit(module, data)
    saved = gnnq.load(module.policy.save(tmp_path), layer=GENConv)
    assert (
        gnnq.evaluate(saved, env=1, dialogues=500).success
        > data.successes[-100:].mean() - 0.05
        > 0.8
    )
    for network in (module.average, module.target):
        norm = network.layers[0].layer.mlp[1]
        assert norm.running_mean.abs().max() > 0


@pytest.mark.parametrize("resumed", [False, True])
def test_a_layers_dropout_follows_the_runs_seed_alone(fit, tmp_path, resumed):
    def module():
        return gnnq.DQN.from_recipe("gnn-m", GATv2Conv, layer_options={"dropout": 0.5}, **QUICK)

    one, other, path = module(), module(), None
    torch.manual_seed(1)
    fit(one, gnnq.DialogueDataModule(dialogues=40))
    if resumed:
        path = tmp_path / "half.ckpt"
        fit(module(), gnnq.DialogueDataModule(dialogues=40), max_steps=20).save_checkpoint(path)
    before = torch.manual_seed(2).get_state()
    fit(other, gnnq.DialogueDataModule(dialogues=40), path)
    torch.testing.assert_close(one.state_dict(), other.state_dict(), atol=0, rtol=0)
    assert torch.equal(before, torch.get_rng_state())
