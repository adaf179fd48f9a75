"""Each page's `python` and `sh` blocks run, in a fresh folder; `console` ones do not."""

import io
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(python|sh|yaml \S+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples_run(benchmark_data, cli, monkeypatch, page):
    shutil.copytree(ROOT / "docs/examples", "docs/examples")
    monkeypatch.setattr("sys.stdin", io.StringIO("a red road bike\n/beliefs\nbye\n"))
    names = {}
    for kind, code in blocks(page):
        if kind == "python":
            exec(code, names)
        elif kind == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                status, _, errors = cli(line.removeprefix("gnnq ").partition("  #")[0])
                assert status == 0, f"{line}: {errors}"
        else:
            Path(kind.split()[1]).write_text(code, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []
