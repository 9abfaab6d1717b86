"""Placing the limit that a statistic may cross in a chosen share of healthy rows."""

import numpy as np

from islib_core.numerics.arrays import Floats

_TAIL_POINTS = 10


def held_out_limit(statistic: Floats, rate: float) -> float:
    """The quantile for `rate`, raised by its standard error so that few rows err towards quiet.

    A rate too small to be seen among the rows is reached along an exponential tail.
    """
    count = len(statistic)
    rate /= 1 + 1 / np.sqrt(rate * count)
    if rate * count >= 1:
        return percentile_limit(statistic, rate)
    tail = np.sort(statistic)[-min(_TAIL_POINTS, count // 2) - 1 :]
    excess = np.mean(tail[1:] - tail[0])
    return float(tail[-1] - excess * np.log(rate * count))


def percentile_limit(statistic: Floats, rate: float) -> float:
    return float(np.quantile(statistic, 1 - rate))


def chi_squared_limit(statistic: Floats, rate: float) -> float:
    """The quantile of the scaled chi-squared distribution with the same mean and variance."""
    from scipy.special import chdtri

    mean, variance = statistic.mean(), statistic.var()
    if not variance:
        return float(mean)
    return float(variance / (2 * mean) * chdtri(2 * mean**2 / variance, rate))


LIMITS = {
    "held-out": held_out_limit,
    "training": percentile_limit,
    "chi-squared": chi_squared_limit,
}
