"""The end of the training period, kept so that data which follows on starts with its past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class LastRows:
    """`moments` are row numbers, or microseconds since 1970. `missing` marks blank `values`."""

    moments: Ints
    values: Floats
    missing: Ints

    def __post_init__(self) -> None:
        if self.values.shape != self.missing.shape or self.moments.shape != (len(self.values),):
            raise ValueError("The last rows do not fit together.")

    @classmethod
    def of(cls, table: TagTable, tags: Sequence[str], count: int) -> "LastRows | None":
        """Up to `count` rows of the last segment."""
        rows = slice(len(table) - min(count, table.history[-1] + 1), None)
        moments = _moments(table.index[rows])
        if moments is None or not len(moments):
            return None
        values = table.values(tags, rows)
        return cls(moments, np.nan_to_num(values), np.isnan(values).astype(np.int8))

    def before(
        self, index: pd.Index, tags: Sequence[str], sampling: Sampling
    ) -> pd.DataFrame | None:
        """These rows on the axis of `index`, if that starts with the very next sample."""
        first, timed = _moments(index[:1]), isinstance(index, pd.DatetimeIndex)
        if first is None or not len(first) or timed != sampling.timed:
            return None
        earlier = self.moments - first[0]
        if not 0 < -earlier[-1] <= sampling.longest_step * (1e6 if timed else 1):
            return None
        axis = index[0] + (pd.to_timedelta(earlier, "us") if timed else pd.Index(earlier))
        return pd.DataFrame(np.where(self.missing, np.nan, self.values), axis, list(tags))


def _moments(index: pd.Index) -> Ints | None:
    if isinstance(index, pd.DatetimeIndex):
        return index.as_unit("us").asi8
    return index.to_numpy(np.int64) if pd.api.types.is_integer_dtype(index) else None
