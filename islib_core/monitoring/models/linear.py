"""Ridge regression, and canonical correlation analysis for one target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.numerics.arrays import Floats
from islib_core.numerics.moments import Moments
from islib_core.numerics.ridge import PENALTIES, ValidatedRidge, validate_ridge

# Only enough to settle the weights of inputs that are exact copies.
_LEAST_SQUARES = 1e-10


@dataclass(frozen=True)
class Linear(Model):
    weights: Floats
    intercept: Floats

    def predict(self, batch: Batch) -> Floats:
        return batch.inputs @ self.weights + self.intercept


def fit_ridge(training: Training) -> Fit:
    """Ridge, with the penalty that does best on held-out blocks unless one is set."""
    return _fit(training, training.settings.penalty)


def fit_cca(training: Training) -> Fit:
    """With one target there is one canonical pair, and regressing on its score is least squares."""
    return _fit(training, _LEAST_SQUARES, "With one target, CCA equals least squares.")


def readout(blocks: Sequence[Moments], penalty: float | None) -> ValidatedRidge:
    """Ridge on features that are already on a common scale."""
    penalties = PENALTIES if penalty is None else np.array([penalty])
    return validate_ridge(blocks, 1, penalties, scale=np.ones(len(blocks[0].mean)))


def _fit(training: Training, penalty: float | None, *notes: str) -> Fit:
    ridge = readout(training.moments(lambda b: np.hstack([b.inputs, b.measured])), penalty)
    model, *folds = (Linear(fit.weights, fit.intercept) for fit in (ridge.model, *ridge.folds))
    return Fit(model, tuple(folds), notes)
