import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

import islib_core as il
from islib_core.monitoring.limits import chi_squared_limit, held_out_limit
from islib_core.monitoring.windows import count_recent

pytestmark = pytest.mark.filterwarnings("error")


def noise(rows, tags):
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, tags)))


@pytest.mark.parametrize("rate", [0.01, 0.05])
@pytest.mark.parametrize(("target", "model"), [(None, "dynamic"), (None, "pca"), (0, "ridge")])
def test_new_rows_alarm_at_about_the_chosen_rate(target, model, rate):
    data = noise(25_000, 8)
    monitor = il.train(data[:5_000], target, model, false_alarm_rate=rate)
    assert 0.6 * rate < monitor.score(data[5_000:])["alarm"].mean() < 1.25 * rate


def test_the_training_percentile_alarms_too_often_where_held_out_blocks_do_not():
    data = noise(5_300, 50)

    def false_alarms(limit):
        return il.train(data[:300], model="pca", limit=limit).score(data[300:])["alarm"].mean()

    assert false_alarms("held-out") < 0.02 < 0.05 < false_alarms("training")


def test_the_chi_squared_limit_recovers_a_scaled_chi_squared_quantile():
    statistic = 3 * chi2.rvs(7, size=200_000, random_state=0)
    assert chi_squared_limit(statistic, 0.01) == pytest.approx(3 * chi2.ppf(0.99, 7), rel=0.01)


@given(st.lists(st.floats(1e-6, 0.5), min_size=2, max_size=2))
def test_a_lower_rate_never_lowers_the_limit(rates):
    statistic = chi2.rvs(3, size=200, random_state=0)
    assert held_out_limit(statistic, min(rates)) >= held_out_limit(statistic, max(rates))


def test_a_rate_too_small_to_see_is_extrapolated():
    statistic = chi2.rvs(2, size=300, random_state=0)
    assert 1e-9 < chi2.sf(held_out_limit(statistic, 1e-4), 2) < 2e-4


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1), st.integers(1, 6))
def test_recent_flags_are_counted_within_their_segment(rows, window):
    flags, starts = map(np.array, zip(*rows, strict=True))
    by_segment = pd.Series(flags).groupby(np.cumsum(starts))
    expected = by_segment.rolling(window, min_periods=1).sum()
    assert count_recent(flags, by_segment.cumcount().to_numpy(), window).tolist() == list(expected)


def test_an_alarm_can_need_m_of_n_samples():
    data = noise(600, 2)
    data["y"] = data[0] + 0.1 * data[1]
    monitor = il.train(data[:500], "y", inputs=[0], alarm_count=3, alarm_window=4)
    later = data[500:].assign(y=data[0][500:])
    later.loc[[510, 520, 521, 540, 542, 543, 544], "y"] += 5

    assert later.index[monitor.score(later)["alarm"]].tolist() == [543, 544, 545]


def test_an_exact_relation_does_not_alarm_on_rounding():
    data = noise(600, 2)
    data["sum"] = data[0] + data[1]
    for monitor in (il.train(data[:300], "sum", "cca"), il.train(data[:300], model="pca")):
        assert not monitor.score(data[300:])["alarm"].any()
