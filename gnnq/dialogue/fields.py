"""Records as plain arrays by field name, so that what is saved outlives changes to the records."""

from collections.abc import Iterator, Mapping

import numpy as np

from gnnq.dialogue.compiled import Array


def fields_of(array: Array, name: str) -> Iterator[tuple[str, Array]]:
    """A view of each innermost field, under a name such as `frames.spoken.items.slot`."""
    for field in array.dtype.names or ():
        yield from fields_of(array[field], f"{name}.{field}")
    if not array.dtype.names:
        yield name, array


def to_fields(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Unsigned 64-bit fields become signed ones with the same bits, which torch can save."""
    return {
        field: view.astype(np.int64 if view.dtype == np.uint64 else view.dtype, order="C")
        for name, array in arrays.items()
        for field, view in fields_of(array, name)
    }


def from_fields(arrays: Mapping[str, Array], saved: Mapping[str, Array]) -> None:
    """Fill `arrays`. What was not saved is zero: a new field, or the rest of a longer list."""
    for name, array in arrays.items():
        for field, view in fields_of(array, name):
            view[...] = 0
            if field in saved:
                view[tuple(map(slice, saved[field].shape))] = saved[field]
