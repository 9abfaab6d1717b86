"""Tags that repeat each other, or that repeat the target."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.health.duplicates import find_duplicates, likeness
from islib_core.data.intake import Data, as_table, usable_tags
from islib_core.data.table import Input, TagTable
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats, Ints, spread
from islib_core.numerics.dependence import pairwise_correlation
from islib_core.progress import SILENT, Progress

_COPY = 0.999
IDENTICAL = 0.9999
_TELLING_DIFFERENCE = 0.3
_SAMPLE_ROWS = 3_000


@dataclass(frozen=True)
class Redundancy:
    """Groups of near-identical tags, each led by the one to keep."""

    groups: tuple[tuple[str, ...], ...]

    @property
    def spare(self) -> tuple[str, ...]:
        """The tags that can go without losing anything."""
        return tuple(tag for group in self.groups for tag in group[1:])

    @property
    def summary(self) -> str:
        if not self.spare:
            return "No tag merely repeats another."
        verb = "tag repeats" if len(self.spare) == 1 else "tags repeat"
        return f"{len(self.spare)} {verb} another: {listed(self.spare)}."


def find_redundancy(data: Data, *, progress: Progress = SILENT) -> Redundancy:
    """The tags that say the same thing. It needs no target."""
    table = as_table(data)
    progress.update(0, "Comparing tags")
    return Redundancy(tuple(sensor_groups(table, usable_tags(table))))


def sensor_groups(
    table: TagTable, tags: Sequence[str], preferred: Collection[str] = ()
) -> list[tuple[str, ...]]:
    """Groups of near-identical tags, each led by the one to keep: preferred, or most complete."""
    values = table.values(tags, spread(len(table), _SAMPLE_ROWS))
    holes = dict(zip(tags, np.isnan(values).sum(axis=0).tolist(), strict=True))
    return [
        tuple(sorted(group, key=lambda tag: (tag not in preferred, holes[tag])))
        for group in find_duplicates(values, tags)
    ]


def redundant_for(
    table: TagTable, target: str, tags: Sequence[str], rows: Ints, forced: Collection[str]
) -> dict[str, str]:
    """Each duplicate, with the tag that stands for it.

    Two pressures can be alike while their difference is the flow, so a tag stays if it tells
    something about the target that its twin does not.
    """
    rows = rows[spread(len(rows), _SAMPLE_ROWS)]
    chance = max(_TELLING_DIFFERENCE, 4 / np.sqrt(len(rows)))
    return {
        twin: kept
        for kept, *twins in sensor_groups(table, tags, forced)
        for twin in twins
        if twin not in forced and _adds(table.values([twin, kept, target], rows)) < chance
    }


def copies_of(
    table: TagTable, target: str, tags: Sequence[str], max_lag: int
) -> dict[str, tuple[int, float]]:
    """Tags that repeat the target or its past: the delay in rows, and the correlation."""
    known = np.flatnonzero(~np.isnan(table.column(target)))
    rows = known[spread(len(known), _SAMPLE_ROWS)]
    past = table.lagged([Input(target, lag) for lag in range(max_lag + 1)], rows)
    values = table.values(tags, rows)
    alike = likeness(values, past, pairwise_correlation(values, past))
    return {
        tag: (int(by_lag.argmax()), float(by_lag.max()))
        for tag, by_lag in zip(tags, alike, strict=True)
        if by_lag.max() >= _COPY
    }


def _adds(values: Floats) -> float:
    """The partial correlation of the first column with the third, given the second."""
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 10:
        return 0.0
    (_, twins, first), (_, _, second), _ = pairwise_correlation(values, values)
    return abs(first - twins * second) / np.sqrt(max((1 - twins**2) * (1 - second**2), 1e-10))
