"""Lasso from a covariance matrix. A penalty equals scikit-learn's `alpha`."""

import warnings

import numpy as np

from islib_core.numerics.arrays import Floats

_MOST_KNOTS = 400
_MOST_GUESSES = 12


def lasso_path(gram: Floats, cross: Floats, penalties: Floats) -> Floats:
    """Penalties × columns coefficients, exact because the path is linear between its knots."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path_gram

    with warnings.catch_warnings():
        # LARS warns as it passes over a column that others determine, which is the right outcome.
        warnings.simplefilter("ignore", ConvergenceWarning)
        knots, _, path = lars_path_gram(
            cross,
            gram,
            n_samples=1,
            alpha_min=penalties.min(),
            method="lasso",
            max_iter=_MOST_KNOTS,
        )
    return np.array([np.interp(-penalties, -knots, column) for column in path]).T


def lasso(gram: Floats, cross: Floats, penalty: float) -> Floats:
    """The coefficients for one penalty.

    With the right signs the fit is one linear solve, and under a light penalty those of least
    squares are nearly right. The path is followed only if correcting them does not settle.
    """
    weights = np.asarray(np.linalg.solve(gram, cross), dtype=float)
    signs = np.sign(weights)
    for _ in range(_MOST_GUESSES if penalty else 0):
        active = np.flatnonzero(signs)
        weights = np.zeros(len(cross))
        weights[active] = np.linalg.solve(
            gram[np.ix_(active, active)], cross[active] - penalty * signs[active]
        )
        pull = np.where(signs == 0, cross - gram @ weights, 0)
        if (flipped := weights * signs < 0).any():
            signs[flipped] = 0
        elif (np.abs(pull) > penalty).any():
            strongest = np.abs(pull).argmax()
            signs[strongest] = np.sign(pull[strongest])
        else:
            return weights
    return lasso_path(gram, cross, np.array([penalty]))[0] if penalty else weights
