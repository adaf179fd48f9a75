import os

import pytest
from hypothesis import settings

from tests.reference import BENCHMARK

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"


@pytest.fixture
def benchmark_data(monkeypatch):
    """Makes PyDial's domains load by name. CI fails without them; elsewhere the test skips."""
    if not BENCHMARK.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs PyDial's domains and reference data in ../shared/benchmark")
    monkeypatch.setenv("GNNQ_DATA", str(BENCHMARK / "domains"))
    return BENCHMARK
