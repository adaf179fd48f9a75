import functools
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import gnnq
from gnnq.domain.downloads import CHECKSUMS
from tests.reference import BENCHMARK


@pytest.fixture
def mirror(benchmark_data, tmp_path, monkeypatch):
    """A copy of PyDial's folder, served on loopback, and an empty data folder."""
    served = tmp_path / "served"
    served.mkdir()
    for name in CHECKSUMS:
        shutil.copyfile(benchmark_data / "domains" / name, served / name)
    monkeypatch.setenv("GNNQ_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=served)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield served, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetching(mirror, cli):
    with pytest.raises(gnnq.GnnqError, match="gnnq data fetch"):
        gnnq.load_domain("Laptops11")
    assert cli(f"data fetch --url {mirror[1]}")[0] == 0
    assert gnnq.load_domain("Laptops11").is_benchmark


def test_a_wrong_download_is_not_kept(mirror, cli, tmp_path):
    (mirror[0] / "CamRestaurants-dbase.db").write_text("something else")
    code, _, errors = cli(f"data fetch --url {mirror[1]}")
    assert code == 1
    assert "Could not fetch CamRestaurants-dbase.db" in errors
    assert not list((tmp_path / "data").iterdir())


def test_edited_files_neither_stand_in_for_the_benchmark_nor_get_replaced(mirror, cli, monkeypatch):
    rules = mirror[0] / "CamRestaurants-rules.json"
    rules.write_text(rules.read_text().replace('"cheap"', '"cheap", "free"'))
    monkeypatch.setenv("GNNQ_DATA", str(mirror[0]))
    with pytest.raises(gnnq.GnnqError, match="not the benchmark's"):
        gnnq.load_domain("CamRestaurants")
    assert not gnnq.load_domain(rules).is_benchmark
    assert cli(f"data fetch --url {mirror[1]}")[0] == 1
    assert '"free"' in rules.read_text()


def test_by_name_or_by_either_path(benchmark_data):
    for name in ("SFRestaurants", "CamHotels"):
        paths = [benchmark_data / "domains" / f"{name}-{end}" for end in ("rules.json", "dbase.db")]
        assert len({gnnq.load_domain(each).fingerprint for each in (name, *paths)}) == 1


@pytest.mark.parametrize(
    ("demo", "real"), [("demo-restaurants", "CamRestaurants"), ("demo-laptops", "Laptops11")]
)
def test_the_demo_domains_have_the_benchmarks_slots(benchmark_data, demo, real):
    demo, real = gnnq.load_domain(demo), gnnq.load_domain(real)
    assert (demo.constraints, set(demo.requestable)) == (real.constraints, set(real.requestable))


def test_each_file_comes_from_the_first_copy_that_has_it_unchanged(mirror, cli, monkeypatch):
    served, url = mirror
    (served / "edited").mkdir()
    (served / "edited/Laptops11-dbase.db").write_text("something else")
    monkeypatch.setattr("gnnq.domain.downloads.SOURCES", (f"{url}/gone", f"{url}/edited", url))
    monkeypatch.setattr("gnnq.domain.downloads.MULTIWOZ_SOURCES", (f"{url}/MultiWOZ",))
    with pytest.raises(gnnq.GnnqError, match="gnnq data fetch"):
        gnnq.load_domain("MultiWOZ")
    shutil.copytree(BENCHMARK / "domains/MultiWOZ", served / "MultiWOZ", dirs_exist_ok=True)
    assert cli("data fetch")[0] == 0
    assert len(gnnq.load_domain("MultiWOZ").domains["train"]) == 2828
    assert gnnq.load_domain("Laptops11").is_benchmark
