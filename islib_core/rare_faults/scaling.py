"""From plant units to the space in which the network measures distance."""

from dataclasses import dataclass

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.moments import Moments

MOST_INPUTS = 60
_TAIL = 0.005


@dataclass(frozen=True)
class Scaling:
    """Fills blanks, clips to the range that was seen, and weighs each input by what it tells.

    Clipping keeps a fault that is worse than any seen within reach of the neurons that know it.
    """

    fill: Floats
    low: Floats
    high: Floats
    weight: Floats

    @classmethod
    def learn(cls, values: Floats, fault: Mask) -> "Scaling":
        fill = _medians(values)
        values = np.where(np.isnan(values), fill, values)
        classes = (values[fault], values[~fault])
        ends = np.vstack([np.quantile(rows, [_TAIL, 1 - _TAIL], axis=0) for rows in classes])
        low, high = ends.min(axis=0), ends.max(axis=0)
        # The spread of the two classes in equal parts, however rare the faults are.
        faulty, normal = (rows.clip(low, high) for rows in classes)
        between = (faulty.mean(axis=0) - normal.mean(axis=0)) ** 2 / 4
        spread = np.sqrt((faulty.var(axis=0) + normal.var(axis=0)) / 2 + between)
        weight = separation(values, fault) / np.where(high > low, spread, np.inf)
        return cls(fill, low, high, weight)

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.fill, values)

    def apply(self, values: Floats) -> Floats:
        return (self.filled(values).clip(self.low, self.high) - self.fill) * self.weight


def separation(values: Floats, fault: Mask) -> Floats:
    """How differently each column is distributed in the two classes, from 0 to 1.

    It is the root of the triangular discrimination over seven bins, and so sees a change of spread
    as well as one of level.
    """
    faulty, normal = values[fault], values[~fault]
    edges = np.vstack(
        [np.quantile(faulty, [0.2, 0.4, 0.6, 0.8], axis=0), np.quantile(normal, [0.1, 0.9], axis=0)]
    )
    edges.sort(axis=0)
    first, second = (
        np.diff([(rows <= edge).mean(axis=0) for edge in edges], axis=0, prepend=0, append=1)
        for rows in (faulty, normal)
    )
    # Never quite 0, so that columns that tell nothing on their own still span a space.
    return np.sqrt(((first - second) ** 2 / (first + second + 1e-12)).sum(axis=0) / 2 + 1e-4)


def screen(values: Floats, fault: Mask, correlation_limit: float | None) -> Ints:
    """The most telling columns, in their order, without any that repeats a more telling one."""
    if values.shape[1] <= MOST_INPUTS and correlation_limit is None:
        return np.arange(values.shape[1])
    values = np.where(np.isnan(values), _medians(values), values)
    ranked = np.argsort(-separation(values, fault), kind="stable")[:MOST_INPUTS]
    if correlation_limit is None:
        return np.sort(ranked)
    close = np.abs(Moments.of(values[:, ranked]).correlation) > correlation_limit
    kept: list[int] = []
    for place in range(len(ranked)):
        if not close[place, kept].any():
            kept.append(place)
    return np.sort(ranked[kept])


def _medians(values: Floats) -> Floats:
    empty = np.isnan(values).all(axis=0)
    return np.nanmedian(np.where(empty, 0.0, values), axis=0)
