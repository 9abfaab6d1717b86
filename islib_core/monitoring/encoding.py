"""Turning rows of a table into the z-scores that models work on, a batch at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from islib_core.data.table import Input, TagTable
from islib_core.monitoring.gaps import fill, learn_precision
from islib_core.monitoring.profiles import Profile
from islib_core.numerics.arrays import Floats, Ints, Mask, Rows, spread
from islib_core.numerics.parallel import thread_map
from islib_core.progress import SILENT, Progress

R = TypeVar("R")

_BATCH_CELLS = 2**18
# A batch is long beside the past that it must read again.
_BATCH_MEMORIES = 30
_PRECISION_ROWS = 4_096
# Far beyond any limit, and small enough to square and add.
_LARGEST_SCORE = 1e9


@dataclass(frozen=True)
class Batch:
    """Some rows as z-scores, each with the rows before it that the model remembers.

    Attributes:
        inputs: Rows × inputs, with missing cells filled.
        measured: What the model is to match: the target, or else the inputs.
        missing: Which of the encoder's columns were filled; None is short for none of them.
        history: How many rows of the batch lead up to each row without a break.
        wanted: The rows that were asked for.
    """

    inputs: Floats
    measured: Floats
    missing: Mask | None
    history: Ints
    wanted: Rows


@dataclass(frozen=True)
class Encoder:
    """The scaling of a model's inputs and target, and the way missing inputs are filled.

    Its columns are the inputs, then the present reading of each tag that is only used lagged.
    Those help to fill the lags that reach past the start of a segment.
    """

    inputs: tuple[Input, ...]
    target: str | None
    profiles: dict[str, Profile]
    precision: Floats

    @classmethod
    def learn(
        cls,
        table: TagTable,
        rows: Ints,
        inputs: Sequence[Input],
        target: str | None,
        profiles: Mapping[str, Profile],
    ) -> "Encoder":
        draft = cls(tuple(inputs), target, dict(profiles), np.empty((0, 0)))
        sample = rows[spread(len(rows), max(_PRECISION_ROWS, 2 * len(inputs)))]
        return replace(draft, precision=learn_precision(draft._scores(table, sample)[0]))

    @cached_property
    def columns(self) -> list[Input]:
        return list(dict.fromkeys([*self.inputs, *(Input(tag) for tag, _ in self.inputs)]))

    @property
    def monitored(self) -> list[str]:
        """The tags that are compared with what the model expects."""
        return [tag for tag, _ in self.inputs] if self.target is None else [self.target]

    @property
    def tags(self) -> list[str]:
        """The inputs' tags, then the target."""
        return list(dict.fromkeys([*(tag for tag, _ in self.inputs), *self.monitored]))

    @property
    def longest_lag(self) -> int:
        return max(lag for _, lag in self.inputs)

    def decode(self, scores: Floats) -> Floats:
        """Z-scores of the monitored tags in their own units."""
        mean, std, _, _ = self._monitored_statistics
        return scores * std + mean

    def map(
        self,
        work: Callable[[Batch], R],
        table: TagTable,
        rows: Ints,
        memory: int = 0,
        progress: Progress = SILENT,
    ) -> Iterator[R]:
        """`work` on batches that cover the sorted `rows`, in order and on every core."""
        if not len(rows):
            return
        size = max(_BATCH_CELLS // max(len(self.inputs), 16), 1_024, _BATCH_MEMORIES * memory)
        read = _rows_added(table, rows, memory).cumsum()
        parts = np.split(rows, np.flatnonzero(np.diff(read // size)) + 1)
        yield from thread_map(lambda part: work(self.batch(table, part, memory)), parts, progress)

    def batch(self, table: TagTable, rows: Ints, memory: int = 0) -> Batch:
        """The sorted `rows`, each after up to `memory` rows of its segment."""
        source, history, wanted = _layout(table, rows, memory)
        values, missing = self._scores(table, source)
        if missing is not None:
            fill(values, missing, self.precision)
        measured = inputs = values[:, : len(self.inputs)]
        if self.target is not None:
            measured = table.values([self.target], source)
            _standardise(measured, *self._monitored_statistics[:2])
        return Batch(inputs, measured, missing, history, wanted)

    def _scores(self, table: TagTable, rows: Rows) -> tuple[Floats, Mask | None]:
        """The columns' z-scores, and which are missing if any is."""
        mean, std, low, high = self._column_statistics
        values = table.lagged(self.columns, rows)
        if self.target is not None:
            # An input that strays more than its whole training range must not wreck a prediction.
            values.clip(2 * low - high, 2 * high - low, out=values)
        return values, _standardise(values, mean, std)

    @cached_property
    def _column_statistics(self) -> Floats:
        return self._statistics([tag for tag, _ in self.columns])

    @cached_property
    def _monitored_statistics(self) -> Floats:
        return self._statistics(self.monitored)

    def _statistics(self, tags: Sequence[str]) -> Floats:
        profiles = (self.profiles[tag] for tag in tags)
        return np.array([(tag.mean, tag.std, tag.low, tag.high) for tag in profiles]).T


def _layout(table: TagTable, rows: Ints, memory: int) -> tuple[Rows, Ints, Rows]:
    """The table's rows that a batch reads, their history in the batch, and which were asked for."""
    if rows[-1] - rows[0] + 1 == len(rows):
        lead = min(table.history[rows[0]], memory)
        stretch = slice(rows[0] - lead, rows[-1] + 1)
        history = np.minimum(table.history[stretch], np.arange(lead + len(rows)))
        return stretch, history, slice(lead, None)
    added = _rows_added(table, rows, memory)
    places = added.cumsum() - 1
    order = np.arange(places[-1] + 1)
    positions = order + np.repeat(rows - places, added)
    run_start = np.maximum.accumulate(order * (np.diff(positions, prepend=-2) > 1))
    return positions, np.minimum(table.history[positions], order - run_start), places


def _rows_added(table: TagTable, rows: Ints, memory: int) -> Ints:
    """How many rows each of `rows` adds to a batch: itself, and the past not yet in it."""
    return np.minimum(np.diff(rows, prepend=-1), np.minimum(table.history[rows], memory) + 1)


def _standardise(values: Floats, mean: Floats, std: Floats) -> Mask | None:
    """Turn `values` into z-scores in place, and return which are missing if any is."""
    with np.errstate(over="ignore"):
        values -= mean
        values *= 1 / std
        cells = values.ravel("K")
        if cells @ cells < _LARGEST_SCORE**2:
            return None
    values.clip(-_LARGEST_SCORE, _LARGEST_SCORE, out=values)
    return np.isnan(values)
