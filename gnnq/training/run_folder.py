"""The folder of a `gnnq train` run, which belongs to one process at a time."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gnnq.catalog.policies import PLAN_FILE
from gnnq.errors import GnnqError
from gnnq.files import locked, refuse_to_overwrite, write_files

RUNS = Path("runs")


@contextmanager
def new_run(out: Path | None) -> Iterator[Path]:
    """Take `out`, or the next of runs/1, runs/2, ... An error before any save leaves nothing."""
    made = [path for path in (out or RUNS, *(out or RUNS).parents) if not path.exists()]
    folder = out or _next_folder()
    made = made if out else [folder, *made]
    try:
        with locked(folder / PLAN_FILE, wait=False):
            refuse_to_overwrite(folder, f"go on with --resume {folder}")
            try:
                yield folder
            except GnnqError:
                _remove_unless_saved(folder)
                raise
    except GnnqError:
        with suppress(OSError):  # another run may be using a parent
            for path in made:
                path.rmdir()
        raise


@contextmanager
def resumed_run(folder: Path) -> Iterator[Path]:
    """Take an earlier run's folder. A refusal leaves its plan as it was."""
    path = folder / PLAN_FILE
    if not path.is_file():
        raise GnnqError(f"{folder} is not a run to resume: it has no {PLAN_FILE}.")
    with locked(path, wait=False):
        before = path.read_bytes()
        try:
            yield folder
        except GnnqError:
            write_files({path: before})
            raise


def _next_folder() -> Path:
    RUNS.mkdir(exist_ok=True)
    taken = [int(path.name) for path in RUNS.glob("*") if path.name.isdecimal()]
    for number in itertools.count(max(taken, default=0) + 1):
        with suppress(FileExistsError):  # of those who try at once, only one can make it
            (RUNS / str(number)).mkdir(parents=True)
            break
    return RUNS / str(number)


def _remove_unless_saved(folder: Path) -> None:
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    if all(path.name in (PLAN_FILE, "hparams.yaml") for path in files):
        (folder / PLAN_FILE).unlink(missing_ok=True)
        shutil.rmtree(folder / "logs", ignore_errors=True)
