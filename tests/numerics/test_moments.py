import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.downsampling import extremes
from islib_core.numerics.folds import blocks, forward_folds
from islib_core.numerics.moments import Moments, leave_one_out


@given(st.integers(0, 1_000), st.integers(1, 9))
def test_moments_of_blocks_add_up_even_at_a_high_level(seed, count):
    values = 1e7 + 0.01 * np.random.default_rng(seed).standard_normal((200, 3))
    total = Moments.total(Moments.of(values[rows]) for rows in blocks(200, count))
    np.testing.assert_allclose(total.covariance, np.cov(values.T, bias=True), atol=1e-9)


def test_leaving_a_block_out():
    values = np.random.default_rng(0).standard_normal((90, 2))
    others = leave_one_out([Moments.of(values[rows]) for rows in blocks(90, 3)])
    np.testing.assert_allclose(others[0].correlation, np.corrcoef(values[30:].T))


def test_a_constant_column_correlates_with_nothing():
    moments = Moments.of(np.column_stack([np.full(50, 0.1), np.arange(50.0)]))
    np.testing.assert_allclose(moments.correlation, [[0, 0], [0, 1]])


def test_component_count_matches_scikit_learn():
    rng = np.random.default_rng(1)
    values = rng.standard_normal((300, 8)) @ rng.standard_normal((8, 8))
    variances, _ = principal_axes(Moments.of(values).covariance)
    assert components_for(variances, 0.9) == PCA(0.9).fit(values).n_components_


def test_forward_folds_never_train_on_the_future():
    folds = [(fit.stop, held.start, held.stop) for fit, held in forward_folds(100, 3)]
    assert folds == [(25, 25, 50), (50, 50, 75), (75, 75, 100)]


def test_downsampling_keeps_spikes_and_gaps():
    values = np.random.default_rng(0).standard_normal(100_003)
    values[[17, 77_777]], values[40_000:41_000] = [-50, 50], np.nan
    shown = extremes(values, 1_000)
    assert len(shown) <= 1_002
    assert {17, 77_777} <= set(shown)
    assert np.isnan(values[shown]).any()
