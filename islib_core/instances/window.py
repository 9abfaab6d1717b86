"""The enlarging window: Algorithm 2 of the instance-selection paper.

A quick model is trained on the first rows and scored on all the rest, for growing numbers of first
rows. The PCA curve is exact. The tree curve uses binned tags and, on long tables, a sample of rows.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table, usable_tags
from islib_core.data.table import TagTable
from islib_core.instances.pca import Pca
from islib_core.instances.readings import (
    column_means,
    filled,
    pca_tags,
    read_rows,
    screening_note,
    thin,
)
from islib_core.instances.settings import WindowSettings
from islib_core.instances.trees import TREE_TAGS, Tree, binned, telling_tags
from islib_core.numerics.arrays import Ints, chunks
from islib_core.numerics.moments import Moments
from islib_core.numerics.parallel import one_blas_thread, thread_map
from islib_core.progress import SILENT, Progress

_TREE_CELLS = 200_000
_SCORED_ROWS = 20_000
_BINNED_ROWS = 100_000
_MESSAGE = "Enlarging the window"


@dataclass(frozen=True)
class Window:
    """The error on the remaining rows (`curve`), by the number of first rows trained on."""

    curve: pd.Series
    total: int
    tolerance: float
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """The published cut: the window with the lowest error."""
        return int(self.curve.idxmin())

    @property
    def tolerance_line(self) -> float:
        return float(self.curve.min()) * (1 + self.tolerance)

    @property
    def first_within_tolerance(self) -> int:
        """The smallest window whose error is at or under the tolerance line."""
        return int((self.curve <= self.tolerance_line).idxmax())

    @property
    def summary(self) -> str:
        return (
            f"The error on later rows is lowest with the first {self.size:,} of {self.total:,} "
            f"rows ({self.size / self.total:.0%})."
        )


@one_blas_thread
def enlarge_window(
    data: Data,
    target: str | None = None,
    steps: int = 100,
    *,
    progress: Progress = SILENT,
    **options: Any,
) -> Window:
    """Score ever longer first parts of the data: by PCA, or by a regression tree with a target.

    PCA errors are in z-scores of each window, and tree errors in the target's units, both squared.
    `options` are the fields of `WindowSettings`.
    """
    settings = WindowSettings.of(steps=steps, **options)
    table, target = as_table(data), None if target is None else str(target)
    tags = usable_tags(table, target)
    sizes = np.unique(np.arange(1, settings.steps) * len(table) // settings.steps)
    sizes = sizes[sizes >= 2]
    if target is None:
        used = pca_tags(tags)
        errors = _pca_errors(table, used, sizes, settings.variance, progress)
    else:
        used = telling_tags(table, tags, target, TREE_TAGS)
        errors = _tree_errors(table, used, target, sizes, settings.tree_depth, progress)
    curve = pd.Series(errors, name="mse").rename_axis("rows")
    note = screening_note("the window curve", used, tags, target)
    return Window(curve, len(table), settings.tolerance, (note,) if note else ())


def _pca_errors(
    table: TagTable, tags: list[str], sizes: Ints, variance: float, progress: Progress
) -> dict[int, float]:
    means = column_means(table.values(tags, thin(np.arange(len(table)), 2_048)))

    def moments(edges: tuple[int, int]) -> Moments:
        pieces = chunks(edges[1], len(tags), edges[0])
        return Moments.total(Moments.of(filled(table.values(tags, rows), means)) for rows in pieces)

    def error(pair: tuple[Moments, Moments]) -> float:
        first, rest = pair
        return Pca.fit(first, variance, first.scale).error(rest)

    edges = pairwise([0, *sizes, len(table)])
    steps = list(thread_map(moments, edges, progress.part(0, 0.8), _MESSAGE))
    rests = list(accumulate(steps[:0:-1]))[::-1]
    pairs = zip(accumulate(steps[:-1]), rests, strict=True)
    return dict(zip(sizes.tolist(), thread_map(error, pairs, progress.part(0.8, 1)), strict=True))


def _tree_errors(
    table: TagTable, tags: list[str], target: str, sizes: Ints, depth: int, progress: Progress
) -> dict[int, float]:
    rows = thin(read_rows(table, target), _BINNED_ROWS)
    codes, readings = binned(table.values(tags, rows)), table.column(target)[rows]
    # Only a window with readings of the target on both sides can be scored.
    sizes = sizes[(sizes > rows[0]) & (sizes <= rows[-1])]
    if not len(sizes):
        sizes = rows[[len(rows) // 2]]

    def error(cut: int) -> float:
        first = thin(np.arange(cut), _TREE_CELLS // len(tags))
        rest = thin(np.arange(cut, len(rows)), _SCORED_ROWS)
        tree = Tree.grow(codes.take(first, axis=1), readings[first], depth)
        return float(np.mean(np.square(tree.predict(codes.take(rest, axis=1)) - readings[rest])))

    errors = thread_map(error, np.searchsorted(rows, sizes), progress, _MESSAGE)
    return dict(zip(sizes.tolist(), errors, strict=True))
