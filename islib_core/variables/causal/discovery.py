"""PC-stable and PCMCI, run by tigramite on a matrix of lagged correlations."""

from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats
from islib_core.progress import Progress
from islib_core.variables.causal.fast_test import FastParCorr, FastPCMCI, Node
from islib_core.variables.causal.partial_correlation import PartialCorrelation


@dataclass(frozen=True)
class Discovery:
    """What was found about one target.

    Attributes:
        parents: Each variable's lagged parents from PC-stable, strongest first.
        values: Lags × variables partial correlations with the target.
        p_values: Likewise.
    """

    parents: dict[int, list[Node]]
    values: Floats
    p_values: Floats


class LaggedSystem:
    """`count` variables, of which the last is the target. Columns go by lag, then by variable."""

    def __init__(self, correlation: Floats, rows: int, count: int, max_lag: int) -> None:
        self.tester = PartialCorrelation(correlation, rows)
        self.count = count
        self.max_lag = max_lag
        self.target = count - 1
        self.nodes = [(number % count, -(number // count)) for number in range(len(correlation))]
        self.column = {node: number for number, node in enumerate(self.nodes)}
        self.candidates = self.nodes[: count * (max_lag + 1)]

    def pcmci(self, pc_alpha: float, progress: Progress) -> Discovery:
        """PC-stable for every variable, then the MCI test of each link into the target.

        The matrix must reach twice the maximum lag, because a lagged source has parents too.
        """
        test = FastParCorr(
            self.tester, self.column, lambda variable: progress.update(variable / self.count)
        )
        search = FastPCMCI(self.count, test)
        parents: dict[int, list[Node]] = {variable: [] for variable in range(self.count)}
        if self.max_lag:
            parents = search.run_pc_stable(tau_max=self.max_lag, pc_alpha=pc_alpha)
        found = search.run_mci(
            link_assumptions=self._links_into(self.target, self.count, self.candidates),
            tau_max=self.max_lag,
            parents=parents,
        )
        return Discovery(
            parents, found["val_matrix"][:, self.target].T, found["p_matrix"][:, self.target].T
        )

    def pc_stable(self, pc_alpha: float, progress: Progress, own_past: bool = True) -> Discovery:
        """PC-stable for the target alone. A value is that of the link's least convincing test.

        tigramite's PC-stable skips lag 0, so it is shown the target as an extra variable that
        runs one row behind: lag 1 of that is lag 0 of the target.
        """
        now = (self.target, 0)
        column = {
            (i, lag - 1): self.column[i, lag] for i, lag in self.candidates if (i, lag) != now
        }
        sources = [node for node in column if own_past or node[0] != self.target]
        column[self.count, 0] = self.column[now]
        search = FastPCMCI(
            self.count + 1, FastParCorr(self.tester, column, lambda _: progress.update(0))
        )
        parents = search.run_pc_stable(
            link_assumptions=self._links_into(self.count, self.count + 1, sources),
            tau_max=self.max_lag + 1,
            pc_alpha=pc_alpha,
        )
        values, p_values = (
            np.array(matrix[:-1, -1, 1:].T) for matrix in (search.val_matrix, search.p_matrix)
        )
        return Discovery(
            {self.target: [(i, lag + 1) for i, lag in parents[self.count]]}, values, p_values
        )

    @staticmethod
    def _links_into(target: int, count: int, sources: list[Node]) -> dict[int, dict[Node, str]]:
        links: dict[int, dict[Node, str]] = {variable: {} for variable in range(count)}
        links[target] = {source: "-?>" for source in sources if source != (target, 0)}
        return links
