"""Splitting rows into regions: K-Means on a sample, K from the elbow, then every row assigned."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.clustering import Clustering, Points, sweep
from islib_core.instances.readings import Scaling, thin
from islib_core.instances.settings import RegionSettings
from islib_core.numerics.arrays import Floats, Ints, Mask, chunks
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress

_SAMPLE_CELLS = 2**19


@dataclass(frozen=True)
class Partition:
    """Each row's region, numbered from 1 by falling size.

    `elbow` has, by number of regions, the share of the clustered rows' variation that is left
    `unexplained`, and that plus the cost of the regions and of their flicker: the `objective`.
    """

    labels: Ints
    elbow: pd.DataFrame
    explained: float
    scaling: Scaling


def partition(
    table: TagTable,
    tags: list[str],
    apart: list[Mask],
    settings: RegionSettings,
    progress: Progress,
) -> Partition:
    """Each of `apart` is a region of its own, as far as the count allows, and is not clustered."""
    apart = [rows for rows in apart if rows.any()]
    apart = apart[: settings.count - 1] if settings.count else apart
    clustered = np.flatnonzero(~np.any([np.zeros(len(table), dtype=bool), *apart], axis=0))
    if not len(clustered):
        apart, clustered = [], np.arange(len(table))
    sample = thin(clustered, int(np.clip(_SAMPLE_CELLS // len(tags), 1_000, 5_000)))
    scaling = Scaling.of(table, tags, sample)

    most = max(settings.most_regions, settings.count or 0) - len(apart)
    points = Points(scaling.scores(table, sample))
    found: list[Clustering] = []
    for clustering in sweep(points, most):
        progress.update(0.6 * len(found) / max(most, 1), "Looking for operating regions")
        found.append(clustering)
    counts = np.arange(1, len(found) + 1) + len(apart)
    unexplained = np.array([each.loss for each in found]) / (found[0].loss or 1)
    before = clustered[np.maximum(np.searchsorted(clustered, sample) - 1, 0)]
    flicker = _flicker(points, Points(scaling.scores(table, before)), found)
    objective = unexplained + settings.penalty * counts + settings.flicker_cost * flicker
    chosen = np.abs(counts - settings.count).argmin() if settings.count else objective.argmin()
    centres = found[chosen].centres

    def assign(rows: slice) -> Ints:
        return Points(scaling.scores(table, rows)).nearest(centres)

    pieces = chunks(len(table), 4 * len(tags))
    labels = np.concatenate(list(thread_map(assign, pieces, progress.part(0.6, 1))))
    for label, mask in enumerate(apart, len(centres)):
        labels[mask] = label
    elbow = pd.DataFrame(
        {"unexplained": unexplained, "objective": objective}, pd.Index(counts, name="regions")
    )
    explained = float(unexplained[0] - unexplained[chosen])
    return Partition(_by_size(labels), elbow, explained, scaling)


def _flicker(now: Points, before: Points, found: list[Clustering]) -> Floats:
    """The share of rows in another cluster than the row before, as far as rows follow on at all."""
    persistence = np.vdot(now.values, before.values) / max(now.norms.sum(), 1e-12)
    hops = [np.mean(now.nearest(each.centres) != before.nearest(each.centres)) for each in found]
    return np.clip(persistence, 0, 1) * np.array(hops)


def _by_size(labels: Ints) -> Ints:
    order = np.argsort(-np.bincount(labels), kind="stable")
    return (np.argsort(order) + 1)[labels]
