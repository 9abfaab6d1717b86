"""The fast path: every cell that is a plain number, cast where it lies in the block's bytes."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from islib_core.data.reading.fields import Bytes, Fields
from islib_core.numerics.arrays import Floats, Mask

Offsets = NDArray[np.int32]

_CELLS_IN_CACHE = 1 << 17
_TRIAL_CELLS = 1 << 10


def plain_numbers(fields: Fields, decimal_comma: bool, skipped: Sequence[int]) -> Floats:
    """Columns × rows of the plain numbers, with NaN for other cells and the `skipped` columns."""
    numbers = np.empty((fields.width, len(fields)))
    wanted = np.ones(fields.width, dtype=bool)
    wanted[list(skipped)] = False
    step = max(_CELLS_IN_CACHE // fields.width, 1)
    for row in range(0, len(fields), step):
        ends = fields.ends[row * fields.width : (row + step) * fields.width]
        start = fields.ends[row * fields.width - 1] + 1 if row else 0
        raw = np.frombuffer(fields.data, np.uint8)[start : ends[-1] + 1]
        starts, stops = _bare_spans(fields, raw, np.subtract(ends, start, dtype=np.int32))
        cast = _cast(_marks_swapped(raw) if decimal_comma else raw, starts, stops, wanted)
        numbers[:, row : row + step] = cast.reshape(-1, fields.width).T
    return numbers


def _marks_swapped(raw: Bytes) -> Bytes:
    """Points and commas, whose codes differ only in the bit of value 2, change places."""
    swap = ((raw | 2) == ord(".")).view(np.uint8)
    swap += swap
    swap ^= raw
    return swap


def _cast(raw: Bytes, starts: Offsets, ends: Offsets, wanted: Mask) -> Floats:
    """Arrow gets all cells as one array over `raw`, in which separators and plain text are null.

    That copies no text, and spares a wide table any cost per column.
    """
    likely = raw.take(ends - 1) - ord("0") < 10
    likely &= raw.take(starts) - ord("+") <= ord("9") - ord("+")
    likely.reshape(-1, len(wanted))[:, ~wanted] = False
    offsets = np.empty(2 * len(ends), np.int32)
    offsets[::2], offsets[1::2] = starts, ends
    valid = np.packbits(likely.astype("<u2").view(np.uint8), bitorder="little")
    buffers = [pa.py_buffer(each) for each in (valid, offsets, raw)]
    cells = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    try:
        cells[:_TRIAL_CELLS].cast(pa.float64())  # Failing costs Arrow dearly for each bad cell.
        numbers = np.frombuffer(cells.cast(pa.float64()).buffers()[1], float, len(cells))
    except pa.ArrowInvalid:  # Arrow is the faster, but only Polars can pass over a bad cell.
        numbers = pl.Series(cells).cast(pl.Float64, strict=False).to_numpy(writable=True)
    numbers[2 * np.flatnonzero(~likely)] = np.nan
    return numbers[::2]


def _bare_spans(fields: Fields, raw: Bytes, ends: Offsets) -> tuple[Offsets, Offsets]:
    """Where each cell starts and ends, without its quotes and the spaces that pad it."""
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    if fields.padded:
        while (padded := (raw[starts] == ord(" ")) & (starts < ends)).any():
            starts += padded
        while (padded := (raw[ends - 1] == ord(" ")) & (starts < ends)).any():
            ends -= padded
    if fields.quoted:
        quoted = (raw[starts] == ord('"')) & (ends - starts > 1)
        starts += quoted
        ends -= quoted
    return starts, ends
