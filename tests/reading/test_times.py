import pandas as pd
import pytest

import islib_core as il
from islib_core.errors import AmbiguousInput, ReadError


def export(times, name="Time"):
    return f"{name};Flow\n" + "".join(f"{time};{n}.5\n" for n, time in enumerate(times))


def spelled(start, periods, step, pattern):
    return pd.date_range(start, periods=periods, freq=step).strftime(pattern)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-14T18:05:07.1234567", "2024-03-14 18:05:07.123456"),
        ("2024/3/14 18:05", "2024-03-14 18:05"),
        ("14.03.2024 18:05:07,250", "2024-03-14 18:05:07.25"),
        ("14.03.2024 18:05:07,25", "2024-03-14 18:05:07.25"),
        ("14/03/2024 18.05.07", "2024-03-14 18:05:07"),
        ("3/14/24 6:05 PM", "2024-03-14 18:05"),
        ("14/03/2024 12:05:00 a. m.", "2024-03-14 00:05"),
        ("Mar 14, 2024 6 PM", "2024-03-14 18:00"),
        ("Thursday, March 14, 2024 6:05:07 PM", "2024-03-14 18:05:07"),
        ("14. Okt 2024 18:05", "2024-10-14 18:05"),
        ("14/dez/24 18h05", "2024-12-14 18:05"),
        ("14MAR2024:18:05:07", "2024-03-14 18:05:07"),
        ("2024年3月14日 18:05", "2024-03-14 18:05"),
        ("2024-03-14 18:05:07 CET", "2024-03-14 18:05:07"),
        ("2024-03-14 24:00", "2024-03-15"),
        ("20240314180507", "2024-03-14 18:05:07"),
        ("20240314", "2024-03-14"),
        ("45365.753553", "2024-03-14 18:05:07"),
        ("1710439507", "2024-03-14 18:05:07"),
        ("1710439507250", "2024-03-14 18:05:07.25"),
        ("2024-03-14T18:05:07Z", "2024-03-14 18:05:07+00:00"),
        ("2024-03-14 18:05:07 -0300", "2024-03-14 18:05:07-03:00"),
    ],
)
def test_date_spellings(read, text, expected):
    assert read(export([text])).index[0].isoformat() == pd.Timestamp(expected).isoformat()


def test_spellings_may_change_down_the_file(read):
    times = ["14/03/2024 23:30", "15/03/2024", "2024-03-15 00:30:00.000", "15-Mar-24 01:00"]
    assert list(read(export(times)).index) == list(
        pd.date_range("2024-03-14 23:30", periods=4, freq="30min")
    )


@pytest.mark.parametrize(
    "text",
    [
        "Time;Date;Flow\n18.05.07;14.03.2024;1\n18.06.07;14.03.2024;2\n",
        "Date;Time;Flow\n14.03.2024;18.05.07;1\n;18.06.07;2\n",
        "Date;Time;Flow\n2024-03-14 00:00:00;6:05:07 PM;1\n2024-03-14 00:00:00;6:06:07 PM;2\n",
        "Date;Time;Flow\n45365;0,75355324;1\n45365;0,75424769;2\n",
        "Year;Month;Day;Hour;Minute;Second;Flow\n2024;3;14;18;5;7;1\n2024;3;14;18;6;7;2\n",
        "Time Flow\n2024-03-14 18:05:07   1\n2024-03-14 18:06:07   2\n",
    ],
)
def test_a_time_in_several_columns(read, text):
    table = read(text)
    assert list(table.frame.columns) == ["Flow"]
    assert list(table.index.astype(str)) == ["2024-03-14 18:05:07", "2024-03-14 18:06:07"]


@pytest.mark.parametrize(
    "pattern", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d-%m-%y %H:%M", "%y-%m-%d %H:%M"]
)
@pytest.mark.parametrize(
    ("start", "periods", "step"), [("2024-03-04", 60, "h"), ("2024-01-01", 30, "MS")]
)
def test_the_time_line_settles_the_order(read, pattern, start, periods, step):
    table = read(export(spelled(start, periods, step, pattern)))
    assert list(table.index) == list(pd.date_range(start, periods=periods, freq=step))


