"""Marked cells of one tag, kept as stretches so that a frozen month costs two numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from islib_core.data.health.reasons import Reason
from islib_core.numerics.arrays import Floats, Ints, Mask, runs, spread

# Every tag of a table asks for the same positions.
_spread = lru_cache(maxsize=8)(spread)


@dataclass(frozen=True, eq=False)
class Stretches:
    """The rows from each of `starts` up to, but not including, each of `stops`."""

    starts: Ints
    stops: Ints

    @cached_property
    def count(self) -> int:
        return int((self.stops - self.starts).sum())

    @property
    def rows(self) -> Ints:
        lengths = self.stops - self.starts
        return np.arange(lengths.sum()) + np.repeat(self.stops - lengths.cumsum(), lengths)

    def mask(self, rows: int) -> Mask:
        marked = np.zeros(rows, dtype=bool)
        marked[self.rows] = True
        return marked

    def only(self, chosen: Mask) -> Self:
        return replace(self, starts=self.starts[chosen], stops=self.stops[chosen])

    def joined(self, other: "Stretches") -> "Stretches":
        """These stretches and the `other` ones, which must not overlap them."""
        starts, stops = np.append(self.starts, other.starts), np.append(self.stops, other.stops)
        return Stretches(np.sort(starts), np.sort(stops))


@dataclass(frozen=True, eq=False)
class Flag(Stretches):
    """Cells that share a reason, and `why` it applies to them in words."""

    reason: Reason
    why: str

    @classmethod
    def of(cls, reason: Reason, why: str, cells: Mask) -> "Flag":
        return cls(*runs(cells), reason, why)

    def moved(self, positions: Ints, rows: int) -> "Flag":
        """The same cells in a table of `rows` rows, of which this one's rows were `positions`."""
        cells = np.zeros(rows, dtype=bool)
        cells[positions[self.rows]] = True
        return Flag.of(self.reason, self.why, cells)


def shared_by_most(rows: int, flags: Iterable[Stretches], tags: int) -> Mask:
    """The rows that these flags mark in more than half of so many tags, and in two at least."""
    marks = np.zeros(rows, dtype=np.int32)
    for flag in flags:
        marks[flag.rows] += 1
    return marks > max(tags / 2, 1)


def blanked(values: Floats, flags: Iterable[Stretches]) -> Floats:
    """`values` with the flagged cells missing; the same array if there are none."""
    rows = [flag.rows for flag in flags if flag.count]
    if rows:
        values = values.copy()
        values[np.concatenate(rows)] = np.nan
    return values


def skipping(values: Floats, skipped: Mask | None) -> Floats:
    """`values` with the skipped rows missing; the same array if there are none."""
    return values if skipped is None or not skipped.any() else np.where(skipped, np.nan, values)


def thinned(values: Floats, most: int) -> Floats:
    """At most so many values, evenly spread; the same array if it is short enough."""
    return values if len(values) <= most else values[_spread(len(values), most)]


def readings_of(values: Floats) -> Floats:
    """`values` without the missing ones; the same array if there are none."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values
