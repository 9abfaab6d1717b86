"""The tag table: values by time, and the one place that knows where time has holes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from islib_core.data.sampling import Sampling
from islib_core.errors import DataError, did_you_mean
from islib_core.numerics.arrays import Floats, Ints, Mask, Rows

if TYPE_CHECKING:
    from islib_core.data.cleaning.preparation import Preparation
    from islib_core.data.stops import StopRule

ALL = slice(None)


class Input(NamedTuple):
    """A tag as it was `lag` rows earlier."""

    tag: str
    lag: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class TagTable:
    """Rows in time order: tags as float columns, text as categorical label columns.

    A gap in time, a file boundary or a dropped row ends a segment. Lags, filling, smoothing and
    alarm delays never reach across a segment's edge. Make a table with `read` or `as_table`.

    Attributes:
        notes: What the reader decided, a sentence each.
        bad_states: Per tag, how often each text stood in place of a number.
        read_options: How the file was read: every option, given or detected.
        next_options: The options that read the next export of the same kind.
        breaks: Rows that start a segment although the index does not show it.
        source_rows: Each row's number in its file, as an editor or spreadsheet shows it.
        known_sampling: Kept from a larger table, whose sampling a few rows might not show.
        preparation: Set on a cleaned table: what a model of it must repeat on new data.
        stop_rule: Kept from the table that still held the shutdowns, so that a model knows one.
    """

    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    bad_states: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    read_options: Mapping[str, Any] = field(default_factory=dict)
    next_options: Mapping[str, Any] = field(default_factory=dict)
    breaks: Mask | None = None
    source_rows: Ints | None = None
    known_sampling: Sampling | None = None
    preparation: "Preparation | None" = None
    stop_rule: "StopRule | None" = None

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<TagTable: {len(self):,} rows, {len(self.tags):,} tags, {self.span}>"

    @property
    def index(self) -> pd.Index:
        return self.frame.index

    @cached_property
    def tags(self) -> list[str]:
        return [name for name, kind in self.frame.dtypes.items() if kind == np.float64]

    @cached_property
    def labels(self) -> list[str]:
        """The text columns."""
        return [name for name, kind in self.frame.dtypes.items() if kind != np.float64]

    @cached_property
    def sampling(self) -> Sampling:
        return self.known_sampling or Sampling.of(self.index)

    @property
    def span(self) -> str:
        """The period covered, in words."""
        if not len(self):
            return "no rows"
        first, last = self.index[0], self.index[-1]
        if isinstance(self.index, pd.DatetimeIndex):
            return f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
        return f"row {first} to row {last}"

    @cached_property
    def starts(self) -> Mask:
        """Whether each row is the first of a segment."""
        starts = np.ones(len(self), dtype=bool)
        starts[1:] = self.sampling.gaps(self.index)
        return starts if self.breaks is None else starts | self.breaks

    @cached_property
    def history(self) -> Ints:
        """How many rows of its own segment come before each row: the longest lag it allows."""
        positions = np.arange(len(self))
        return positions - np.maximum.accumulate(np.where(self.starts, positions, 0))

    @cached_property
    def row_numbers(self) -> Ints:
        """Each row's number in its file, or its position from 1 where there was no file."""
        return np.arange(1, len(self) + 1) if self.source_rows is None else self.source_rows

    @cached_property
    def varying_tags(self) -> list[str]:
        """The tags with at least two different readings."""
        return [
            tag for tag, values in self._columns.items() if _varies(values[:256]) or _varies(values)
        ]

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        return {tag: self.frame[tag].to_numpy() for tag in self.tags}

    def column(self, tag: str) -> Floats:
        """One tag's values, read-only and not copied."""
        if tag not in self._columns:
            self.require([tag])
            raise DataError(f"'{tag}' holds text, not numbers. Choose a numeric tag.")
        return self._columns[tag]

    def require(self, columns: Iterable[str]) -> None:
        """Raise an error for the first name that is neither a tag nor a label."""
        for name in columns:
            if name not in self.frame.columns:
                hint = did_you_mean(name, self.frame.columns)
                raise DataError(f"There is no tag '{name}'. {hint}".strip())

    def values(self, tags: Sequence[str], rows: Rows = ALL) -> Floats:
        """A new rows × tags array. On a large table, ask for a chunk of rows at a time."""
        return self.lagged([Input(tag) for tag in tags], rows)

    def lagged(self, inputs: Sequence[Input], rows: Rows = ALL) -> Floats:
        """A new rows × inputs array, missing where a lag reaches past its segment's start."""
        positions: Ints
        if isinstance(rows, slice):
            positions = np.arange(*rows.indices(len(self)))
        else:
            rows = positions = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        matrix = np.empty((len(positions), len(inputs)), order="F")
        for out, (tag, lag) in zip(matrix.T, inputs, strict=True):
            if lag:
                self.column(tag).take(positions - lag, out=out, mode="clip")
                out[self.history[rows] < lag] = np.nan
            else:
                out[:] = self.column(tag)[rows]
        return matrix

    def take(self, rows: Rows) -> "TagTable":
        """Some rows, in their order. Each dropped row ends a segment. A slice copies nothing."""
        positions = np.arange(len(self))[rows]
        follows = np.diff(positions, prepend=-2) == 1
        if len(positions) and follows[1:].all():
            rows = slice(positions[0], positions[-1] + 1)
        return replace(
            self,
            frame=self.frame.iloc[rows],
            breaks=self.starts[positions] | ~follows,
            source_rows=self.row_numbers[positions],
            known_sampling=self.sampling,
        )

    def select(self, columns: Iterable[str]) -> "TagTable":
        """Some tags and labels, not copied."""
        return self._with({name: self.frame[name] for name in columns})

    def without(self, columns: Iterable[str]) -> "TagTable":
        """All but these tags and labels, not copied."""
        dropped = set(columns)
        return self.select(name for name in self.frame.columns if name not in dropped)

    def with_values(self, columns: Mapping[str, Floats]) -> "TagTable":
        """Replace or add some tags. The others are not copied."""
        return self._with({**dict(self.frame.items()), **columns})

    def _with(self, columns: Mapping[str, Any]) -> "TagTable":
        return replace(self, frame=pd.DataFrame(columns, index=self.index, copy=False))

    def axis_title(self, tag: str) -> str:
        """The tag's name with its unit, unless the name already carries it."""
        unit = self.units.get(tag)
        return f"{tag} ({unit})" if unit and not tag.endswith((f"({unit})", f"[{unit}]")) else tag


def _varies(values: Floats) -> bool:
    return len(values) > 0 and bool(np.fmin.reduce(values) < np.fmax.reduce(values))
