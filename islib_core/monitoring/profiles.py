"""What each tag looked like in training, and which new readings fall outside that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.monitoring.windows import count_recent
from islib_core.numerics.arrays import Floats, Mask

LOST_ROWS = 10
_RELIABLE_SHARE = 0.95
_STEADY_SHARE = 0.98
_STEADY_SAMPLE = 1_000


@dataclass(frozen=True)
class Profile:
    """A tag's readings in the training rows. A `steady` tag held one value nearly throughout."""

    readings: int
    mean: float
    std: float
    low: float
    high: float
    steady: bool

    @classmethod
    def of(cls, values: Floats) -> "Profile":
        if np.isnan(values.sum()):
            values = values[~np.isnan(values)]
        if not len(values):
            return cls(0, 0.0, 0.0, 0.0, 0.0, steady=True)
        low, high, mean = float(values.min()), float(values.max()), float(values.mean())
        centred = values - mean
        std = float(np.sqrt(np.einsum("i,i", centred, centred) / len(values)))
        sample = np.sort(values[:: len(values) // _STEADY_SAMPLE + 1])
        steady = np.mean(sample == sample[len(sample) // 2]) >= _STEADY_SHARE
        return cls(len(values), mean, std if low < high else 0.0, low, high, bool(steady))

    def outside(self, values: Floats) -> Mask:
        """Readings more than a standard deviation beyond the training range."""
        margin = max(self.std, 1e-6 * abs(self.mean) * (self.std == 0))
        return (values < self.low - margin) | (values > self.high + margin)


def profile_tags(table: TagTable, tags: Iterable[str], rows: Mask) -> dict[str, Profile]:
    chosen = slice(None) if rows.all() else rows
    return {tag: Profile.of(table.column(tag)[chosen]) for tag in tags}


def outside_range(profiles: Mapping[str, Profile], table: TagTable) -> Mask:
    """Rows in which any profiled tag that the table has is outside its training range."""
    outside = np.zeros(len(table), dtype=bool)
    for tag in profiles.keys() & set(table.tags):
        outside |= profiles[tag].outside(table.column(tag))
    return outside


def lost_tags(profiles: Mapping[str, Profile], tags: Iterable[str], table: TagTable) -> Mask:
    """Rows by which one of `tags`, nearly always read in training, is missing for `LOST_ROWS`."""
    lost = np.zeros(len(table), dtype=bool)
    usual = _RELIABLE_SHARE * max(profile.readings for profile in profiles.values())
    for tag in tags:
        if profiles[tag].readings >= usual and (missing := np.isnan(table.column(tag))).any():
            lost |= count_recent(missing, table.history, LOST_ROWS) == LOST_ROWS
    return lost
