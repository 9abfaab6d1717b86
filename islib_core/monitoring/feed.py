"""Telling rows that can be judged from a stopped plant and a dead data feed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from islib_core.data.stops import StopRule
from islib_core.data.table import TagTable
from islib_core.monitoring.windows import count_recent
from islib_core.numerics.arrays import Mask, runs

_FROZEN_ROWS = (10, 500)


@dataclass(frozen=True)
class Running:
    """A table in which each idle row ends a segment, so nothing is carried over a shutdown."""

    table: TagTable
    stopped: Mask
    idle: Mask

    @classmethod
    def of(cls, table: TagTable, rule: StopRule) -> "Running":
        """`idle` rows are `stopped`, or else the feed gives nothing but zeros."""
        idle = rule.idle(table) & ~rule.contradicted(table)
        if not idle.any():
            return cls(table, idle, idle)
        breaks = table.starts | idle | np.roll(idle, 1)
        return cls(replace(table, breaks=breaks), rule.rows(table), idle)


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
    repeats = _repeats(table, tags)
    if rows is None or not repeats.any():
        return np.zeros(len(table), dtype=bool)
    return count_recent(repeats, table.history, rows) >= rows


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
