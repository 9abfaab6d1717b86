"""The four outlier tests of Fortuna et al., "Soft Sensors for Monitoring and Control", chapter 3.

They say that a value is unusual, not that it is wrong: on a plant with several regimes they mark
whole regimes. So they remove nothing unless the engineer asks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import erf, sqrt
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.health.flags import Flag, readings_of
from islib_core.data.health.reasons import Reason
from islib_core.data.health.resolution import is_discrete
from islib_core.data.health.settings import OutlierSettings
from islib_core.data.intake import Data, as_table, usable_tags
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats, Ints, Mask, chunks
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.moments import Moments
from islib_core.numerics.parallel import thread_map
from islib_core.progress import SILENT, Progress

_MAD_TO_SIGMA = 1.482602218505602
_LEADING_SHARE = 0.9
# A component this small is an exact relation between tags, and what is left of it is rounding.
_NO_VARIANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Outliers:
    """Outlying `cells` by tag or, from a test on whole rows, outlying `rows`."""

    summary: str
    cells: Mapping[str, Flag] = field(default_factory=dict)
    rows: Flag | None = None
    notes: tuple[str, ...] = ()

    def moved(self, positions: Ints, rows: int) -> "Outliers":
        """The same outliers in a table of `rows` rows, of which the tested were `positions`."""
        cells = {tag: flag.moved(positions, rows) for tag, flag in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows and self.rows.moved(positions, rows))


def find_outliers(
    data: Data, target: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> Outliers:
    """Run one test, and change nothing. Options are those of `OutlierSettings`."""
    table, settings = as_table(data), OutlierSettings.of(**options)
    if settings.test in ("three-sigma", "hampel"):
        return _by_tag(table, settings, progress)
    tags = [tag for tag in usable_tags(table, target) if not is_discrete(table.column(tag))]
    if settings.test == "jolliffe":
        return _by_components(table, tags, settings.sigmas, progress)
    if target is None:
        raise DataError("The regression test needs a target. Choose one, or another test.")
    return _by_regression(table, tags, target, settings.confidence, progress)


def three_sigma(values: Floats, sigmas: float) -> Mask:
    """Values more than `sigmas` standard deviations from the mean."""
    readings = readings_of(values)
    return np.abs(values - readings.mean()) > sigmas * readings.std(ddof=1)


def hampel(values: Floats, sigmas: float) -> Mask:
    """The 3σ rule with the median and the scaled median absolute deviation.

    A tag that holds one value more than half the time has no such deviation, and no outliers.
    """
    distance = np.abs(values - np.median(readings_of(values)))
    scale = _MAD_TO_SIGMA * np.median(readings_of(distance))
    return (distance > sigmas * scale) & (scale > 0)


def _by_tag(table: TagTable, settings: OutlierSettings, progress: Progress) -> Outliers:
    test, centre = (hampel, "median") if settings.test == "hampel" else (three_sigma, "mean")
    why = f"more than {settings.sigmas:g}σ from the {centre}"
    tags = [tag for tag in table.varying_tags if not is_discrete(table.column(tag))]
    flags = thread_map(
        lambda tag: Flag.of(Reason.OUTLIER, why, test(table.column(tag), settings.sigmas)), tags
    )
    found = zip(progress.track(tags, "Testing for outliers"), flags, strict=True)
    cells = {tag: flag for tag, flag in found if flag.count}
    count = sum(flag.count for flag in cells.values())
    return Outliers(f"{count:,} readings in {len(cells)} of {len(tags)} tags are {why}.", cells)


def _by_components(table: TagTable, tags: list[str], sigmas: float, progress: Progress) -> Outliers:
    """Jolliffe's d1, d2 and d3 on the last components, which hold 10% of the variance.

    The excerpt gives no limits. Each statistic is a weighted sum of squared scores, so its limit is
    that of a χ² with the same mean and variance, at the probability that `sigmas` leaves outside.
    """
    from scipy.special import chdtri

    tags, moments, notes = _complete_moments(table, tags, [], progress.part(0, 0.5))
    variances, axes = principal_axes(moments.correlation)
    rank = int(np.count_nonzero(variances > _NO_VARIANCE))
    if rank < 2:
        raise DataError("Jolliffe's statistics need at least two tags that vary independently.")
    last = slice(min(components_for(variances, _LEADING_SHARE), rank - 1), rank)
    variances, axes = variances[last], axes[:, last] / moments.scale[:, None]
    weights = np.column_stack([np.ones_like(variances), 1 / variances, variances])
    first, second = variances @ weights, variances**2 @ weights**2
    limits = second / first * chdtri(first**2 / second, 1 - erf(sigmas / sqrt(2)))
    outlying = np.zeros(len(table), dtype=bool)
    for rows in progress.part(0.5, 1).track(chunks(len(table), len(tags))):
        scores = (table.values(tags, rows) - moments.mean) @ axes
        outlying[rows] = (scores**2 @ weights > limits).any(axis=1)
    flag = Flag.of(Reason.OUTLIER, "breaks the usual relations between tags", outlying)
    summary = f"{flag.count:,} of {moments.count:,} rows break the usual relations between tags."
    return Outliers(summary, rows=flag, notes=notes)


def _by_regression(
    table: TagTable, tags: list[str], target: str, confidence: float, progress: Progress
) -> Outliers:
    """Residuals whose confidence interval misses zero, each row left out of its own variance."""
    from scipy.special import stdtrit

    tags, moments, notes = _complete_moments(table, tags, [target], progress.part(0, 0.5))
    variances, axes = principal_axes(moments.correlation[:-1, :-1])
    real = variances > _NO_VARIANCE
    whiten = axes[:, real] / np.sqrt(variances[real]) / moments.scale[:-1, None]
    slopes = whiten.T @ moments.covariance[:-1, -1]
    total = moments.scatter[-1, -1]
    error = max(total - moments.count * slopes @ slopes, _NO_VARIANCE * total)
    freedom = moments.count - real.sum() - 2
    quantile = stdtrit(freedom, (1 + confidence) / 2)
    outlying = np.zeros(len(table), dtype=bool)
    for rows in progress.part(0.5, 1).track(chunks(len(table), len(tags))):
        centred = table.values([*tags, target], rows) - moments.mean
        scores = centred[:, :-1] @ whiten
        squared = (centred[:, -1] - scores @ slopes) ** 2
        room = 1 - (1 + np.einsum("ij,ij->i", scores, scores)) / moments.count
        beyond = squared * freedom > quantile**2 * (error * room - squared)
        outlying[rows] = beyond & (room > _NO_VARIANCE)
    why = f"outside the {confidence * 100:g}% interval of a regression on the other tags"
    flag = Flag.of(Reason.OUTLIER, why, outlying)
    summary = f"{flag.count:,} of {moments.count:,} readings of the target are {why}."
    return Outliers(summary, {target: flag} if flag.count else {}, notes=notes)


def _complete_moments(
    table: TagTable, tags: Sequence[str], needed: Sequence[str], progress: Progress
) -> tuple[list[str], Moments, tuple[str, ...]]:
    """The moments of complete rows. The emptiest tags give way until half the rows are complete."""
    complete = np.ones(len(table), dtype=bool)
    for tag in needed:
        complete &= ~np.isnan(table.column(tag))
    offered = np.count_nonzero(complete)
    missing = pd.Series({tag: np.count_nonzero(np.isnan(table.column(tag))) for tag in tags})
    used = []
    for tag in missing.sort_values(kind="stable").index:
        left = complete & ~np.isnan(table.column(tag))
        if 2 * np.count_nonzero(left) >= offered:
            complete = left
            used.append(tag)
    count = int(complete.sum())
    if not used:
        raise DataError(
            "This outlier test needs measured tags that are read in the same rows. "
            "Use the 3σ rule or the Hampel identifier."
        )
    if count < len(used) + 3:
        raise DataError(
            f"This outlier test needs more complete rows than tags, and there are {count:,} rows "
            f"for {len(used):,} measured tags. Use the 3σ rule or the Hampel identifier."
        )
    positions = np.flatnonzero(complete)
    parts = progress.track(chunks(count, len(used)), "Testing for outliers")
    moments = Moments.total(
        Moments.of(table.values([*used, *needed], positions[part])) for part in parts
    )
    notes = []
    if len(used) < len(tags):
        notes.append(f"The outlier test left aside {len(tags) - len(used)} tags with many gaps.")
    if count < offered:
        notes.append(f"{offered - count:,} rows with a missing reading could not be tested.")
    return used, moments, tuple(notes)
