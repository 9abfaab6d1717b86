"""Variable selection: speed beside tigramite and scikit-learn, recovery, and public data."""

import tracemalloc
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SequentialFeatureSelector, mutual_info_regression
from sklearn.linear_model import Lasso
from sklearn.metrics import r2_score

import islib_core as il
from benchmarks.harness import Figure, public_data, speed_up, timed
from islib_core.data.intake import as_table
from islib_core.data.table import Input
from islib_core.variables import forests
from islib_core.variables.comparison import later_error
from islib_core.variables.wrappers import LASSO_PENALTY

_AS_GOOD = 1.02


def planted(
    rows: int, tags: int, lags: Sequence[int] = (2, 1, 3), memory: float = 0.5
) -> pd.DataFrame:
    """A fresh process: x0, x1 and x2 drive y at `lags`, and x3 echoes x0 without driving y."""
    rng = np.random.default_rng()
    x = lfilter([0.8], [1, -0.6], rng.standard_normal((tags, rows)))
    x[3] = np.roll(x[0], min(lags[0], 1)) + 0.3 * x[3]
    for tag in range(5, tags):
        x[tag] += 0.5 * np.roll(x[tag - 1], 1 + tag % 3)
    pushes = [gain * np.roll(x[tag], lags[tag]) for tag, gain in enumerate((1.0, -0.6, 0.4))]
    y = lfilter([1], [1, -memory], sum(pushes) + 0.5 * rng.standard_normal(rows))
    return pd.DataFrame(x.T).add_prefix("x").assign(y=y)


def _as_good(name: str, frame: pd.DataFrame, split: int, ours: Any, peers: Any) -> Figure:
    errors = [later_error(as_table(frame), "y", each, split)["rmse"] for each in (ours, peers)]
    measured = f"{errors[0]:.3f} against {errors[1]:.3f}"
    met = errors[0] <= _AS_GOOD * errors[1]
    return Figure(f"{name}: ridge's RMSE on later rows", measured, "within 2% of the peer", met)


def pcmci() -> Iterator[Figure]:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    frame = planted(12_000, 29)
    train = frame[:10_000]
    il.select_variables(train[:100], "y")
    ours, selection = timed(lambda: il.select_variables(train, "y"))
    level = selection.settings.pc_alpha
    peer = PCMCI(DataFrame(train.to_numpy()), ParCorr())
    into_y: dict[int, dict[tuple[int, int], str]] = {variable: {} for variable in range(30)}
    into_y[29] = {(i, -lag): "-?>" for i in range(30) for lag in range(4) if (i, lag) != (29, 0)}

    def run() -> Any:
        parents = peer.run_pc_stable(tau_max=3, pc_alpha=level)
        return peer.run_mci(link_assumptions=into_y, tau_max=3, parents=parents)

    whole, _ = timed(lambda: peer.run_pcmci(tau_min=0, tau_max=3, pc_alpha=level))
    yield speed_up("PCMCI, 10,000 × 30, lag 3", ours, whole, "`run_pcmci` with ParCorr", 50)
    theirs, found = timed(run)
    name = "PCMCI, 10,000 × 30, lag 3, both with MCI on the target's links only"
    yield speed_up(name, ours, theirs, "tigramite with ParCorr", 50)
    ranking = selection.ranking
    expected = found["val_matrix"][ranking["tag"].str[1:].astype(int), -1, ranking["lag"]]
    gap = np.abs(np.abs(expected) - ranking["strength"]).max()
    yield Figure(
        "PCMCI: largest difference from tigramite's values", f"{gap:.1e}", "< 1e-9", gap < 1e-9
    )
    links = np.argwhere(found["p_matrix"][:-1, -1] <= selection.settings.significance)
    yield _as_good(
        "PCMCI", frame, 10_000, selection.inputs, [Input(f"x{i}", lag) for i, lag in links]
    )


