"""Looking back along a segment. `history` counts the rows of its segment before each row."""

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Mask


def earlier(values: Floats, history: Ints, lag: int) -> Floats:
    """Each row as it was `lag` rows before, and zero where that is before its segment."""
    shifted = np.empty_like(values)
    shifted[lag:] = values[: max(len(values) - lag, 0)]
    shifted[history < lag] = 0
    return shifted


def count_recent(flags: Mask, history: Ints, window: int) -> Ints:
    """How many of the last `window` rows of its segment are flagged, each row included."""
    if window == 1:
        return flags.astype(np.intp)
    total = np.concatenate([[0], np.cumsum(flags)])
    return total[1:] - total[np.arange(len(flags)) - np.minimum(history, window - 1)]
