"""tigramite's `ParCorr` test, answered from one lagged correlation matrix."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.special import stdtr

from islib_core.numerics.arrays import Floats, Ints

Node = tuple[int, int]
"""A variable's number and its lag, which tigramite counts as zero or negative."""

# The share of its variance below which a column counts as determined by the conditions.
_DETERMINED = 1e-10


class PartialCorrelation:
    """The partial correlation of columns of a correlation matrix, with its two-sided p-value."""

    def __init__(self, correlation: Floats, rows: int) -> None:
        self._correlation = correlation
        self._rows = rows

    def test(self, source: int, target: int, given: Sequence[int]) -> tuple[float, float]:
        columns = [*given, source, target]
        factor, failed = dpotrf(self._correlation.take(columns, 0).take(columns, 1), lower=True)
        if failed or factor.diagonal().min() ** 2 < _DETERMINED:
            values, p_values = self.test_each(np.array([source]), target, given)
            return values[0], p_values[0]
        value = factor[-1, -2] / np.hypot(factor[-1, -2], factor[-1, -1])
        return value, self._p_values(value, len(given))

    def test_each(self, sources: Ints, target: int, given: Sequence[int]) -> tuple[Floats, Floats]:
        """Test many sources under the same conditions, the most important of which come first.

        Conditions that determine a source would hide it, and collinear tags would all hide each
        other. Such a source is tested on the leading conditions that leave something of it.
        """
        columns = np.append(sources, target)
        given, factor = self._factor(list(given))
        shared = self._correlation.take(given, 0).take(columns, 1)
        shared = dtrtrs(factor, shared, lower=True)[0] if given else shared
        steps = np.vstack([np.zeros(len(columns)), shared])
        left = self._correlation.diagonal()[columns] - np.cumsum(steps**2, axis=0)
        cross = self._correlation[target, sources] - np.cumsum(
            steps[:, :-1] * steps[:, -1:], axis=0
        )

        used = np.maximum(np.sum(left[:, :-1] > _DETERMINED, axis=0) - 1, 0)
        each = np.arange(len(sources))
        of_source, of_target = left[used, each], left[used, -1]
        known = (of_source > _DETERMINED) & (of_target > _DETERMINED)
        spread = np.sqrt(np.where(known, of_source * of_target, 1.0))
        values = np.clip(known * cross[used, each] / spread, -1, 1)
        return values, self._p_values(values, used)

    def independent(self, columns: list[int]) -> list[int]:
        """The columns that earlier ones do not determine."""
        return self._factor(list(columns))[0]

    def p_values_given_the_rest(self, sources: list[int], target: int) -> Floats:
        """Test each of some `independent` sources, with all the others as conditions."""
        inverse = np.linalg.inv(self._correlation.take(sources, 0).take(sources, 1))
        cross = self._correlation[target, sources]
        weights = inverse @ cross
        own = weights**2 / np.abs(inverse.diagonal())
        left = max(1 - weights @ cross, _DETERMINED)
        return self._p_values(np.sqrt(own / (own + left)), len(sources) - 1)

    def _factor(self, given: list[int]) -> tuple[list[int], Floats]:
        """The conditions that earlier ones do not determine, and their Cholesky factor."""
        while given:
            factor, failed = dpotrf(self._correlation.take(given, 0).take(given, 1), lower=True)
            weak = np.flatnonzero(
                factor.diagonal()[: failed - 1 if failed else None] ** 2 < _DETERMINED
            )
            if not failed and not len(weak):
                return given, factor
            del given[weak[0] if len(weak) else failed - 1]
        return given, np.empty((0, 0))

    def _p_values(self, values: Any, conditions: Any) -> Any:
        # With no degrees of freedom left, t is 0 and the p-value 1.
        freedom = np.maximum(self._rows - conditions - 2, 0)
        t = np.abs(values) * np.sqrt(freedom / np.maximum(1 - values * values, 1e-300 * self._rows))
        return 2 * stdtr(np.maximum(freedom, 1), -t)


class FastParCorr:
    """A conditional-independence test for tigramite's `PCMCI`.

    The search for parents tests nearly all candidates of a round under the same conditions. So
    when the same conditions come twice in a row, every candidate is tested at once.

    Args:
        column: The column of `tester`'s matrix that holds a node.
        candidates: The nodes that can be sources.
        report: Told the target's number whenever the conditions change.
    """

    measure = "par_corr"
    significance = "analytic"
    confidence = None

    def __init__(
        self,
        tester: PartialCorrelation,
        column: dict[Node, int],
        candidates: Sequence[Node],
        report: Callable[[int], None],
    ) -> None:
        self._tester = tester
        self._column = column
        self._place = {node: place for place, node in enumerate(candidates)}
        self._sources = np.array([column[node] for node in candidates], dtype=np.intp)
        self._report = report
        self._asked: tuple[list[Node], list[Node]] | None = None
        self._answers: tuple[list[float], list[float]] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """PCMCI copies its test, which would duplicate the matrix and lose the cancel signal."""
        return self

    def set_dataframe(self, dataframe: Any) -> None:
        """The matrix already holds all that the test needs of the data."""

    def get_confidence(self, *nodes: Any, **options: Any) -> None:
        """No confidence intervals are computed."""

    def run_test(
        self, X: list[Node], Y: list[Node], Z: list[Node], tau_max: int, alpha_or_thres: float
    ) -> tuple[float, float, bool]:
        if self._asked != (Y, Z):
            self._report(Y[0][0])
            self._asked, self._answers = (Y, Z), None
            value, p_value = self._tester.test(self._column[X[0]], *self._columns(Y, Z))
        else:
            if self._answers is None:
                values, p_values = self._tester.test_each(self._sources, *self._columns(Y, Z))
                self._answers = values.tolist(), p_values.tolist()
            place = self._place[X[0]]
            value, p_value = self._answers[0][place], self._answers[1][place]
        return value, p_value, p_value <= alpha_or_thres

    def _columns(self, Y: list[Node], Z: list[Node]) -> tuple[int, list[int]]:
        return self._column[Y[0]], [self._column[node] for node in Z]
