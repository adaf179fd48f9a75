"""How the engine is compiled: records for state, `@jit` inside, `@kernel` at the door.

Compiled code allocates nothing and counts no references, so passing an array costs no more than
passing its address. It checks no bounds either: every list in a record checks its own capacity.
`NUMBA_BOUNDSCHECK=1` turns the checks on, and `NUMBA_DISABLE_JIT=1` runs it all as plain Python.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import FileLock
from numba.core import config, event
from numba.extending import register_jitable
from numpy.typing import NDArray

Record: TypeAlias = Any
Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def record(**fields: Any) -> np.dtype[Any]:
    """A structured dtype whose fields read as attributes. `(dtype, n)` is an array of n."""
    formats, offsets, size = [np.dtype(each) for each in fields.values()], [], 0
    for field in formats:  # aligned here, as NumPy forgets the alignment of a nested np.record
        size += -size % min(8, field.base.itemsize)
        offsets.append(size)
        size += field.itemsize
    layout = {"names": list(fields), "formats": formats, "offsets": offsets}
    return np.dtype((np.record, layout | {"itemsize": size + -size % 8}))


def jit(function: Function) -> Function:
    """Let compiled code call `function`."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function))


def inline(function: Function) -> Function:
    """As `jit`, for one that takes a tuple of many arrays, which each call would otherwise copy."""
    options = OPTIONS | {"no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, register_jitable(**options)(function))


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, and keep the result on disk if it can."""
    if CACHE is None or config.DISABLE_JIT:  # type: ignore[attr-defined]
        return cast(Function, numba.njit(**OPTIONS)(function))
    usual, config.CACHE_DIR = config.CACHE_DIR, str(CACHE)  # type: ignore[attr-defined]
    try:
        dispatcher = numba.njit(cache=True, **OPTIONS)(function)
    finally:
        config.CACHE_DIR = usual  # type: ignore[attr-defined]
    compile_or_load = dispatcher.compile

    def take_turns(signature: Any) -> Any:
        """Numba's index has no lock. With this one, a second first run waits, and then loads."""
        with FileLock(CACHE / f"{function.__name__}.lock"):
            return compile_or_load(signature)

    dispatcher.compile = take_turns
    return cast(Function, dispatcher)


def _cache_folder() -> Path | None:
    """A folder named after all the compiled source, as Numba misses edits to a callee's file."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{numba.__version__} {config.BOUNDSCHECK}".encode())  # type: ignore[attr-defined]
    sources = [*package.glob("dialogue/**/*.py"), *package.glob("simulator/**/*.py")]
    for path in sorted([package / "domain/domain.py", *sources]):
        digest.update(path.read_bytes())
    root = config.CACHE_DIR or platformdirs.user_cache_path("gnnq") / "compiled"  # type: ignore[attr-defined]
    folder = Path(root) / digest.hexdigest()[:16]
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


class _CompileNotice(event.Listener):
    """Says why the first run pauses. Numba calls it only when the cache has no answer."""

    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("gnnq."):
            self.said = True
            often = "once" if CACHE else "each time, until NUMBA_CACHE_DIR is a writable folder"
            print(
                f"gnnq: compiling the dialogue engine ({often}, about a minute)...", file=sys.stderr
            )

    def on_end(self, event: event.Event) -> None:
        pass


CACHE = _cache_folder()
event.register("numba:compile", _CompileNotice())
