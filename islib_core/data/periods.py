"""Stretches of time that the engineer marks: to exclude, to test on, or as a fault."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from islib_core.errors import DataError
from islib_core.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from islib_core.numerics.arrays import Mask

Moment = int | float | datetime
"""A time, or a row number where the table has no time."""


class Period(Settings):
    """From `start` to `end`, both included."""

    start: Moment = Field(title="From")
    end: Moment = Field(title="To")
    note: str = Field("", title="Note")

    @classmethod
    def between(cls, one: str | float, other: str | float) -> "Period":
        """The period between two points on a chart's axis, which may come in either order."""
        import pandas as pd

        ends = [
            pd.Timestamp(end).round("ms") if isinstance(end, str) else end for end in (one, other)
        ]
        return cls.of(start=min(ends), end=max(ends))

    @property
    def timed(self) -> bool:
        return isinstance(self.start, datetime)

    def __str__(self) -> str:
        if self.timed:
            return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M}"
        return f"rows {self.start:.0f} to {self.end:.0f}"

    def rows(self, index: "pd.Index") -> "Mask":
        start, end = sorted([on_axis(self.start, index), on_axis(self.end, index)])
        return (index >= start) & (index <= end)


def within(periods: Iterable[Period], index: "pd.Index") -> "Mask":
    """Which rows lie in any of the periods."""
    import numpy as np

    inside = np.zeros(len(index), dtype=bool)
    for period in periods:
        inside |= period.rows(index)
    return inside


def on_axis(moment: Moment, index: "pd.Index") -> Any:
    """A moment that compares with `index`. A time without a zone is in the index's own zone."""
    import pandas as pd

    timed = isinstance(index, pd.DatetimeIndex)
    if isinstance(moment, datetime) != timed:
        axis = "times" if timed else "row numbers and no time"
        raise DataError(f"'{moment}' cannot be placed in this data, which has {axis}.")
    if not timed:
        return moment
    time = pd.Timestamp(moment)
    if time.tz is not None and index.tz is not None:
        return time
    return time.tz_localize(index.tz, ambiguous=True, nonexistent="shift_forward")
