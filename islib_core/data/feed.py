"""New data for a trained model: its tags by name, the rows before it, and whether it has frozen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.errors import DataError, did_you_mean, listed
from islib_core.numerics.arrays import Mask, runs

_FROZEN_ROWS = (10, 500)


def tags_of(
    table: TagTable, required: Sequence[str], blank: Sequence[str], optional: Sequence[str]
) -> TagTable:
    """The model's tags, by name. One that is all text has no readings; so has an absent `blank`."""
    columns, numeric = set(table.frame.columns), set(table.tags)
    if absent := [tag for tag in required if tag not in columns]:
        spare = sorted(numeric.difference(required, blank, optional))
        hint = did_you_mean(absent[0], spare)
        raise DataError(
            f"The model needs {listed(absent)}, which the data does not have. "
            + (hint if hint.startswith("Did") else "Export the same tags as for training.")
        )
    wanted = dict.fromkeys([*required, *blank, *(tag for tag in optional if tag in numeric)])
    if wanted.keys() == columns == numeric:
        return table

    def readings(tag: str) -> np.ndarray:
        if tag in numeric:
            return table.column(tag)
        if tag not in columns:
            return np.full(len(table), np.nan)
        numbers = pd.to_numeric(table.frame[tag].astype(object), errors="coerce")
        return numbers.where(np.isfinite(numbers)).to_numpy(dtype=float)

    frame = pd.DataFrame({tag: readings(tag) for tag in wanted}, table.index, copy=False)
    return replace(table, frame=frame)


def joined(past: TagTable, table: TagTable) -> TagTable:
    """`table` after the rows of `past` that lead up to it. Only the index can part the two."""
    if not len(past) or not len(table):
        return table
    before, end = tags_of(past, [], table.tags, []).frame, past.index[-1]
    try:
        if end > table.index[0] and not isinstance(end, str):
            before = before[past.index < table.index[0]]
    except TypeError:
        raise DataError(
            f"The earlier rows end at '{end}' and the new ones start at '{table.index[0]}', which "
            "cannot be compared. Start again without the earlier rows."
        ) from None
    if getattr(table.index, "tz", None):
        before = before.tz_convert(table.index.tz)
    frame = pd.concat([before[table.tags], table.frame])
    breaks = np.zeros(len(frame), dtype=bool)
    if table.breaks is not None:
        breaks[len(before) + 1 :] = table.breaks[1:]
    return replace(table, frame=frame, breaks=breaks, source_rows=None)


def learn_frozen_rows(table: TagTable, tags: Sequence[str]) -> int | None:
    """For how many rows all tags must repeat before the feed counts as frozen.

    It is well over what is usual in training, and None where tags usually rest that long.
    """
    first, last = runs(_repeats(table, tags))
    # One long freeze in training is a fault of that data, not a habit of the plant.
    usual = np.sort(np.concatenate([[0, 0], last - first]))[-2]
    least, most = _FROZEN_ROWS
    return max(2 * int(usual), least) if 2 * usual <= most else None


def frozen(table: TagTable, tags: Sequence[str], rows: int | None) -> Mask:
    """Rows by which no tag has changed for `rows` rows, as when a historian loses its source."""
    if rows is None:
        return np.zeros(len(table), dtype=bool)
    order = np.arange(len(table))
    last_change = np.maximum.accumulate(order * ~_repeats(table, tags))
    return order - last_change >= rows


def _repeats(table: TagTable, tags: Sequence[str]) -> Mask:
    """Rows in which no tag has a new reading."""
    rows = np.flatnonzero(~table.starts)
    for tag in tags:
        values = table.column(tag)
        rows = rows[(values[rows] == values[rows - 1]) | np.isnan(values[rows])]
        if not len(rows):
            break
    repeats = np.zeros(len(table), dtype=bool)
    repeats[rows] = True
    return repeats
