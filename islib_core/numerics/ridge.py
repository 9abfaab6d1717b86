"""Ridge regression and its blocked cross-validation, from moments alone.

The last `outputs` columns of the moments are predicted from the others. A penalty is per row and
on z-scored inputs, so it equals scikit-learn's `alpha` divided by the number of rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats
from islib_core.numerics.components import principal_axes
from islib_core.numerics.moments import Moments, leave_one_out

PENALTIES = np.logspace(-6, 2, 17)


@dataclass(frozen=True)
class Ridge:
    """A linear map, with `weights` as inputs × outputs in the columns' own units."""

    weights: Floats
    intercept: Floats

    def predict(self, inputs: Floats) -> Floats:
        """Rows × outputs."""
        return inputs @ self.weights + self.intercept

    def residuals(self, moments: Moments) -> Moments:
        """The moments of measured minus predicted, over the rows that `moments` describes."""
        mixing = np.vstack([-self.weights, np.eye(len(self.intercept))])
        mean = moments.mean @ mixing - self.intercept
        return Moments(moments.count, mean, mixing.T @ moments.scatter @ mixing)

    def squared_error(self, moments: Moments) -> Floats:
        """Each output's sum of squared errors over the rows that `moments` describes."""
        residuals = self.residuals(moments)
        return np.maximum(np.diag(residuals.scatter), 0) + residuals.count * residuals.mean**2


class RidgePath:
    """One decomposition of the inputs, from which the fit for any penalty follows.

    Folds should share one `scale` of the inputs: a tag that barely moves within a fold would
    otherwise be blown up, and wreck the prediction wherever it does move.
    """

    def __init__(self, moments: Moments, outputs: int = 1, scale: Floats | None = None) -> None:
        width = len(moments.mean) - outputs
        scale = (moments.scale if scale is None else scale)[:width]
        covariance = moments.covariance
        variances, axes = principal_axes(covariance[:width, :width] / np.outer(scale, scale))
        self._variances = variances
        self._axes = axes / scale[:, None]
        self._projected = self._axes.T @ covariance[:width, width:]
        self._input_mean, self._output_mean = np.split(moments.mean, [width])

    def fit(self, penalty: float | Floats) -> Ridge:
        """The fit for one positive penalty, or for one penalty per output."""
        weights = self._axes @ (self._projected / (self._variances[:, None] + penalty))
        return Ridge(weights, self._output_mean - self._input_mean @ weights)

    def squared_errors(self, held_out: Moments, penalties: Floats) -> Floats:
        """Penalties × outputs sums of squared errors on other rows."""
        width = len(self._variances)
        products = held_out.about(np.concatenate([self._input_mean, self._output_mean]))
        gram = self._axes.T @ products[:width, :width] @ self._axes
        cross = self._axes.T @ products[:width, width:]
        fits = (self._projected / (self._variances[:, None] + penalty) for penalty in penalties)
        change = np.array([np.sum(fit * (gram @ fit - 2 * cross), axis=0) for fit in fits])
        return np.maximum(np.diag(products)[width:] + change, 0)


@dataclass(frozen=True)
class ValidatedRidge:
    """A ridge fit with the penalty that did best on held-out blocks.

    Attributes:
        folds: For each block, the fit on all the other blocks.
        penalty: Per output.
        error: Per output, the mean squared error on held-out blocks.
    """

    model: Ridge
    folds: tuple[Ridge, ...]
    penalty: Floats
    error: Floats


def validate_ridge(
    blocks: Sequence[Moments],
    outputs: int = 1,
    penalties: Floats = PENALTIES,
    scale: Floats | None = None,
) -> ValidatedRidge:
    """Hold out each of two or more blocks in turn, and give each output its best penalty."""
    total = Moments.total(blocks)
    scale = total.scale if scale is None else scale
    paths = [RidgePath(rest, outputs, scale) for rest in leave_one_out(blocks)]
    errors = np.sum(
        [path.squared_errors(block, penalties) for path, block in zip(paths, blocks, strict=True)],
        axis=0,
    )
    penalty = penalties[errors.argmin(axis=0)]
    model = RidgePath(total, outputs, scale).fit(penalty)
    folds = tuple(path.fit(penalty) for path in paths)
    return ValidatedRidge(model, folds, penalty, errors.min(axis=0) / total.count)
