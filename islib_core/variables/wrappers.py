"""Wrappers: a direction of search, around an estimator that is judged on held-out blocks."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.dependence import MutualInformation
from islib_core.numerics.lasso import lasso_path
from islib_core.numerics.subsets import JITTER
from islib_core.progress import Progress
from islib_core.variables.embedded import forests_of
from islib_core.variables.problem import Problem, Ranked

LASSO_PENALTY = 1e-3
MOST_STEPS = 60
WORTHWHILE = 0.005
_SHORTLIST = 3
_FOREST_START = 32


class Estimator(Protocol):
    """Errors are held-out shares of the target's variance.

    Attributes:
        patience: How many steps without a gain end a forward search.
        one_by_one: With more inputs than this, a backward step removes several.
    """

    patience: int
    one_by_one: int

    def errors_if_added(self, chosen: Ints, progress: Progress) -> Floats:
        """For every input; infinite for one that was not tried."""

    def errors_if_removed(self, chosen: Ints, progress: Progress) -> Floats:
        """For each of `chosen`."""

    def used_inputs(self, progress: Progress) -> Ints:
        """The inputs that a fit to all of them makes use of."""


class Lasso:
    """Every step is worked out from the blocks' moments, without reading a row."""

    patience = 5
    one_by_one = 30

    def __init__(self, problem: Problem, penalty: float = LASSO_PENALTY) -> None:
        self._problem = problem
        self._penalty = penalty

    def error(self, chosen: Ints) -> float:
        return sum(fold.lasso_error(chosen, self._penalty) for fold in self._problem.folds)

    def errors_if_added(self, chosen: Ints, progress: Progress) -> Floats:
        folds = progress.track(self._problem.folds)
        return np.sum([fold.errors_if_added(chosen, self._penalty) for fold in folds], axis=0)

    def errors_if_removed(self, chosen: Ints, progress: Progress) -> Floats:
        folds = progress.track(self._problem.folds)
        return np.sum([fold.errors_if_removed(chosen, self._penalty) for fold in folds], axis=0)

    def used_inputs(self, progress: Progress) -> Ints:
        correlation = self._problem.correlation
        gram = correlation[:-1, :-1] + JITTER * np.eye(len(correlation) - 1)
        return np.flatnonzero(lasso_path(gram, correlation[-1, :-1], np.array([self._penalty]))[0])


class Forest:
    """Growing a forest for every candidate is too slow, so each step takes a short cut.

    Adding tries only the inputs that say most about what is still unexplained. Removing shuffles
    each input under one set of forests.
    """

    patience = 2
    one_by_one = 6

    def __init__(self, problem: Problem) -> None:
        self._forests = forests_of(problem)
        self._residuals: dict[tuple[int, ...], Floats] = {(): self._forests.target}

    def errors_if_added(self, chosen: Ints, progress: Progress) -> Floats:
        columns = self._forests.values.T
        information = MutualInformation(left := self._residuals[tuple(chosen)])
        curved = np.array([information(column) for column in columns])
        promise = np.maximum(curved, (columns @ left / len(left)) ** 2 / max(left.var(), 1e-12))
        promise[chosen] = -1
        shortlist = np.argsort(-promise, kind="stable")[
            : min(_SHORTLIST, len(promise) - len(chosen))
        ]
        errors = np.full(len(columns), np.inf)
        self._residuals = {}
        for tried, number in enumerate(shortlist):
            part = progress.part(tried / _SHORTLIST, (tried + 1) / _SHORTLIST)
            left = self._residuals[*chosen, number] = self._forests.held_out(
                [*chosen, number], part
            )
            errors[number] = np.mean(left**2)
        return errors

    def errors_if_removed(self, chosen: Ints, progress: Progress) -> Floats:
        return self._forests.errors_if_shuffled(chosen, progress)

    def used_inputs(self, progress: Progress) -> Ints:
        count = self._forests.values.shape[1]
        if count <= _FOREST_START:
            return np.arange(count)
        return np.argsort(-self._forests.importances(progress), kind="stable")[:_FOREST_START]


def forward(make: Callable[[Problem], Estimator], problem: Problem, progress: Progress) -> Ranked:
    """Add the best input until none helps. A score is the error that the input took away."""
    everything = np.ones(len(problem.inputs), dtype=bool)
    none = np.array([], dtype=np.intp)
    order, gains = grow(make(problem), none, everything, problem.settings.count, progress)
    scores = np.zeros(len(everything))
    scores[order] = gains
    return Ranked(scores, order)


def grow(
    estimator: Estimator, start: Ints, allowed: Mask, steps: int | None, progress: Progress
) -> tuple[Ints, Floats]:
    """`start` and then `steps` of the `allowed` inputs, or as many as help; and their gains."""
    chosen, errors, helpful = start, [1.0], 0
    allowed = allowed.copy()
    allowed[start] = False
    for step in range(min(steps or MOST_STEPS, allowed.sum())):
        # The number of steps is unknown, so progress closes in on the end without reaching it.
        done = (
            (step / steps, (step + 1) / steps) if steps else (1 - 0.8**step, 1 - 0.8 ** (step + 1))
        )
        tried = np.where(allowed, estimator.errors_if_added(chosen, progress.part(*done)), np.inf)
        chosen = np.append(chosen, tried.argmin())
        allowed[chosen[-1]] = False
        errors.append(tried.min())
        if steps or not step or errors[-1] < (1 - WORTHWHILE) * errors[helpful] - JITTER:
            helpful = step + 1
        elif step + 1 - helpful >= estimator.patience:
            break
    return chosen[: len(start) + helpful], np.maximum(-np.diff(errors[: helpful + 1]), 0)


def backward(make: Callable[[Problem], Estimator], problem: Problem, progress: Progress) -> Ranked:
    """Remove the least useful input until none is left. A score is the error left without it."""
    estimator = make(problem)
    chosen = estimator.used_inputs(progress.part(0, 0.3))
    sizes = [len(chosen)]
    while sizes[-1]:
        size = sizes[-1]
        sizes.append(size - 1 if size <= estimator.one_by_one else int(0.75 * size))
    scores = np.zeros(len(problem.inputs))
    order: list[int] = []
    for step, size in enumerate(sizes[1:]):
        part = progress.part(0.3, 1).part(step / len(sizes), (step + 1) / len(sizes))
        errors = estimator.errors_if_removed(chosen, part)
        scores[chosen] = np.maximum(errors, 0)
        chosen, gone = np.split(chosen[np.argsort(-errors, kind="stable")], [size])
        order[:0] = gone
    return Ranked(scores, np.array(order, dtype=np.intp))
