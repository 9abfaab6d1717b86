"""Numbers that are not readings: missing-value codes, and values no instrument can give."""

from collections.abc import Collection

import numpy as np

from islib_core.data.health.flags import readings_of, thinned
from islib_core.numerics.arrays import Floats, Mask

NEVER_A_READING = 1e20
_ALWAYS_POSSIBLE = 1e9
_TIMES_USUAL = 1e6

_NINES = [10.0**digits - 1 for digits in range(3, 10)]
_WELL_KNOWN = np.array(
    [
        *(sign * (nines + tail) for nines in _NINES for tail in (0, 0.9, 0.99) for sign in (1, -1)),
        *(-99, -99.9, -99.99, -999.25, -32_768, -32_767, 32_767, 65_535),
    ]
)
_ROUND = np.array([*(10.0 ** np.arange(4, 10)), 8_888, 88_888, 888_888])
_SAMPLE = 4096
_LEAST_REPEATS = 3
_LEAST_LEVELS = 5
_MOST_CANDIDATES = 20


def possible_limit(values: Floats) -> float:
    """The size from which a value is impossible: a million times the tag's usual size.

    It is never under 1e9, so that a tag which mostly rests near zero keeps its real readings.
    """
    sizes = np.abs(_sample(values))
    sizes = sizes[(sizes > 0) & (sizes < NEVER_A_READING)]
    usual = np.sort(sizes)[len(sizes) // 2] if len(sizes) else NEVER_A_READING
    return float(min(max(_TIMES_USUAL * usual, _ALWAYS_POSSIBLE), NEVER_A_READING))


def missing_codes(values: Floats, shared: Collection[float] = ()) -> tuple[float, ...]:
    """The values that stand for "no reading": round numbers set apart from all real readings.

    Zero is never a code, nor is a round number that a plant could rest at, such as 20 °C or a
    valve's 100%. Codes `shared` by other tags of the table need less evidence.
    """
    if not (np.fmin.reduce(values, initial=0) < 0 or np.fmax.reduce(values, initial=0) >= 999):
        return ()
    sample = np.sort(_sample(values))
    known = np.sort(np.concatenate([_WELL_KNOWN, _ROUND, list(shared)]))
    real = sample[~_could_be_code(sample, known)]
    if not len(real):
        return _codes_without_readings(sample, shared)
    trim = len(real) // 200
    low, high = real[trim], real[-1 - trim]
    outside = values[(values < low) | (values > high)]
    candidates, counts = np.unique(outside[_could_be_code(outside, known)], return_counts=True)
    if not len(candidates):
        return ()
    codes: list[float] = []
    outside, real = outside[~_listed(outside, known)], real[trim : len(real) - trim]
    likeliest = np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]
    for value, count in zip(candidates[likeliest], counts[likeliest], strict=True):
        edge = low if value < low else high
        others = outside[~np.isin(outside, [value, *codes])]
        distances = np.abs((others - value) / (edge - value))
        if _is_alone(distances, count) and _stands_apart(value, count, real, shared):
            codes.append(float(value))
    return tuple(sorted(codes))


def _sample(values: Floats) -> Floats:
    sample = readings_of(thinned(values, _SAMPLE))
    if 2 * len(sample) >= min(len(values), _SAMPLE):
        return sample
    return thinned(readings_of(values), _SAMPLE)


def _could_be_code(values: Floats, known: Floats) -> Mask:
    return _listed(values, known) | ((values < 0) & (values == values.round()))


def _listed(values: Floats, known: Floats) -> Mask:
    """`np.isin` for a sorted list, without its set-up time."""
    return known.take(np.searchsorted(known, values), mode="clip") == values


def _codes_without_readings(sample: Floats, shared: Collection[float]) -> tuple[float, ...]:
    """With nothing to compare with, only an unmistakable code counts."""
    found = np.unique(sample)
    certain = np.isin(found, [*_WELL_KNOWN[_WELL_KNOWN <= -999], *shared])
    return tuple(found[certain].tolist()) if len(found) <= 2 else ()


def _is_alone(distances: Floats, count: int) -> bool:
    """A process that reaches a value also passes close by it. `distances` are shares of the gap."""
    return bool(10 * (distances < 0.5).sum() <= count and 100 * (distances < 0.1).sum() <= count)


def _stands_apart(value: float, count: int, real: Floats, shared: Collection[float]) -> bool:
    """Whether `value` is too far from the sorted `real` readings to be one of them."""
    low, high = real[0], real[-1]
    gap, span = max(low - value, value - high), high - low
    steps = np.diff(real)
    steps = steps[steps > 0]
    wrong_sign = value < 0 <= low and gap > 0.02 * span
    if value in shared or value in _WELL_KNOWN:
        if value < 0:
            return bool(wrong_sign or gap > span / 2)
        # A rarely running machine may well reach 999, but will not sit on it.
        return bool(gap > 3 * span or (gap > span / 2 and count >= _LEAST_REPEATS))
    if count < _LEAST_REPEATS or len(steps) < _LEAST_LEVELS or gap <= 3 * steps.min():
        return False
    if value < 0:
        spans = 0.5 if value % 100 == 0 else 2
        return bool(wrong_sign or (gap > spans * span and value < 2 * low))
    return bool(value > 100 * max(abs(low), abs(high)))
