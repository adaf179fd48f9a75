import os
import subprocess
import sys

RESTART = """
import gnnq
from gnnq.dialogue.system import System
system = System(gnnq.load_domain(), 1)
system.reset(0)
print(system.masks.sum())
"""


def first_run(cache):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.Popen([sys.executable, "-c", RESTART], env=env, **pipes)


def test_two_first_runs_at_once_share_one_cache(tmp_path):
    outputs = [each.communicate() for each in [first_run(tmp_path), first_run(tmp_path)]]
    assert [output for output, _ in outputs] == ["14\n"] * 2
    assert first_run(tmp_path).communicate() == ("14\n", "")


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    output, errors = first_run(tmp_path / "file").communicate()
    assert output == "14\n"
    assert "NUMBA_CACHE_DIR" in errors
