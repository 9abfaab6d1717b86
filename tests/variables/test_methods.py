"""What all twelve methods promise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Lasso

import islib_core as il
from islib_core.progress import Cancelled
from islib_core.variables.methods import METHODS
from islib_core.variables.settings import METHOD_NAMES

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", METHOD_NAMES)


def assert_sound(selection, target="y"):
    ranking = selection.ranking
    assert list(ranking)[:4] == ["tag", "lag", "score", "selected"]
    assert np.isfinite(ranking["score"]).all()
    assert ranking["score"].is_monotonic_decreasing
    assert not ranking.duplicated(["tag", "lag"]).any()
    assert target not in set(ranking["tag"])
    assert selection.inputs
    assert np.isfinite(selection.curve).all()
    assert np.isfinite(selection.r2)


def test_the_settings_name_every_method():
    assert set(METHOD_NAMES) == set(METHODS)
    assert len(METHODS) == 12


@every_method
def test_the_drivers_are_selected_from_dirty_data(process, method):
    rng = np.random.default_rng(0)
    frame = process(700).drop(columns="child")
    frame = frame.assign(
        twin=frame["a"] + 1e-3 * rng.standard_normal(700),
        total=frame["idle"] + frame["other"],
        valve=(frame["idle"] > 0).astype(float),
        stuck=5.0,
        empty=np.nan,
        twitch=np.arange(700) == 350,
        operator="Ana",
    )
    frame.iloc[200:400, frame.columns.get_loc("other")] = 0.25
    frame.loc[rng.random(700) < 0.02, "b"] = np.nan
    frame.loc[rng.random(700) < 0.2, "idle"] = np.nan
    frame.iloc[[50, 51, 620], frame.columns.get_loc("a")] = -9999
    frame = frame.drop(frame.index[300:320])
    before = frame.copy()

    selection = il.select_variables(frame, "y", method, max_lag=2)

    assert_sound(selection)
    assert ("b", 1) in selection.inputs
    assert {("a", 2), ("twin", 2)} & set(selection.inputs)
    assert selection.r2 > 0.7
    pd.testing.assert_frame_equal(frame, before)


@every_method
def test_a_count_is_kept_and_a_call_repeats(process, method):
    frame = process(200)[["a", "b", "idle", "y"]]
    first, second = (il.select_variables(frame, "y", method, 2, count=3) for _ in range(2))
    assert first.ranking["selected"].tolist() == [True] * 3 + [False] * 6
    pd.testing.assert_frame_equal(first.ranking, second.ranking)


@every_method
def test_a_laboratory_target_with_few_readings(process, method):
    frame = process(3_000)[["a", "b", "idle", "y"]]
    frame["y"] = frame["y"].where(np.arange(3_000) % 24 == 7)
    assert {("a", 2), ("b", 1)} <= set(il.select_variables(frame, "y", method, 2).inputs)


@every_method
def test_cancelling_stops_at_the_next_report(process, method):
    reports = []

    def listen(fraction, message):
        reports.append(fraction)
        if fraction >= 0.4:
            progress.cancel()

    progress = il.Progress(listen)
    with pytest.raises(Cancelled):
        il.select_variables(process(300), "y", method, progress=progress)
    assert reports[-1] == pytest.approx(0.4)


@given(
    method=st.sampled_from([name for name in METHOD_NAMES if "forest" not in name]),
    rows=st.integers(20, 60),
    tags=st.integers(1, 30),
    max_lag=st.integers(0, 8),
    missing=st.sampled_from([0, 0.05, 0.5]),
    decimals=st.sampled_from([0, 3]),
)
def test_any_small_table_gives_a_ranking(method, rows, tags, max_lag, missing, decimals):
    rng = np.random.default_rng(rows)
    values = rng.standard_normal((rows, tags)).round(decimals)
    frame = pd.DataFrame(np.where(rng.random(values.shape) < missing, np.nan, values))
    frame["y"] = rng.standard_normal(rows)
    assert_sound(il.select_variables(frame, "y", method, max_lag))


@pytest.mark.parametrize(
    "method", ["mutual-information", "forest", "forward-forest", "backward-forest"]
)
def test_the_count_keeps_a_curved_driver(method):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((700, 5)), columns=[*"abcd", "y"])
    frame["y"] = 0.2 * frame["y"] + np.abs(frame["c"]) + frame["a"]
    assert set(il.select_variables(frame, "y", method, max_lag=0).tags) == {"a", "c"}


def test_correlations_equal_pandas_and_scipy(process):
    frame = process().round(1)
    earlier, now = frame["a"].shift(2)[3:], frame["y"][3:]
    for method, expected in (
        ("pearson", earlier.corr(now)),
        ("spearman", spearmanr(earlier, now)[0]),
    ):
        ranking = il.select_variables(frame, "y", method).ranking.set_index(["tag", "lag"])
        assert ranking.loc[("a", 2), "score"] == pytest.approx(expected)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_lasso_wrappers_pick_what_scikit_learns_selector_picks(direction):
    rng = np.random.default_rng(3)
    x = pd.DataFrame(rng.standard_normal((500, 8)) @ (np.eye(8) + 0.2), columns=[*"abcdefgh"])
    frame = x.assign(y=x @ rng.standard_normal(8) + rng.standard_normal(500))
    frame = (frame - frame.mean()) / frame.std()
    peer = SequentialFeatureSelector(
        Lasso(1e-3), n_features_to_select=4, direction=direction, scoring="neg_mean_squared_error"
    ).fit(frame[x.columns], frame["y"])
    selection = il.select_variables(frame, "y", f"{direction}-lasso", max_lag=0, count=4)
    assert set(selection.tags) == set(peer.get_feature_names_out())


def test_the_papers_count_is_that_of_principal_components(process):
    frame = process()
    x = frame.drop(columns="y")[3:]
    expected = PCA(0.95).fit((x - x.mean()) / x.std()).n_components_
    assert len(il.select_variables(frame, "y", "pearson", count_rule="variance").inputs) == expected
