"""A regression tree on binned tags, for growing hundreds of trees on the same rows.

Binning once replaces the sort that an exact tree makes at every node, and a whole level is split
in a few array operations. With no more distinct values than bins, the splits are the exact ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from islib_core.data.table import TagTable
from islib_core.instances.readings import (
    Scaling,
    column_means,
    filled,
    read_rows,
    steady_pick,
    thin,
)
from islib_core.numerics.arrays import Floats, Ints

TREE_TAGS = 16
_ALL_LEFT = 2**16
_SCREENING_CELLS = 2**21


def binned(values: Floats) -> Ints:
    """Rows × tags as tags × rows of bin numbers. A missing cell counts as its tag's mean."""
    values = filled(values, column_means(values))
    sample = thin(np.arange(len(values)), 8_192)
    # Scanning the bins of every node costs more than counting the rows, where these are few.
    bins = 128 if len(values) > 10_000 else 64
    codes = np.empty(values.shape[::-1], dtype=np.intp)
    for out, column in zip(codes, values.T, strict=True):
        out[:] = np.searchsorted(_edges(column[sample], bins), column)
    return codes


def _edges(values: Floats, bins: int) -> Floats:
    """Bins halfway between equal counts and equal widths, so sparse tails are resolved too."""
    levels, counts = np.unique(values, return_counts=True)
    middles = (levels[:-1] + levels[1:]) / 2
    if len(levels) <= bins:
        return middles
    gaps = np.minimum(np.diff(levels), (levels[-1] - levels[0]) / bins)
    weight = np.cumsum(counts[:-1] / counts[:-1].sum() + gaps / gaps.sum())
    return middles[np.searchsorted(weight, np.arange(1, bins) * 2 / bins)]


class _Level(NamedTuple):
    """Each node's split tag and last bin on the left, and where its children are in the next."""

    tag: Ints
    last_left: Ints
    children: Ints


@dataclass(frozen=True)
class Tree:
    levels: list[_Level]
    leaves: Floats

    @classmethod
    def grow(cls, codes: Ints, target: Floats, depth: int) -> "Tree":
        bins = int(codes.max()) + 1
        width = len(codes) * bins
        cells = codes + np.arange(0, width, bins)[:, None]
        keys = np.empty_like(cells)
        mean = target.mean()
        weights = np.tile(target - mean, len(codes))
        node, nodes = np.zeros(len(target), dtype=np.intp), 1
        levels = []
        for _ in range(depth):
            flat = np.add(cells, node * width, out=keys).ravel()
            counts = np.bincount(flat, minlength=nodes * width).reshape(nodes, -1, bins)
            sums = np.bincount(flat, weights, nodes * width).reshape(nodes, -1, bins)
            level, nodes = _best_splits(counts.cumsum(axis=2), sums.cumsum(axis=2))
            levels.append(level)
            node = _descend(codes, node, level)
        return cls(levels, mean + np.bincount(node, target - mean) / np.bincount(node))

    def predict(self, codes: Ints) -> Floats:
        node = np.zeros(codes.shape[1], dtype=np.intp)
        for level in self.levels:
            node = _descend(codes, node, level)
        return self.leaves[node]


def _descend(codes: Ints, node: Ints, level: _Level) -> Ints:
    rows = len(node)
    own = codes.take((level.tag * rows).take(node) + np.arange(rows))
    return level.children.take(node) + (own > level.last_left.take(node))


def _best_splits(counts: Ints, sums: Floats) -> tuple[_Level, int]:
    """From running totals by node, tag and bin: the best splits, and how many nodes follow."""
    rows, total = counts[:, :1, -1:], sums[:, :1, -1:].copy()
    left = counts.astype(float)
    sums -= left * (total / rows)
    left *= rows - left
    gains = np.divide(np.square(sums, out=sums), np.maximum(left, 1, out=left), out=sums)
    nodes, bins = np.arange(len(counts)), counts.shape[2]
    tag, last_left = np.divmod(gains.reshape(len(nodes), -1).argmax(axis=1), bins)
    running, rows = counts[nodes, tag], rows.ravel()
    on_left = running[nodes, last_left]
    splits = (gains[nodes, tag, last_left] > 0) & (on_left > 0) & (on_left < rows)
    # Empty bins between the two sides are shared out, as an exact tree splits halfway.
    last_left += (np.count_nonzero(running == on_left[:, None], axis=1) - 1) // 2
    level = _Level(tag, np.where(splits, last_left, _ALL_LEFT), nodes + splits.cumsum() - splits)
    return level, len(nodes) + int(splits.sum())


def telling_tags(table: TagTable, tags: Sequence[str], target: str, most: int) -> list[str]:
    """At most `most` tags, each in turn the one that best explains what the others have not.

    A tag explains by its own value and by its square, so a U-shaped effect is found too.
    """
    if len(tags) <= most:
        return list(tags)
    wanted = min(4_096, max(_SCREENING_CELLS // len(tags), 1_024))
    rows = steady_pick(table, read_rows(table, target), wanted)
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
