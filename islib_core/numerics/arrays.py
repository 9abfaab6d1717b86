"""Names for the arrays that are passed around, and ways to cut rows into pieces."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Rows = slice | Ints | Mask

_CHUNK_CELLS = 2**20


def chunks(rows: int, width: int, start: int = 0) -> list[slice]:
    """Slices over rows `start` to `rows`, each small enough to hold as a temporary (8 MB)."""
    size = max(_CHUNK_CELLS // max(width, 1), 1024)
    return [slice(first, min(first + size, rows)) for first in range(start, rows, size)]


def spread(rows: int, most: int) -> Ints:
    """At most `most` row positions, evenly spaced from the first row to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)


def runs(mask: Mask) -> tuple[Ints, Ints]:
    """Where each run of true values starts, and one past where it ends."""
    if not mask.any():
        return np.empty(0, np.intp), np.empty(0, np.intp)
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]
