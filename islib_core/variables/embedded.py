"""Embedded methods: one model is fitted to every input, and says which ones it used."""

import numpy as np

from islib_core.numerics.lasso import lasso_path
from islib_core.numerics.subsets import JITTER
from islib_core.progress import Progress
from islib_core.variables.forests import SAMPLE_ROWS, Forests
from islib_core.variables.problem import Problem, Ranked

_PENALTIES = np.geomspace(1, 1e-3, 40)


def lasso(problem: Problem, progress: Progress) -> Ranked:
    """The size of each z-scored coefficient, at the penalty that does best on held-out blocks."""
    everything = np.arange(len(problem.inputs))
    cross = problem.correlation[-1, :-1]
    penalties = _PENALTIES * max(np.abs(cross).max(), JITTER)
    errors = np.zeros(len(penalties))
    for fold in progress.track(problem.folds):
        path = lasso_path(fold.gram(everything), fold.train[-1, :-1], penalties)
        errors += fold.error(everything, path)
    gram = problem.correlation[:-1, :-1] + JITTER * np.eye(len(cross))
    sizes = np.abs(lasso_path(gram, cross, penalties[[errors.argmin()]])[0])
    return Ranked(sizes, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)])


def forest(problem: Problem, progress: Progress) -> Ranked:
    return Ranked(forests_of(problem).importances(progress))


def forests_of(problem: Problem) -> Forests:
    rows = problem.sample_rows(SAMPLE_ROWS)
    return Forests(problem.values(np.arange(len(problem.inputs)), rows), problem.measured(rows))
