"""tigramite's `ParCorr` test, answered from one correlation matrix."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.special import fdtrc, stdtr

from islib_core.numerics.arrays import Floats, Ints

Tests = tuple[Floats, Floats]
"""Partial correlations, and their two-sided p-values."""

# The share of its variance below which a column counts as determined by the conditions.
_DETERMINED = 1e-10


class PartialCorrelation:
    """Tests between the columns of a correlation matrix. Conditions come most important first."""

    def __init__(self, correlation: Floats, rows: int) -> None:
        self._correlation = correlation
        self._rows = rows

    def test(self, source: int, target: int, given: Sequence[int]) -> tuple[float, float]:
        values, p_values = self.test_each([source], target, given)
        return values[0], p_values[0]

    def test_each(self, sources: Sequence[int], target: int, given: Sequence[int]) -> Tests:
        """Test many sources under the same conditions.

        Conditions that determine a source would hide it, and collinear tags would all hide each
        other. Such a source is tested on the leading conditions that leave something of it.
        """
        columns = np.array([*sources, target])
        shared = self._shared(given, columns)
        left = self._correlation.diagonal()[columns] - np.einsum("gc,gc->c", shared, shared)
        cross = self._correlation[target, columns[:-1]] - shared[:, -1] @ shared[:, :-1]
        known = (left[:-1] > _DETERMINED) & (left[-1] > _DETERMINED)
        values = known * cross / np.sqrt(np.where(known, left[:-1] * left[-1], 1.0))
        values, p_values = self._tested(values, len(shared))
        hidden = (left[:-1] <= _DETERMINED) & (self._correlation.diagonal()[columns[:-1]] > 0)
        if hidden.any() and given:
            retried = columns[:-1][hidden].tolist()
            values[hidden], p_values[hidden] = self.test_each(retried, target, given[:-1])
        return values, p_values

    def test_given_the_rest(self, sources: Sequence[int], target: int) -> Tests:
        """Test each source with all the others as conditions."""
        kept, inverse = self._whitening(sources)
        explained = inverse @ self._correlation[target, kept]
        left = self._correlation[target, target] - explained @ explained
        if len(kept) < len(sources):
            each = [self.test(s, target, [z for z in sources if z != s]) for s in sources]
            values, p_values = np.array(each).T
            return values, p_values
        own = explained @ inverse / np.sqrt(np.einsum("gc,gc->c", inverse, inverse))
        return self._tested(own / np.sqrt(own**2 + max(left, _DETERMINED)), len(kept) - 1)

    def joint_p_value(self, sources: Sequence[int], target: int, given: Sequence[int]) -> float:
        """The F-test that `sources` together explain nothing beyond the conditions."""
        before = len(self.independent(given))
        gains = self._shared([*given, *sources], np.array([target]))[:, 0] ** 2
        added, freedom = len(gains) - before, self._rows - len(gains) - 1
        if not added or freedom < 1:
            return 1.0
        left = max(1 - gains.sum(), _DETERMINED)
        return fdtrc(added, freedom, gains[before:].sum() / added / (left / freedom))

    def independent(self, columns: Sequence[int]) -> list[int]:
        """The columns that earlier ones do not determine."""
        return self._whitening(columns)[0]

    def _shared(self, given: Sequence[int], columns: Ints) -> Floats:
        """The correlation of `columns` with what each condition adds to the ones before it."""
        kept, inverse = self._whitening(given)
        return inverse @ self._block(kept, columns)

    def _whitening(self, columns: Sequence[int]) -> tuple[list[int], Floats]:
        """The independent columns, and the inverse of their Cholesky factor."""
        kept = list(columns)
        while kept:
            factor, failed = dpotrf(self._block(kept, np.array(kept)), lower=True)
            sound = factor.diagonal() ** 2 > _DETERMINED
            if failed:
                sound[failed - 1] = False
            if sound.all():
                # LAPACK's triangular inverse wakes its threads even for tiny matrices.
                return kept, np.linalg.inv(factor)
            del kept[sound.argmin()]
        return kept, np.empty((0, 0))

    def _block(self, rows: list[int], columns: Ints) -> Floats:
        return self._correlation[np.array(rows, dtype=np.intp)[:, None], columns]

    def _tested(self, values: Floats, conditions: int) -> Tests:
        # With no degrees of freedom left, t is 0 and the p-value 1.
        freedom = max(self._rows - conditions - 2, 0)
        t = np.abs(values) * np.sqrt(freedom / np.maximum(1 - values * values, 1e-16))
        return values, 2 * stdtr(max(freedom, 1), -t)
