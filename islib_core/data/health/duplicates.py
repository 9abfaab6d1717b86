"""Sensors that say the same thing."""

from collections.abc import Sequence

import numpy as np

from islib_core.numerics.arrays import Floats
from islib_core.numerics.dependence import pairwise_correlation, ranks

DUPLICATE_CORRELATION = 0.995
_RANKS_ALIKE = 0.99


def find_duplicates(
    values: Floats, tags: Sequence[str], correlation: Floats | None = None
) -> list[tuple[str, ...]]:
    """The groups of duplicates among the columns of `values`, whose `correlation` may be known."""
    others = pairwise_correlation(values, values) if correlation is None else correlation.copy()
    np.fill_diagonal(others, 0)
    return duplicate_groups(likeness(values, values, others), tags)


def likeness(left: Floats, right: Floats, correlation: Floats) -> Floats:
    """The size of the left × right `correlation` where two columns are duplicates, or else 0.

    A shutdown alone makes every flow correlate with every other, so their ranks must agree too.
    """
    strength = np.abs(correlation)
    alike = strength >= DUPLICATE_CORRELATION
    if alike.any():
        rows, columns = alike.any(axis=1), alike.any(axis=0)
        by_rank = pairwise_correlation(
            np.apply_along_axis(ranks, 0, left[:, rows]),
            np.apply_along_axis(ranks, 0, right[:, columns]),
        )
        alike[np.ix_(rows, columns)] &= np.abs(by_rank) >= _RANKS_ALIKE
    return strength * alike


def duplicate_groups(correlation: Floats, tags: Sequence[str]) -> list[tuple[str, ...]]:
    """Groups of two or more tags in which every pair correlates as duplicates do, either sign.

    Asking it of every pair keeps a chain of neighbours, such as a column's tray temperatures, from
    becoming one group. A tag is in one group at most, and groups keep the order of `tags`.
    """
    strength = np.abs(correlation)
    alike = strength >= DUPLICATE_CORRELATION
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
