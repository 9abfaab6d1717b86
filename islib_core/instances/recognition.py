"""Recognising a region in another clustering by what it is: its tags' values in plant units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from islib_core.instances.readings import column_means, filled
from islib_core.instances.settings import Kind, RegionProfile
from islib_core.numerics.arrays import Floats, Ints

UNKNOWN = -1

# A mode never comes back at quite the same values.
_SLACK = 1.5
_LEAST_RADIUS = 0.25


def profile_of(
    values: Floats, tags: np.ndarray, scale: Floats, kind: Kind, description: str
) -> RegionProfile:
    """The profile of a region, from a sample of its rows. Tags without readings are left out."""
    read = ~np.isnan(values).all(axis=0)
    centre = column_means(values[:, read])
    distances = _distances(values[:, read], centre, scale[read])
    return RegionProfile(
        kind=kind,
        description=description,
        tags=tuple(tags[read]),
        centre=tuple(centre.tolist()),
        scale=tuple(scale[read].tolist()),
        radius=float(np.quantile(distances[np.isfinite(distances)], 0.95)) if read.any() else 0.0,
    )


def recognise(rows: pd.DataFrame, kind: Kind, profiles: Sequence[RegionProfile]) -> Ints:
    """For each sample row of a region, the place of the profile that it fits, or `UNKNOWN`.

    A row fits the nearest profile of its own kind that reaches it. A shutdown is a shutdown
    whatever the weather, so stopped rows, like blank ones, need only their kind.
    """
    distances = np.full((len(profiles) + 1, len(rows)), np.inf)
    for out, profile in zip(distances[1:], profiles, strict=True):
        if profile.kind != kind:
            continue
        if kind in ("stopped", "no readings"):
            out[:] = 0
        elif 2 * rows.columns.isin(profile.tags).sum() > len(profile.tags):
            values = rows.reindex(columns=list(profile.tags)).to_numpy()
            away = _distances(values, np.array(profile.centre), np.array(profile.scale))
            out[:] = np.where(away <= _SLACK * max(profile.radius, _LEAST_RADIUS), away, np.inf)
    return distances.argmin(axis=0) + UNKNOWN


def _distances(values: Floats, centre: Floats, scale: Floats) -> Floats:
    squares = np.square((values - centre) / scale)
    counts = np.count_nonzero(~np.isnan(squares), axis=1)
    return np.where(counts, np.sqrt(filled(squares).sum(axis=1) / np.maximum(counts, 1)), np.inf)
