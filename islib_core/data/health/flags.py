"""The cells of one tag that share a reason."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from islib_core.data.health.reasons import Reason
from islib_core.numerics.arrays import Floats, Ints, Mask, runs


@dataclass(frozen=True, eq=False)
class Flag:
    """Stretches of rows, from each of `starts` up to but not including each of `stops`."""

    reason: Reason
    why: str
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, reason: Reason, why: str, cells: Mask) -> "Flag":
        return cls(reason, why, *runs(cells))

    @property
    def count(self) -> int:
        return int((self.stops - self.starts).sum())

    @property
    def rows(self) -> Ints:
        return rows_in(self.starts, self.stops)


def rows_in(starts: Ints, stops: Ints) -> Ints:
    """Every position in the stretches."""
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)


def blanked(values: Floats, flags: Iterable[Flag]) -> Floats:
    """`values` with the flagged cells missing; the same array if there are none."""
    rows = [flag.rows for flag in flags if flag.count]
    if rows:
        values = values.copy()
        values[np.concatenate(rows)] = np.nan
    return values


def readings_of(values: Floats) -> Floats:
    """`values` without the missing ones; the same array if there are none."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values
