"""Fitting the RBF network: K-Means centres, P-nearest widths, and a softmax output."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from islib_core.numerics.arrays import Floats
from islib_core.rare_faults.network import Network, activations, squared_distances

_CLUSTERED_ROWS = 1_500
_THREADS = ThreadpoolController()


class RbfClassifier(ClassifierMixin, BaseEstimator):
    """A two-class radial basis function network on scaled inputs.

    A neuron's width is `overlap` times the root mean square distance to its `nearest` neighbours.
    The output weights minimise cross-entropy by Newton's method: the problem is convex, so the
    paper's many restarts of backpropagation would all end here.
    """

    def __init__(
        self,
        centres: int = 30,
        nearest: int = 2,
        overlap: float = 2.0,
        penalty: float = 0.05,
        random_state: int = 0,
    ) -> None:
        self.centres = centres
        self.nearest = nearest
        self.overlap = overlap
        self.penalty = penalty
        self.random_state = random_state

    # On fits this small, BLAS and OpenMP threads only wait for each other.
    @_THREADS.wrap(limits=1)
    def fit(self, X: Floats, y: Any, sample_weight: Floats | None = None) -> Self:
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        centres = self._centres(X, weights)
        gaps = np.sort(squared_distances(centres, centres), axis=1)[:, 1 : self.nearest + 1]
        widths = self.overlap * np.sqrt(gaps.sum(axis=1) / max(gaps.shape[1], 1))
        widths[widths < 1e-6] = 1.0
        output = LogisticRegression(C=1 / self.penalty, solver="newton-cholesky", tol=1e-4)
        output.fit(activations(X, centres, widths), y, sample_weight=weights)
        self.classes_ = output.classes_
        self.network_ = Network(centres, widths, output.coef_[0], float(output.intercept_[0]))
        return self

    def predict_proba(self, X: Floats) -> Floats:
        second = self.network_.probability(X)
        return np.column_stack([1 - second, second])

    def predict(self, X: Floats) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _centres(self, X: Floats, weights: Floats) -> Floats:
        """Cluster a draw of the rows by their weights, so that a rare class gets its share."""
        rng = np.random.default_rng(self.random_state)
        drawn = X[rng.choice(len(X), _CLUSTERED_ROWS, p=weights / weights.sum())]
        rows, counts = np.unique(drawn, axis=0, return_counts=True)
        if len(rows) <= self.centres:
            return rows
        means = KMeans(
            self.centres, init="random", max_iter=10, n_init=1, random_state=self.random_state
        )
        return means.fit(rows, sample_weight=counts).cluster_centers_
