"""Each documented historian layout, in a small file with the same two tags."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import islib_core as il

FOLDER = Path(__file__).parent / "historians"
SAME_READINGS = sorted(path.name for path in FOLDER.glob("*.csv") if path.stem != "ignition")


@pytest.mark.parametrize("name", SAME_READINGS)
def test_every_layout_gives_the_same_readings(name):
    table = il.read(FOLDER / name)
    assert [tag.removesuffix(" - Value") for tag in table.tags] == ["FI101.PV", "TI102.PV"]
    assert list(table.index) == list(pd.date_range("2024-03-14 06:00", periods=4, freq="10min"))
    assert_array_equal(table.column(table.tags[0]), [120.5, np.nan, 122.25, 123])
    assert_array_equal(table.column(table.tags[1]), [81.25, 81.5, np.nan, 82])
    assert sum(table.bad_states[table.tags[0]].values()) == 1


@pytest.mark.parametrize("name", SAME_READINGS)
def test_the_resolved_and_the_stored_options_read_a_file_again(name):
    table = il.read(FOLDER / name)
    for options in (table.read_options, table.next_options):
        pd.testing.assert_frame_equal(il.read(FOLDER / name, **options).frame, table.frame)


def test_units_descriptions_labels_and_row_numbers_are_kept():
    table = il.read(FOLDER / "pi_datalink_wide.csv")
    assert table.units == {"FI101.PV": "m3/h", "TI102.PV": "°C"}
    assert table.descriptions["FI101.PV"] == "Feed flow"
    assert table.bad_states["TI102.PV"] == {"Mauvaise entrée": 1}
    assert list(table.frame["P101.STATE"]) == ["Running", "Running", "Stopped", "Running"]
    assert list(table.row_numbers) == [7, 8, 9, 10]


def test_a_long_table_takes_units_from_their_column():
    assert il.read(FOLDER / "honeywell_phd.csv").units == {"FI101.PV": "m3/h", "TI102.PV": "°C"}


def test_a_row_per_change_holds_readings_but_not_across_a_bad_state():
    table = il.read(FOLDER / "ignition.csv")
    assert_array_equal(table.column("Crude/FI101"), [120.5, 120.5, 122.25, np.nan, np.nan])
    assert_array_equal(table.column("Crude/TI102"), [81.25, 81.5, 81.5, 81.5, 82])
    assert il.read(FOLDER / "ignition.csv", hold_values=False).frame.count().tolist() == [2, 3]
