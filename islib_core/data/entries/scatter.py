"""How far right entries stray from a relation: by their size, and in each tail."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.entries.terms import Cells, Factor
from islib_core.numerics.arrays import Floats

# The 90th percentile of a normal error, and the 99th as a multiple of it.
_NORMAL_90 = 1.2816
_NORMAL_RATIO = 1.815
_HEAVIEST_RATIO = 2.8
_NORMAL_REACH = 6.0
_SHARES = np.array([0.3, 0.7, 0.95, 0.998])
_SEARCH_ROWS = 1_000


@dataclass(frozen=True)
class Scatter:
    """A standard deviation whose variance is part constant, and part grows with a factor squared.

    Rounding gives the constant part, and a meter's percentage error the other.
    """

    size: float
    driver: Factor | None = None
    typical: float = 1.0
    share: float = 0.0

    @classmethod
    def of(cls, errors: Floats, cells: Cells, drivers: Sequence[Factor]) -> "Scatter":
        """Fit to errors in a random order, some of which may be slips."""
        sizes = np.abs(errors)
        best = cls(1.0)
        part = np.flatnonzero(sizes <= 20 * np.quantile(sizes, 0.8))[:_SEARCH_ROWS]
        if sizes[part].any():
            clipped = np.minimum(sizes[part], np.quantile(sizes[part], 0.98) or np.inf)
            least = np.log(clipped.mean()) - 5 / len(part)
            for driver in drivers:
                values = np.abs(driver.of(cells)[part])
                typical = float(np.median(values))
                if not typical > 0:
                    continue
                shapes = _shape(values[:, None] / typical, _SHARES)
                # The Laplace likelihood, which a stray slip sways less than the normal one.
                costs = np.log(shapes).mean(axis=0) + np.log((clipped[:, None] / shapes).mean(0))
                if costs.min() < least:
                    least, best = costs.min(), cls(1.0, driver, typical, _SHARES[costs.argmin()])
        size = float(np.nanquantile(sizes / best.at(cells), 0.8)) / _NORMAL_90
        return cls(size, best.driver, best.typical, best.share)

    def at(self, cells: Cells) -> Floats | float:
        if self.driver is None:
            return self.size
        return self.size * _shape(self.driver.of(cells) / self.typical, self.share)


def _shape(relative: Floats, share: Floats | float) -> Floats:
    return np.sqrt(1 - share + share * relative**2)


def tail_stretch(deviations: Floats) -> float:
    """What to divide high deviations by, so that a heavy tail passes the limit only very rarely.

    Student's t tells, from the ratio of the 99th to the 90th percentile, how far one right entry in
    100,000 reaches. The tail is followed outwards from the bulk, so that distant slips
    do not count.
    """
    ordered = np.sort(deviations)
    reach = _NORMAL_REACH
    for _ in range(4):
        inside = ordered[: np.searchsorted(ordered, reach) or 1]
        near, far = inside[(np.array([0.9, 0.99]) * (len(inside) - 1)).astype(int)]
        ratio = np.clip(far / max(near, _NORMAL_90), _NORMAL_RATIO, _HEAVIEST_RATIO)
        reach = max(1.83 * far * (ratio / _NORMAL_RATIO) ** 4, _NORMAL_REACH)
    return float(reach / _NORMAL_REACH)
