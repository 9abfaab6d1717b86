"""The MCI test by conditional mutual information, which also finds curved links."""

import numpy as np
from scipy.special import stdtr

from islib_core.data.table import Input
from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.dependence import (
    MutualInformation,
    NeighbourInformation,
    bends,
    residuals,
    z_scores,
)
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress
from islib_core.variables.causal.discovery import Discovery, LaggedSystem
from islib_core.variables.filters import score_each
from islib_core.variables.problem import Problem

TEST_ROWS = 1_000
SHUFFLES = 16
_FIT_ROWS = 5_000
_MOST_STRAIGHT, _MOST_CURVED = 16, 8
_NEIGHBOUR_CONDITIONS = 2


def information_links(
    problem: Problem, system: LaggedSystem, linear: Discovery, straight: Ints, progress: Progress
) -> tuple[Discovery, Ints]:
    """Test the `straight` links, and the inputs that best explain what those leave unexplained.

    Neighbour counts are blind with more than a few conditions. So all conditions are regressed
    out, those of the target along bent lines, and only the strongest are also held fixed.
    """
    sample = _Sample(problem, system)
    past = [column for column in straight.tolist() if system.nodes[column][0] == system.target]
    links = [column for column in straight.tolist() if column not in past][:_MOST_STRAIGHT]
    links += sample.curved_suspects([*past, *links], progress.part(0, 0.2))

    values, p_values = np.zeros_like(linear.values), np.ones_like(linear.p_values)
    values.flat[past], p_values.flat[past] = linear.values.flat[past], linear.p_values.flat[past]
    # From the last to the first, so that a link that fails cannot hide a better one.
    for column in progress.part(0.2, 1).track(links[::-1]):
        source, lag = system.nodes[column]
        others = [*past, *(other for other in links if other != column)]
        causes = [system.column[i, lag + earlier] for i, earlier in linear.parents[source]]
        values.flat[column], p_values.flat[column] = sample.test(column, others, causes)
        if p_values.flat[column] > problem.settings.significance / _MOST_CURVED:
            links.remove(column)
    return Discovery(linear.parents, values, p_values), np.array([*past, *links], dtype=np.intp)


class _Sample:
    """Columns of the system on evenly spread rows."""

    def __init__(self, problem: Problem, system: LaggedSystem) -> None:
        self._problem, self._system = problem, system
        self._rows = problem.sample_rows(_FIT_ROWS)
        self._target = z_scores(problem.measured(self._rows))

    def curved_suspects(self, known: list[int], progress: Progress) -> list[int]:
        """One at a time, the column that says most about what the ones before leave unexplained."""
        tags = len(self._problem.tags)
        columns = np.arange(len(self._problem.inputs))
        columns += columns // tags
        suspects: list[int] = []
        for step in range(_MOST_CURVED):
            left = residuals(self._target, self._bent([*known, *suspects]))
            part = progress.part(step / _MOST_CURVED, (step + 1) / _MOST_CURVED)
            information = score_each(self._problem, self._rows, MutualInformation(left), part)
            information[np.isin(columns, [*known, *suspects])] = 0
            if not information.any():
                break
            suspects.append(int(columns[information.argmax()]))
        return suspects

    def test(self, column: int, others: list[int], causes: list[int]) -> tuple[float, float]:
        """The information beyond that of shuffled sources, and its p-value."""
        given, behind = self._values(others), self._values(causes)
        target = residuals(self._target, np.hstack([self._bent(others), behind]))
        source = self._values([column])[:, 0]
        held = given[:, np.argsort(-np.abs(self._target @ given))[:_NEIGHBOUR_CONDITIONS]]
        source = residuals(source, np.hstack([held, behind]))

        rows = slice(None, None, -(-len(source) // TEST_ROWS))
        information = NeighbourInformation(target[rows], held[rows])
        random = np.random.default_rng(column)
        sources = [source[rows], *(random.permutation(source[rows]) for _ in range(SHUFFLES))]
        value, *by_chance = thread_map(information, sources)
        excess = value - np.mean(by_chance)
        spread = max(np.std(by_chance, ddof=1) * np.sqrt(1 + 1 / SHUFFLES), 1e-12)
        return max(excess, 0.0), stdtr(SHUFFLES - 1, -excess / spread)

    def _bent(self, columns: list[int]) -> Floats:
        return bends(self._values(columns)) if columns else self._values(columns)

    def _values(self, columns: list[int]) -> Floats:
        names = [*self._problem.tags, self._problem.target]
        nodes = [self._system.nodes[column] for column in columns]
        inputs = [Input(names[variable], -lag) for variable, lag in nodes]
        return z_scores(self._problem.table.lagged(inputs, self._rows))
