import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import t

from islib_core.monitoring.paired import correlation_span, margin


def wander(rng, rows, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(rows + 500))[500:]


@pytest.mark.parametrize("memory", [0, 0.8, 0.95])
def test_equally_good_models_are_seldom_told_apart(memory):
    rng = np.random.default_rng(0)
    trials = [wander(rng, 1500, memory) ** 2 - wander(rng, 1500, memory) ** 2 for _ in range(300)]
    assert 0.01 < np.mean([abs(each.mean()) > margin(each) for each in trials]) < 0.09


def test_a_real_difference_is_found_through_autocorrelation():
    rng = np.random.default_rng(1)
    trials = [(1.5 * wander(rng, 1500, 0.8)) ** 2 - wander(rng, 1500, 0.8) ** 2 for _ in range(50)]
    assert np.mean([each.mean() > margin(each) for each in trials]) > 0.9


def test_the_span_of_first_order_noise_is_as_theory_says():
    series = wander(np.random.default_rng(2), 100_000, 0.9)
    assert correlation_span(series - series.mean()) == pytest.approx(1.9 / 0.1, rel=0.1)


def test_the_margin_is_that_of_a_drawn_block_bootstrap():
    rng = np.random.default_rng(3)
    series = wander(rng, 6000, 0.7)
    length = round(4 * correlation_span(series - series.mean()))
    blocks = len(series) // length
    starts = rng.integers(len(series), size=(1000, blocks, 1))
    means = series.take(starts + np.arange(length), mode="wrap").mean(axis=(1, 2))
    assert margin(series) == pytest.approx(t.ppf(0.975, blocks - 1) * means.std(), rel=0.07)


def test_a_few_rows_prove_nothing_and_a_steady_difference_has_no_noise():
    assert margin(np.ones(3)) == np.inf
    assert margin(np.ones(30)) == 0