@pytest.mark.parametrize(("periods", "step"), [(20, "h"), (9, "D")])
def test_an_order_that_nothing_settles_is_asked_for(read, periods, step):
    text = export(spelled("2024-03-04", periods, step, "%m/%d/%Y %H:%M"))
    with pytest.raises(AmbiguousInput, match=r"3 April 2024 or 4 March 2024.*date_order"):
        read(text)
    assert read(text, date_order="month-first").index[0] == pd.Timestamp("2024-03-04")


def test_a_stored_order_only_breaks_ties(read):
    stored = read(export(spelled("2024-03-14", 9, "h", "%d/%m/%Y %H:%M"))).next_options
    one_day = read(export(spelled("2024-03-04", 9, "h", "%d/%m/%Y %H:%M")), **stored)
    other_way = read(export(spelled("2024-03-04", 60, "h", "%m/%d/%Y %H:%M")), **stored)
    assert one_day.index[0] == other_way.index[0] == pd.Timestamp("2024-03-04")


def test_daily_files_settle_their_order_together(write):
    days = [
        write(export(spelled(f"2024-03-0{n}", 24, "h", "%d/%m/%Y %H:%M")), f"{n}.csv")
        for n in (5, 4)
    ]
    assert list(il.read(days).index) == list(pd.date_range("2024-03-04", periods=48, freq="h"))


def test_an_order_that_the_dates_contradict_is_refused(read):
    with pytest.raises(ReadError, match="date_order"):
        read(export(spelled("2024-03-10", 8, "D", "%d/%m/%Y")), date_order="month-first")
    with pytest.raises(ReadError, match="date_order"):
        read(export(["14/03/2024", "15/03/2024", "16/03/2024", "03/17/2024", "03/18/2024"]))


def test_unsorted_and_reversed_rows_keep_their_values_and_row_numbers(read):
    table = read(export(["2024-03-14 02:00", "2024-03-14 00:00", "2024-03-14 01:00"]))
    assert (list(table.column("Flow")), list(table.row_numbers)) == ([1.5, 2.5, 0.5], [3, 4, 2])


def test_the_repeated_autumn_hour_loses_no_rows(read):
    true = pd.date_range("2024-10-27 01:00", periods=16, freq="15min", tz="Europe/Madrid")
    text = export(true.strftime("%Y-%m-%d %H:%M"))
    assert sorted(read(text).column("Flow")) == [n + 0.5 for n in range(16)]
    zoned = read(text, time_zone="Europe/Madrid")
    assert list(zoned.index) == list(true)
    assert zoned.frame["Flow"].is_monotonic_increasing
    assert list(read(export(true.strftime("%Y-%m-%d %H:%M%z"))).index) == list(true)


@pytest.mark.parametrize("direction", [1, -1])
def test_lost_seconds_are_restored(read, direction):
    true = pd.date_range("2024-03-14", periods=30, freq="10s")
    text = export(true.strftime("%Y-%m-%d %H:%M")[::direction])
    table = read(text)
    assert list(table.index) == list(true)
    assert list(table.column("Flow")) == [n + 0.5 for n in range(30)][::direction]
    assert read(text, spread_times=False).index.nunique() == 5


def test_a_few_unreadable_times_are_reported(read):
    times = list(spelled("2024-03-14", 30, "h", "%Y-%m-%d %H:%M"))
    times[7] = "2024-03-1# 07:00"
    table = read(export(times))
    assert len(table) == 29
    assert any("row 9" in note for note in table.notes)


def test_an_unknown_spelling_is_not_taken_for_a_label(read):
    text = export(["day 74 of 2024 18:05", "day 74 of 2024 18:06"])
    with pytest.raises(ReadError, match="cannot be read as a date"):
        read(text)
    assert read(text, time_column="none").labels == ["Time"]


@pytest.mark.parametrize("name", ["Run time", "Residence time (s)", "Power"])
def test_numbers_in_the_range_of_dates_are_not_always_dates(read, name):
    assert read(export([45000, 45100, 45200], name)).tags == [name, "Flow"]
