"""A trained radial basis function network: all that scoring needs."""

from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats


@dataclass(frozen=True)
class Network:
    """Gaussian neurons and a softmax over two classes, which is a logistic of their difference."""

    centres: Floats
    widths: Floats
    weights: Floats
    bias: float

    def probability(self, scaled: Floats) -> Floats:
        """The chance of a fault for each row."""
        odds = activations(scaled, self.centres, self.widths) @ self.weights + self.bias
        return 1 / (1 + np.exp(-odds.clip(-500, 500)))


def activations(scaled: Floats, centres: Floats, widths: Floats) -> Floats:
    """Equation 3 of the paper: exp(−|s − c|² / σ²), rows × neurons."""
    exponents = squared_distances(scaled, centres)
    exponents /= -(widths**2)
    return np.exp(exponents, out=exponents)


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    distances = rows @ (-2 * centres.T)
    distances += (centres**2).sum(axis=1)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    return np.maximum(distances, 0, out=distances)
