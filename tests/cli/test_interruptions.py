import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import gnnq

RUN = "train --config gnn-m-c --dialogues 400 --early-updates 900 --width 8 --out"
OFTEN = "import gnnq.training.callbacks as c, gnnq.cli; c.SAVE_EVERY = 0.0; gnnq.cli.main()"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_weights(cli, stop):
    with subprocess.Popen(
        [sys.executable, "-c", OFTEN, *RUN.split(), "broken"], stderr=subprocess.PIPE, text=True
    ) as child:
        while not Path("broken/policy/policy.json").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(stop)
        errors = child.communicate()[1]
    assert child.returncode != 0
    if stop != signal.SIGKILL:
        assert "gnnq train --resume broken" in errors
        assert "Traceback" not in errors
        assert 0 < gnnq.load("broken").record.dialogues < 400
    assert cli("train --resume broken")[0] == cli(f"{RUN} whole")[0] == 0
    assert gnnq.load("broken").record == gnnq.load("whole").record
