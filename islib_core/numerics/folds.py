"""Folds for rows in time order. Neighbouring rows are alike, so a fold is never shuffled."""

from itertools import pairwise

import numpy as np


def blocks(rows: int, count: int) -> list[slice]:
    """Cut rows into `count` contiguous blocks of nearly equal size, none of them empty."""
    edges = np.linspace(0, rows, min(count, rows) + 1).round().astype(int).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]


def forward_folds(rows: int, count: int) -> list[tuple[slice, slice]]:
    """(training, validation) pairs in which validation always follows training."""
    return [(slice(0, block.start), block) for block in blocks(rows, count + 1)[1:]]
