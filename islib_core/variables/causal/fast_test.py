"""tigramite's PCMCI, joined to a test that answers from moments."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, Self

from tigramite.pcmci import PCMCI

from islib_core.variables.causal.partial_correlation import PartialCorrelation

Node = tuple[int, int]
"""A variable's number and its lag, which tigramite counts as zero or negative."""


class FastParCorr:
    """A conditional-independence test with the interface that `PCMCI` calls.

    Args:
        column: The column of `tester`'s matrix that holds each node.
        report: Told the number of the variable in hand, before each piece of arithmetic.
    """

    measure = "par_corr"
    significance = "analytic"
    confidence = None

    def __init__(
        self, tester: PartialCorrelation, column: dict[Node, int], report: Callable[[int], None]
    ) -> None:
        self._tester = tester
        self._column = column
        self._report = report
        self._round: tuple[list[Node], int] | None = None
        self._answers: dict[Node, tuple[float, float]] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """PCMCI copies its test, which would duplicate the matrix and lose the cancel signal."""
        return self

    def set_dataframe(self, dataframe: Any) -> None:
        """The matrix already holds all that the test needs of the data."""

    def get_confidence(self, *nodes: Any, **options: Any) -> None:
        """No confidence intervals are computed."""

    def expect_round(self, sources: list[Node], conditions: int) -> None:
        """The next tests are of each source once, given the first `conditions` of the others."""
        self._round = sources, conditions

    def run_test(
        self, X: list[Node], Y: list[Node], Z: list[Node], tau_max: int, alpha_or_thres: float
    ) -> tuple[float, float, bool]:
        if not self._answers:
            self._report(Y[0][0])
            target = self._column[Y[0]]
            if self._round:
                self._answers, self._round = self._answer_round(target, *self._round), None
            else:
                given = [self._column[node] for node in Z]
                self._answers = {X[0]: self._tester.test(self._column[X[0]], target, given)}
        value, p_value = self._answers.pop(X[0])
        return value, p_value, p_value <= alpha_or_thres

    def _answer_round(
        self, target: int, sources: list[Node], conditions: int
    ) -> dict[Node, tuple[float, float]]:
        columns = [self._column[node] for node in sources]
        leading = self._tester.test_given_the_rest(columns[: conditions + 1], target)
        others = self._tester.test_each(columns[conditions + 1 :], target, columns[:conditions])
        values, p_values = (a.tolist() + b.tolist() for a, b in zip(leading, others, strict=True))
        return dict(zip(sources, zip(values, p_values, strict=True), strict=True))


class FastPCMCI(PCMCI):
    """PCMCI on `count` variables, which tells its test when a round of PC-stable begins."""

    def __init__(self, count: int, test: FastParCorr) -> None:
        super().__init__(SimpleNamespace(N=count, T={}, var_names=list(range(count))), test)

    def _iter_conditions(
        self, parent: Node, conds_dim: int, all_parents: list[Node]
    ) -> Iterator[list[Node]]:
        """The one set that is tried, without copying the whole list for every test."""
        if parent == all_parents[0]:
            self.cond_ind_test.expect_round(all_parents, conds_dim)
        conditions = all_parents[: conds_dim + 1]
        conditions.remove(parent if parent in conditions else conditions[-1])
        yield conditions
