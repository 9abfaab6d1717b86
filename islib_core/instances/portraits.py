"""What each region is like: when it occurs, and where its tags sit."""

from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.instances.readings import column_means, column_quantiles, thin
from islib_core.numerics.arrays import Floats, Ints
from islib_core.wording import number

_ROWS = 600


@dataclass(frozen=True)
class Levels:
    """Per tag, over a sample of some rows: quantiles, and how often it repeats its last reading.

    `low` and `high` are the 2nd and 98th percentiles. A tag without readings has NaN for all three.
    """

    low: Floats
    median: Floats
    high: Floats
    repeats: Floats

    @classmethod
    def of(cls, table: TagTable, tags: list[str], rows: Ints, most: int = _ROWS) -> "Levels":
        rows = thin(rows, most)
        values = table.values(tags, rows)
        repeats = values == table.values(tags, np.abs(rows - 1))
        low, median, high = column_quantiles(values, [0.02, 0.5, 0.98])
        return cls(low, median, high, column_means(np.where(np.isnan(values), np.nan, repeats)))

    @property
    def spread(self) -> Floats:
        """About a standard deviation, but not moved by a few wild readings."""
        return (self.high - self.low) / 4


@dataclass(frozen=True)
class Portrait:
    """A region's rows, its unbroken visits and its tags' levels.

    `dwell` is the length, in rows, of the visit in which a typical row of the region lies.
    """

    rows: Ints
    visits: int
    dwell: int
    levels: Levels

    @classmethod
    def of(cls, table: TagTable, tags: list[str], rows: Ints) -> "Portrait":
        firsts = np.flatnonzero(np.diff(rows, prepend=-2) > 1)
        lengths = np.sort(np.diff(firsts, append=len(rows)))
        dwell = lengths[np.searchsorted(np.cumsum(lengths), len(rows) / 2)]
        return cls(rows, len(lengths), int(dwell), Levels.of(table, tags, rows))

    def shifts(self, usual: Levels) -> Floats:
        """How far each tag's median is from its usual one, in usual spreads; 0 if unknown."""
        shift = self.levels.median - usual.median
        spread = np.fmax(usual.spread, np.fmax(np.abs(shift) / 100, 1e-300))
        return np.nan_to_num(shift / spread)


def reading(table: TagTable, tag: str, value: float) -> str:
    """A value as an engineer would write it, with its tag's unit."""
    return f"{number(value)} {table.units.get(tag, '')}".strip()


def what_sets_apart(table: TagTable, tags: list[str], shifts: Floats, median: Floats) -> str:
    """Up to three tags, such as "Feed flow high (125 t/h)"."""
    return ", ".join(
        f"{tags[at]} {'high' if shifts[at] > 0 else 'low'} ({reading(table, tags[at], median[at])})"
        for at in np.argsort(-np.abs(shifts), kind="stable")[:3]
        if abs(shifts[at]) >= 0.5
    )
