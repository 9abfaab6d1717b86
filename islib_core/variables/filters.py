"""Filters: each input is scored on its own against the target."""

from collections.abc import Callable

import numpy as np

from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.dependence import MutualInformation, ranks, z_scores
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress
from islib_core.variables.problem import Problem, Ranked

SAMPLE_ROWS = 20_000
_INPUTS_PER_TASK = 16


def pearson(problem: Problem, progress: Progress) -> Ranked:
    return Ranked(np.abs(problem.correlation[-1, :-1]))


def spearman(problem: Problem, progress: Progress) -> Ranked:
    rows = problem.sample_rows(SAMPLE_ROWS)
    target = z_scores(ranks(problem.measured(rows)))

    def correlation(values: Floats) -> float:
        centred = ranks(values) - 0.5
        return float(abs(centred @ target) / (np.sqrt(centred @ centred * len(rows)) or 1))

    return Ranked(score_each(problem, rows, correlation, progress))


def mutual_information(problem: Problem, progress: Progress) -> Ranked:
    rows = problem.sample_rows(SAMPLE_ROWS)
    return Ranked(score_each(problem, rows, MutualInformation(problem.measured(rows)), progress))


def score_each(
    problem: Problem, rows: Ints, score: Callable[[Floats], float], progress: Progress
) -> Floats:
    """Every input's score over `rows`, a few inputs at a time."""
    count = len(problem.inputs)
    tasks = np.array_split(np.arange(count), -(-count // _INPUTS_PER_TASK))

    def scores(task: Ints) -> list[float]:
        return [score(values) for values in problem.values(task, rows).T]

    return np.concatenate(list(thread_map(scores, tasks, progress)))
