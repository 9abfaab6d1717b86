"""New data as a monitor sees it: at the pace of training, with its idle rows known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from islib_core.data.sampling import Sampling
from islib_core.data.stops import StopRule
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Ints, Mask

_TELLING_ROWS = 5


@dataclass(frozen=True)
class Running:
    """A table in which each idle row ends a segment, so nothing is carried over a shutdown."""

    table: TagTable
    stopped: Mask
    idle: Mask

    @classmethod
    def of(cls, table: TagTable, rule: StopRule) -> "Running":
        """`idle` rows are `stopped`, or else the feed gives nothing but zeros."""
        idle = rule.idle(table)
        if not idle.any():
            return cls(table, idle, idle)
        idle &= ~rule.contradicted(table)
        breaks = table.starts | idle | np.roll(idle, 1)
        return cls(replace(table, breaks=breaks), rule.rows(table), idle)


@dataclass(frozen=True)
class Prepared:
    """New data as the model sees it.

    Attributes:
        live: The rows with a running plant and a working feed.
        places: For each row that was handed in, its row of `table`; −1 if it has none.
    """

    table: TagTable
    stopped: Mask
    live: Mask
    places: Ints
    index: pd.Index

    def placed(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """From a value for each row of `table` to one for each row that was handed in."""
        return np.append(values, blank).take(self.places)


def paced(table: TagTable, trained: Sampling, remembers: bool) -> TagTable:
    """The table with gaps judged as in training, so that a short piece is judged as the whole.

    Another sampling period is refused if the model `remembers` earlier rows.
    """
    found = table.sampling
    if found == trained or found.timed != trained.timed:
        return table
    alike = found.period < trained.longest_step and trained.period < found.longest_step
    if alike or table.index[:10_000].nunique() < _TELLING_ROWS:
        return replace(table, known_sampling=trained)
    if remembers:
        raise DataError(
            f"This data has a sampling period of {found.duration(1)}, but the model was trained at "
            f"{trained.duration(1)} and looks back over earlier rows. Export or resample the data "
            f"at {trained.duration(1)}, or train a model at this period."
        )
    return table
