"""Running small networks on one thread, without changing the host program's setting."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_LOCK = threading.Lock()
_INSIDE: dict[int, int] = {}  # each thread that is inside, and the count that it will put back


@contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from threads, and on many cores they lose by them.

    Each Python thread has its own count, and a new one starts from the count last set by any. So
    while another thread is inside, torch may report 1, and only that thread knows the true count.
    """
    thread = threading.get_ident()
    if thread in _INSIDE:
        yield
        return
    with _LOCK:
        own = torch.get_num_threads()
        _INSIDE[thread] = next(iter(_INSIDE.values()), own) if own == 1 else own
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _LOCK:
            torch.set_num_threads(_INSIDE.pop(thread))
