"""Sensors that say the same thing."""

from collections.abc import Sequence

import numpy as np

from islib_core.numerics.arrays import Floats

DUPLICATE_CORRELATION = 0.995


def duplicate_groups(
    correlation: Floats, tags: Sequence[str], threshold: float = DUPLICATE_CORRELATION
) -> list[tuple[str, ...]]:
    """Groups of two or more tags in which every pair correlates at least `threshold`, either sign.

    Asking it of every pair keeps a chain of neighbours, such as a column's tray temperatures, from
    becoming one group. A tag is in one group at most, and groups keep the order of `tags`.
    """
    strength = np.abs(correlation)
    alike = strength >= threshold
    np.fill_diagonal(alike, False)
    free = np.ones(len(tags), dtype=bool)
    groups = []
    for first in np.flatnonzero(alike.any(axis=1)).tolist():
        members = [first]
        fits = alike[first] & free & free[first]
        while fits.any():
            members.append(int(np.argmax(np.where(fits, strength[first], 0.0))))
            fits &= alike[members[-1]]
        if len(members) > 1:
            free[members] = False
            groups.append(tuple(tags[member] for member in sorted(members)))
    return groups
