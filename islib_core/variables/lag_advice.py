"""A suggestion for the maximum lag, from a quick search that looks much further back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table
from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import spread
from islib_core.numerics.dependence import pairwise_correlation
from islib_core.numerics.ridge import validate_ridge
from islib_core.progress import SILENT, Progress
from islib_core.variables.preparing import prepared
from islib_core.variables.problem import Problem
from islib_core.variables.selection import Selection
from islib_core.variables.settings import LONGEST_LAG
from islib_core.variables.usable_rows import affordable_lag, usable_rows

_LAGS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 90, 120, 180, LONGEST_LAG)
_FURTHEST = 60
_COLUMNS = 400
_SAMPLE_ROWS = 3_000
_TOLERANCE = 0.05
_WORTH_A_RERUN = 0.03


@dataclass(frozen=True, eq=False)
class LagAdvice:
    """`curve` is ridge's held-out error on a few promising tags, by the longest lag allowed."""

    max_lag: int
    curve: pd.Series
    summary: str


def suggest_max_lag(
    data: Data,
    selection: Selection,
    *,
    progress: Progress = SILENT,
) -> LagAdvice:
    """The shortest maximum lag whose held-out error is within 5% of the lowest.

    The tags tried are the selection's leading ones, and those whose changes best foretell the
    target's at any lag, which a search with too short a lag would have missed.
    """
    target, settings = selection.target, selection.settings
    table, _ = prepared(as_table(data), target, settings)
    furthest = min(max(_FURTHEST, 2 * settings.max_lag), LONGEST_LAG, len(table) // 10)
    furthest = affordable_lag(table, target, furthest, reach=1)
    each = int(np.clip(_COLUMNS // (furthest + 1) // 2, 2, 4))
    foretelling = _foretelling(table, target, selection.ranking["tag"].unique().tolist(), furthest)
    tags = list(dict.fromkeys([*selection.tags[:each], *foretelling[:each]]))

    usable = usable_rows(table, target, tags, furthest)
    wide = settings.changed(max_lag=furthest)
    problem = Problem.of(usable, target, tags, wide, furthest, progress.part(0, 0.5))
    errors = {}
    for lag in progress.part(0.5, 1).track([lag for lag in _LAGS if lag <= furthest]):
        columns = np.r_[: (lag + 1) * len(tags), -1]
        errors[lag] = validate_ridge(
            [part.select(columns) for part in problem.block_moments]
        ).error[0]
    curve = pd.Series(errors, name="rmse").rename_axis("max_lag")
    best = int((curve <= (1 + _TOLERANCE) * curve.min()).idxmax())
    gain = 1 - np.sqrt(curve[best] / (np.interp(settings.max_lag, curve.index, curve) or 1))

    span = table.sampling.duration
    if best > settings.max_lag and gain >= _WORTH_A_RERUN:
        in_time = f" ({span(best)})" * table.sampling.timed
        summary = f"Try a maximum lag of {best}{in_time}: the held-out error is {gain:.0%} lower."
    else:
        best = min(best, settings.max_lag)
        summary = (
            f"The maximum lag of {settings.max_lag} is long enough: looking back as far as "
            f"{span(furthest)} gains little or nothing."
        )
    return LagAdvice(best, np.sqrt(curve), summary)


def _foretelling(table: TagTable, target: str, tags: list[str], furthest: int) -> list[str]:
    """The tags, by the strongest correlation of their changes with later changes of the target."""
    measured = table.column(target)
    known = ~np.isnan(measured)
    if np.count_nonzero(known[1:] & known[:-1]) > known.sum() / 2:
        rows = spread(len(table) - furthest, _SAMPLE_ROWS)
        changes = table.values(tags, rows) - table.lagged([Input(tag, 1) for tag in tags], rows)
        ahead = rows[:, None] + np.arange(furthest + 1)
        steps = np.where(table.starts, np.nan, np.diff(measured, prepend=np.nan))
        strength = np.abs(pairwise_correlation(changes, steps[ahead])).max(axis=1)
    else:
        # Laboratory results are too far apart to show a change from one row to the next.
        rows = np.flatnonzero(known)[spread(known.sum(), _SAMPLE_ROWS // 10)]
        pasts = (
            table.lagged([Input(tag, lag) for lag in range(furthest + 1)], rows) for tag in tags
        )
        strength = np.array(
            [np.abs(pairwise_correlation(past, measured[rows, None])).max() for past in pasts]
        )
    return [tags[number] for number in np.argsort(-strength, kind="stable")]
