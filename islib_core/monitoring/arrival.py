"""Checking new data against what a model was trained on, and joining it to the rows before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.errors import DataError, did_you_mean, listed
from islib_core.numerics.arrays import Ints, Mask

_TELLING_ROWS = 5


@dataclass(frozen=True)
class Prepared:
    """New data as the model sees it.

    Attributes:
        live: The rows with a running plant and a working feed.
        places: For each row that was handed in, its row of `table`; −1 if it has none.
    """

    table: TagTable
    stopped: Mask
    live: Mask
    places: Ints
    index: pd.Index

    def placed(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """From a value for each row of `table` to one for each row that was handed in."""
        return np.append(values, blank).take(self.places)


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


def paced(table: TagTable, trained: Sampling, remembers: bool) -> TagTable:
    """The table with gaps judged as in training, so that a short piece is judged as the whole.

    Another sampling period is refused if the model `remembers` earlier rows.
    """
    found = table.sampling
    if found == trained or found.timed != trained.timed:
        return table
    alike = found.period < trained.longest_step and trained.period < found.longest_step
    if alike or table.index[:10_000].nunique() < _TELLING_ROWS:
        return replace(table, known_sampling=trained)
    if remembers:
        raise DataError(
            f"This data has a sampling period of {found.duration(1)}, but the model was trained at "
            f"{trained.duration(1)} and looks back over earlier rows. Export or resample the data "
            f"at {trained.duration(1)}, or train a model at this period."
        )
    return table
