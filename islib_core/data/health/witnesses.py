"""Asking related tags whether a leap or a standstill happened in the plant, or only in a sensor."""

from collections.abc import Callable, Sequence

import numpy as np

from islib_core.data.health.flags import Stretches
from islib_core.numerics.arrays import Floats, Ints, Mask, spread
from islib_core.numerics.dependence import z_scores

Readings = Callable[[str, Ints], Floats]

_SAMPLE = 1024
_MOST_WITNESSES = 5
_RELATED = 0.25
_CHANCE_SIGMAS = 4
_CLOSELY_RELATED = 0.8
_UNUSUAL = 0.97
_TIMES_UNUSUAL = 1.5
_LEAST_PROPORTION = 0.1
_QUIET = 0.6


class Witnesses:
    """How some tags' steps from row to row go together, judged on a sample of rows.

    `readings` gives a tag's values at some rows, missing where a cell is no reading.
    """

    def __init__(self, tags: Sequence[str], rows: int, readings: Readings) -> None:
        self._tags, self._readings = tags, readings
        self._numbers = {tag: number for number, tag in enumerate(tags)}
        steps = self._steps(np.arange(len(tags)), spread(rows, _SAMPLE))
        self._unusual = np.sort(np.abs(steps), axis=0)[int(_UNUSUAL * len(steps))]
        # Unclipped, spikes that share their rows would make unrelated tags look related.
        self._sample = np.clip(steps, -self._unusual, self._unusual)
        self._scores = z_scores(self._sample)

    def saw_leaps(self, tag: str, leaps: Stretches) -> Mask:
        """Whether related tags made a rare step with each leap, in proportion and the same way.

        They vote, each with the share of the tag's steps that it explains.
        """
        least = max(_RELATED, _CHANCE_SIGMAS / np.sqrt(len(self._sample)))
        related, correlation = self._related(tag, least)
        own = np.array([self._numbers[tag]])
        leap = self._steps(own, leaps.starts)
        theirs = self._steps(related, leaps.starts) * np.sign(correlation * leap)
        theirs /= self._unusual[related]
        in_proportion = theirs * self._unusual[own] > _LEAST_PROPORTION * np.abs(leap)
        votes = correlation**2
        return ((theirs > _TIMES_UNUSUAL) & in_proportion) @ votes > votes.sum() / 2

    def saw_standstills(self, tag: str, holds: Stretches) -> Mask:
        """Whether a closely related tag went quiet in each hold, while it kept reading."""
        related, _ = self._related(tag, _CLOSELY_RELATED)
        moving = self._sample[:, self._numbers[tag]] != 0
        usual = np.abs(self._sample[np.ix_(moving, related)]).sum(axis=0) / max(moving.sum(), 1)

        def quiet(start: int, stop: int) -> bool:
            steps = np.abs(self._steps(related, start + spread(stop - start, _SAMPLE)))
            alive = (steps > 0).mean(axis=0) > 0.5
            return bool((alive & (steps.mean(axis=0) < _QUIET * usual)).any())

        return np.fromiter(map(quiet, holds.starts, holds.stops), dtype=bool)

    def _related(self, tag: str, least: float) -> tuple[Ints, Floats]:
        """The tags whose steps correlate best with this one's while it moves, and how well."""
        own = self._numbers[tag]
        moving = int(np.count_nonzero(self._sample[:, own])) or 1
        correlation = self._scores[:, own] @ self._scores / np.sqrt(moving * len(self._scores))
        correlation[own] = 0
        best = np.argsort(-np.abs(correlation))[:_MOST_WITNESSES]
        best = best[np.abs(correlation[best]) >= least]
        return best, correlation[best]

    def _steps(self, numbers: Ints, rows: Ints) -> Floats:
        """Rows × tags: the change from the row before, or 0 where it is not known."""
        steps, pairs = np.empty((len(numbers), len(rows))), np.array([rows, (rows - 1).clip(0)])
        for out, number in zip(steps, numbers.tolist(), strict=True):
            now, before = self._readings(self._tags[number], pairs)
            out[:] = now - before
        return np.where(np.isnan(steps), 0.0, steps).T
