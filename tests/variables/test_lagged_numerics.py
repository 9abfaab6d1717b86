import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.linear_model import Lasso, Ridge

from islib_core.numerics import dependence
from islib_core.numerics.lagged import lagged_moments
from islib_core.numerics.lasso import lasso, lasso_path
from islib_core.numerics.moments import Moments
from islib_core.numerics.subsets import held_out_folds, prefix_errors


@given(st.integers(0, 5), st.sampled_from([1.0, 0.9, 0.5, 0.05]), st.integers(0, 99))
def test_lagged_moments_equal_those_of_the_lagged_matrix(depth, share, seed):
    rng = np.random.default_rng(seed)
    values = 1e7 + rng.standard_normal((300, 3)).cumsum(axis=0)
    rows = np.union1d(depth + np.flatnonzero(rng.random(300 - depth) < share), [100, 101])
    expected = Moments.of(np.hstack([values[rows - lag] for lag in range(depth + 1)]))
    unread = np.setdiff1d(np.arange(300), rows[:, None] - np.arange(depth + 1))
    values[unread] = np.nan

    found = lagged_moments(lambda wanted: values[wanted].copy(), rows, depth)

    assert found.count == expected.count
    np.testing.assert_allclose(found.mean, expected.mean, rtol=1e-13)
    np.testing.assert_allclose(found.scatter, expected.scatter, rtol=1e-7, atol=1e-7)


def test_a_column_that_moves_at_one_lag_only_is_exactly_constant_at_the_others():
    values = np.zeros((50, 1))
    values[-1] = 0.3
    moments = lagged_moments(lambda wanted: values[wanted].copy(), np.arange(3, 50), 3)
    assert moments.std[0] > 0
    assert not moments.std[1:].any()


def test_memory_does_not_grow_with_rows_times_lags():
    def peak(rows, depth):
        values = np.random.default_rng(0).standard_normal((rows, 8))
        positions = np.arange(depth, rows)
        tracemalloc.start()
        lagged_moments(lambda wanted: values[wanted].copy(), positions, depth)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(600_000, 20) < 1.5 * peak(300_000, 2)


@pytest.fixture(scope="module")
def regression():
    """Z-scored correlated columns with the target last, in four blocks."""
    rng = np.random.default_rng(1)
    x = rng.standard_normal((800, 6)) @ (np.eye(6) + 0.3)
    values = dependence.z_scores(np.c_[x, x @ [1, -0.7, 0.4, 0.2, 0, 0] + rng.standard_normal(800)])
    return values, held_out_folds([Moments.of(block) for block in np.split(values, 4)])


def refitted(values, columns, model):
    errors = []
    for held in np.split(np.arange(len(values)), 4):
        rest = np.delete(values, held, axis=0)
        model.fit(rest[:, columns], rest[:, -1])
        errors.append(values[held, -1] - model.predict(values[held][:, columns]))
    return np.mean(np.square(errors))


@pytest.mark.parametrize("penalty", [1e-3, 0.05, 0.3, 2.0])
def test_lasso_equals_scikit_learn(regression, penalty):
    values, _ = regression
    covariance = Moments.of(values).covariance
    gram, cross = covariance[:-1, :-1], covariance[-1, :-1]
    expected = Lasso(penalty, tol=1e-12).fit(values[:, :-1], values[:, -1]).coef_
    np.testing.assert_allclose(lasso(gram, cross, penalty), expected, atol=1e-8)
    np.testing.assert_allclose(lasso_path(gram, cross, np.array([penalty]))[0], expected, atol=1e-8)


def test_adding_or_removing_a_column_equals_refitting_lasso(regression):
    values, folds = regression
    model, chosen = Lasso(1e-3, tol=1e-12), np.array([0, 1, 2])
    added = sum(fold.errors_if_added(chosen, 1e-3) for fold in folds)
    removed = sum(fold.errors_if_removed(chosen, 1e-3) for fold in folds)
    assert added[3:] == pytest.approx(
        [refitted(values, [0, 1, 2, j], model) for j in (3, 4, 5)], 1e-4
    )
    assert removed[2] == pytest.approx(refitted(values, [0, 1], model), 1e-4)


def test_prefix_errors_equal_refitting_ridge(regression):
    values, folds = regression
    order = np.array([2, 0, 5, 1])
    models = [Ridge(600 * (penalty + 1e-6)) for penalty in (1e-6, 1e-4, 1e-3, 1e-2, 0.1, 1)]
    expected = [
        min(refitted(values, order[:size], each) for each in models) for size in (1, 2, 3, 4)
    ]
    assert prefix_errors(folds, order) == pytest.approx(expected)


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, np.nan]), min_size=1, max_size=30))
def test_ranks_equal_scipy(values):
    values = np.array(values)
    expected = (rankdata(values, nan_policy="omit") - 0.5) / max(np.isfinite(values).sum(), 1)
    np.testing.assert_allclose(dependence.ranks(values), expected)


def test_pairwise_correlation_equals_pandas():
    rng = np.random.default_rng(0)
    values = 1e6 + rng.standard_normal((200, 4)) @ rng.standard_normal((4, 4))
    values[rng.random(values.shape) < 0.2] = np.nan
    found = dependence.pairwise_correlation(values, values)
    np.testing.assert_allclose(found, pd.DataFrame(values).corr(), atol=1e-8)


def test_mutual_information_is_near_the_gaussian_value_and_discounts_drift():
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((2, 20_000))
    assert dependence.MutualInformation(x + noise)(x) == pytest.approx(np.log(2) / 2, rel=0.07)
    target, *unrelated = rng.standard_normal((21, 5_000)).cumsum(axis=1)
    assert np.median([dependence.MutualInformation(target)(walk) for walk in unrelated]) < 0.1


def test_neighbour_information_equals_tigramite():
    cmiknn = pytest.importorskip("tigramite.independence_tests.cmiknn", reason="it needs numba")
    rng = np.random.default_rng(0)
    z, x, noise = rng.standard_normal((3, 300))
    y = x**2 + z + 0.3 * noise
    expected = cmiknn.CMIknn(knn=0.1).get_dependence_measure(np.array([x, y, z]), np.arange(3))
    assert dependence.NeighbourInformation(y, z[:, None])(x) == pytest.approx(expected, abs=1e-3)
