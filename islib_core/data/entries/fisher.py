"""The Fisher score of each entry, as in Li, Fan, Yang and Lin (2019), equation 3 and section 3.

Each row is a feature of its own. Its date, as the number YYYYMMDD, is class 1 and its other columns
are class 2. The score is in effect the inverse of the row's variance, so a low one is abnormal.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from islib_core.data.entries.settings import FisherRule
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats, chunks

# The date only scales the scores, so any date serves for a table that has none.
_ANY_DATE = 20_000_101.0


def fisher_scores(table: TagTable, tags: Sequence[str]) -> Floats:
    """A row whose values do not differ cannot be scored, and gets the median score."""
    dates, tags = _dates(table, tags)
    scores = np.full(len(table), np.nan)
    for rows in chunks(len(table), len(tags)):
        values = table.values(tags, rows)
        count = (~np.isnan(values)).sum(axis=1)
        mean = np.nansum(values, axis=1) / np.maximum(count, 1)
        within = np.nansum((values - mean[:, None]) ** 2, axis=1)
        between = count / (count + 1) * (dates[rows] - mean) ** 2
        np.divide(between, within, out=scores[rows], where=within > 1e-24 * (1 + mean**2))
    if np.isnan(scores).all():
        raise DataError("The Fisher score needs two numeric columns that differ, beside the date.")
    return np.nan_to_num(scores, nan=float(np.nanmedian(scores)))


def fisher_limits(scores: Floats) -> dict[FisherRule, float]:
    """The score under which each of the paper's rules flags an entry."""
    first, third = np.quantile(scores, [0.25, 0.75])
    return {
        "boxplot": float(first - 1.5 * (third - first)),
        "sigma": float(scores.mean() - scores.std()),
    }


def _dates(table: TagTable, tags: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    """Each row's date as a number, and the tags that are not the date."""
    index = table.index
    if isinstance(index, pd.DatetimeIndex):
        return (index.year * 10_000.0 + index.month * 100 + index.day).to_numpy(), tags
    for tag in tags:
        values = table.column(tag)
        head = pd.Series(values[:100]).dropna().map("{:.10g}".format).astype(str)
        days = pd.to_datetime(head, format="%Y%m%d", errors="coerce")
        if (days.notna() & (head.str.len() == 8)).mean() > 0.9:
            return values, [other for other in tags if other != tag]
    return np.full(len(table), _ANY_DATE), tags
