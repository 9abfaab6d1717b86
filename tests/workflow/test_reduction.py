import numpy as np
import pandas as pd
import pytest

import islib_core as il


@pytest.fixture(scope="module")
def reduction(plant):
    return il.reduce(plant.table, plant.target)


def test_shutdowns_go_and_every_load_stays(reduction, plant):
    assert set(plant.regimes[reduction.kept]) == {"turndown", "normal", "high"}
    assert reduction.kept.mean() < 0.5
    assert reduction.table.index.equals(plant.table.index[reduction.kept])


def test_the_export_has_the_values_as_read(reduction, plant):
    pd.testing.assert_frame_equal(reduction.frame(), plant.table.frame[reduction.kept])


def test_lagged_columns_reach_into_rows_that_were_not_kept(reduction, plant):
    frame = reduction.frame(plant.drivers, plant.target, lagged=True)
    assert frame.shape[1] == 7
    for tag, lag in plant.drivers:
        expected = plant.table.frame[tag].shift(lag)[reduction.kept]
        np.testing.assert_array_equal(frame[f"{tag} (lag {lag})"], expected)


def test_kept_is_over_the_callers_rows(reduction, plant):
    newest_first = plant.table.frame.iloc[::-1]
    assert il.reduce(newest_first, plant.target).kept.equals(reduction.kept.iloc[::-1])


def test_petrobras_dropouts_are_caught_with_the_selected_inputs(public_data):
    frame = il.read(public_data / "petrobras" / "real_process_data.csv").frame
    train, test = frame["2017-12-24 12:00":"2018-01-01"], frame["2018-01-02":]
    monitor = il.train(train, "tag100", inputs=il.select_variables(train, "tag100"))
    alarm = monitor.score(test)["alarm"]
    fault = (test.index >= "2018-01-02 06:00") & (test.index <= "2018-01-02 09:00")
    assert alarm[fault & (test["tag100"] < -2.4)].tolist() == [True] * 12
    assert alarm[~fault].mean() <= 0.01


def test_a_model_of_the_reduced_table_knows_the_codes_and_shutdowns_that_were_removed(plant):
    frame = plant.table.frame[plant.table.tags].set_axis(list("abcdefghijklmno"), axis=1)
    frame.iloc[100::97, 11] = -9999
    status = il.train(il.reduce(frame, "l").table, "l").score(frame)["status"]
    stopped = plant.regimes == "stopped"
    assert set(status[stopped]) == {"plant stopped"}
    assert set(status[~stopped & (frame["l"] == -9999)]) == {"no data"}


def test_columns_may_be_numbered(plant):
    frame = plant.table.frame[plant.table.tags].set_axis(range(15), axis=1)
    assert not il.reduce(frame, 11).kept[plant.regimes == "stopped"].any()
