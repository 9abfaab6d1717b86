"""Cross-MSE: a quick model is trained on each region and scored on every other."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.pca import Pca
from islib_core.instances.readings import Scaling, column_means, filled, thin
from islib_core.instances.settings import ModelledSettings
from islib_core.instances.trees import Tree, binned
from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.moments import Moments
from islib_core.numerics.parallel import thread_map

_ROWS_PER_REGION = 4_000


def cross_errors(
    table: TagTable,
    members: Mapping[int, Ints],
    tags: list[str],
    target: str | None,
    settings: ModelledSettings,
) -> tuple[pd.DataFrame, pd.Series]:
    """The MSE of each region's model (rows) on each region (columns), and on all others together.

    A region with no reading of the target has no column, and its model is the target's mean.
    """
    if target is not None:
        read = ~np.isnan(table.column(target))
        members = {region: rows[read[rows]] for region, rows in members.items()}
    samples = [thin(rows, _ROWS_PER_REGION) for rows in members.values()]
    if target is None:
        errors = _pca_errors(table, samples, tags, settings.variance)
    else:
        errors = _tree_errors(table, samples, tags, target, settings.tree_depth)
    sizes = np.array([len(rows) for rows in members.values()])
    weights = sizes * (1 - np.eye(len(sizes)))
    # A lone region can only be scored on itself.
    weights[weights.sum(axis=1) == 0] = sizes
    pooled = np.average(errors, axis=1, weights=weights)
    regions = pd.Index(list(members), name="region")
    return pd.DataFrame(errors, regions, regions).loc[:, sizes > 0], pd.Series(pooled, regions)


def _pca_errors(table: TagTable, samples: list[Ints], tags: list[str], variance: float) -> Floats:
    """One scaling serves all regions: a tag may be constant within one."""
    scaling = Scaling.of(table, tags, thin(np.arange(len(table)), _ROWS_PER_REGION))

    def moments(rows: Ints) -> Moments:
        scores = scaling.scores(table, rows)
        return Moments.of(filled(scores, column_means(scores)))

    regions = list(thread_map(moments, samples))
    models = [Pca.fit(region, variance) for region in regions]
    return np.array([[model.error(region) for region in regions] for model in models])


def _tree_errors(
    table: TagTable, samples: list[Ints], tags: list[str], target: str, depth: int
) -> Floats:
    rows = np.concatenate(samples)
    sizes = np.array([len(sample) for sample in samples])
    owner = np.repeat(np.arange(len(samples)), sizes)
    codes, readings = binned(table.values(tags, rows)), table.column(target)[rows]

    def errors(region: int) -> Floats:
        own = owner == region
        predicted = np.full(len(rows), readings.mean())
        if own.any():
            predicted = Tree.grow(codes.compress(own, axis=1), readings[own], depth).predict(codes)
        squares = np.bincount(owner, np.square(predicted - readings), len(samples))
        return squares / np.maximum(sizes, 1)

    return np.array(list(thread_map(errors, range(len(samples)))))
