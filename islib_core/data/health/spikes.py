"""Readings that leap away from their neighbours and come straight back."""

import numpy as np

from islib_core.data.health.flags import Stretches
from islib_core.numerics.arrays import Floats, Ints, Mask, runs, spread

SPIKE_SIGMAS = 7.0
_LONGEST = 3
_REACH = 2 * _LONGEST
_WINDOW = np.arange(-_REACH, _REACH + 1)
_SAMPLE = 1024
_LEAST_MOVES = 30
# Nine in ten normal deviations are within this many standard deviations.
_NINE_IN_TEN = 1.645
_NEAR_MISS = 0.6
_TIMES_NEIGHBOURS = 4
_LEAST_SHARE_OF_RANGE = 0.1
_REGIME_CHANGES = 15
_MOST_SPIKES = 0.03


def find_spikes(values: Floats, starts: Mask, sigmas: float = SPIKE_SIGMAS) -> Mask:
    """Mark up to three readings in a row that lie far from the median of those around them.

    "Far" is `sigmas` times the tag's own noise, well beyond what its neighbours do, and a visible
    part of its range. Where leaps of every size are the tag's nature, as in an emissions analyser,
    a spike must also lie far outside its whole range. Neighbours end at `starts` of segments
    and at more than three missing cells.
    """
    present = ~np.isnan(values)
    if present.all():
        return _spikes(values, starts, sigmas)
    spikes = np.zeros(len(values), dtype=bool)
    if present.any():
        first, after = runs(~present)
        split = (after - first > _LONGEST) | np.logical_or.reduceat(starts & ~present, first)
        starts = starts.copy()
        starts[after[split & (after < len(values))]] = True
        spikes[present] = _spikes(values[present], starts[present], sigmas)
    return spikes


def _spikes(values: Floats, starts: Mask, sigmas: float) -> Mask:
    spikes = np.zeros(len(values), dtype=bool)
    noise = _noise(values)
    if not noise:
        return spikes
    threshold = sigmas * noise
    steps = np.diff(values)
    jumps = np.flatnonzero((steps > _NEAR_MISS * threshold) | (steps < -_NEAR_MISS * threshold))
    rows = _between_jumps(steps, jumps, _NEAR_MISS * threshold)
    if not len(rows):
        return spikes
    size, unrest = _departures(values, starts, rows)
    far = size > np.maximum(threshold, _TIMES_NEIGHBOURS * unrest)
    if not far.any():
        return spikes
    spikes[rows[far]] = True
    near_misses = np.count_nonzero((size > _NEAR_MISS * threshold) & ~far)
    lasting = jumps[~(spikes[jumps] | spikes[jumps + 1] | starts[jumps + 1])]
    rare = len(values) / 1000
    peaky = near_misses > max(far.sum() / 2, rare / 5) or far.sum() > _MOST_SPIKES * len(values)
    jumpy = np.count_nonzero(np.abs(steps[lasting]) > threshold) > max(_REGIME_CHANGES, rare)
    trusted = values[~spikes]
    low, high = trusted.min(), trusted.max()
    far &= size > _LEAST_SHARE_OF_RANGE * (high - low)
    if peaky or jumpy:
        far &= _out_of_reach(values[rows], low, high, ranges=3 if peaky else 1)
    spikes[rows] = far
    return spikes


def _noise(values: Floats) -> float:
    """The usual distance from the local median, as a standard deviation; 0 if it cannot be told."""
    around = values.take(spread(len(values), _SAMPLE)[:, None] + _WINDOW, mode="clip")
    moves = np.abs(around[:, _REACH] - np.sort(around, axis=1)[:, _REACH])
    moves = np.sort(moves[moves > 0])
    return moves[len(moves) * 9 // 10] / _NINE_IN_TEN if len(moves) >= _LEAST_MOVES else 0.0


def _out_of_reach(peaks: Floats, low: float, high: float, ranges: int) -> Mask:
    """Peaks so many ranges outside the range, which grows to take in each peak that is not."""
    while True:
        beyond = np.maximum(low - peaks, peaks - high) > ranges * (high - low)
        grown = peaks[~beyond].min(initial=low), peaks[~beyond].max(initial=high)
        if grown == (low, high):
            return beyond
        low, high = grown


def _between_jumps(steps: Floats, jumps: Ints, least: float) -> Ints:
    """The few rows worth a closer look: those after a jump that is soon followed by one back."""
    out, length = np.broadcast_arrays(jumps[:, None], np.arange(1, _LONGEST + 1))
    back = steps.take(out + length, mode="clip") * -np.sign(steps[out]) > least
    back &= out + length < len(steps)
    return np.unique(Stretches(out[back] + 1, (out + length)[back] + 1).rows)


def _departures(values: Floats, starts: Mask, rows: Ints) -> tuple[Floats, Floats]:
    """How far each row is from its neighbours' median, and how far the quieter of them are."""
    window = rows[:, None] + _WINDOW
    around = values.take(window, mode="clip")
    segment = starts.take(window, mode="clip").cumsum(axis=1)
    around[(segment != segment[:, [_REACH]]) | (window >= len(values))] = np.nan
    present = np.count_nonzero(~np.isnan(around), axis=1)
    each = np.arange(len(rows))
    distance = np.abs(around - np.sort(around, axis=1)[each, present // 2, None])
    size = np.where(present > 2 * _LONGEST, distance[:, _REACH], 0.0)
    return size, np.sort(distance, axis=1)[each, np.maximum(present - 1 - _LONGEST, 0)]
