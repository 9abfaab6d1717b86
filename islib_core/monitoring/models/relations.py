"""How a group of tags stand together and move together: the linear part of the dynamic model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.gaps import fill
from islib_core.monitoring.windows import earlier
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.components import principal_axes
from islib_core.numerics.moments import Moments, leave_one_out
from islib_core.numerics.ridge import Ridge, validate_ridge

LAGS = 2

# No tag is trusted to move more precisely than this share of its standard deviation. A historian
# that compresses a tag draws straight lines, whose tiny residuals say nothing about the sensor.
_NOISE_FLOOR = 0.05
# Nor is any relation trusted beyond this share of variance, or twin sensors would rule the sum.
_STEP_LOADING = 0.03
_LEVEL_LOADING = 0.01
# A step is not judged once filled inputs add this share to the variance of its prediction.
_DOUBT = 0.5


@dataclass(frozen=True)
class Relations:
    """Turns z-scores into decorrelated residuals of unit variance, still one for each tag.

    Attributes:
        columns: The group's places among the inputs.
        step: Predicts each tag's change from the last row and the change before it.
        doubt: Features × tags: the variance a missing feature adds, in residual variances.
    """

    columns: Ints
    step: Ridge
    step_whitening: Floats
    doubt: Floats
    centre: Floats
    level_whitening: Floats

    def steps(self, batch: Batch) -> Floats:
        """How far each tag is from where the last two rows should have taken it."""
        features, unknown = step_features(batch, self.columns)
        past, change = np.hsplit(features, [2 * len(self.columns)])
        residuals = change - self.step.predict(past)
        rows = np.flatnonzero(unknown.any(axis=1))
        blind = np.zeros(residuals.shape, dtype=bool)
        unknown_past, unknown_change = np.hsplit(unknown[rows], [past.shape[1]])
        blind[rows] = unknown_change | (unknown_past @ self.doubt > _DOUBT)
        if len(rows):
            fill(residuals, blind, self.step_whitening @ self.step_whitening.T)
        whitened = residuals @ self.step_whitening
        whitened[blind] = 0
        return whitened

    def levels(self, batch: Batch) -> Floats:
        """How far each tag is from the usual, allowing for the others."""
        return (batch.inputs[:, self.columns] - self.centre) @ self.level_whitening

    def expected(self, batch: Batch) -> Floats:
        """What the other tags imply for each, so a failing sensor cannot lead its own estimate."""
        pull = self.level_whitening.T / np.sum(self.level_whitening**2, axis=1)
        return batch.inputs[:, self.columns] - self.levels(batch) @ pull


def step_features(batch: Batch, columns: Ints) -> tuple[Floats, Mask]:
    """The last row, the change before it and the change since, and which of them are unknown."""
    width, history = len(columns), batch.history
    now = batch.inputs[:, columns]
    features = np.empty((len(now), 3 * width), order="F")
    last, last_change, change = np.hsplit(features, 3)
    last[:] = earlier(now, history, 1)
    np.subtract(now, last, out=change)

    unknown = np.zeros(features.shape, dtype=bool, order="F")
    no_last, no_last_change, no_change = np.hsplit(unknown, 3)
    if batch.missing is not None:
        no_change[:] = batch.missing[:, columns]
        no_last[1:] = no_change[:-1]
    no_last[history == 0] = True
    no_change |= no_last
    no_last_change[1:] = no_change[:-1]
    no_last_change[history == 0] = True
    last_change[1:] = change[:-1]
    last_change[no_last_change] = 0
    return features, unknown


def fit_relations(columns: Ints, blocks: Sequence[Moments]) -> list[Relations]:
    """From each block's moments of `step_features`: the whole fit, then one without each block.

    Predicting the change, not the level, makes the penalty pull towards "stays where it is". Pulled
    towards the training mean, every tag that wanders off would leave a lasting residual.
    """
    width = len(columns)
    total = Moments.total(blocks)
    ridge = validate_ridge(blocks, width, scale=np.maximum(total.std, _NOISE_FLOOR))
    errors = [fold.residuals(block) for fold, block in zip(ridge.folds, blocks, strict=True)]
    floor = _NOISE_FLOOR**2 * np.eye(width)
    variance = ridge.error + _NOISE_FLOOR**2
    # With few rows for each tag, most correlation is chance.
    crowding = (width / total.count) ** 2

    def relations(step: Ridge, seen: Moments, error: Moments) -> Relations:
        levels = seen.select(np.arange(width))
        level_whitening = _whitening(
            levels.covariance, np.ones(width), max(_LEVEL_LOADING, crowding)
        )
        step_whitening = _whitening(
            error.about(np.zeros(width)) / error.count + floor,
            variance,
            max(_STEP_LOADING, crowding),
        )
        filled = np.concatenate([1 / np.sum(level_whitening**2, axis=1), total.std[-width:] ** 2])
        reach = step.weights + np.eye(2 * width, width)
        doubt = filled[:, None] * reach**2 / variance
        return Relations(columns, step, step_whitening, doubt, levels.mean, level_whitening)

    folds = map(relations, ridge.folds, leave_one_out(blocks), leave_one_out(errors))
    return [relations(ridge.model, total, Moments.total(errors)), *folds]


def _whitening(covariance: Floats, variance: Floats, loading: float) -> Floats:
    """Of all decorrelating maps, the one that keeps each output closest to its own tag.

    `variance` is that of all the training rows: no fold takes a tag for much quieter than that.
    """
    scale = np.sqrt(variance)
    correlation = covariance / np.outer(scale, scale)
    np.fill_diagonal(correlation, np.maximum(correlation.diagonal(), 0.5) + loading)
    variances, axes = principal_axes(correlation)
    return (axes / np.sqrt(variances)) @ axes.T / scale[:, None]
