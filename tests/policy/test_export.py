import subprocess
import sys

import pytest

import gnnq


def assert_same_choices(policy, exported, domain):
    ours, theirs = (gnnq.sample_dialogues(each, domain, 6, 30) for each in (policy, exported))
    assert list(map(str, ours)) == list(map(str, theirs))
    assert (
        gnnq.evaluate(exported, domain, 4, 300).reward
        == gnnq.evaluate(policy, domain, 4, 300).reward
    )


@pytest.mark.parametrize("name", gnnq.list_pretrained())
def test_every_zoo_policy_picks_the_same_actions_in_onnx_runtime(benchmark_data, tmp_path, name):
    policy = gnnq.load(name)
    exported = gnnq.load(gnnq.export(policy, tmp_path))
    own = sorted({score["domain"] for score in policy.record.scores})
    for domain in own + ["generated-77"] * (policy.record.slots is None):
        assert_same_choices(policy, exported, domain)


def test_an_export_holds_dialogues_without_torch(briefly_trained, tmp_path):
    policy = briefly_trained("dqn")
    folder = gnnq.export(policy, tmp_path)
    assert_same_choices(policy, gnnq.load(folder), "demo-restaurants")
    assert b"site-packages" not in (folder / "policy.onnx").read_bytes()
    script = (
        f"import sys, gnnq; policy = gnnq.load({str(folder)!r});"
        "gnnq.evaluate(policy, dialogues=9);"
        "print(policy.start().respond('hello()').act, 'torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == [policy.start().respond("hello()").act, "False"]


def test_an_export_that_differs_is_not_written(briefly_trained, tmp_path, monkeypatch):
    policy = briefly_trained("dqn")
    monkeypatch.setattr(policy, "values", lambda *x, true=policy.values: true(*x) + 0.01)
    with pytest.raises(gnnq.GnnqError, match="differs from PyTorch"):
        gnnq.export(policy, tmp_path)
    assert not list(tmp_path.iterdir())
