"""How often a tag is read, in rows of its table."""

from typing import NamedTuple

import numpy as np

from islib_core.numerics.arrays import Floats


class Pace(NamedTuple):
    """The usual and the longest normal number of rows from one reading to the next."""

    usual: int = 1
    longest: int = 1

    @classmethod
    def of(cls, values: Floats) -> "Pace":
        present = ~np.isnan(values)
        if not 2 < np.count_nonzero(present) <= 0.75 * len(values):
            return cls()
        return cls(
            *np.quantile(np.diff(np.flatnonzero(present)), [0.5, 0.99], method="higher").tolist()
        )

    @property
    def slow(self) -> bool:
        """Whether the tag is sampled less often than the table, as a laboratory result is."""
        return self.usual > 1
