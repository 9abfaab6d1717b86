"""Sensors that stopped moving, told apart from tags that have a reason to stand still."""

from typing import NamedTuple

import numpy as np

from islib_core.data.health.flags import Stretches, readings_of, thinned
from islib_core.numerics.arrays import Floats, Ints, Mask, runs

LEAST_FROZEN_ROWS = 20
_TIMES_USUAL_HOLD = 10
_LEAST_MOVES = 30
_TIMES_SHORTER = 3
_HABIT = 3
_LIMIT_BAND = 0.005
_SAMPLE = 4096


class Holds(NamedTuple):
    """Rows in which a tag repeats its last reading for unusually long."""

    frozen: Mask
    resting: Mask


def find_holds(values: Floats, least_rows: int = LEAST_FROZEN_ROWS) -> Holds:
    """Find long holds of one value, and split them into frozen and resting.

    A hold is long against the tag's own habit, so an analyser that holds each result, a coarsely
    recorded tag and a set point have none. One at zero, at the end of the tag's range, or at a
    value that the tag keeps coming back to is rest: a stopped pump, a valve wide open. The first
    reading of a hold is real, and is not marked.
    """
    holds = Holds(np.zeros(len(values), dtype=bool), np.zeros(len(values), dtype=bool))
    readings = readings_of(values)
    # Few readings equal the one so many rows before, and with none there is no long hold.
    if not (readings[least_rows - 1 :] == readings[: 1 - least_rows]).any():
        return holds
    repeats = np.concatenate([[False], readings[1:] == readings[:-1]])
    starts, stops = runs(repeats)
    lengths = stops - starts + 1
    if not (lengths >= least_rows).any():
        return holds
    moves = readings[~repeats]
    long = lengths >= _unusual_from(lengths, len(moves), least_rows)
    if len(moves) < _LEAST_MOVES or not long.any():
        return holds
    starts, stops = starts[long], stops[long]
    resting = _at_rest(readings[starts], moves)
    # A set point that ramps between its levels spends most of its time in several long holds.
    stepped = len(starts) >= _HABIT and lengths[long].sum() > len(readings) / 2
    frozen = ~resting & (not stepped)
    positions = np.flatnonzero(~np.isnan(values))
    for marks, chosen in ((holds.frozen, frozen), (holds.resting, resting)):
        marks[positions[Stretches(starts[chosen], stops[chosen]).rows]] = True
    return holds


def _unusual_from(lengths: Ints, moves: int, least_rows: int) -> int:
    """The length from which a hold is not the tag's habit.

    That is ten times its usual stay on a value, the longest 2% and at least five aside. Historians
    that store changes only leave holds of every length, so it must also clear the shorter ones.
    """
    lengths = np.sort(lengths)
    rank = max(moves // 50, 5)
    least = max(least_rows, _TIMES_USUAL_HOLD * (lengths[-rank - 1] if rank < len(lengths) else 1))
    while (shorter := np.searchsorted(lengths, least)) >= _HABIT:
        if _TIMES_SHORTER * lengths[shorter - _HABIT] <= least:
            break
        least = _TIMES_SHORTER * lengths[shorter - _HABIT]
    return int(least)


def _at_rest(held: Floats, moves: Floats) -> Mask:
    sample = np.sort(thinned(moves, _SAMPLE))
    trim = len(sample) // 500
    low, high = sample[trim], sample[-1 - trim]
    band = _LIMIT_BAND * (high - low)
    _, which, visits = np.unique(held, return_inverse=True, return_counts=True)
    at_limit = (held <= low + band) | (held >= high - band)
    return (held == 0) | at_limit | (visits[which] >= _HABIT)
