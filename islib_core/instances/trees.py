"""A regression tree on binned tags, for growing hundreds of trees on the same rows.

Binning once replaces the sort that an exact tree makes at every node, and a whole level is split
in a few array operations. With no more distinct values than bins, the splits are the exact ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.instances.readings import Scaling, column_means, filled, read_rows, thin
from islib_core.numerics.arrays import Floats, Ints

BINS = 64
TREE_TAGS = 12
_SCREENING_CELLS = 2**21


def binned(values: Floats) -> Ints:
    """Rows × tags as tags × rows of bin numbers. A missing cell counts as its tag's mean."""
    values = filled(values, column_means(values))
    sample = thin(np.arange(len(values)), 4_096)
    codes = np.empty(values.shape[::-1], dtype=np.intp)
    for out, column in zip(codes, values.T, strict=True):
        out[:] = np.searchsorted(_edges(column[sample]), column)
    return codes


def _edges(values: Floats) -> Floats:
    """Bins halfway between equal counts and equal widths, so sparse tails are resolved too."""
    levels, counts = np.unique(values, return_counts=True)
    middles = (levels[:-1] + levels[1:]) / 2
    if len(levels) <= BINS:
        return middles
    gaps = np.minimum(np.diff(levels), (levels[-1] - levels[0]) / BINS)
    weight = np.cumsum(counts[:-1] / counts[:-1].sum() + gaps / gaps.sum())
    return middles[np.searchsorted(weight, np.arange(1, BINS) * 2 / BINS)]


@dataclass(frozen=True)
class Tree:
    """Per level, each node's tag and last bin on the left; then the mean of each leaf."""

    levels: list[tuple[Ints, Ints]]
    leaves: Floats

    @classmethod
    def grow(cls, codes: Ints, target: Floats, depth: int) -> "Tree":
        codes = np.ascontiguousarray(codes)
        width = len(codes) * BINS
        cells = codes + np.arange(0, width, BINS)[:, None]
        keys = np.empty_like(cells)
        mean = target.mean()
        weights = np.tile(target - mean, len(codes))
        node = np.zeros(len(target), dtype=np.intp)
        levels = []
        for level in range(depth):
            flat = np.add(cells, node * width, out=keys).ravel()
            shape = (2**level, len(codes), BINS)
            counts = np.bincount(flat, minlength=width << level).reshape(shape)
            sums = np.bincount(flat, weights, minlength=width << level).reshape(shape)
            levels.append(_best_splits(counts.cumsum(axis=2), sums.cumsum(axis=2)))
            node = _descend(codes, node, *levels[-1])
        sizes = np.maximum(np.bincount(node, minlength=2**depth), 1)
        return cls(levels, mean + np.bincount(node, target - mean, 2**depth) / sizes)

    def predict(self, codes: Ints) -> Floats:
        codes = np.ascontiguousarray(codes)
        node = np.zeros(codes.shape[1], dtype=np.intp)
        for tag, last_left in self.levels:
            node = _descend(codes, node, tag, last_left)
        return self.leaves[node]


def _descend(codes: Ints, node: Ints, tag: Ints, last_left: Ints) -> Ints:
    rows = len(node)
    own = codes.take((tag * rows).take(node) + np.arange(rows))
    return 2 * node + (own > last_left.take(node))


def _gains(counts: Ints, sums: Floats) -> Floats:
    """From running totals by bin: the squared error that a split after each bin removes."""
    rows, total = counts[:, :1, -1:], sums[:, :1, -1:]
    pairs = counts * (rows - counts)
    return np.square(sums * rows - total * counts) / np.where(pairs, pairs * rows, np.inf)


def _best_splits(counts: Ints, sums: Floats) -> tuple[Ints, Ints]:
    nodes = np.arange(len(counts))
    gains = _gains(counts, sums).reshape(len(nodes), -1)
    best = gains.argmax(axis=1)
    tag, last_left = np.divmod(best, BINS)
    running = counts[nodes, tag]
    # Empty bins between the two sides are shared out, as an exact tree splits halfway.
    empty = np.count_nonzero(running == running[nodes, last_left, None], axis=1) - 1
    return tag, np.where(gains[nodes, best] > 0, last_left + empty // 2, BINS)


def telling_tags(
    table: TagTable, tags: Sequence[str], target: str, most: int, rows: Ints | None = None
) -> list[str]:
    """At most `most` tags, each in turn the one that best explains what the others have not.

    A tag explains by its own value and by its square, so a U-shaped effect is found too.
    """
    if len(tags) <= most:
        return list(tags)
    rows = read_rows(table, target) if rows is None else rows
    rows = thin(rows, min(4_096, max(_SCREENING_CELLS // len(tags), 1_024)))
    scores = filled(Scaling.of(table, [*tags, target], rows).scores(table, rows))
    terms = np.hstack([scores[:, :-1], np.square(scores[:, :-1].clip(-3, 3))])
    terms -= terms.mean(axis=0)
    left = np.einsum("ij,ij->j", terms, terms)
    floor, link = 1e-4 * left + 1e-12, scores[:, -1] @ terms
    chosen: list[int] = []
    basis = np.empty((0, terms.shape[1]))
    free = np.ones(terms.shape[1], dtype=bool)
    while len(set(chosen)) < most:
        best = int(np.where(free, link**2 / (left + floor), -1).argmax())
        norm = np.sqrt(left[best] + floor[best])
        overlap = (terms[:, best] @ terms - basis[:, best] @ basis) / norm
        link, left = link - overlap * link[best] / norm, np.maximum(left - overlap**2, 0)
        basis, free[best] = np.vstack([basis, overlap]), False
        chosen.append(best % len(tags))
    return [tags[place] for place in sorted(set(chosen))]
