"""Whether two models differ by more than noise, on rows that are not independent."""

import numpy as np

from islib_core.numerics.arrays import Floats

CONFIDENCE = 0.95
_FEWEST_BLOCKS = 4
_BLOCK_SPANS = 4


def margin(differences: Floats) -> float:
    """Half the width of a 95% interval for the mean of row-by-row differences, in time order.

    The variance is that of a circular block bootstrap, which has a closed form, so nothing is
    drawn. A block is several times as long as the series remembers, and the fewer blocks there
    are, the heavier the tails of the t distribution that is used.
    """
    from scipy.special import stdtrit

    rows = len(differences)
    if rows < _FEWEST_BLOCKS:
        return np.inf
    centred = differences - differences.mean()
    if not centred.any():
        return 0.0
    length = min(round(_BLOCK_SPANS * correlation_span(centred)), rows // _FEWEST_BLOCKS)
    totals = np.cumsum(np.concatenate([[0.0], centred, centred[: length - 1]]))
    block_means = (totals[length:] - totals[:-length]) / length
    freedom = rows / length - 1
    error = np.sqrt(np.mean(block_means**2) / freedom)
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * error)


def correlation_span(centred: Floats) -> float:
    """How many rows carry as much information as one independent row.

    Autocorrelations are summed in pairs, up to the first pair that is not positive.
    """
    rows = len(centred)
    size = 1 << (2 * rows).bit_length()
    covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, size)) ** 2)[: rows - rows % 2]
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    leading = pairs[np.logical_and.accumulate(pairs > 0)]
    return max(float(2 * leading.sum() - 1), 1.0)
