"""Standing in for missing cells with what the other cells of their row imply.

For Gaussian columns with precision matrix P, the missing cells m of a row have the mean
−P_mm⁻¹ P_mo x_o and the covariance P_mm⁻¹.
"""

import numpy as np

from islib_core.numerics.arrays import Floats, Mask

# Up to so many missing cells in a row, solving each row beats grouping rows by pattern.
_FEW = 12
_PASSES = 3


def fill(values: Floats, missing: Mask, precision: Floats) -> None:
    """Put its conditional mean in each missing cell of centred `values`."""
    values[missing] = 0
    rows, columns = np.flatnonzero(missing.any(axis=1)), np.flatnonzero(missing.any(axis=0))
    cells = np.ix_(rows, columns)
    pull = values[rows] @ precision[:, columns]
    values[cells] -= _solve(precision[np.ix_(columns, columns)], missing[cells], pull)


def fill_variance(weights: Floats, missing: Mask, precision: Floats) -> Floats:
    """For each row, the variance that filling leaves in `values @ weights`."""
    return _solve(precision, missing, np.broadcast_to(weights, missing.shape)) @ weights


def learn_precision(scores: Floats) -> Floats:
    """The precision matrix of z-scores, whose missing cells are filled and refilled on the way."""
    rows, width = scores.shape
    missing = np.isnan(scores)
    values = np.where(missing, 0, scores)
    loading = (1e-3 + 0.1 * width / rows) * np.eye(width)

    def estimate() -> Floats:
        covariance = values.T @ values / rows
        # Filled cells vary less than real ones; the variance they lack is each column's own.
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 1))
        return np.linalg.inv(covariance + loading)

    for _ in range(_PASSES if missing.any() else 0):
        fill(values, missing, estimate())
    return estimate()


def _solve(precision: Floats, missing: Mask, right: Floats) -> Floats:
    """P_mm⁻¹ right_m for each row, and 0 in the cells that are not missing."""
    solution = np.zeros(missing.shape)
    counts = missing.sum(axis=1)
    for count in np.unique(counts[(counts > 0) & (counts <= _FEW)]):
        rows = np.flatnonzero(counts == count)[:, None]
        columns = np.nonzero(missing[rows[:, 0]])[1].reshape(-1, count)
        systems = precision[columns[:, :, None], columns[:, None, :]]
        solution[rows, columns] = np.linalg.solve(systems, right[rows, columns, None])[..., 0]
    patterns: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(counts > _FEW).tolist():
        patterns.setdefault(missing[row].tobytes(), []).append(row)
    for alike in patterns.values():
        gone = np.flatnonzero(missing[alike[0]])
        cells = np.ix_(np.array(alike), gone)
        solution[cells] = np.linalg.solve(precision[np.ix_(gone, gone)], right[cells].T).T
    return solution
