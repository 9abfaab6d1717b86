"""Synthetic rows: the uniform Monte Carlo points of the paper, and points near real faults."""

from math import ceil
from statistics import NormalDist

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.parallel import thread_map

SIGNIFICANCE = 0.05
# The paper's 2,500 rows a class, at a power of 0.9, detect an effect of about this size.
_SMALLEST_EFFECT = 0.092
_FEWEST_PER_CLASS = 500
_BATCH = 20_000
_CACHE_CELLS = 2**18
_FAULT_NEIGHBOURS = 5


def uniform_points(real: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Equation 1: points spread evenly between each input's lowest and highest real value."""
    return rng.uniform(real.min(axis=0), real.max(axis=0), (count, real.shape[1]))


def label_points(points: Floats, real: Floats, fault: Mask, neighbours: int = 1) -> Mask:
    """Whether at least half of each point's nearest real rows are faults.

    As in equation 2, each squared difference is divided by the input's maximum: here its largest
    magnitude, so that a tag that is never positive has a positive weight too.
    """
    largest = np.abs(real).max(axis=0)
    weight = 1 / np.sqrt(np.where(largest > 0, largest, 1))
    return fault[nearest(points * weight, real * weight, neighbours)].mean(axis=1) >= 0.5


def nearest(points: Floats, rows: Floats, count: int) -> Ints:
    """The positions of each point's `count` nearest rows, nearest first.

    One single-precision matrix product per cache-sized block ranks the rows, since
    |p − r|² = |p|² − 2 p·r + |r|². That is several times faster than a tree in ten dimensions.
    """
    count = min(count, len(rows))
    centre = rows.mean(axis=0)
    scale = np.abs(rows - centre).max() or 1.0
    rows = (rows - centre) / scale
    ranker = np.vstack([-2 * rows.T, (rows**2).sum(axis=1)]).astype(np.float32)
    asked = np.ones((len(points), len(ranker)), dtype=np.float32)
    asked[:, :-1] = (points - centre) / scale
    found = np.empty((len(points), count), dtype=np.intp)
    block = max(_CACHE_CELLS // len(rows), 32)

    def search(first: int) -> None:
        for start in range(first, min(first + 32 * block, len(points)), block):
            distances = asked[start : start + block] @ ranker
            for place in found[start : start + block].T:
                place[:] = distances.argmin(axis=1)
                distances[np.arange(len(place)), place] = np.inf

    list(thread_map(search, range(0, len(points), 32 * block)))
    return found


def monte_carlo(
    real: Floats, fault: Mask, per_class: int, most: int, neighbours: int, rng: np.random.Generator
) -> tuple[Floats, Mask]:
    """As many labelled uniform points of each class: `per_class`, or all that the rarer one has.

    Drawing stops once both classes have enough, which is the same as drawing all `most` points and
    resampling them.
    """
    faulty = normal = real[:0]
    for start in range(0, most, _BATCH):
        points = uniform_points(real, min(_BATCH, most - start), rng)
        labels = label_points(points, real, fault, neighbours)
        faulty = np.vstack([faulty, points[labels]])[:per_class]
        normal = np.vstack([normal, points[~labels]])[:per_class]
        if len(faulty) == len(normal) == per_class:
            break
    size = min(len(faulty), len(normal))
    return np.vstack([faulty[:size], normal[:size]]), np.arange(2 * size) < size


def near_real(faults: Floats, scaled: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Points on the lines from real faults to the faults that are nearest when `scaled`."""
    neighbours = nearest(scaled, scaled, _FAULT_NEIGHBOURS + 1)[:, 1:]
    first = np.arange(count) % len(faults)
    second = neighbours[first, rng.integers(neighbours.shape[1], size=count)]
    return faults[first] + rng.random((count, 1)) * (faults[second] - faults[first])


def smallest_effect(real: Floats, fault: Mask) -> float:
    """The least difference between the classes' means of an input, in standard deviations."""
    faulty, normal = real[fault], real[~fault]
    pooled = np.sqrt((faulty.var(axis=0) + normal.var(axis=0)) / 2)
    effects = np.abs(faulty.mean(axis=0) - normal.mean(axis=0)) / np.maximum(pooled, 1e-300)
    return float(np.clip(effects.min(), _SMALLEST_EFFECT, 10))


def rows_for_power(effect: float, power: float) -> int:
    """Rows per class with which a two-sided t-test finds `effect` with probability `power`."""
    critical, wanted = map(NormalDist().inv_cdf, (1 - SIGNIFICANCE / 2, power))
    return ceil(2 * ((critical + wanted) / effect) ** 2 + critical**2 / 4)


def rows_per_class(effect: float, power: float) -> int:
    """What the power analysis asks for, but never too few to fit the largest network."""
    return max(rows_for_power(effect, power), _FEWEST_PER_CLASS)
