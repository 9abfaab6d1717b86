"""K-Means for every K in one sweep, on rows that may have missing cells.

Each K starts from the centres of the one before, so the elbow curve never rises and a sweep costs
little more than one clustering. Distances use the cells that a row has: filling the others would
make a region out of every sensor outage.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats, Ints

_CANDIDATES = 12
_ITERATIONS = 30
_SETTLED = 3e-4


class Points:
    """Rows of z-scores, ready for repeated distance calculations."""

    def __init__(self, scores: Floats) -> None:
        self.values = scores.astype(np.float32)
        missing = np.isnan(self.values)
        self.present = (~missing).astype(np.float32) if missing.any() else None
        self.values[missing] = 0
        self.norms = np.einsum("ij,ij->i", self.values, self.values)

    def distances(self, centres: Floats) -> Floats:
        """Squared distances, centres × rows."""
        points = centres.astype(np.float32)
        squares = np.square(points)
        own = squares.sum(axis=1)[:, None] if self.present is None else squares @ self.present.T
        distances = -2 * points @ self.values.T
        distances += own
        distances += self.norms
        return np.abs(distances, out=distances)

    def nearest(self, centres: Floats) -> Ints:
        return self.distances(centres).argmin(axis=0)

    def means(self, labels: Ints, previous: Floats) -> Floats:
        """Each cluster's mean, or its previous centre where it has no readings."""
        members = (labels == np.arange(len(previous))[:, None]).astype(np.float32)
        counts = members.sum(axis=1)[:, None] if self.present is None else members @ self.present
        return np.where(counts > 0, members @ self.values / np.maximum(counts, 1), previous)


@dataclass(frozen=True)
class Clustering:
    """Centres, and the summed squared distance of the rows to them."""

    centres: Floats
    loss: float


def sweep(points: Points, most: int) -> Iterator[Clustering]:
    """Clusterings with 1 to `most` centres, or fewer if the rows have nothing left to split."""
    rng = np.random.default_rng(0)
    found, distances = _settle(points, np.zeros((1, points.values.shape[1])))
    floor = 1e-5 * found.loss
    yield found
    while len(found.centres) < most and found.loss > floor:
        found, distances = _settle(points, _with_one_more(points, found.centres, distances, rng))
        yield found


def _with_one_more(
    points: Points, centres: Floats, distances: Floats, rng: np.random.Generator
) -> Floats:
    """Add the best of a few far rows, each first moved to the middle of the rows it would win."""
    drawn = np.searchsorted(np.cumsum(distances), rng.random(_CANDIDATES) * distances.sum())
    drawn = drawn.clip(max=len(distances) - 1)
    candidates = points.values[drawn].astype(float)
    for _ in range(2):
        won = (points.distances(candidates) < distances).astype(np.float32)
        candidates = won @ points.values / np.maximum(won.sum(axis=1), 1)[:, None]
    losses = np.minimum(points.distances(candidates), distances).sum(axis=1)
    return np.vstack([centres, candidates[losses.argmin()]])


def _settle(points: Points, centres: Floats) -> tuple[Clustering, Floats]:
    """Lloyd's iterations. Also returns each row's squared distance to its centre."""
    before = np.inf
    for remaining in reversed(range(_ITERATIONS)):
        distances = points.distances(centres)
        nearest = distances.min(axis=0).astype(float)
        loss = float(nearest.sum())
        if not remaining or before - loss <= _SETTLED * loss:
            break
        before, centres = loss, points.means(distances.argmin(axis=0), centres)
    return Clustering(centres, loss), nearest
