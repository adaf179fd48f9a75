from pathlib import Path

import pytest

import gnnq

BIKES = Path("docs/examples/bikes.csv").resolve()


@pytest.fixture
def schema(tmp_path):
    def load(text, **others):
        for name, own in (others | {"main": text}).items():
            (tmp_path / f"{name}.yaml").write_text(own.replace("BIKES", str(BIKES)))
        return gnnq.load_domain(tmp_path / "main.yaml")

    return load
