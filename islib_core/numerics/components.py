"""Principal components of a covariance or correlation matrix."""

import numpy as np

from islib_core.numerics.arrays import Floats


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """Variances, largest first, and their directions as columns."""
    variances, axes = np.linalg.eigh(covariance)
    return np.maximum(variances[::-1], 0.0), axes[:, ::-1]


def components_for(variances: Floats, share: float) -> int:
    """The fewest leading components that explain more than `share` of the variance."""
    explained = np.cumsum(variances)
    count = np.searchsorted(explained, share * explained[-1], side="right") + 1
    return int(min(count, len(variances)))
