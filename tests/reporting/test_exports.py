import csv
from io import BytesIO, StringIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.errors import SettingsError
from islib_core.reporting.exports import FORMATS, format_of, write_table

NAMES = ["FIC_101*", "-dP", "=SUM(A1)", "@cmd", "+1+cmd|' /C calc'!A0", "{=1+1}", "T °C"]


def table_bytes(frame, file_format="csv"):
    stream = BytesIO()
    write_table(frame, stream, file_format)
    return stream.getvalue()


@pytest.fixture
def frame():
    index = pd.date_range("2024-01-01 00:00:30", periods=40, freq="min", name="Time")
    values = np.random.default_rng(0).normal(0, 1e3, (40, len(NAMES))).round(6)
    values[3, 2] = np.nan
    return pd.DataFrame(values, index, NAMES).assign(note=pd.Categorical(["=1+1", "ok"] * 20))


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_reads_back_unchanged(frame, suffix, tmp_path):
    path = tmp_path / f"reduced.{suffix}"
    write_table([frame.iloc[:25], frame.iloc[25:]], path)
    back = il.read(path).frame
    assert list(back.columns) == list(frame.columns)
    assert back.index.tolist() == frame.index.tolist()
    assert back["note"].tolist() == frame["note"].tolist()
    np.testing.assert_array_equal(back[NAMES], frame[NAMES])


def test_no_csv_cell_can_run_as_a_formula(frame):
    header, first, *_ = csv.reader(StringIO(table_bytes(frame).decode("utf-8-sig")))
    assert header[1:6] == ["FIC_101*", "-dP", "'=SUM(A1)", "'@cmd", "'+1+cmd|' /C calc'!A0"]
    assert first[-1] == "'=1+1"


def test_no_excel_cell_is_a_formula(frame):
    sheet = ZipFile(BytesIO(table_bytes(frame, "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"=SUM(A1)" in sheet
    assert b"<f" not in sheet


def test_an_unknown_ending_names_the_formats():
    with pytest.raises(SettingsError, match="parquet"):
        format_of("reduced.json")
