"""Moments of columns and their lags, without ever holding the rows × lags matrix."""

from collections.abc import Callable

import numpy as np

from islib_core.numerics.arrays import Floats, Ints, Rows, chunks, spread
from islib_core.numerics.moments import Moments
from islib_core.progress import SILENT, Progress

_ROUNDING = 1e-13

Reader = Callable[[Rows], Floats]
"""Returns a new rows × columns array."""


def lagged_moments(read: Reader, rows: Ints, depth: int, progress: Progress = SILENT) -> Moments:
    """The moments over `rows` of every column at lags 0 to `depth`, ordered by lag, then column.

    `rows` must be sorted, and they and the `depth` rows before each must have no missing cell.
    Only the products with lag 0 take a pass over the data. Lagging both factors once more slides
    each run of rows back by one, which changes the sum only at the run's two ends.
    """
    centre = read(rows[spread(len(rows), 256)]).mean(axis=0)
    width, lags = len(centre), depth + 1

    def centred(positions: Rows) -> Floats:
        values = read(positions)
        values -= centre
        return values

    products = np.zeros((lags, width, lags, width))
    sums = np.zeros((lags, width))
    for part in progress.track(chunks(len(rows), width)):
        values, wanted = _windows(centred, rows[part], depth)
        now = values[depth:] if wanted.all() else values[depth:] * wanted[:, None]
        sums[0] += now.sum(axis=0)
        for lag in range(lags):
            products[0, :, lag] += now.T @ values[depth - lag : len(values) - lag]

    if depth:
        breaks = np.flatnonzero(np.diff(rows) > 1)
        entering, leaving = rows[np.r_[0, breaks + 1]] - 1, rows[np.r_[breaks, -1]]
        for sign, ends in ((1, entering), (-1, leaving)):
            for part in chunks(len(ends), width * depth):
                progress.update(1)
                edge = np.hstack([centred(ends[part] - lag) for lag in range(depth)])
                products[1:, :, 1:] += (sign * edge.T @ edge).reshape(depth, width, depth, width)
                sums[1:] += sign * edge.sum(axis=0).reshape(depth, width)
    for lag in range(1, lags):
        products[lag, :, 0] = products[0, :, lag].T
        products[lag, :, 1:] += products[lag - 1, :, :-1]

    shift = sums.cumsum(axis=0).ravel() / len(rows)
    scatter = products.reshape(lags * width, -1)
    largest = np.tile(scatter.diagonal().reshape(lags, width).max(axis=0), lags)
    scatter -= np.outer(shift, shift * len(rows))
    # A column that is constant at one lag keeps the rounding error of the sums at the others.
    constant = scatter.diagonal() <= _ROUNDING * largest
    scatter[constant] = scatter[:, constant] = 0
    first = read(rows[0] - np.arange(lags)).ravel()
    return Moments(len(rows), np.where(constant, first, np.tile(centre, lags) + shift), scatter)


def _windows(read: Reader, rows: Ints, depth: int) -> tuple[Floats, np.ndarray]:
    """The rows with their past, and for all but the first `depth` whether each is among `rows`."""
    if rows[-1] - rows[0] + 1 == len(rows):
        return read(slice(rows[0] - depth, rows[-1] + 1)), np.ones(len(rows), dtype=bool)
    lengths = np.minimum(np.diff(rows, prepend=rows[0] - depth - 1), depth + 1)
    places = lengths.cumsum() - 1
    wanted = np.zeros(places[-1] + 1, dtype=bool)
    wanted[places] = True
    return read(np.arange(len(wanted)) + np.repeat(rows - places, lengths)), wanted[depth:]
