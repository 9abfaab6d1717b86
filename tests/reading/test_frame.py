"""The frame that a read gives behaves like any other."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import islib_core as il
from islib_core.data.reading.columns import stacked


@pytest.fixture
def wide():
    values = np.random.default_rng(0).normal(50, 5, (40, 150)).round(2)
    times = pd.date_range("2024-03-14", periods=40, freq="h", unit="us").to_numpy()
    frame = pd.DataFrame(values, pd.DatetimeIndex(times, name="Time")).add_prefix("T")
    frame.insert(70, "Grade", pd.Categorical(["A", "A", "B", "B"] * 10))
    return frame


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "files", [[slice(None)], [slice(None, None, -1)], [slice(20, None), slice(20)]]
)
def test_a_wide_frame_can_be_changed_without_warnings(write, wide, files):
    table = il.read([write(wide[rows].to_csv(), f"{at}.csv") for at, rows in enumerate(files)])
    assert len(set(table.row_numbers)) == len(wide)
    frame = table.frame
    assert_frame_equal(frame, wide)
    frame["New"] = 1
    frame.iloc[3, 5] = -1.0
    assert frame.reset_index().loc[3, "T5"] == -1


@given(st.lists(st.integers(0, 9), min_size=1, max_size=9, unique=True), st.sets(st.integers(0, 9)))
def test_stacking_keeps_every_value_wherever_it_lay(rows, copied):
    store = np.arange(80.0).reshape(10, 8).copy()
    arrays = [store[row, row % 3 :][:5] for row in rows]
    arrays = [each.copy() if at in copied else each for at, each in enumerate(arrays)]
    expected = np.stack(arrays)
    assert_array_equal(stacked(arrays), expected)


def test_tags_around_a_label_are_stacked_without_a_copy():
    store = np.zeros((6, 100_000))
    tracemalloc.start()
    stacked([store[1], store[2], store[4], store[5]])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < store[0].nbytes
