"""What every model is, what it learns from, and what fitting returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import ceil
from operator import add

import numpy as np

from islib_core.data.table import TagTable
from islib_core.monitoring.encoding import Batch, Encoder
from islib_core.monitoring.settings import ModelSettings
from islib_core.numerics.arrays import Floats, Ints, spread
from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments
from islib_core.progress import SILENT, Progress

_STRETCH = 500
_CALIBRATION_ROWS = 20_000
_CALIBRATION_EXCEEDANCES = 200
_CALIBRATION_CELLS = 8_000_000


class Model(ABC):
    """Says what the monitored tags should read, in z-scores."""

    @property
    def memory(self) -> int:
        """How many earlier rows a row's result depends on."""
        return 0

    @abstractmethod
    def predict(self, batch: Batch) -> Floats:
        """Rows × monitored tags."""

    def terms(self, batch: Batch) -> Floats:
        """Each monitored tag's part of the statistic."""
        residuals = self.predict(batch)
        residuals -= batch.measured
        return np.square(residuals, out=residuals)


@dataclass(frozen=True)
class Fit:
    """A model of all the training rows, and for each block a model that has not seen it.

    `held_out` is the statistic on held-out rows, where fitting had to compute it anyway.
    """

    model: Model
    folds: tuple[Model, ...]
    notes: tuple[str, ...] = ()
    held_out: Floats | None = None


@dataclass(frozen=True)
class Training:
    """The rows to learn from, in contiguous blocks that are held out in turn.

    All blocks share one scaling. With its own, a tag that barely moves outside one block would
    push the limit so high that the monitor is blind.
    """

    table: TagTable
    encoder: Encoder
    rows: Ints
    settings: ModelSettings
    progress: Progress = SILENT
    block_count: int = 5

    @cached_property
    def blocks(self) -> list[Ints]:
        return [self.rows[block] for block in blocks(len(self.rows), self.block_count)]

    @cached_property
    def calibration_blocks(self) -> list[Ints]:
        """Enough of each block to place the limit, in stretches spread over it."""
        most = max(_CALIBRATION_ROWS, _CALIBRATION_EXCEEDANCES / self.settings.false_alarm_rate)
        every = ceil(len(self.rows) / min(most, _CALIBRATION_CELLS / len(self.encoder.inputs)))
        return [rows[np.arange(len(rows)) // _STRETCH % every == 0] for rows in self.blocks]

    def moments(self, features: Callable[[Batch], Floats], memory: int = 0) -> list[Moments]:
        """For each block, the moments of some features of its rows."""
        return self.moment_sets([features], memory)[0]

    def moment_sets(
        self, sets: Sequence[Callable[[Batch], Floats]], memory: int
    ) -> list[list[Moments]]:
        """`moments` for several sets of features, from one pass over the rows."""

        def of_batch(batch: Batch) -> list[Moments]:
            return [Moments.of(features(batch)[batch.wanted]) for features in sets]

        totals, share = [], 0.7 / len(self.blocks)
        for number, rows in enumerate(self.blocks):
            progress = self.progress.part(number * share, (number + 1) * share)
            parts = self.encoder.map(of_batch, self.table, rows, memory, progress)
            totals.append(reduce(lambda ours, theirs: list(map(add, ours, theirs)), parts))
        return [list(by_block) for by_block in zip(*totals, strict=True)]

    def sample(self, most: int) -> tuple[Floats, Floats, Ints]:
        """The inputs, measured values and block numbers of at most `most` evenly spread rows."""
        rows = self.rows[spread(len(self.rows), most)]
        batch = self.encoder.batch(self.table, rows)
        block = np.searchsorted([block[0] for block in self.blocks], rows, side="right") - 1
        return batch.inputs.astype(np.float32, "C"), batch.measured.astype(np.float32, "C"), block
