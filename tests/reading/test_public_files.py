"""Real exports, with the results that their owners' documentation or a careful reading gives."""

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from benchmarks.reading import PUBLIC_FILES
from islib_core.data.public_sets import available
from islib_core.errors import AmbiguousInput


@pytest.mark.parametrize("known", PUBLIC_FILES, ids=lambda known: known.path)
def test_a_public_file_gives_its_known_result(public_data, known):
    assert known.differences(public_data) == {}


def test_one_ambiguous_day_is_asked_about(public_data):
    with pytest.raises(AmbiguousInput, match="date_order"):
        il.read(public_data / "pronto/0912Testday4.csv")


def test_invalid_readings_can_be_kept(public_data):
    table = il.read(public_data / "wincc/lect_test.csv", use_quality=False)
    assert table.frame["TempExt_RCEa"].mean() == pytest.approx(9.22664, rel=1e-6)


def test_damaged_numbers_are_reported_not_guessed(public_data):
    table = il.read(public_data / "flotation-damaged/quoted_decimal_comma.csv")
    assert table.bad_states["Starch Flow"]["9,887,715"] == 1
    assert any("18 damaged numbers" in note for note in table.notes)


def test_both_tennessee_eastman_files_have_samples_as_rows(public_data):
    normal, test = (il.read(public_data / "tep" / name) for name in ("d00.dat", "d00_te.dat"))
    assert np.array_equal(normal.frame, np.loadtxt(public_data / "tep/d00.dat").T)
    assert np.array_equal(test.frame, np.loadtxt(public_data / "tep/d00_te.dat"))
    assert normal.tags == test.tags


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("skab/valve1/0.csv", {"sep": ";", "index_col": 0, "parse_dates": True}),
        ("3w/WELL-00010_20171218200131.csv", {"index_col": 0, "parse_dates": True}),
        ("paper-break/processminer.csv", {"dtype": {"y": "category"}}),
    ],
)
def test_plain_files_equal_what_pandas_reads(public_data, path, options):
    expected = pd.read_csv(public_data / path, **options)
    pd.testing.assert_frame_equal(il.read(public_data / path).frame, expected, check_dtype=False)


def test_yearly_files_without_time_follow_each_other(public_data):
    table = il.read(sorted((public_data / "gas-turbine").glob("*.csv")))
    assert (table.frame.shape, table.starts.sum()) == ((36_733, 11), 5)


def test_the_workbook_and_the_text_of_one_set_agree(public_data):
    text, book = (
        il.read(public_data / f"air-quality/AirQualityUCI.{end}") for end in ("csv", "xlsx")
    )
    assert book.index.equals(text.index)
    assert np.allclose(book.frame, text.frame, atol=0.51)


def test_the_installed_example_sets_open(tmp_path):
    if not available():
        pytest.skip("the examples extra is not installed")
    shapes = [
        [il.read(files).frame.shape for files in each.write(tmp_path) if files]
        for each in available()
    ]
    assert shapes == [[(3169, 108)], [(500, 53), (960, 53)]]