def wrappers() -> Iterator[Figure]:
    """The peer gets the same rows, folds and estimator, and both cores where that is faster."""
    forest = RandomForestRegressor(
        forests.TREES, min_samples_leaf=forests.LEAF_ROWS, random_state=0
    )
    for estimator, model, folds, rows, tags, jobs, goal in (
        ("lasso", Lasso(LASSO_PENALTY), 5, 5_000, 30, 1, 20),
        ("forest", forest, forests.FOLDS, 1_500, 16, -1, 3),
    ):
        frame = planted(rows + 2_000, tags, lags=(0, 0, 0), memory=0)
        train = frame[:rows]
        for direction in ("forward", "backward"):
            method = f"{direction}-{estimator}"
            ours, selection = timed(partial(il.select_variables, train, "y", method, 0, 5))
            peer = SequentialFeatureSelector(
                model, n_features_to_select=5, direction=direction, cv=folds, n_jobs=jobs
            )
            theirs, _ = timed(partial(peer.fit, train.drop(columns="y"), train["y"]))
            name = f"{method}, 5 of {tags} tags, {rows:,} rows"
            yield speed_up(name, ours, theirs, "SequentialFeatureSelector", goal)
            picks = [Input(tag) for tag in peer.get_feature_names_out()]
            yield _as_good(method, frame, rows, selection.inputs, picks)


def mutual_information() -> Iterator[Figure]:
    frame = planted(24_000, 111, lags=(0, 0, 0), memory=0)
    train = frame[:20_000]
    ours, selection = timed(partial(il.select_variables, train, "y", "mutual-information", 0, 5))
    x = train.drop(columns="y")
    theirs, scores = timed(partial(mutual_info_regression, x, train["y"], n_jobs=-1))
    yield speed_up("Mutual information, 20,000 × 112", ours, theirs, "mutual_info_regression", 3)
    picks = [Input(tag) for tag in x.columns[np.argsort(-scores)[:5]]]
    yield _as_good("Mutual information", frame, 20_000, selection.inputs, picks)


def recovery() -> Iterator[Figure]:
    drivers = {("x0", 2), ("x1", 1), ("x2", 3)}
    for method, runs in (("pcmci", 50), ("pc-stable", 50), ("pcmci-cmi", 10), ("pearson", 50)):
        found = [il.select_variables(planted(2_000, 12), "y", method) for _ in range(runs)]
        whole = sum(drivers <= set(each.inputs) for each in found)
        fooled = sum("x3" in each.tags for each in found)
        name = f"{method} on {runs} planted processes"
        measured = f"all drivers at their lags in {whole}, the confounded tag in {fooled}"
        met = whole >= 0.9 * runs and fooled <= 0.1 * runs
        yield Figure(name, measured, *(() if method == "pearson" else ("≥ 90%, ≤ 10%", met)))

    first = 0
    for _ in range(10):
        frame = planted(2_000, 12)
        frame["y"] = frame["x1"].shift(2) ** 2 + 0.5 * frame.pop("x4")
        first += il.select_variables(frame, "y", "pcmci-cmi").inputs[0] == ("x1", 2)
    yield Figure("pcmci-cmi ranks a squared driver first", f"{first} of 10", "≥ 9", first >= 9)


def scale() -> Iterator[Figure]:
    il.select_variables(planted(100, 5), "y")
    for name, rows, tags in (
        ("the paper's size", 20_161, 112),
        ("a plant-year", 525_600, 112),
        ("a wide table", 20_000, 2_000),
    ):
        plant = il.example_plant(rows, tags, int(np.random.default_rng().integers(2**31)), "1min")
        usual = (plant.regimes != "stopped") & (plant.table.frame[plant.fault_label] == "normal")
        table = plant.table.take(usual.to_numpy())
        seconds, selection = timed(partial(il.select_variables, table, plant.target))
        right = set(selection.inputs) == set(plant.drivers)
        measured = f"{seconds:.2g} s; {'exactly' if right else 'not exactly'} the planted drivers"
        if screened := list(selection.left_out.values()).count("screened out"):
            measured += f"; {screened:,} tags screened out"
        yield Figure(f"PCMCI on the running rows of {name}, {rows:,} × {tags:,}", measured)


