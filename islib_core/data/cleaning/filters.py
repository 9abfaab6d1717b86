"""Filling, holding and smoothing one tag. None of them reaches across a segment's edge.

`history` is `TagTable.history`: for each row, how many rows of its own segment come before it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

from islib_core.data.health.flags import Stretches
from islib_core.data.health.pace import Pace
from islib_core.numerics.arrays import Floats, Ints, runs


def fill_gaps(values: Floats, history: Ints, longest: int) -> Floats:
    """Draw a line across each gap of up to `longest` rows that has a reading on both sides."""
    missing = np.isnan(values)
    starts, stops = runs(missing)
    short = (stops - starts <= longest) & (stops < len(values))
    starts, stops = starts[short], stops[short]
    bridged = history[stops] > stops - starts
    rows = Stretches(starts[bridged], stops[bridged]).rows
    if not len(rows):
        return values
    filled = values.copy()
    filled[rows] = np.interp(rows, np.flatnonzero(~missing), values[~missing])
    return filled


def hold_limits(
    paces: Mapping[str, Pace], target: str | None, wanted: bool | None = None
) -> dict[str, int]:
    """For how many rows to hold each input that needs it. By default, only if most are slow."""
    inputs = {tag: pace for tag, pace in paces.items() if tag != target}
    if wanted is None:
        wanted = 2 * sum(pace.slow for pace in inputs.values()) > len(inputs)
    return {tag: pace.longest for tag, pace in inputs.items() if wanted and pace.longest > 1}


def hold(values: Floats, history: Ints, longest: int) -> Floats:
    """Repeat each reading for up to `longest` rows, until the next one."""
    positions = np.arange(len(values))
    last = np.maximum.accumulate(np.where(np.isnan(values), 0, positions))
    return np.where(positions - last <= np.minimum(history, longest), values[last], np.nan)


def changes_only(values: Floats) -> Floats:
    """Undo a historian's hold: a reading that repeats the row before it is missing."""
    return np.where(np.diff(values, prepend=np.nan) == 0, np.nan, values)


def moving_average(values: Floats, history: Ints, rows: int) -> Floats:
    """The mean of the readings in the last `rows` rows. A missing cell stays missing."""
    window = _Trailing(np.minimum(history, rows - 1))
    mean = pd.Series(values, copy=False).rolling(window, min_periods=1).mean().to_numpy()
    return np.where(np.isnan(values), np.nan, mean)


class _Trailing(BaseIndexer):
    """Windows that reach back from each row by its entry in `index_array`."""

    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: int | None = None,
        center: bool | None = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> tuple[Ints, Ints]:
        positions = np.arange(num_values)
        return positions - self.index_array, positions + 1
