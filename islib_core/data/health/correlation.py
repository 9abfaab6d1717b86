"""How tags move together, over the rows in which both have a good reading."""

import numpy as np
import pandas as pd

from islib_core.data.health.duplicates import duplicate_groups
from islib_core.numerics.components import principal_axes
from islib_core.numerics.dependence import pairwise_correlation


def correlation_of(sample: pd.DataFrame) -> pd.DataFrame:
    """Like `DataFrame.corr`, but 0 for a pair that cannot be judged."""
    values = sample.to_numpy(dtype=float)
    return pd.DataFrame(pairwise_correlation(values, values), sample.columns, sample.columns)


def duplicate_sensors(sample: pd.DataFrame, correlation: pd.DataFrame) -> list[tuple[str, ...]]:
    """Groups that agree in rank as well as in value.

    A shutdown alone makes every flow correlate with every other; their ranks it barely moves.
    """
    groups = duplicate_groups(correlation.to_numpy(), correlation.columns.tolist())
    suspects = [tag for group in groups for tag in group]
    by_rank = correlation_of(sample[suspects].rank()).to_numpy()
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
