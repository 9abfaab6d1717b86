"""Measures of how columns depend on each other, beyond a correlation of complete rows."""

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Mask

_NULL_SHIFTS = (0.19, 0.41, 0.62, 0.83)


def z_scores(values: Floats) -> Floats:
    """Columns with mean 0 and variance 1. A missing cell, or a constant column, is 0."""
    present = ~np.isnan(values)
    count = np.maximum(present.sum(axis=0), 1)
    # Subtracting a reading first leaves a constant column exactly 0.
    centred = np.where(present, values - np.fmax.reduce(values, axis=0), 0.0)
    centred -= present * (centred.sum(axis=0) / count)
    spread = np.sqrt(np.einsum("i...,i...->...", centred, centred) / count)
    centred /= np.where(spread > 0, spread, 1.0)
    return centred


def pairwise_correlation(left: Floats, right: Floats, least: int = 10) -> Floats:
    """Left × right correlations, each over the rows where both have a reading, if `least` do."""
    x, y = z_scores(left), z_scores(right)
    has_x, has_y = ~np.isnan(left), ~np.isnan(right)
    if has_x.all() and has_y.all():
        return x.T @ y / len(x)
    in_x, in_y = has_x.T.astype(float), has_y.astype(float)
    count = np.maximum(in_x @ in_y, 1)
    sum_x, sum_y = x.T @ in_y, in_x @ y
    spreads = ((x * x).T @ in_y - sum_x**2 / count) * (in_x @ (y * y) - sum_y**2 / count)
    known = (count >= least) & (spreads > 1e-9 * count**2)
    return known * (x.T @ y - sum_x * sum_y / count) / np.sqrt(np.where(known, spreads, 1.0))


def ranks(values: Floats) -> Floats:
    """Ranks between 0 and 1. Equal values share their mean rank, and missing ones stay missing."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered = values[order]
    edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    result = np.full(len(values), np.nan)
    result[order] = np.repeat(edges[:-1] + edges[1:], np.diff(edges)) / (2 * max(len(order), 1))
    return result


class MutualInformation:
    """Information about one target, in nats, from bins that hold equally many rows.

    Two unrelated drifting signals share information by chance, and so do few rows in many bins.
    The same is true of the target rotated in time, so what that scores is taken off.
    """

    def __init__(self, target: Floats) -> None:
        self._bins = int(np.clip(len(target) ** (1 / 3), 3, 24))
        codes = self._codes(target) * self._bins
        self._targets = [np.roll(codes, int(share * len(codes))) for share in (0, *_NULL_SHIFTS)]

    def __call__(self, values: Floats) -> float:
        codes = self._codes(values)
        counts = [np.bincount(codes + each, minlength=self._bins**2) for each in self._targets]
        shares = np.array(counts) / len(codes)
        # Rotation leaves both marginal entropies as they were, so only the joint one differs.
        entropy = -np.sum(shares * np.log(np.maximum(shares, 1e-300)), axis=1)
        return max(float(np.median(entropy[1:]) - entropy[0]), 0.0)

    def _codes(self, values: Floats) -> Ints:
        return (ranks(values) * self._bins).astype(np.intp)


def bends(values: Floats, knots: int = 4) -> Floats:
    """Each column followed by `knots` hinges of it: a linear fit to these can follow a curve."""
    at = np.quantile(values, np.linspace(0, 1, knots + 2)[1:-1], axis=0).T
    hinges = np.maximum(values[:, :, None] - at, 0)
    return np.concatenate([values[:, :, None], hinges], axis=2).reshape(len(values), -1)


def residuals(values: Floats, explaining: Floats) -> Floats:
    """What a linear fit to `explaining` leaves of `values`."""
    design = np.column_stack([np.ones(len(values)), explaining])
    return values - design @ np.linalg.lstsq(design, values)[0]


class NeighbourInformation:
    """The nearest-neighbour estimate of the information about `target`, given `conditions`.

    It is the estimate of tigramite's `CMIknn`, on ranks. All distances are held as small integers,
    so that trying another source, or a shuffle of one, repeats only the part that changes.
    """

    def __init__(self, target: Floats, conditions: Floats, share: float = 0.1) -> None:
        from scipy.special import digamma

        self._neighbours = max(int(share * len(target)), 1)
        self._digamma = digamma(np.maximum(np.arange(len(target) + 1), 1))
        self._given = np.zeros((len(target), len(target)), dtype=np.int16)
        for column in conditions.T:
            np.maximum(self._given, _rank_distances(column), out=self._given)
        self._with_target = np.maximum(self._given, _rank_distances(target))

    def __call__(self, source: Floats) -> float:
        apart = _rank_distances(source)
        joint = np.maximum(apart, self._with_target)
        joint.partition(self._neighbours, axis=1)
        radius = joint[:, [self._neighbours]]
        given = self._given < radius
        terms = (
            self._mean_digamma(given)
            - self._mean_digamma(given & (apart < radius))
            - self._mean_digamma(self._with_target < radius)
        )
        return float(self._digamma[self._neighbours] + terms)

    def _mean_digamma(self, near: Mask) -> float:
        return self._digamma[np.bitwise_count(np.packbits(near, axis=1)).sum(axis=1)].mean()


def _rank_distances(values: Floats) -> np.ndarray:
    # Ties broken by position would make two stepwise signals look alike.
    order = np.lexsort((np.random.default_rng(np.argsort(values)[:4]).random(len(values)), values))
    places = order.argsort().astype(np.int16)
    apart = places[:, None] - places
    return np.abs(apart, out=apart)
