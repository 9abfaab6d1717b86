import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from islib_core.data.intake import as_table, like_input, usable_tags
from islib_core.data.table import Input
from islib_core.errors import DataError


def ramp(index):
    return pd.DataFrame({"a": np.arange(len(index), dtype=float)}, index)


def minutes(*offsets, zone=None):
    return pd.Timestamp("2024-03-31", tz=zone) + pd.to_timedelta(offsets, "min")


@pytest.mark.parametrize("zone", [None, "Europe/Madrid"])
def test_a_gap_ends_a_segment(zone):
    table = as_table(ramp(minutes(0, 5, 10, 30, 35, 40, zone=zone)))
    assert table.history.tolist() == [0, 1, 2, 0, 1, 2]
    assert table.sampling.duration(3) == "15 min"


def test_rows_dropped_from_a_numbered_frame_end_a_segment():
    assert as_table(ramp(pd.Index([0, 1, 2, 3, 7, 8]))).history.tolist() == [0, 1, 2, 3, 0, 1]


def test_a_log_of_changes_is_not_all_gaps():
    steps = np.random.default_rng(0).exponential(7, 1_000)
    assert as_table(ramp(minutes(*np.cumsum(steps)))).starts.mean() < 0.03


@given(st.lists(st.booleans(), min_size=2, max_size=40), st.integers(1, 4))
def test_a_lag_never_reaches_across_a_dropped_row(keep, lag):
    keep = np.array(keep)
    lagged = as_table(ramp(pd.RangeIndex(len(keep)))).take(keep).lagged([Input("a", lag)])[:, 0]
    expected = [
        row - lag if row >= lag and keep[row - lag : row].all() else np.nan
        for row in np.flatnonzero(keep)
    ]
    np.testing.assert_array_equal(lagged, expected)


def test_slices_and_column_changes_share_memory(plant):
    table, tag = plant.table, plant.frozen_tag
    for derived in (table.take(slice(10, 500)), table.with_values({"new": np.zeros(len(table))})):
        assert np.shares_memory(derived.column(tag), table.column(tag))


def test_results_come_back_in_the_callers_order():
    frame = ramp(minutes(15, 0, 10, 10, 5))
    table = as_table(frame)
    assert table.index.is_monotonic_increasing
    pd.testing.assert_frame_equal(like_input(table.frame, frame), frame)


def test_an_edited_frame_is_seen_and_the_callers_is_not_touched():
    frame = ramp(minutes(0, 1, 2))
    table = as_table(frame)
    assert table.varying_tags == ["a"]
    table.frame.loc[:, "a"] = 5.0
    assert as_table(table).varying_tags == []
    assert frame["a"].tolist() == [0, 1, 2]


def test_a_frame_is_typed_and_left_unchanged():
    frame = pd.DataFrame(
        {
            "when": minutes(0, 1, 2),
            7: [1, 2, 3],
            "flow": ["1.5", "Bad", "2"],
            "spike": [1, np.inf, 3],
            "mode": ["run", "run", "stop"],
        }
    )
    before = frame.copy()
    table = as_table(frame)
    assert (table.tags, table.labels) == (["7", "flow", "spike"], ["mode"])
    assert table.frame[table.tags].isna().sum().tolist() == [0, 1, 1]
    assert table.sampling.timed
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("columns", "target", "message"),
    [
        ({"a": range(5)}, None, "Too few rows"),
        ({"a": [1] * 30, "b": [np.nan] * 30}, None, "constant or empty"),
        ({"a": ["x"] * 30}, None, "no numeric tags"),
        ({"Flow": range(30), "b": range(30)}, "flow", "Did you mean 'Flow'"),
        ({"a": [1] * 30, "b": range(30)}, "a", "'a' is constant"),
        ({"a": [1] * 30, "b": range(30)}, "b", "has no inputs"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(columns, target, message):
    with pytest.raises(DataError, match=message):
        usable_tags(as_table(pd.DataFrame(columns)), target)
