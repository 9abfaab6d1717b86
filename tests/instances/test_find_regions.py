import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import islib_core as il
from benchmarks.instances_plants import TARGET, simulate
from benchmarks.instances_references import cross_errors
from islib_core.errors import DataError


def rejected(regions):
    return regions.labels.map(regions.ranking["suggestion"]) == "reject"


@pytest.fixture
def running():
    return simulate(3_000, 8, seed=1, stops=False)[0]


@pytest.mark.parametrize("supervised", [False, True])
def test_finds_the_example_plants_modes_and_says_why(plant, supervised):
    regions = il.find_regions(plant.table, plant.target if supervised else None)
    assert adjusted_rand_score(plant.regimes, regions.labels) > 0.98
    assert (rejected(regions) == (plant.regimes == "stopped")).all()
    stop = regions.ranking.query("suggestion == 'reject'").iloc[0]
    assert stop["reason"] == "FI-101 Feed flow and 7 other tags near zero: looks like a shutdown."
    assert stop["visits"] == 2
    assert regions.summary == "1 of 4 regions looks like a shutdown: 7% of rows."
    assert regions.ranking["mse"].is_monotonic_increasing
    assert regions.ranking["apart"].str.contains(r"Feed flow high \(125 t/h\)").sum() == 1


def test_cross_errors_equal_scikit_learn(running):
    regions = il.find_regions(running)
    scores = ((running - running.mean()) / running.std(ddof=0)).to_numpy()
    expected = cross_errors(scores, regions.labels.to_numpy())
    np.testing.assert_allclose(regions.ranking["mse"].sort_index(), expected, rtol=1e-9)


@pytest.mark.parametrize("target", [None, TARGET])
def test_rank_alone_never_rejects(running, target):
    regions = il.find_regions(running, target)
    assert regions.ranking["mse"].max() > 1.5 * regions.ranking["mse"].min()
    assert not rejected(regions).any()


def test_full_power_is_accepted_although_it_ranks_last(public_data):
    table = il.read(public_data / "wind-scada/T1.csv")
    power = table.frame.iloc[:, 0]
    regions = il.find_regions(table, power.name)
    assert power[regions.labels == regions.ranking.index[-1]].median() > 3_500
    assert not rejected(regions)[power > 1_000].any()


def test_a_shutdown_is_found_in_z_scores_and_hides_no_mode():
    frame, mode = simulate(3_000, 8, seed=2)
    regions = il.find_regions((frame - frame.mean()) / frame.std())
    assert (rejected(regions) == (mode == "stopped")).all()
    assert adjusted_rand_score(mode, regions.labels) > 0.95


def test_a_shutdown_with_one_flow_is_found():
    frame = pd.DataFrame(np.random.default_rng(0).normal([100, 180, 9, 60], 1, (2_000, 4)))
    frame.iloc[500:600] = np.random.default_rng(1).normal([0.2, 25, 2, 55], 0.02, (100, 4))
    assert np.flatnonzero(rejected(il.find_regions(frame))).tolist() == list(range(500, 600))


@pytest.mark.parametrize(
    ("kind", "rows", "columns", "value"),
    [
        ("missing code", slice(100, 200), 2, -9999.0),
        ("no readings", slice(100, 200), slice(None), np.nan),
        ("spikes", slice(50, None, 150), 2, 1234.5),
        ("frozen", slice(100, 400), slice(None), 131.7),
    ],
)
def test_bad_data_is_named(running, kind, rows, columns, value):
    running.iloc[rows, columns] = value
    regions = il.find_regions(running)
    assert regions.ranking.query("suggestion == 'reject'")["kind"].tolist() == [kind]
    assert running.index[rejected(regions)].equals(running.index[rows])


def test_a_valve_held_fully_open_is_no_missing_code(running):
    running["valve"] = np.where(np.arange(3_000) < 300, 100.0, 40 + running["x0"] % 1)
    assert not rejected(il.find_regions(running)).any()


@pytest.mark.parametrize("tags", [2, 20])
def test_noise_has_no_clear_regions(tags):
    regions = il.find_regions(pd.DataFrame(np.random.default_rng(0).normal(size=(2_000, tags))))
    assert not regions.clear
    assert regions.summary.startswith("No clear regions")
    assert not rejected(regions).any()


def test_count_and_tags_can_be_chosen(plant):
    assert len(il.find_regions(plant.table, count=9).ranking) == 9
    assert len(il.find_regions(plant.table, count=1).ranking) == 1
    ambient = plant.table.frame["TI-901 Ambient temperature"]
    labels = il.find_regions(plant.table, tags=[ambient.name], count=2, separate_stops=False).labels
    cold, warm = sorted((part for _, part in ambient.groupby(labels)), key=np.mean)
    assert cold.max() <= warm.min()
    with pytest.raises(DataError, match="Did you mean 'FI-101 Feed flow'"):
        il.find_regions(plant.table, tags=["FI-101 feed"])


def test_labels_follow_the_input_rows_and_repeat(running):
    shuffled = running.sample(frac=1, random_state=0)
    before = shuffled.copy()
    labels = il.find_regions(shuffled).labels
    assert labels.equals(il.find_regions(running).labels.loc[shuffled.index])
    assert shuffled.equals(before)


def test_a_wide_table_says_that_it_was_screened():
    frame = simulate(400, 250, seed=0)[0]
    assert "200 of the 250 tags" in il.find_regions(frame).notes[-1]
