"""The instance-selection paper as plain scikit-learn loops, and its Table 5."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import islib_core as il
from islib_core.numerics.arrays import Floats, Ints, Mask

TABLE_5 = {
    1: (6.8, 6.7, 2, 2),
    2: (7.9, 7.8, 11, 11),
    4: (9.1, 8.7, 9, 21),
    6: (8.7, 8.6, 0, 0),
    7: (7.6, 8.5, 0, 0),
    8: (8.6, 8.1, 31, 18),
    12: (8.4, 9.2, 31, 44),
    13: (7.0, 7.7, 39, 39),
    14: (8.1, 8.7, 36, 7),
    18: (8.7, 8.2, 78, 80),
}
"""By fault: the MSE before it, then the rows missed in it, each for 500 and for 340 rows."""

_FAULT_START = 160


def tep_training(data: Path) -> pd.DataFrame:
    return pd.DataFrame(np.loadtxt(data / "tep/d00.dat").T)


def table_5(data: Path) -> dict[int, tuple[float, ...]]:
    """Table 5 as ISLib's PCA monitor gives it."""
    normal = tep_training(data)
    monitors = [il.train(normal.iloc[:rows], model="pca", components=31) for rows in (500, 340)]
    table = {}
    for fault in TABLE_5:
        test = pd.DataFrame(np.loadtxt(data / f"tep/d{fault:02}_te.dat"))
        errors, misses = [], []
        for monitor in monitors:
            residuals = test.to_numpy() - monitor.expected(test).to_numpy()
            errors.append(round(float(np.mean(residuals[:_FAULT_START] ** 2)), 1))
            before, during = np.split(monitor.score(test)["statistic"].to_numpy(), [_FAULT_START])
            misses.append(int(np.sum(during < np.percentile(before, 99))))
        table[fault] = (*errors, *misses)
    return table


def gas_turbine(data: Path, target: str) -> pd.DataFrame:
    """All five years, without the other emission."""
    years = [pd.read_csv(path) for path in sorted((data / "gas-turbine").glob("gt_*.csv"))]
    return pd.concat(years, ignore_index=True).drop(columns=list({"NOX", "CO"} - {target}))


def later_models() -> dict[str, Any]:
    """A rigid and a flexible model to train on a selection."""
    return {"ridge": Ridge(), "random forest": RandomForestRegressor(50, random_state=0, n_jobs=-1)}


def later_ratio(model: Any, frame: pd.DataFrame, target: str, kept: Mask) -> float:
    """The RMSE on the rows after `kept`, when trained on the kept rows against on all of them."""
    inputs, readings = frame.drop(columns=target).to_numpy(), frame[target].to_numpy()
    errors = []
    for rows in (np.flatnonzero(kept), np.arange(len(kept))):
        predicted = model.fit(inputs[rows], readings[rows]).predict(inputs[len(kept) :])
        errors.append(np.mean((predicted - readings[len(kept) :]) ** 2))
    return float(np.sqrt(errors[0] / errors[1]))


def pca_curve(values: Floats, sizes: Ints) -> Floats:
    errors = []
    for size in sizes:
        scaler = StandardScaler().fit(values[:size])
        pca = PCA(0.9).fit(scaler.transform(values[:size]))
        errors.append(_pca_error(pca, scaler.transform(values[size:])))
    return np.array(errors)


def tree_curve(inputs: Floats, target: Floats, sizes: Ints) -> Floats:
    errors = []
    for size in sizes:
        tree = DecisionTreeRegressor(max_depth=8, random_state=0).fit(inputs[:size], target[:size])
        errors.append(np.mean((tree.predict(inputs[size:]) - target[size:]) ** 2))
    return np.array(errors)


def ranked_regions(values: Floats, most: int = 15) -> Floats:
    """K-Means for each K, the elbow, and each region's PCA error on the others."""
    scores = StandardScaler().fit_transform(values)
    fits = [KMeans(count, n_init=1, random_state=0).fit(scores) for count in range(1, most + 1)]
    best = min(fits, key=lambda fit: fit.inertia_ / fits[0].inertia_ + 0.02 * fit.n_clusters)
    return cross_errors(scores, best.labels_)


def cross_errors(scores: Floats, labels: Ints) -> Floats:
    inside = [labels == region for region in np.unique(labels)]
    return np.array([_pca_error(PCA(0.9).fit(scores[own]), scores[~own]) for own in inside])


def _pca_error(pca: PCA, scores: Floats) -> float:
    return float(np.mean((scores - pca.inverse_transform(pca.transform(scores))) ** 2))
