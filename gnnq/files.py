"""Writing files whole or not at all, and reading typed records."""

import glob
import json
import os
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import yaml

from gnnq.errors import GnnqError, first_line, unknown

T = TypeVar("T")

MAX_SETTINGS_BYTES = 20_000_000
READER_PAUSES = [0.02 * 2**attempt for attempt in range(9)]  # 10 seconds in all


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Be the only writer of `path`, among threads and processes. A killed one frees it."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    name = path.with_name(f".{path.name}.lock")
    try:
        lock = filelock.FileLock(name).acquire(blocking=wait)
    except filelock.Timeout as error:
        raise GnnqError(f"Another process is using {path.parent}.") from error
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # whoever waits on a deleted lock file tries again
                name.unlink()


@contextmanager
def drafts(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """Open a file beside each path, and move them into place only when all are safely on disk."""
    names = [path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp") for path in paths]
    try:
        with ExitStack() as stack:
            for path in paths:
                path.parent.mkdir(parents=True, exist_ok=True)
            files: list[BinaryIO] = [stack.enter_context(name.open("wb")) for name in names]
            yield files
            for file in files:
                file.flush()
                os.fsync(file.fileno())
        _replace(names[0], paths[0])
    except BaseException:
        for name in filter(Path.exists, names) if names[0].exists() else ():
            name.unlink()
        raise
    for name, path in zip(names[1:], paths[1:], strict=True):
        _replace(name, path)
    for name in (name for path in paths for name in leftover_drafts(path)):
        name.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader has the file open, so wait for the reader."""
    for pause in READER_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def leftover_drafts(path: Path) -> list[Path]:
    """What writers of `path` left behind when they were killed."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.????????.tmp"))


def write_files(contents: dict[Path, bytes]) -> None:
    with drafts(list(contents)) as files:
        for file, content in zip(files, contents.values(), strict=True):
            file.write(content)


def write_output(target: Path, contents: dict[Path, bytes], overwrite: bool, how: str) -> None:
    """Write the file or folder `target`. Of two writers at once, the second finds it taken."""
    with locked(next(iter(contents))):
        if not overwrite:
            refuse_to_overwrite(target, how)
        write_files(contents)


def refuse_to_overwrite(path: Path, how: str) -> None:
    held = path.iterdir() if path.is_dir() else ()
    if path.is_file() or any(not re.fullmatch(r"\..*\.(tmp|lock)", each.name) for each in held):
        raise GnnqError(f"{path} exists already. Choose another name, or {how}.")


def read_settings(path: Path) -> Any:
    """The contents of a JSON or YAML file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SETTINGS_BYTES + 1)
        if len(content) > MAX_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MAX_SETTINGS_BYTES:,} bytes")
        is_json = re.search(r"\.json(\.\w+\.tmp)?$", path.name, re.IGNORECASE)
        return json.loads(content) if is_json else yaml.safe_load(content)
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise GnnqError(f"Cannot read {path}: {' '.join(str(error).split())}") from error


def validate(kind: type[T], data: Any, source: object) -> T:
    """Build the dataclass `kind` from plain data, checking names, types and ranges."""
    import pydantic

    fields = kind.__dataclass_fields__  # type: ignore[attr-defined]
    if not isinstance(data, dict):
        raise GnnqError(f"{source} should hold named settings, such as {next(iter(fields))}.")
    for name in data:
        if name not in fields:
            raise GnnqError(f"{source}: {unknown('setting', name, fields)}")
    try:
        return pydantic.TypeAdapter(kind).validate_python(data)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        message = first_line(ValueError(problem["msg"].removeprefix("Value error, ")))
        raise GnnqError(f"{source}: {place + ': ' if place else ''}{message}") from error
