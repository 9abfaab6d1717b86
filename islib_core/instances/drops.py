"""The steep falls of the window curve, tied to the rows whose arrival caused them."""

from dataclasses import dataclass
from string import ascii_uppercase

import pandas as pd

from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Ints, runs

_MOST = 5
_STEEP = 0.15
_LASTING = 5


@dataclass(frozen=True)
class Drop:
    """The error falls by the share `fall` as the window grows to `size` rows, taking in `period`.

    `region` is the one of which those rows added the most, beside what the window had of it.
    """

    letter: str
    size: int
    fall: float
    period: str
    region: int | None
    first_seen: bool

    def describe(self, region_title: str = "") -> str:
        fall = (
            f"The error falls by {min(self.fall, 0.99):.0%} once the window takes in {self.period}"
        )
        if self.region is None:
            return f"{fall}."
        brings = "the first real visit to" if self.first_seen else "more of"
        return f"{fall}, which brings {brings} {region_title or f'region {self.region}'}."


def find_drops(curve: pd.Series, table: TagTable, regions: Ints | None) -> tuple[Drop, ...]:
    """The few largest falls that last, in the order in which they happen."""
    errors, sizes = curve.to_numpy(), curve.index
    falls = {}
    for first, last in zip(*runs(errors[1:] < (1 - _STEEP) * errors[:-1]), strict=True):
        before, after = errors[: first + 1][-_LASTING:], errors[last:][:_LASTING]
        if len(before) > 2 and len(after) > 2 and after.max() < (1 - _STEEP) * before.min():
            steepest = min(range(first, last), key=lambda at: errors[at + 1] / errors[at])
            falls[steepest] = 1 - errors[steepest + 1] / errors[steepest]
    largest = sorted(sorted(falls, key=falls.__getitem__)[-_MOST:])
    return tuple(
        Drop(
            letter,
            int(sizes[at + 1]),
            float(falls[at]),
            table.select([]).take(slice(sizes[at], sizes[at + 1])).span,
            *_cause(regions, sizes[at], sizes[at + 1]),
        )
        for letter, at in zip(ascii_uppercase, largest, strict=False)
    )


def _cause(regions: Ints | None, start: int, stop: int) -> tuple[int | None, bool]:
    if regions is None:
        return None, False
    added = pd.Series(regions[start:stop]).value_counts()
    had = pd.Series(regions[:start]).value_counts().reindex(added.index, fill_value=0)
    region = (added / (had + 0.1 * (stop - start))).idxmax()
    return int(region), bool(had[region] < added[region] / 10)
