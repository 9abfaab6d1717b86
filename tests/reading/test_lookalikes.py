"""Things that look like something else: tags like dates, names like readings, text like bytes."""

import numpy as np
import pandas as pd
import pytest

from islib_core.errors import AmbiguousInput, ReadError


def rising(header, start, step):
    return header + "".join(f"{start + step * n},{n % 7}.5\n" for n in range(30))


@pytest.mark.parametrize("name", ["Operating time", "Residence time", "dT", "Run_time"])
def test_an_hour_meter_is_not_an_excel_date(read, name):
    table = read(rising(f"{name},Flow\n", 45_000, 0.5))
    assert (table.tags, table.sampling.timed) == ([name, "Flow"], False)


@pytest.mark.parametrize(("header", "step"), [("", 2.5), ("time,Flow\n", 60)])
def test_a_totaliser_or_seconds_of_the_day_are_not_excel_dates(read, header, step):
    assert not read(rising(header, 36_000, step)).sampling.timed


@pytest.mark.parametrize("header", ["", "Time,Flow\n", "Sample time,Flow\n", "Lab date,Flow\n"])
def test_excel_dates_are_noted(read, header):
    table = read(rising(header, 45_000, 0.25))
    assert str(table.index[1]) == "2023-03-15 06:00:00"
    assert any("Excel" in note for note in table.notes)


def test_tag_numbers_are_names_and_round_first_readings_are_not(read):
    rows = "".join(f"{20 + n / 8},{50 - n / 8}\n" for n in range(1, 31))
    assert read("101,205\n" + rows).tags == ["101", "205"]
    assert len(read("20,50\n" + rows)) == 31


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["T (°C)", "ΔP"], "utf-8"),
        (["Año", "ΔP"], "utf-8"),
        (["°C", "Flow m³/h"], "cp1252"),
        (["Température", "温度"], "utf-16"),
    ],
)
def test_names_in_a_tiny_file(read, names, encoding):
    assert read(f"Time,{','.join(names)}\n2024-03-14,1.5,2\n".encode(encoding)).tags == names


@pytest.mark.parametrize("content", ["<HTML>\n1,2\n3,4\n", "[[1.5, 2],\n[3, 4]]", bytes(99)])
def test_documents_with_numbers_are_not_tables(read, content):
    with pytest.raises(ReadError, match=r"is not a table[.:]"):
        read(content)


def test_factorytalk_status_columns_in_a_wide_log(read):
    table = read(
        "Date,Time,A,Sts_00,B,Sts_01\n03/14/2024,10:00:00,1.5,,2.5,\n"
        "03/14/2024,10:01:00,0,E,3.5,\n03/14/2024,10:02:00,2.5,,4.5,\n"
    )
    np.testing.assert_array_equal(table.frame, [[1.5, 2.5], [np.nan, 3.5], [2.5, 4.5]])


def test_one_quality_for_the_whole_row_applies_when_asked(read):
    text = "Time,A,B,Quality\n2024-03-14,1,2,Good\n2024-03-15,3,4,Bad\n2024-03-16,5,6,Good\n"
    assert read(text).labels == ["Quality"]
    assert read(text, use_quality=True).frame.isna().sum(axis=1).tolist() == [0, 2, 0]


def test_a_question_names_its_option_once_and_tells_python_the_choices(read):
    with pytest.raises(AmbiguousInput, match="pass date_order='day-first' or") as asked:
        read("Time,A\n03/04/2024 10:00,1\n03/04/2024 10:01,2\n")
    assert str(asked.value).endswith("Set the read option date_order.")


@pytest.mark.parametrize(
    "spelling", ["%Y%m%d%H%M%S", "%d%b%y:%H:%M:%S", "%a %b %d %H:%M:%S %Y", "%I:%M %p %d/%m/%Y"]
)
def test_unusual_dates_need_no_telling_name(read, spelling):
    times = pd.date_range("2024-03-30", periods=30, freq="7h")
    table = read("When,Flow\n" + "".join(f"{time:{spelling}},1.5\n" for time in times))
    assert (list(table.index), table.tags) == (list(times), ["Flow"])


def test_a_measured_duration_is_not_added_to_the_time(read):
    assert read("Time,msec\n2024-03-14 10:00,51.5\n2024-03-14 10:01,49.5\n").tags == ["msec"]


def test_empty_rows_without_times_end_a_segment_but_double_spacing_does_not(read):
    table = read("A,B\n1.5,2\n2.5,3\n,\n,\n3.5,4\n4.5,5\n")
    assert list(table.starts) == [True, False, True, False]
    assert any("under row 3" in note for note in table.notes)
    assert read("A,B\n1.5,2\n\n2.5,3\n\n3.5,4\n").starts.sum() == 1


def test_a_no_break_space_does_not_split_a_tag_of_a_long_file(read):
    names = ["Feed\xa0flow", "Feed flow", "Feed flow", ""]
    rows = "".join(f"2024-03-1{n},{name},{n}.5\n" for n, name in enumerate(names))
    table = read("Time,TagName,Value\n" + rows)
    assert (table.tags, list(table.column("Feed flow"))) == (["Feed flow"], [0.5, 1.5, 2.5])
