"""Bringing all tags to a common period."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.parallel import thread_map


def resample(table: TagTable, seconds: int, states: Collection[str] = ()) -> tuple[TagTable, Ints]:
    """One row per period that has any, and for each old row the new row that it went into.

    A row is stamped with its period's end, so it holds nothing from its future. It has the mean of
    each tag's readings, and the last value of each label and of each tag in `states`.
    """
    if not table.sampling.timed:
        raise DataError("This data has no time, so it cannot be resampled. Leave 'period' unset.")
    ends = _period_ends(table.index, pd.Timedelta(seconds=seconds))
    first = np.concatenate([[True], ends[1:] != ends[:-1]])
    starts, home = np.flatnonzero(first), np.cumsum(first) - 1

    def reduced(name: str) -> Floats | pd.api.extensions.ExtensionArray:
        if name in states or name in table.labels:
            return table.frame[name].groupby(home).last().array
        values = table.column(name)
        missing = np.isnan(values)
        if not missing.any():
            return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        counts = np.add.reduceat(~missing, starts, dtype=float)
        sums = np.add.reduceat(np.where(missing, 0, values), starts)
        return sums / np.where(counts > 0, counts, np.nan)

    names = table.frame.columns
    columns = dict(zip(names, thread_map(reduced, names), strict=True))
    return replace(
        table,
        frame=pd.DataFrame(columns, index=ends[starts], copy=False),
        breaks=None if table.breaks is None else np.logical_or.reduceat(table.breaks, starts),
        source_rows=table.row_numbers[starts],
        known_sampling=Sampling(seconds, 1.5 * seconds, timed=True),
    ), home


def _period_ends(index: pd.DatetimeIndex, period: pd.Timedelta) -> pd.DatetimeIndex:
    """Periods are counted in standard time, so a clock change neither skips nor repeats one."""
    if index.tz is None:
        return index.ceil(period)
    offset = index[0].utcoffset() - (index[0].dst() or pd.Timedelta(0))
    return ((index.tz_convert("UTC") + offset).ceil(period) - offset).tz_convert(index.tz)
