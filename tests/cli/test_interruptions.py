import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import gnnq

RUN = "train --config gnn-m-c --dialogues 200 --early-updates 600 --width 8 --out"
OFTEN = "import gnnq.training.callbacks as c, gnnq.cli; c.SAVE_EVERY = 0.0; gnnq.cli.main()"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_saves_and_resumes_to_the_same_weights(cli, stop):
    with subprocess.Popen(
        [sys.executable, "-c", OFTEN, *RUN.split(), "broken"], stderr=subprocess.PIPE, text=True
    ) as child:
        while not Path("broken/policy/policy.json").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(stop)
        errors = child.communicate()[1]
    assert child.returncode != 0
    assert "gnnq train --resume broken" in errors
    assert "Traceback" not in errors
    assert 0 < gnnq.load("broken").record.dialogues < 200
    assert cli("train --resume broken")[0] == cli(f"{RUN} whole")[0] == 0
    assert gnnq.load("broken").record == gnnq.load("whole").record


@pytest.mark.parametrize("door", ["command", "trainer"])
def test_twenty_kills_at_random_moments_lose_nothing(tmp_path, door):
    script = [sys.executable, Path(__file__).with_name("killed_runs.py"), door]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr[-3000:]


def test_a_checkpoint_that_does_not_fit_on_the_disk_spoils_no_earlier_one(cli):
    assert cli("train --dialogues 20 --early-updates 0 --out run")[0] == 0
    before, usual = (
        Path("run/checkpoint.ckpt").read_bytes(),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, usual[1]))
    try:
        code, _, errors = cli("train --resume run --dialogues 30")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert code == 1
    assert "File too large" in errors
    assert Path("run/checkpoint.ckpt").read_bytes() == before
    assert not list(Path("run").rglob("*.tmp"))
    assert cli("train --resume run")[0] == 0
    assert gnnq.load("run").record.dialogues == 30


def test_two_processes_at_once_never_lose_each_others_work(tmp_path):
    script = [sys.executable, Path(__file__).with_name("races.py")]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr[-3000:]


def test_a_run_that_has_lost_its_checkpoint_keeps_its_policy(cli):
    assert cli("train --dialogues 10 --early-updates 0 --out run")[0] == 0
    Path("run/checkpoint.ckpt").unlink()
    before = gnnq.load("run").record
    assert "--from run" in cli("train --resume run --dialogues 20")[2]
    assert gnnq.load("run").record == before


@pytest.mark.parametrize("refusals", [2, 5])
def test_a_reader_that_holds_a_file_open_does_not_end_training(cli, monkeypatch, refusals):
    """As on Windows. Two refusals are waited out, and five outlast the wait of one save."""
    left, usual = [None] * refusals, Path.replace

    def replace(draft, path):
        if path.name == "policy.safetensors" and path.exists() and left:
            raise PermissionError(left.pop())
        return usual(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("gnnq.files.READER_PAUSES", [0, 0, 0])
    monkeypatch.setattr("gnnq.training.callbacks.SAVE_EVERY", 0)
    monkeypatch.setattr("gnnq.training.callbacks.WORK_PER_SAVE", 0)
    code, _, errors = cli("train --dialogues 5 --early-updates 0 --out run")
    assert (code, left, "not saved this time" in errors) == (0, [], refusals == 5)
    assert gnnq.load("run").record.dialogues == 5
