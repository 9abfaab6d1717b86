"""A small sample of each region, from which it is drawn on a map and recognised later."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.readings import Scaling, filled, thin
from islib_core.instances.recognition import profile_of
from islib_core.instances.settings import RegionProfile
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.components import principal_axes
from islib_core.numerics.moments import Moments

_ROWS_PER_REGION = 150
_PROFILE_TAGS = 40


@dataclass(frozen=True)
class Sketch:
    """`sample` is in plant units and `map` on two principal components, both indexed by region."""

    sample: pd.DataFrame
    map: pd.DataFrame
    profiles: dict[int, RegionProfile]


def sketch(
    table: TagTable,
    members: Mapping[int, Ints],
    scaling: Scaling,
    ranking: pd.DataFrame,
    shifts: pd.DataFrame,
) -> Sketch:
    """Map and profiles go by the clustered tags on which the running regions differ most."""
    parts = [thin(rows, _ROWS_PER_REGION) for rows in members.values()]
    rows = np.concatenate(parts)
    owners = np.repeat(list(members), [len(part) for part in parts])
    running = (ranking["kind"] == "running").to_numpy()
    telling = np.abs(shifts[scaling.tags].to_numpy()[running]).clip(max=5).max(axis=0, initial=0)
    best = np.argsort(-telling * np.isfinite(scaling.std), kind="stable")[:_PROFILE_TAGS]

    places = _places(filled(scaling.scores(table, rows)[:, best]), running[owners - 1])
    best = best[np.isfinite(scaling.std[best])]
    tags = np.array(scaling.tags, dtype=object)[best]
    values = table.values(tags.tolist(), rows)
    profiles = {
        region: profile_of(values[owners == region], tags, scaling.std[best], kind, reason)
        for region, kind, reason in zip(members, ranking["kind"], ranking["reason"], strict=True)
    }
    index = pd.Index(owners, name="region")
    sample = pd.DataFrame(table.values(table.varying_tags, rows), index, table.varying_tags)
    return Sketch(sample, pd.DataFrame(places, index, ["x", "y"]), profiles)


def _places(scores: Floats, running: Mask) -> Floats:
    """Far points are drawn in, so that the running regions still fill the map."""
    axes = principal_axes(Moments.of(scores[running]).covariance)[1][:, :2]
    places = np.zeros((len(scores), 2))
    places[:, : axes.shape[1]] = scores @ axes
    radius = np.linalg.norm(places, axis=1)
    reach = np.quantile(radius[running], 0.98) + 1e-9 if running.any() else 1.0
    beyond = np.maximum(radius / reach, 1)
    return places * ((2 - 1 / beyond) / beyond)[:, None]
