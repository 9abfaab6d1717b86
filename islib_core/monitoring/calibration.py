"""Trying a fit on held-out blocks, to learn its error and place its limit."""

from dataclasses import dataclass, replace

import numpy as np

from islib_core.data.intake import MIN_ROWS
from islib_core.errors import DataError
from islib_core.monitoring.detector import Detector
from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.limits import LIMITS
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.monitoring.models.pca import Pca
from islib_core.numerics.arrays import Floats, Ints, chunks, spread
from islib_core.progress import Progress

# In z-scores. Below it an error is rounding, as when the target is an exact sum of its inputs.
_LEAST_ERROR = 1e-10
_ERROR_ROWS = 1_000
_RELIANCE_CELLS = 2_000_000


@dataclass(frozen=True)
class Calibration:
    """`error` is in the target's units squared, or without a target in z-scores."""

    detector: Detector
    limit: float
    t2_limit: float | None
    error: float


def calibrate(training: Training, fit: Fit, progress: Progress) -> Calibration:
    encoder, settings = training.encoder, training.settings
    pairs = list(zip(fit.folds, training.calibration_blocks, strict=True))
    errors = [
        squared_errors(
            training, fold, rows if encoder.target else rows[spread(len(rows), _ERROR_ROWS)]
        )
        for fold, rows in progress.part(0, 0.4).track(pairs, "Setting the limit")
    ]
    noise = max(float(np.concatenate(errors).mean()), _LEAST_ERROR)
    detector = Detector(encoder, fit.model, _reliance(training, fit.model), noise)
    unit = 1.0 if encoder.target is None else encoder.profiles[encoder.target].std ** 2

    held_out = settings.limit == "held-out"
    if held_out and fit.held_out is not None:
        statistic = t2 = fit.held_out
    else:
        scores = [
            replace(detector, model=fold if held_out else fit.model).scores(training.table, rows)
            for fold, rows in progress.part(0.4, 1).track(pairs)
        ]
        statistic, _, t2 = np.hstack(scores)

    if np.count_nonzero(~np.isnan(statistic)) < MIN_ROWS:
        raise DataError(
            f"The inputs that '{encoder.target}' depends on are missing in nearly all training "
            "rows, so no limit can be set. Fill or resample them, or choose others."
        )

    def limit(values: Floats) -> float:
        placed = LIMITS[settings.limit](values[~np.isnan(values)], settings.false_alarm_rate)
        return max(placed, _LEAST_ERROR * unit)

    t2_limit = limit(t2) if isinstance(fit.model, Pca) else None
    return Calibration(detector, limit(statistic), t2_limit, noise * unit)


def squared_errors(training: Training, model: Model, rows: Ints) -> Floats:
    """For each row, the mean squared error of a model's z-scores."""

    def errors(batch: Batch) -> Floats:
        return np.mean((model.predict(batch) - batch.measured)[batch.wanted] ** 2, axis=1)

    # Without a target, what a model expects follows from the row alone.
    memory = model.memory if training.encoder.target else 0
    return np.concatenate(list(training.encoder.map(errors, training.table, rows, memory)))


def _reliance(training: Training, model: Model) -> Floats:
    """How far the prediction moves when an input moves by one standard deviation.

    For a linear model these are its weights. For the others they are measured by trying.
    """
    encoder = training.encoder
    reliance = np.zeros(len(encoder.columns))
    if encoder.target is None:
        return reliance
    width = len(encoder.inputs)
    inputs = training.sample(int(np.clip(_RELIANCE_CELLS // width**2, 8, 64)))[0].astype(float)

    def predict(rows: Floats) -> Floats:
        alone = np.zeros(len(rows), dtype=np.intp)
        return model.predict(Batch(rows, rows, None, alone, slice(None))).reshape(-1, len(inputs))

    for part in chunks(width, width * len(inputs)):
        nudged = inputs + np.eye(width)[part, None]
        change = predict(nudged.reshape(-1, width)) - predict(inputs)
        reliance[part] = np.copysign(np.sqrt(np.mean(change**2, axis=1)), change.mean(axis=1))
    return reliance
