import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from torch_geometric.nn import GATv2Conv

import gnnq


@pytest.fixture
def folder(briefly_trained, tmp_path):
    return briefly_trained("gnn-a-c").save(tmp_path / "policy")


@pytest.mark.parametrize("recipe", ["gnn-a-c", "gnn-plus", "dqn"])
def test_a_saved_policy_behaves_the_same(briefly_trained, tmp_path, recipe):
    policy = briefly_trained(recipe)
    loaded = gnnq.load(policy.save(tmp_path))
    assert loaded.start(seed=0).respond("hello()") == policy.start(seed=0).respond("hello()")
    assert loaded.record.dialogues == 20
    assert loaded.record.domains == {"demo-restaurants": gnnq.load_domain().fingerprint}


def test_nothing_is_overwritten_unasked(briefly_trained, folder):
    with pytest.raises(gnnq.GnnqError, match="exists already"):
        briefly_trained("dqn").save(folder)
    assert gnnq.load(folder).record.recipe["name"] == "gnn-a-c"
    assert (
        gnnq.load(briefly_trained("dqn").save(folder, overwrite=True)).record.recipe["name"]
        == "dqn"
    )


def test_a_full_disk_spoils_no_earlier_file(briefly_trained, folder, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        briefly_trained("dqn").save(folder, overwrite=True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("name", ["policy.json", "policy.safetensors"])
@pytest.mark.parametrize("kept", [0, 0.5, None])
def test_truncated_and_missing_files(folder, name, kept):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if kept is not None:
        (folder / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(gnnq.GnnqError, match=name):
        gnnq.load(folder)


@pytest.mark.parametrize(
    ("change", "shape", "message"),
    [
        ({"format": 99}, {}, "upgrade gnnq"),
        ({"action_set": "summary-9"}, {}, "action set"),
        ({"inputs": [10**12, 6]}, {}, "impossible"),
        ({"slots": ["a"] * 10**5}, {}, "impossible"),
        ({"slots": None}, {}, "impossible"),
        ({}, {"width": 10**9}, "width: Input should be less"),
        ({}, {"width": 7}, "do not fit"),
        ({}, {"layer_options": {"key_channels": 10**12}}, "at most 1024"),
        ({}, {"layer": "this.Layer"}, "import nothing"),
    ],
)
def test_a_strangers_record_is_not_trusted(folder, change, shape, message):
    record = json.loads((folder / "policy.json").read_text()) | change
    record["architecture"] |= shape
    (folder / "policy.json").write_text(json.dumps(record))
    with pytest.raises(gnnq.GnnqError, match=message):
        gnnq.load(folder)
    assert "this" not in sys.modules


def test_other_slots_or_values_are_refused(briefly_trained):
    with pytest.raises(gnnq.GnnqError, match="is for the slots area, food, pricerange"):
        briefly_trained("gnn-m").start("demo-laptops")
    with pytest.raises(gnnq.GnnqError, match="other slot values"):
        briefly_trained("dqn").start(
            gnnq.load_domain("demo-restaurants", values={"area": ["west"]})
        )


def test_a_pyg_layer_plugs_in_from_a_recipe(fit, tmp_path):
    recipe = tmp_path / "gat.yaml"
    recipe.write_text(
        "base: gnn-m\nlayer: torch_geometric.nn.GATv2Conv\nearly_updates: 0\n"
        "layer_options: {heads: 2, concat: false, residual: true}\n"
    )
    module = gnnq.DQN.from_recipe(recipe)
    fit(module, gnnq.DialogueDataModule(dialogues=30))
    policy = gnnq.load(module.policy.save(tmp_path / "gat"), layer=GATv2Conv)
    dialogue = policy.start()
    reply = dialogue.respond("inform(area=north)")
    assert reply.q_values == module.policy.start().respond("inform(area=north)").q_values
    assert policy.network(dialogue.graph).tolist() == pytest.approx(
        list(reply.q_values.values()), abs=1e-6
    )


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from gnnq.cli import main; main(['zoo'])", {"torch", "numba", "lightning"}),
        ("gnnq.evaluate('gnn-plus.universal', dialogues=5)", {"lightning", "wandb"}),
    ],
)
def test_imports_are_lazy(code, absent):
    script = f"import sys, gnnq; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not absent & set(done.stdout.splitlines()[-1].split())


def test_a_save_that_is_cut_off_between_its_two_files_still_loads(briefly_trained, folder):
    def only_the_weights(draft, path):
        if path.name == "policy.json":
            raise KeyboardInterrupt
        os.replace(draft, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", only_the_weights)
        with pytest.raises(KeyboardInterrupt):
            briefly_trained("dqn").save(folder, overwrite=True)
    assert gnnq.load(folder).record.recipe["name"] == "dqn"
    briefly_trained("gnn-plus").save(folder, overwrite=True)
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "s = Constant<value=int64[2] {40000, 40000}>() x = ConstantOfShape(s) "
            "q_values = ReduceSum(x)",
            "smaller than requested",
        ),
        (
            "c = Constant<value=bool {1}>() q_values = If<then_branch = a () => (float[] y) "
            "{y = Identity(x_global)}, else_branch = b () => (float[] z) {z = Neg(x_global)}>(c)",
            "plain arithmetic",
        ),
        ("q_values = Identity(x_global)", "one value for each action"),
    ],
)
def test_a_strangers_onnx_model_is_kept_in_bounds(folder, body, message):
    from onnx.parser import parse_model

    model = parse_model(
        '<ir_version: 9, opset_import: ["" : 18]> '
        f"g (float[b, 45] x_global, float[b, 3, 6] x_slots) => (float[m, n] q_values) {{{body}}}"
    ).SerializeToString()
    record = json.loads((folder / "policy.json").read_text())
    record["checksum"] = hashlib.sha256(model).hexdigest()
    (folder / "policy.safetensors").unlink()
    (folder / "policy.onnx").write_bytes(model)
    (folder / "policy.json").write_text(json.dumps(record))
    with pytest.raises(gnnq.GnnqError, match=message):
        gnnq.load(folder).start().respond("hello()")
