"""How often a table is sampled, and how long a step must be to count as a gap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Mask
from islib_core.wording import counted


@dataclass(frozen=True)
class Sampling:
    """The usual step between rows, and the longest step that is not a gap.

    Both are in seconds when `timed`, and in rows otherwise.
    """

    period: float
    longest_step: float
    timed: bool

    @classmethod
    def of(cls, index: pd.Index) -> "Sampling":
        timed = isinstance(index, pd.DatetimeIndex)
        steps = _steps(index)
        steps = steps[steps > 0]
        if not len(steps):
            return cls(1.0, 1.5, timed)
        low, period, high = np.quantile(steps, [0.25, 0.5, 0.75], method="lower").tolist()
        longest = 1.5 * period
        if np.mean(np.abs(steps - period) <= 0.1 * period) < 0.4:
            # Logged on change: uneven steps are normal, and only an outlying one is a gap.
            longest = max(longest, high + 3 * (high - low))
        elif timed and period == 1 and np.mean(steps == 2) > 0.01:
            # A logger slightly slower than 1 Hz, stamped to the second, keeps skipping a stamp.
            longest = 2.5
        return cls(period, longest, timed)

    def gaps(self, index: pd.Index) -> Mask:
        """For each row but the first, whether it fails to follow on from the one before."""
        steps = _steps(index)
        return (steps > self.longest_step) | (steps < 0)

    def duration(self, rows: float) -> str:
        """So many rows as a length of time, such as "15 min"; as rows where there is no time."""
        if not self.timed:
            return counted(round(rows), "row")
        seconds = rows * self.period
        for unit, size, least in (("days", 86_400, 2), ("h", 3_600, 1), ("min", 60, 1)):
            if seconds >= least * size:
                return f"{round(seconds / size, 1):,g} {unit}"
        return f"{seconds:.3g} s"


def _steps(index: pd.Index) -> Floats:
    if isinstance(index, pd.DatetimeIndex):
        return np.diff(index.asi8) / (np.timedelta64(1, "s") / np.timedelta64(1, index.unit))
    if pd.api.types.is_numeric_dtype(index):
        return np.diff(index.to_numpy(dtype=float))
    return np.ones(max(len(index) - 1, 0))
