"""PCA fitted to, and scored on, the moments of rows, which are then never read again."""

from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.moments import Moments


@dataclass(frozen=True)
class Pca:
    """`axes` holds the kept components of the rows once centred on `mean` and over `scale`."""

    mean: Floats
    scale: Floats
    axes: Floats

    @classmethod
    def fit(cls, rows: Moments, keep: float, scale: Floats | None = None) -> "Pca":
        """`keep` is a share of the variance, or a whole number of components.

        At least one direction is always left out: with none, every error would be zero.
        """
        scale = np.ones(len(rows.mean)) if scale is None else scale
        variances, axes = principal_axes(rows.covariance / np.outer(scale, scale))
        count = components_for(variances, keep) if keep < 1 else int(keep)
        rank = np.count_nonzero(variances > 1e-12 * max(variances[0], 1e-12))
        return cls(rows.mean, scale, axes[:, : min(count, rank, len(variances) - 1)])

    def error(self, rows: Moments) -> float:
        """The mean squared reconstruction error per cell, in scaled units."""
        products = rows.about(self.mean) / np.outer(self.scale, self.scale)
        residual = np.trace(products) - np.vdot(products @ self.axes, self.axes)
        return max(float(residual), 0.0) / (max(rows.count, 1) * len(self.mean))