def memory() -> Iterator[Figure]:
    """If memory grew with rows × lags, longer lags would cost more on more rows."""
    il.select_variables(planted(100, 5), "y")
    extra = []
    for rows in (300_000, 900_000):
        table = as_table(planted(rows, 20))
        peaks = []
        for max_lag in (3, 20):
            tracemalloc.start()
            il.select_variables(table, "y", max_lag=max_lag)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        extra.append(peaks[1] - peaks[0])
    yield Figure(
        "PCMCI's extra peak memory for lag 20 over lag 3, on 21 tags",
        f"{extra[0]:.0f} MB on 300,000 rows, {extra[1]:.0f} MB on 900,000",
        "no growth with rows",
        extra[1] < 1.25 * extra[0],
    )


def petrobras() -> Iterator[Figure]:
    frame = il.read(public_data() / "petrobras" / "real_process_data.csv").frame
    train, test = frame["2017-12-24 12:00":"2018-01-01"], frame["2018-01-02":]
    monitor = il.train(train, "tag100", inputs=il.select_variables(train, "tag100"))
    alarm = monitor.score(test)["alarm"]
    fault = (test.index >= "2018-01-02 06:00") & (test.index <= "2018-01-02 09:00")
    caught, false = alarm[fault & (test["tag100"] < -2.4)].sum(), alarm[~fault].mean()
    yield Figure(
        "Petrobras, PCMCI and ridge with defaults",
        f"{caught} of 12 dropouts, {false:.1%} false alarms",
        "12, ≤ 1%",
        caught == 12 and false <= 0.01,
    )


def debutanizer() -> Iterator[Figure]:
    values = np.loadtxt(public_data() / "debutanizer" / "debutanizer_data.txt", skiprows=3)
    frame = pd.DataFrame(values, columns=[*"1234567", "y"])
    train, test = frame[:-790], frame[-790:]
    monitor = il.train(train, "y", inputs=il.select_variables(train, "y", max_lag=20))
    r2 = r2_score(test["y"], monitor.score(test)["prediction"])
    yield Figure("Debutanizer, lag 20: R² on the last 790 rows", f"{r2:.3f}", "≥ 0.70", r2 >= 0.7)
    r2 = r2_score(test["y"], monitor.score(test.reset_index(drop=True))["prediction"])
    yield Figure("The same as if after a gap, so that 20 rows lack their lags", f"{r2:.3f}")


# The paper's Table 11: detection in percent by ridge, forest, MLP and CCA, for faults 1 and 5.
_PUBLISHED = {
    None: ("49, 75, 37, 74", "99, 42, 27, 45"),
    "mutual-information": ("44, 61, 88, 61", "99, 24, 24, 31"),
    "forward-lasso": ("25, 62, 72, 42", "45, 45, 29, 56"),
    "lasso": ("32, 85, 97, 83", "47, 62, 81, 61"),
    "pcmci-cmi": ("32, 85, 97, 83", "47, 62, 81, 61"),
}


def tennessee_eastman() -> Iterator[Figure]:
    """As published: 15 inputs, lags for the causal method only, and the analysers left out."""
    folder = public_data() / "tep"
    names = [*(f"XMEAS({n})" for n in range(1, 42)), *(f"XMV({n})" for n in range(1, 12))]
    normal = pd.DataFrame(np.loadtxt(folder / "d00.dat").T, columns=names)
    for place, (fault, target) in enumerate(((1, "XMEAS(23)"), (5, "XMEAS(22)"))):
        train = normal.drop(columns=[name for name in names[22:41] if name != target])
        test = pd.DataFrame(np.loadtxt(folder / f"d{fault:02}_te.dat"), columns=names)
        for method, published in _PUBLISHED.items():
            max_lag = 3 if method == "pcmci-cmi" else 0
            inputs = method and il.select_variables(train, target, method, max_lag, 15)
            alarms = [
                il.train(train, target, model, inputs).score(test)["alarm"]
                for model in ("ridge", "forest", "mlp", "cca")
            ]
            detected = ", ".join(f"{100 * alarm[160:].mean():.0f}" for alarm in alarms)
            false = ", ".join(f"{100 * alarm[:160].mean():.1f}" for alarm in alarms)
            yield Figure(
                f"Tennessee Eastman fault {fault}, {method or 'all tags'}: ridge, forest, MLP, CCA",
                f"detected {detected}% (published {published[place]}); false alarms {false}%",
            )


CASES = (
    *(pcmci, wrappers, mutual_information, recovery, scale, memory),
    *(petrobras, debutanizer, tennessee_eastman),
)
