"""The default monitor: decorrelated residuals of levels and steps, at several time scales.

Each *view* is a weighted sum of squares over the tags: of the levels, of the latest step, and of
the steps summed over 4, 16 and 64 rows. One more is the largest single level, which a sum over
many tags would drown. Each tag is weighted by its spread on held-out rows, and each view so that
it reaches 1 about as rarely as the others. The statistic is the view that is furthest out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.limits import percentile_limit
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.monitoring.models.relations import LAGS, Relations, fit_relations, step_features
from islib_core.monitoring.windows import earlier
from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments

WINDOWS = (1, 4, 16, 64)
GROUP_SIZE = 200

# A lasting offset up to this squared length, in noise units, is ordinary wear and not a fault.
_ALLOWANCE = 1.75
# Levels change slowly, so training holds few independent looks at them.
_LEVEL_MARGIN = 2.0
_LEAST_LEVEL_REFERENCE = 10.0
# One jolt, such as a change of load, must not fill the longer windows. In noise units.
_JOLT = 8.0
# By how much noise may hide an offset in the latest rows, in standard deviations.
_SUPPORT = 2.0
# A window is used if the held-out rows hold so many of its length.
_LEAST_WINDOWS = 5
# The mean of |x|³ for a standard normal x.
_THIRD_MOMENT = 1.5958


@dataclass(frozen=True)
class Dynamic(Model):
    """Groups of related tags, and the weights of the views.

    Attributes:
        weights: Views × tags: first the levels, then each window that training could fill.
        lone: The factor that makes a view of the largest term of the levels.
    """

    groups: tuple[Relations, ...]
    weights: Floats
    lone: float

    @property
    def memory(self) -> int:
        return LAGS + WINDOWS[len(self.weights) - 2] - 1

    def predict(self, batch: Batch) -> Floats:
        return self._joined([group.expected(batch) for group in self.groups])

    def terms(self, batch: Batch) -> Floats:
        return self.furthest(*self.residuals(batch), batch.history)

    def furthest(self, levels: Floats, steps: Floats, history: Ints) -> Floats:
        """For each row, the terms of the view whose sum is largest."""
        terms = levels**2 * self.weights[0]
        total = terms.sum(axis=1)
        largest = np.maximum(total, self.lone * terms.max(axis=1))
        terms *= np.divide(largest, total, out=total, where=total > 0)[:, None]
        for weights, sums in zip(self.weights[1:], _sums(steps, history), strict=False):
            squares = sums**2
            total = squares @ weights
            np.multiply(squares, weights, out=terms, where=(total > largest)[:, None])
            largest = np.maximum(largest, total)
        return terms

    def residuals(self, batch: Batch) -> tuple[Floats, Floats]:
        """Of levels and of steps; zero for a tag that is missing."""
        levels = self._joined([group.levels(batch) for group in self.groups])
        if batch.missing is not None:
            levels[batch.missing] = 0
        return levels, self._joined([group.steps(batch) for group in self.groups])

    def _joined(self, parts: list[Floats]) -> Floats:
        if len(parts) == 1:
            return parts[0]
        return np.hstack(parts)[:, np.argsort(np.concatenate([g.columns for g in self.groups]))]


def fit_dynamic(training: Training) -> Fit:
    groups = _groups(training)
    features = [partial(_features, columns) for columns in groups]
    moments = training.moment_sets(features, LAGS)
    fits = list(map(fit_relations, training.progress.part(0.7, 0.9).track(groups), moments))
    drafts = [Dynamic(relations, np.empty(0), 1.0) for relations in zip(*fits, strict=True)]
    levels, steps, history = _held_out(training, drafts[1:])
    rate = training.settings.false_alarm_rate
    level_weights, lone = _level_weights(levels, rate)
    weights = np.array([level_weights, *_step_weights(steps, history, rate)])
    model, *folds = (replace(draft, weights=weights, lone=lone) for draft in drafts)
    statistic = model.furthest(levels, steps, history).sum(axis=1)
    note = (
        f"The {levels.shape[1]:,} tags are modelled in {len(groups)} groups of related tags. "
        "A relation between two groups is not watched."
    )
    return Fit(model, tuple(folds), (note,) if len(groups) > 1 else (), statistic)


def _features(columns: Ints, batch: Batch) -> Floats:
    return step_features(batch, columns)[0]


def _groups(training: Training) -> list[Ints]:
    """All the tags, or groups of correlated ones: the work grows with the cube of a group."""
    width = len(training.encoder.inputs)
    if width <= GROUP_SIZE:
        return [np.arange(width)]
    from scipy.cluster.hierarchy import leaves_list, linkage

    closeness = np.abs(Moments.of(training.sample(2_000)[0]).correlation)
    distances = np.maximum(1 - closeness[np.triu_indices(width, 1)], 0)
    order = leaves_list(linkage(distances, "average")).astype(np.intp)
    return [np.sort(order[part]) for part in blocks(width, ceil(width / GROUP_SIZE))]


def _held_out(training: Training, folds: list[Dynamic]) -> tuple[Floats, Floats, Ints]:
    """Level and step residuals of rows that their model has not seen, and those rows' history."""
    parts: list[list[Floats]] = []
    blocks_and_folds = list(zip(training.calibration_blocks, folds, strict=True))
    for rows, fold in training.progress.part(0.9, 1).track(blocks_and_folds):

        def residuals(batch: Batch, fold: Dynamic = fold) -> list[Floats]:
            return [part[batch.wanted] for part in fold.residuals(batch)]

        parts += training.encoder.map(residuals, training.table, rows, LAGS)
    levels, steps = map(np.vstack, zip(*parts, strict=True))
    rows = np.concatenate(training.calibration_blocks)
    return levels, steps, training.table.select([]).take(rows).history


