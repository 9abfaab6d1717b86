"""How tags move together, over the rows in which both have a good reading."""

import numpy as np
import pandas as pd

from islib_core.data.health.duplicates import duplicate_groups
from islib_core.numerics.arrays import Floats
from islib_core.numerics.components import principal_axes

_LEAST_PAIRS = 10
_NO_VARIANCE = 1e-10


def pairwise_correlation(values: Floats) -> Floats:
    """Like `DataFrame.corr`, from matrix products. It is 0 for a pair that cannot be judged."""
    present = ~np.isnan(values)
    mean = np.nansum(values, axis=0) / np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, values - mean, 0.0)
    squared = centred**2
    # Against a tag without gaps a column's sums are its own; only the others need products.
    pairs, sums, squares = (
        np.repeat(part.sum(axis=0, dtype=float)[:, None], len(mean), axis=1)
        for part in (present, centred, squared)
    )
    gappy = ~present.all(axis=0)
    others = present[:, gappy].astype(float)
    for total, part in ((pairs, present), (sums, centred), (squares, squared)):
        total[:, gappy] = part.T @ others
    variance = squares - sums**2 / np.maximum(pairs, 1)
    sound = (variance > _NO_VARIANCE * squares) & (pairs >= _LEAST_PAIRS)
    scale = np.sqrt(np.where(sound, variance, np.inf))
    covariance = centred.T @ centred - sums * sums.T / np.maximum(pairs, 1)
    return np.clip(covariance / scale / scale.T, -1, 1)


def duplicate_sensors(sample: pd.DataFrame, correlation: pd.DataFrame) -> list[tuple[str, ...]]:
    """Groups that agree in rank as well as in value.

    A shutdown alone makes every flow correlate with every other; their ranks it barely moves.
    """
    groups = duplicate_groups(correlation.to_numpy(), correlation.columns.tolist())
    suspects = [tag for group in groups for tag in group]
    by_rank = pairwise_correlation(sample[suspects].rank().to_numpy())
    by_value = correlation.loc[suspects, suspects].to_numpy()
    return duplicate_groups(np.minimum(np.abs(by_rank), np.abs(by_value)), suspects)


def most_related(correlation: pd.DataFrame, most: int) -> pd.DataFrame:
    """The tags with the strongest partners, ordered so that those which move together adjoin."""
    strength = np.abs(correlation.to_numpy())
    np.fill_diagonal(strength, 0)
    chosen = np.sort(np.argsort(-strength.max(axis=0, initial=0), kind="stable")[:most])
    if len(chosen) > 2:
        _, axes = principal_axes(correlation.to_numpy()[np.ix_(chosen, chosen)])
        chosen = chosen[np.argsort(np.arctan2(axes[:, 1], axes[:, 0]), kind="stable")]
    return correlation.iloc[chosen, chosen]
