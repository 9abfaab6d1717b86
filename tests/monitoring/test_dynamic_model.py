import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import islib_core as il
from islib_core.monitoring import status
from islib_core.monitoring.models.dynamic import GROUP_SIZE

pytestmark = pytest.mark.filterwarnings("error")


def wandering(rows, tags, memory, seed=0):
    shocks = np.random.default_rng(seed).standard_normal((rows + 500, tags))
    return pd.DataFrame(lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[500:])


def related(rows, tags):
    rng = np.random.default_rng(1)
    shared = wandering(rows, 3, 0.98) @ rng.standard_normal((3, tags))
    return shared + 0.3 * rng.standard_normal((rows, tags))


@pytest.mark.parametrize(
    ("data", "sigmas"),
    [
        (related(4_000, 10), 1.5),
        (wandering(4_000, 10, 0), 3),
        (wandering(4_000, 10, 0.9), 9),
        (wandering(4_000, 10, 0.98), 12),
    ],
    ids=["related tags", "white noise", "slow tags", "very slow tags"],
)
def test_a_slow_drift_is_not_hidden(data, sigmas):
    monitor, later = il.train(data[:2_000]), data[2_000:].copy()
    assert monitor.score(later)["alarm"].mean() < 0.025

    later[0] += np.linspace(0, sigmas, 2_000) * data[0].std()

    assert monitor.score(later)["alarm"][-200:].mean() > 0.9
    assert monitor.contributions(later)[-200:].mean().idxmax() == "0"


def test_an_alarm_ends_soon_after_its_fault():
    data = wandering(2_400, 10, 0)
    later = data[2_000:].copy()
    later.loc[2_100:2_199, 0] += 4

    alarms = il.train(data[:2_000]).score(later)["alarm"]

    assert alarms[104:200].all()
    assert alarms[218:265].mean() < 0.1


def test_a_change_of_pace_within_the_usual_range_alarms():
    data = wandering(3_000, 6, 0.98)
    later = data[2_000:].copy()
    later[2] += 0.7 * (-1) ** np.arange(1_000)

    assert il.train(data[:2_000]).score(later)["alarm"].mean() > 0.9
    assert il.train(data[:2_000], model="pca").score(later)["alarm"].mean() < 0.2


def test_a_nearly_constant_tag_that_moves_is_told_but_does_not_alarm():
    data = related(3_000, 8).assign(setpoint=5.0, constant=2.0)
    data.loc[100:103, "setpoint"] = 5.001
    monitor = il.train(data[:2_000])

    for tag in ("setpoint", "constant"):
        moved = data[2_000:].assign(**{tag: 6.0})
        scores = monitor.score(moved)
        assert (scores["status"] == status.OUTSIDE_RANGE).mean() > 0.97
        assert monitor.check_tags(moved)["outside"].idxmax() == tag
        assert tag in monitor.notes[0]


def test_an_export_with_fewer_decimals_does_not_alarm():
    data = wandering(3_000, 6, 0.99)
    data["twin"] = data[0] + 1e-4 * wandering(3_000, 1, 0, seed=5)[0] + 0.123
    assert il.train(data[:2_000]).score(data[2_000:].round(2))["alarm"].mean() < 0.025


def test_one_tag_lost_for_good_leaves_the_rest_watched():
    data = related(4_000, 10)
    monitor, later = il.train(data[:2_000]), data[2_000:].copy()
    later[3] = np.nan
    later.loc[3_500:, 5] += 3

    alarms = monitor.score(later)["alarm"]

    assert alarms[:1_500].mean() < 0.025 < 0.95 < alarms[1_500:].mean()


def test_short_training_stretches_shorten_the_memory_and_keep_the_rate():
    data = related(9_000, 10)
    monitor = il.train(data[:6_000][np.arange(6_000) % 30 < 10])

    assert monitor.memory < 10
    assert monitor.score(data[6_000:])["alarm"].mean() < 0.025


def test_rows_without_neighbours_get_pca_unless_dynamic_was_asked_for():
    table = il.example_plant(2_000).table
    scattered = table.take(np.arange(0, len(table), 4))

    assert il.train(scattered).model == "pca"
    with pytest.raises(il.IslibError, match="without a gap"):
        il.train(scattered, model="dynamic")


def test_a_wide_table_is_modelled_in_groups_that_keep_related_tags_together():
    sources = wandering(1_500, GROUP_SIZE // 2 + 5, 0.5)
    twins = sources + 0.1 * wandering(*sources.shape, 0, seed=1)
    data = pd.concat([sources.add_prefix("a"), twins.add_prefix("b")], axis=1)
    monitor, later = il.train(data[:1_200]), data[1_200:].copy()
    later["b7"] += 2

    assert "2 groups" in monitor.notes[-1]
    assert monitor.score(later)["alarm"].mean() > 0.9
    assert set(monitor.contributions(later).mean().nlargest(2).index) == {"a7", "b7"}
