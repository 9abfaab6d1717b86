"""How tags move together, over the rows in which both have a good reading."""

import numpy as np
import pandas as pd

from islib_core.numerics.components import principal_axes
from islib_core.numerics.dependence import pairwise_correlation


def correlation_of(sample: pd.DataFrame) -> pd.DataFrame:
    """Like `DataFrame.corr`, but 0 for a pair that cannot be judged."""
    values = sample.to_numpy(dtype=float)
    return pd.DataFrame(pairwise_correlation(values, values), sample.columns, sample.columns)


def most_related(correlation: pd.DataFrame, most: int) -> pd.DataFrame:
    """The tags with the strongest partners, ordered so that those which move together adjoin."""
    strength = np.abs(correlation.to_numpy())
    np.fill_diagonal(strength, 0)
    chosen = np.sort(np.argsort(-strength.max(axis=0, initial=0), kind="stable")[:most])
    if len(chosen) > 2:
        _, axes = principal_axes(correlation.to_numpy()[np.ix_(chosen, chosen)])
        chosen = chosen[np.argsort(np.arctan2(axes[:, 1], axes[:, 0]), kind="stable")]
    return correlation.iloc[chosen, chosen]
