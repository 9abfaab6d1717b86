"""Training readings so far from all others that they would set their tag's scale.

A model scaled by one such reading is blind to every ordinary fault of that tag.
"""

from collections.abc import Mapping

import numpy as np

from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.monitoring.profiles import Profile
from islib_core.numerics.arrays import Floats, Mask, runs

# The bulk of a tag's readings is all but this share at either end, and at least so many.
_TAIL_SHARE, _TAIL_READINGS = 0.01, 3
# A wild reading lies so many ranges outside the range of the rest.
_RANGES = 3
# A tag whose extremes are within so many standard deviations is not ruled by them.
_TAME_SIGMAS = 4.5
_LONGEST_SPIKE = 3


def despiked(
    table: TagTable, profiles: Mapping[str, Profile], rows: Mask
) -> tuple[dict[str, Floats], list[str]]:
    """The tags with wild spikes among `rows`, those blanked, and what the engineer should know.

    A longer stretch may be a state of the plant, so it stays and is only told of.
    """
    columns, lasting = {}, []
    for tag, profile in profiles.items():
        reach = max(profile.high - profile.mean, profile.mean - profile.low)
        if profile.steady or reach <= _TAME_SIGMAS * profile.std:
            continue
        values = table.column(tag)
        low, high = _credible_range(values[rows & ~np.isnan(values)])
        wild = rows & ((values < low) | (values > high))
        first, after = runs(wild)
        if (after - first > _LONGEST_SPIKE).any():
            lasting.append(tag)
        elif len(first):
            columns[tag] = np.where(wild, np.nan, values)
    notes = (
        [f"Spikes far from all other readings were left out: {listed(columns)}."] if columns else []
    )
    if lasting:
        notes.append(
            f"A stretch far from all other readings hides smaller faults in {listed(lasting)}. "
            "If the plant was not healthy then, leave that period out."
        )
    return columns, notes


def _credible_range(readings: Floats) -> tuple[float, float]:
    """The bulk's range, grown to take in each reading within reach, so that a long tail stays."""
    tail = max(int(_TAIL_SHARE * len(readings)), _TAIL_READINGS)
    ends = [tail, len(readings) - 1 - tail]
    ordered = np.partition(readings, ends)
    low, high = ordered[ends]
    if low == high:
        return -np.inf, np.inf
    rest = np.concatenate([ordered[:tail], ordered[-tail:]])
    while (near := np.maximum(low - rest, rest - high) <= _RANGES * (high - low)).any():
        low, high = rest[near].min(initial=low), rest[near].max(initial=high)
        rest = rest[~near]
    return low, high
