"""Sums and cross-products of rows: all that PCA and the linear models need from the data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from islib_core.numerics.arrays import Floats, Ints

# Rounding leaves a constant column a spread of about 1e-16 of its level.
_CONSTANT = 1e-12


@dataclass(frozen=True)
class Moments:
    """The count, mean and centred cross-products of some rows.

    Moments of separate rows add up, so folds and chunks need one pass over the data. They are kept
    centred because tags reach 1e7 with small variation, which raw sums of squares would lose.
    """

    count: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """The moments of a rows × columns array without missing cells."""
        mean = values.mean(axis=0) if len(values) else np.zeros(values.shape[1])
        centred = values - mean
        return cls(len(values), mean, centred.T @ centred)

    @staticmethod
    def total(parts: Iterable["Moments"]) -> "Moments":
        """The moments of all the parts' rows together."""
        return reduce(add, parts)

    def __add__(self, other: "Moments") -> "Moments":
        if not other.count:
            return self
        count = self.count + other.count
        shift = other.mean - self.mean
        between = np.outer(shift, shift * (self.count * other.count / count))
        mean = self.mean + shift * (other.count / count)
        return Moments(count, mean, self.scatter + other.scatter + between)

    def select(self, columns: Sequence[int] | Ints) -> "Moments":
        """The moments of some of the columns."""
        chosen = np.asarray(columns, dtype=np.intp)
        return Moments(self.count, self.mean[chosen], self.scatter[np.ix_(chosen, chosen)])

    def about(self, centre: Floats) -> Floats:
        """Cross-products about another centre, such as the mean of the training rows."""
        shift = self.mean - centre
        return self.scatter + self.count * np.outer(shift, shift)

    @property
    def covariance(self) -> Floats:
        return self.scatter / max(self.count, 1)

    @property
    def std(self) -> Floats:
        """Population standard deviations; exactly 0 for a constant column."""
        std = np.sqrt(np.diag(self.scatter) / max(self.count, 1))
        return np.where(std > _CONSTANT * np.abs(self.mean), std, 0.0)

    @property
    def scale(self) -> Floats:
        """What to divide by for z-scores: the standard deviation, or 1 for a constant column."""
        std = self.std
        return np.where(std > 0, std, 1.0)

    @property
    def correlation(self) -> Floats:
        """A constant column correlates with nothing, itself included."""
        inverse = (self.std > 0) / self.scale
        return self.covariance * np.outer(inverse, inverse)


def leave_one_out(parts: Sequence[Moments]) -> list[Moments]:
    """For each part, the moments of all the others."""
    return [Moments.total([*parts[:out], *parts[out + 1 :]]) for out in range(len(parts))]