def _level_weights(levels: Floats, rate: float) -> tuple[Floats, float]:
    """The weights of the level view, and by how much to raise a lone tag's term."""
    weights = ((1 - _wandering(levels)) / _spread(levels, 1.0)) ** 2
    terms = levels**2 * weights
    together, alone = (
        _LEVEL_MARGIN * max(percentile_limit(values, rate), _LEAST_LEVEL_REFERENCE)
        for values in (terms.sum(axis=1), terms.max(axis=1))
    )
    return weights / together, together / alone


def _step_weights(steps: Floats, history: Ints, rate: float) -> Iterator[Floats]:
    """The weights for each window that the held-out rows fill often enough."""
    for window, sums in zip(WINDOWS, _sums(steps, history), strict=True):
        full = sums[history >= window - 1]
        if len(full) < max(_LEAST_WINDOWS * window, len(sums) / 4):
            return
        weights = _spread(full, np.sqrt(window)) ** -2
        reference = percentile_limit(full**2 @ weights, rate) + _ALLOWANCE * (window - 1)
        yield weights / max(reference, 1.0)


def _spread(residuals: Floats, least: float) -> Floats:
    """The standard deviation of a normal tag, and more for one that is given to spikes."""
    size = np.abs(residuals)
    third = np.einsum("ij,ij,ij->j", size, size, size) / len(size)
    return np.maximum(np.cbrt(third / _THIRD_MOMENT), least)


def _wandering(levels: Floats) -> Floats:
    """The share of each tag's variance that lies between tenths of the training period.

    Near 1, the tag never came back to a level, so training says little about where it may go.
    """
    means = [levels[part].mean(axis=0) for part in blocks(len(levels), 10)]
    return np.minimum(np.var(means, axis=0) / (levels.var(axis=0) + 1e-12), 0.99)


def _sums(steps: Floats, history: Ints) -> Iterator[Floats]:
    """The steps summed over each of `WINDOWS`."""
    yield steps
    short = _quadrupled(steps, history, 1)
    yield short
    medium = _quadrupled(short.clip(-2 * _JOLT, 2 * _JOLT), history, 4)
    yield medium
    # The long window claims no more than its latest quarter supports, so alarms end with faults.
    support = 4 * (np.abs(medium) + _SUPPORT * np.sqrt(16))
    yield _quadrupled(medium, history, 16).clip(-support, support)


def _quadrupled(sums: Floats, history: Ints, width: int) -> Floats:
    """Sums over four times as many rows. Unlike a running total, they forget a huge value."""
    for lag in (width, 2 * width):
        shifted = earlier(sums, history, lag)
        sums = np.add(shifted, sums, out=shifted)
    return sums
