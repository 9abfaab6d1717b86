"""How finely a tag is recorded."""

import numpy as np

from islib_core.data.health.flags import readings_of, thinned
from islib_core.numerics.arrays import Floats

_SAMPLE = 4096
_FEW_LEVELS = 10
# Values closer than this share of their size differ by rounding in arithmetic, not by a step.
_ROUNDING = 1e-12


def levels(values: Floats) -> Floats:
    """A tag's different readings in rising order: all if they are few, otherwise a sample's."""
    sample = thinned(values, _SAMPLE)
    found = np.unique(readings_of(sample))
    if len(found) > _FEW_LEVELS or len(values) <= _SAMPLE:
        return found
    changed = np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])
    return np.unique(readings_of(changed))


def resolution(values: Floats) -> float:
    """The smallest step between a tag's different readings; 0 if it is constant or empty."""
    found = levels(values)
    steps = np.diff(found)
    steps = steps[steps > _ROUNDING * np.abs(found[1:])]
    return float(steps.min()) if len(steps) else 0.0


def is_discrete(values: Floats) -> bool:
    """Whether a tag holds states, such as 0 and 1, rather than a measurement."""
    if len(set(readings_of(thinned(values, 3 * _FEW_LEVELS)).tolist())) > _FEW_LEVELS:
        return False
    found = levels(values)
    return len(found) <= 2 or (len(found) <= _FEW_LEVELS and bool((found == found.round()).all()))
