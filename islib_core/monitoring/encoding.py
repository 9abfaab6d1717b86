"""Turning rows of a table into the z-scores that models work on, a batch at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from islib_core.data.table import Input, TagTable
from islib_core.monitoring.gaps import fill, learn_precision
from islib_core.monitoring.profiles import Profile
from islib_core.numerics.arrays import Floats, Ints, Mask, Rows, chunks, spread
from islib_core.numerics.parallel import thread_map
from islib_core.progress import SILENT, Progress

R = TypeVar("R")

_PRECISION_ROWS = 4_096
# Far beyond any limit, and small enough to square and add.
_LARGEST_SCORE = 1e9


@dataclass(frozen=True)
class Batch:
    """Some rows as z-scores, each with the rows before it that the model remembers.

    Attributes:
        inputs: Rows × inputs, with missing cells filled.
        measured: What the model is to match: the target, or else the inputs.
        missing: Which of the encoder's columns were filled; None if none was.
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
        return replace(draft, precision=learn_precision(draft._scores(table, sample)))

    @property
    def columns(self) -> list[Input]:
        return list(dict.fromkeys([*self.inputs, *(Input(tag) for tag, _ in self.inputs)]))

    @property
    def monitored(self) -> list[str]:
        """The tags that are compared with what the model expects."""
        return [tag for tag, _ in self.inputs] if self.target is None else [self.target]

    @property
    def longest_lag(self) -> int:
        return max(lag for _, lag in self.inputs)

    def decode(self, scores: Floats) -> Floats:
        """Z-scores of the monitored tags in their own units."""
        mean, std, _, _ = self._statistics(self.monitored)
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
        width = max(4 * len(self.inputs), 64)
        parts = [rows[part] for part in chunks(len(rows), width)]
        mapper = thread_map if len(parts) > 1 else map
        results = mapper(lambda part: work(self.batch(table, part, memory)), parts)
        for _, result in zip(progress.track(parts), results, strict=True):
            yield result

    def batch(self, table: TagTable, rows: Ints, memory: int = 0) -> Batch:
        """The sorted `rows`, each after up to `memory` rows of its segment."""
        lead = np.minimum(table.history[rows], memory)
        added = np.minimum(np.diff(rows, prepend=-1), lead + 1)
        places = added.cumsum() - 1
        positions = np.arange(places[-1] + 1) + np.repeat(rows - places, added)
        order = np.arange(len(positions))
        run_start = np.maximum.accumulate(order * (np.diff(positions, prepend=-2) > 1))
        history = np.minimum(table.history[positions], order - run_start)
        source = _as_slice(positions)

        values = self._scores(table, source)
        missing = np.isnan(values) if np.isnan(values.sum()) else None
        if missing is not None:
            fill(values, missing, self.precision)
        measured = inputs = values[:, : len(self.inputs)]
        if self.target is not None:
            measured = self._standardised(table.values([self.target], source), [self.target])
        return Batch(inputs, measured, missing, history, _as_slice(places))

    def _scores(self, table: TagTable, rows: Rows) -> Floats:
        columns = self.columns
        tags = [tag for tag, _ in columns]
        values = table.lagged(columns, rows)
        if self.target is not None:
            # An input that strays more than its whole training range must not wreck a prediction.
            _, _, low, high = self._statistics(tags)
            values.clip(2 * low - high, 2 * high - low, out=values)
        return self._standardised(values, tags)

    def _standardised(self, values: Floats, tags: Sequence[str]) -> Floats:
        mean, std, _, _ = self._statistics(tags)
        values -= mean
        values.clip(-_LARGEST_SCORE * std, _LARGEST_SCORE * std, out=values)
        values *= 1 / std
        return values

    def _statistics(self, tags: Sequence[str]) -> Floats:
        profiles = (self.profiles[tag] for tag in tags)
        return np.array([(tag.mean, tag.std, tag.low, tag.high) for tag in profiles]).T


def _as_slice(rows: Ints) -> Rows:
    """Sorted rows as a slice where they are consecutive, which spares a copy."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
