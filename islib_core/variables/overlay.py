"""An input brought to the target's scale, so that the two trends can be laid over each other."""

import numpy as np

from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import Floats, spread
from islib_core.numerics.dependence import pairwise_correlation

_SAMPLE_ROWS = 20_000


def on_target_scale(table: TagTable, target: str, shown: Input) -> tuple[Floats, bool]:
    """The input at its lag with the target's mean and spread, and whether it was turned over."""
    known = np.flatnonzero(~np.isnan(table.column(target)))
    pair = table.lagged([shown, Input(target)], known[spread(len(known), _SAMPLE_ROWS)])
    pair = pair[~np.isnan(pair).any(axis=1)]
    values = table.lagged([shown])[:, 0]
    if not len(pair):
        return values, False
    inverted = bool(pairwise_correlation(pair, pair)[0, 1] < 0)
    (level, target_level), (size, target_size) = pair.mean(axis=0), pair.std(axis=0)
    gain = (-1 if inverted else 1) * target_size / (size or 1)
    return target_level + gain * (values - level), inverted
