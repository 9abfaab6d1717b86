"""Choosing the few thousand points of a long trend that draw the same picture."""

import numpy as np

from islib_core.numerics.arrays import Floats, Ints


def extremes(values: Floats, points: int) -> Ints:
    """Positions of the lowest and highest value in each of `points / 2` stretches, in order.

    No spike is lost. A stretch with no readings gives one of its missing cells, so it draws a gap.
    """
    if len(values) <= points:
        return np.arange(len(values))
    size = -(-2 * len(values) // points)
    starts = np.arange(0, len(values), size)
    stretches = np.full((len(starts), size), np.nan)
    stretches.flat[: len(values)] = values
    missing = np.isnan(stretches)
    stretches[missing] = np.inf
    lowest = starts + stretches.argmin(axis=1)
    stretches[missing] = -np.inf
    highest = starts + stretches.argmax(axis=1)
    return np.unique(np.concatenate([[0, len(values) - 1], lowest, highest]))
