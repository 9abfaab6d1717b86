"""Held-out errors of linear fits to subsets of the columns, for many subsets at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.lasso import lasso
from islib_core.numerics.moments import Moments, leave_one_out

_PENALTIES = (1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
# Keeps collinear and constant columns solvable.
JITTER = 1e-6


@dataclass(frozen=True)
class Fold:
    """The covariance of the training rows, and a held-out block's products about their mean.

    Columns are z-scored and the last is the target. `held` is divided by the rows of all blocks,
    so the folds' errors add up to the share of the target's variance that is left unexplained.
    """

    train: Floats
    held: Floats

    def gram(self, columns: Ints) -> Floats:
        return self.train[np.ix_(columns, columns)] + JITTER * np.eye(len(columns))

    def error(self, columns: Ints, weights: Floats) -> Floats:
        """The held-out error of each row of `weights`."""
        slope = weights @ self.held[np.ix_(columns, columns)] - 2 * self.held[columns, -1]
        return self.held[-1, -1] + np.sum(slope * weights, axis=-1)

    def lasso_error(self, chosen: Ints, penalty: float) -> float:
        return float(self.error(*self._fit(chosen, penalty)[:2]))

    def errors_if_added(self, chosen: Ints, penalty: float) -> Floats:
        """Lasso's error with each column in turn joining `chosen`; exact unless a sign flips."""
        active, weights, inverse = self._fit(chosen, penalty)
        shared = self.train[active, :-1]
        displaced = inverse @ shared
        pull = self.train[-1, :-1] - weights @ shared
        room = self.train.diagonal()[:-1] + JITTER - np.sum(shared * displaced, axis=0)
        step = np.sign(pull) * np.maximum(np.abs(pull) - penalty, 0) / np.maximum(room, JITTER)

        left = self.held[-1, :-1] - weights @ self.held[active, :-1]
        overlap = self.held[np.ix_(active, active)] @ displaced - 2 * self.held[active, :-1]
        bend = self.held.diagonal()[:-1] + np.sum(displaced * overlap, axis=0)
        slope = left - left[active] @ displaced
        return self.error(active, weights) - 2 * step * slope + step**2 * bend

    def errors_if_removed(self, chosen: Ints, penalty: float) -> Floats:
        """Lasso's error without each of `chosen` in turn; exact unless a sign changes."""
        active, weights, inverse = self._fit(chosen, penalty)
        errors = np.full(len(self.train), self.error(active, weights))
        errors[active] = self.error(
            active, weights - inverse * (weights / inverse.diagonal())[:, None]
        )
        return errors[chosen]

    def _fit(self, chosen: Ints, penalty: float) -> tuple[Ints, Floats, Floats]:
        weights = lasso(self.gram(chosen), self.train[chosen, -1], penalty)
        active = chosen[weights != 0]
        return active, weights[weights != 0], np.linalg.inv(self.gram(active)).astype(float)


def held_out_folds(blocks: Sequence[Moments]) -> list[Fold]:
    """Hold out each block in turn. All share one scale, so a tag quiet in one is not blown up."""
    total = Moments.total(blocks)
    inverse = (total.std > 0) / total.scale
    scale = np.outer(inverse, inverse)
    return [
        Fold(rest.covariance * scale, block.about(rest.mean) * (scale / total.count))
        for block, rest in zip(blocks, leave_one_out(blocks), strict=True)
    ]


def prefix_errors(folds: Sequence[Fold], order: Ints) -> Floats:
    """Ridge's held-out error, at its best penalty, on the first 1, 2, … columns of `order`.

    The leading part of a Cholesky factor is the factor of the leading columns, so one gives all.
    """
    errors = np.zeros((len(_PENALTIES), len(order)))
    for fold in folds:
        grams = fold.gram(order) + np.multiply.outer(_PENALTIES, np.eye(len(order)))
        inverse = np.linalg.inv(np.linalg.cholesky(grams))
        weights = np.cumsum(inverse * (inverse @ fold.train[order, -1])[..., None], axis=1)
        errors += fold.error(order, weights)
    return np.maximum(errors.min(axis=0), 0)
