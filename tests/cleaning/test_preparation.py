"""Resampling, filters, scaling and laboratory results, in training and again on new data."""

import numpy as np
import pandas as pd
import pytest

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.cleaning.preparation import Preparation, learn_preparation
from islib_core.data.intake import as_table
from islib_core.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")


def test_an_empty_preparation_does_nothing(frame):
    table = as_table(frame)
    assert Preparation().apply(table) is table
    assert Preparation().memory == 0


@pytest.mark.parametrize("learn", [learn_preparation, lambda table: clean(table).preparation])
def test_codes_are_missing_in_new_data_even_in_a_tag_that_had_none(frame, learn):
    new = frame.copy()
    frame.iloc[:20, 0] = -200
    new.iloc[7] = [-200, -200, 3e38, 0]
    prepared = learn(as_table(frame)).apply(as_table(new)).frame
    assert prepared.isna().sum().tolist() == [1, 1, 1, 0]


def test_a_fault_in_new_data_is_never_erased(frame):
    faulty = frame.copy()
    frame.iloc[50, 0], frame.iloc[100:200, 1] = 500, 10.1
    preparation = clean(frame, "y", outliers="hampel", fill_rows=5).preparation
    faulty.iloc[50, 0], faulty.iloc[100:900, 1], faulty.iloc[60:63, 2] = 1e7, 10.1, np.nan
    faulty.iloc[300:303, 3], faulty.iloc[400:500, 0] = 0, -25
    pd.testing.assert_frame_equal(preparation.apply(as_table(faulty)).frame, faulty)


def test_only_short_gaps_inside_a_segment_are_filled_and_never_the_target(frame):
    frame.iloc[10:12] = np.nan
    frame.iloc[20:23, 0] = frame.iloc[99, 0] = np.nan
    frame = frame.drop(frame.index[100:110])
    cleaned = clean(frame, "y", fill_rows=2)
    a = cleaned.table.frame["a"]
    np.testing.assert_allclose(a.iloc[9:13], np.linspace(a.iloc[9], a.iloc[12], 4))
    assert np.flatnonzero(a.isna()).tolist() == [20, 21, 22, 99]
    assert cleaned.tags["filled"].tolist() == [2, 2, 2, 0]


def test_resampling_matches_pandas_and_keeps_states_whole(frame):
    frame.iloc[33, 0] = np.nan
    frame = frame.drop(frame.index[200:260]).assign(pump=lambda f: f["a"] > 50, mode="run")
    cleaned = clean(frame, period="10min")
    periods = frame.resample("10min", closed="right", label="right")
    expected = periods[["a", "y"]].mean().dropna()
    pd.testing.assert_frame_equal(cleaned.table.frame[["a", "y"]], expected, check_freq=False)
    assert set(cleaned.table.frame["pump"]) == {0, 1}
    assert cleaned.table.labels == ["mode"]
    assert cleaned.table.starts.sum() == 2
    second = cleaned.input_rows(np.arange(len(cleaned.table)) == 1)
    assert np.flatnonzero(second).tolist() == list(range(1, 11))
    with pytest.raises(DataError, match="no time"):
        clean(frame.reset_index(drop=True), period="10min")


def test_resampling_runs_through_a_clock_change(frame):
    index = pd.date_range("2024-10-26 20:01", periods=len(frame), freq="min", tz="Europe/Oslo")
    table = clean(frame.set_axis(index), period="1h").table
    assert len(table) == 20
    assert table.starts.sum() == 1


def test_the_moving_average_restarts_at_a_gap_and_spares_the_target(frame):
    frame = frame.drop(frame.index[100:110])
    cleaned = clean(frame, "y", smoothing_rows=4).table.frame
    parts = [part["a"].rolling(4, min_periods=1).mean() for part in (frame[:100], frame[100:])]
    np.testing.assert_allclose(cleaned["a"], pd.concat(parts))
    assert cleaned["y"].equals(frame["y"])


def test_scaling_is_learned_once(frame):
    z = clean(frame, "y", scaling="z-score")
    np.testing.assert_allclose(z.table.frame["a"].agg(["mean", "std"]), [0, 1], atol=1e-12)
    assert z.table.frame["y"].equals(frame["y"])
    unit = clean(frame, scaling="min-max")
    assert unit.table.frame["c"].agg(["min", "max"]).tolist() == [0, 1]
    assert unit.preparation.apply(as_table(frame + 100)).frame["c"].min() > 1


def test_a_stored_preparation_repeats_training_from_its_memory_alone(frame):
    cleaned = clean(frame, "y", period="5min", smoothing_rows=3, scaling="z-score")
    preparation = Preparation.model_validate_json(cleaned.preparation.model_dump_json())
    table = as_table(frame)
    whole = preparation.apply(table)
    pd.testing.assert_frame_equal(whole.frame, cleaned.table.frame)
    expected = whole.values(whole.tags, preparation.locate(table, whole))
    for row in range(600, 606):
        past = table.take(slice(row - preparation.memory, row + 1))
        prepared = preparation.apply(past)
        latest = prepared.values(whole.tags, preparation.locate(past, prepared))[-1]
        np.testing.assert_allclose(latest, expected[row], atol=1e-9)


@pytest.fixture
def with_lab(frame):
    """Every 40th value of `y`, on a row of its own 20 s after the inputs that it belongs to."""
    lab = frame[["y"]].iloc[5::40]
    inputs = frame.drop(columns="y")
    return pd.concat([inputs, lab.shift(20, freq="s")]).sort_index(), lab["y"]


def test_laboratory_results_join_their_inputs_and_are_never_interpolated(with_lab):
    frame, results = with_lab
    cleaned = clean(frame, "y", fill_rows=100, hold_slow=True)
    assert cleaned.table.frame["y"].dropna().to_dict() == results.to_dict()
    assert (len(cleaned.table), cleaned.table.starts.sum()) == (1200, 1)
    assert cleaned.dropped.isna().all()
    table = as_table(frame)
    for preparation in (cleaned.preparation, learn_preparation(table, "y")):
        assert preparation.apply(table).frame.equals(cleaned.table.frame)


def test_a_laboratory_delay_moves_results_back(with_lab):
    frame, results = with_lab
    cleaned = clean(frame, "y", lab_delay_minutes=30)
    moved = results.shift(-30, freq="min").iloc[1:]
    assert cleaned.table.frame["y"].dropna().to_dict() == moved.to_dict()
    assert cleaned.dropped.value_counts().to_dict() == {"result without inputs": 1}
    assert "29 of its 30 results remain" in " ".join(cleaned.notes)


def test_a_slow_tag_stays_as_it_is_unless_most_tags_are_slow(frame):
    frame["c"] = frame["c"].iloc[::10]
    assert clean(frame, fill_rows=20).table.frame["c"].equals(frame["c"])
    frame["a"] = frame["a"].iloc[::3]
    held = clean(frame, "y").table.frame
    pd.testing.assert_frame_equal(held, frame.ffill())


def test_a_repeated_laboratory_result_can_be_used_once(frame):
    results = frame["y"].iloc[::40]
    frame["y"] = results.reindex(frame.index).ffill()
    assert clean(frame, "y").table.frame["y"].equals(frame["y"])
    once = clean(frame, "y", lab_repeats=True).table.frame["y"]
    assert once.dropna().to_dict() == results.to_dict()
