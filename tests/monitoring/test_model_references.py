"""Each model against an independent computation, or a truth planted in the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import CCA
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

import islib_core as il
from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.gaps import fill, fill_variance
from islib_core.monitoring.models.backpropagation import forward, gradients
from islib_core.monitoring.models.forest import Forest

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    values = rng.standard_normal((900, 3)) @ rng.standard_normal((3, 7))
    values += 0.3 * rng.standard_normal(values.shape)
    return pd.DataFrame(values * np.logspace(-2, 3, 7) + 1e4, columns=list("abcdefy"))


def batch(inputs, history=None):
    history = np.zeros(len(inputs), int) if history is None else history
    return Batch(inputs, inputs, None, history, slice(None))


def test_pca_equals_scikit_learn(frame):
    training, later = frame[:600], frame[600:]
    scores = ((frame - training.mean()) / training.std(ddof=0)).to_numpy()
    reference = PCA(0.9).fit(scores[:600])
    rebuilt = reference.inverse_transform(reference.transform(scores))
    spe = np.sum((scores - rebuilt) ** 2, axis=1)
    t2 = (
        np.sum(reference.transform(scores) ** 2 / reference.explained_variance_, axis=1) * 600 / 599
    )

    monitor = il.train(training, model="pca", limit="training")
    on_t2 = il.train(training, model="pca", pca_statistic="t2")

    np.testing.assert_allclose(monitor.score(later)["statistic"], spe[600:], rtol=1e-6)
    np.testing.assert_allclose(monitor.score(later)["t2"], t2[600:], rtol=1e-6)
    np.testing.assert_allclose(on_t2.score(later)["statistic"], t2[600:], rtol=1e-6)
    np.testing.assert_allclose(on_t2.contributions(later).sum(axis=1), t2[600:], rtol=1e-6)
    assert monitor.limit == pytest.approx(np.percentile(spe[:600], 99))
    expected = rebuilt[600:] * training.std(ddof=0).to_numpy() + training.mean().to_numpy()
    np.testing.assert_allclose(monitor.expected(later), expected)


def test_pca_always_leaves_a_residual(rng):
    monitor = il.train(pd.DataFrame(rng.standard_normal((300, 3))), model="pca", variance=0.999)
    assert monitor.limit > 1


def test_lagged_ridge_equals_scikit_learn(frame):
    inputs = pd.DataFrame({"a": frame["a"], "b": frame["b"].shift(2)})
    scaled = ((inputs - frame[["a", "b"]].mean()) / frame[["a", "b"]].std(ddof=0))[2:]
    reference = Ridge(0.1 * len(scaled)).fit(scaled, frame["y"][2:]).predict(scaled)

    monitor = il.train(frame, "y", inputs=["a", ("b", 2)], penalty=0.1)

    scores = monitor.score(frame)[2:]
    np.testing.assert_allclose(scores["prediction"], reference)
    np.testing.assert_allclose(scores["statistic"], (frame["y"][2:] - reference) ** 2, atol=1e-4)


def test_cca_equals_regression_on_the_canonical_score(frame):
    inputs, target = frame.drop(columns="y"), frame["y"]
    canonical = CCA(1).fit(inputs, target).transform(inputs)
    reference = LinearRegression().fit(canonical, target).predict(canonical)
    np.testing.assert_allclose(il.train(frame, "y", "cca").score(frame)["prediction"], reference)


def test_stored_trees_predict_as_scikit_learn(rng):
    inputs, later = rng.standard_normal((2, 300, 4))
    trees = [
        DecisionTreeRegressor(max_depth=depth, random_state=0).fit(
            inputs, inputs[:, 0] * inputs[:, 2]
        )
        for depth in (1, 5, 24)
    ]
    predicted = Forest.of([tree.tree_ for tree in trees]).predict(batch(later))[:, 0]
    np.testing.assert_allclose(predicted, np.mean([t.predict(later) for t in trees], 0), atol=1e-6)


def test_gradients_equal_finite_differences(rng):
    layers = [rng.standard_normal((n + 1, m)) for n, m in [(3, 5), (5, 2), (2, 5), (5, 3)]]
    inputs, wanted = rng.standard_normal((2, 8, 3))

    def loss():
        return np.sum((forward(layers, inputs)[-1] - wanted) ** 2) / 16

    for layer, slope in zip(layers, gradients(layers, inputs, wanted), strict=True):
        for cell in np.ndindex(layer.shape):
            before = loss()
            layer[cell] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[cell], abs=1e-3)
            layer[cell] -= 1e-7


def test_reservoir_lanes_equal_a_plain_loop(frame, rng):
    reservoir = il.train(frame, "y", "esn", neurons=12).detector.model.reservoir
    inputs = rng.standard_normal((2_500, 6))
    history = np.concatenate([np.arange(1_700), np.arange(800)])

    states = reservoir.states(batch(inputs, history))

    for first, last in [(0, 1_700), (1_700, 2_500)]:
        state, looped = states[first], []
        for row in inputs[first + 1 : last]:
            fresh = np.tanh(row @ reservoir.feed + reservoir.bias + state @ reservoir.recurrent)
            state = (1 - reservoir.leak) * state + reservoir.leak * fresh
            looped.append(state)
        np.testing.assert_allclose(states[first + 1 : last], looped, atol=1e-10)
    assert replace(reservoir, leak=0.1).memory > reservoir.memory


@pytest.mark.parametrize("model", ["forest", "mlp", "esn"])
def test_nonlinear_models_follow_a_curve_that_ridge_cannot(model, rng):
    data = pd.DataFrame(rng.uniform(-1, 1, (2_000, 2)), columns=["a", "b"])
    data["y"] = data["a"] ** 2 + 0.3 * data["b"] + 0.02 * rng.standard_normal(2_000)
    monitor = il.train(data, "y", model, trees=20)

    assert monitor.validation_error < 0.2 * il.train(data, "y").validation_error
    assert monitor.score(data.assign(a=np.nan))["alarm"].mean() < 0.02


def test_the_echo_state_network_finds_a_delay_it_was_not_told(rng):
    data = pd.DataFrame({"a": rng.standard_normal(2_000)})
    data["y"] = data["a"].shift(3).ewm(alpha=0.3).mean()
    assert il.train(data, "y", "esn").validation_error < 0.05 * data["y"].var()


def test_the_autoencoder_follows_a_curve_that_pca_cannot(rng):
    along = rng.uniform(-1, 1, 2_000)
    data = pd.DataFrame({"a": along, "b": along**2, "c": along**3})
    data += 0.01 * rng.standard_normal(data.shape)
    bent, flat = (il.train(data, model=name, components=1) for name in ("autoencoder", "pca"))
    assert bent.validation_error < 0.2 * flat.validation_error


def test_a_wide_autoencoder_learns(rng):
    values = rng.standard_normal((400, 2)) @ rng.standard_normal((2, 300))
    data = pd.DataFrame(values + 0.1 * rng.standard_normal(values.shape))
    assert il.train(data, model="autoencoder").validation_error < 0.1


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_missing_cells_get_their_conditional_mean_and_variance(share, rng):
    mixing = rng.standard_normal((30, 30))
    covariance, weights = mixing @ mixing.T + np.eye(30), rng.standard_normal(30)
    values, missing = rng.standard_normal((20, 30)), rng.random((20, 30)) < share
    precision = np.linalg.inv(covariance)

    fill(values, missing, precision)
    variances = fill_variance(weights, missing, precision)

    for row, gone, variance in zip(values, missing, variances, strict=True):
        slopes = covariance[gone][:, ~gone] @ np.linalg.inv(covariance[~gone][:, ~gone])
        left = covariance[gone][:, gone] - slopes @ covariance[~gone][:, gone]
        np.testing.assert_allclose(row[gone], slopes @ row[~gone], atol=1e-9)
        assert variance == pytest.approx(weights[gone] @ left @ weights[gone])
