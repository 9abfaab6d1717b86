"""The rows and tags that the quick models work on: thinned, screened and z-scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints, Rows, spread

_GOLDEN = (5**0.5 - 1) / 2
_MOST_PCA_TAGS = 200


def thin(rows: Ints, most: int) -> Ints:
    """About `most` of the rows, evenly spread but in step with no cycle of the plant."""
    if len(rows) <= most:
        return rows
    edges = np.arange(most + 1) * len(rows) // most
    return rows[edges[:-1] + (np.arange(most) * _GOLDEN % 1 * np.diff(edges)).astype(np.intp)]


def read_rows(table: TagTable, tag: str) -> Ints:
    """The rows in which a tag has a reading."""
    return np.flatnonzero(~np.isnan(table.column(tag)))


def column_means(values: Floats) -> Floats:
    """Each column's mean over its readings, or 0 where it has none."""
    present = ~np.isnan(values)
    return values.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)


def column_quantiles(values: Floats, shares: Sequence[float]) -> Floats:
    """A row for each share: the reading at that quantile of each column, or NaN if it has none."""
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=0) - 1, 0)
    places = np.outer(shares, last).round().astype(np.intp)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)


def filled(values: Floats, fill: Floats | float = 0.0) -> Floats:
    """`values`, with its missing cells overwritten."""
    np.copyto(values, fill, where=np.isnan(values))
    return values


@dataclass(frozen=True)
class Scaling:
    """Z-scores of some tags. A tag that was constant in the rows it learned from scores 0."""

    tags: list[str]
    mean: Floats
    std: Floats

    @classmethod
    def of(cls, table: TagTable, tags: Sequence[str], rows: Rows) -> "Scaling":
        values = table.values(tags, rows)
        mean = column_means(values)
        values -= mean
        std = np.sqrt(column_means(np.square(values, out=values)))
        return cls(list(tags), mean, np.where(std > 1e-12 * np.abs(mean), std, np.inf))

    def scores(self, table: TagTable, rows: Rows) -> Floats:
        """Missing cells stay missing. Wild values are clipped, so that their squares are finite."""
        values = table.values(self.tags, rows)
        values -= self.mean
        values /= self.std
        return np.clip(values, -1e4, 1e4, out=values)


def pca_tags(tags: Sequence[str], most: int = _MOST_PCA_TAGS) -> list[str]:
    """The tags, or an even pick of them where there are too many to decompose again and again."""
    return [tags[place] for place in spread(len(tags), most)]


def screening_note(what: str, used: Sequence[str], tags: Sequence[str], target: str | None) -> str:
    """The sentence that says tags were left out for speed, or "" if none was."""
    if len(used) == len(tags):
        return ""
    how = "taken evenly across the table" if target is None else f"that say most about '{target}'"
    return f"For speed, {what} uses {len(used)} of the {len(tags):,} tags, {how}."


def anchors(table: TagTable) -> Ints:
    """Each row's time in sampling periods, which stays the same when later rows are dropped.

    Where time is too uneven for that, its position.
    """
    index = table.index
    if table.sampling.timed:
        index = (index - index[0]) / np.timedelta64(1, "s")
    if pd.api.types.is_numeric_dtype(index):
        places = np.asarray(index, dtype=float)
        places = ((places - places[0]) / table.sampling.period).round()
        steps = np.diff(places)
        if steps.min() > 0 and np.mean(steps == 1) > 0.5 and places[-1] < 4 * len(places):
            return places.astype(np.intp)
    return np.arange(len(table))


def steady_pick(table: TagTable, rows: Ints, most: int) -> Ints:
    """About `most` of the rows, and nearly the same ones if the table gains or loses a few."""
    if len(rows) <= most:
        return rows
    lots = anchors(table)[rows] * _GOLDEN % 1
    # Rows that were picked this way before hold only low lots.
    return rows[lots < lots.max() * most / len(rows)]
