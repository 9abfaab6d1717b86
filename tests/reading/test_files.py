"""Containers, joins, refusals, pieces, and the project's own exports."""

import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

import islib_core as il
from islib_core.cli.inspect import inspect
from islib_core.data.reading.pieces import read_pieces
from islib_core.errors import ReadError, SettingsError
from islib_core.progress import Cancelled
from islib_core.reporting.exports import write_table


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(50, 5, (1500, 3)).round(3)
    times = pd.date_range("2024-03-04", periods=1500, freq="5min", unit="us")
    return pd.DataFrame(
        values, pd.DatetimeIndex(times.to_numpy(), name="Time"), ["A", "B (°C)", "C"]
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, frame, encoding):
    assert_frame_equal(il.read(write(frame.to_csv(), encoding=encoding)).frame, frame)


def test_gzip_and_zip(tmp_path, write, frame):
    assert_frame_equal(il.read(write(gzip.compress(frame.to_csv().encode()), "a.gz")).frame, frame)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About the data")
        archive.writestr("__MACOSX/._late.csv", b"\0\5")
        archive.writestr("late.parquet", frame[700:].to_parquet())
        archive.writestr("early.csv.gz", gzip.compress(frame[:700].to_csv().encode()))
    table = il.read(tmp_path / "a.zip")
    assert_frame_equal(table.frame, frame)
    assert list(np.flatnonzero(table.starts)) == [0, 700]


def test_a_workbook_with_a_cover_and_a_sheet_per_period(tmp_path, frame):
    with xlsxwriter.Workbook(
        tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}
    ) as book:
        book.add_worksheet("Cover").write_row(0, 0, ["Report", 2024])
        for name, rows in {"Early": frame[:30], "Late": frame[30:50]}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate([["Time", *frame.columns], *rows.itertuples()], start=3):
                sheet.write_row(number, 2, row)
    assert_frame_equal(il.read(tmp_path / "a.xlsx").frame, frame[:50])
    late = il.read(tmp_path / "a.xlsx", sheet="Late")
    assert (len(late), late.row_numbers[0]) == (20, 5)
    with pytest.raises(ReadError, match="Did you mean 'Late'"):
        il.read(tmp_path / "a.xlsx", sheet="late")


@pytest.mark.parametrize("zone", ["Europe/Madrid", "+05:30"])
def test_parquet_keeps_its_zone_and_its_labels(write, frame, zone):
    frame = frame.tz_localize("UTC").tz_convert(zone).assign(Line=pd.Categorical(["1", "2"] * 750))
    assert_frame_equal(il.read(write(frame.to_parquet())).frame, frame)


def test_files_join_by_tag_and_by_time_at_once(write, frame):
    parts = [frame.iloc[:900, :2], frame.iloc[:, 2:], frame.iloc[800:, [1, 0]]]
    table = il.read([write(part.to_csv(), f"{n}.csv") for n, part in enumerate(parts)])
    assert_frame_equal(table.frame, frame)


def test_files_that_disagree_lose_no_reading(write, frame):
    table = il.read([write(frame[:5].to_csv(), "a.csv"), write((frame[3:8] + 1).to_csv(), "b.csv")])
    assert sorted(table.column("A")) == pytest.approx(sorted([*frame.A[:5], *frame.A[3:8] + 1]))


def test_a_file_per_tag_is_named_after_the_file(write, frame):
    paths = [write(frame[tag].rename("Value").to_csv(), f"{tag}.csv") for tag in "AC"]
    assert_frame_equal(il.read(paths).frame, frame[["A", "C"]])


def test_files_that_cannot_be_joined(write, frame):
    timed, bare = write(frame.to_csv(), "timed.csv"), write(frame.to_csv(index=False), "bare.csv")
    with pytest.raises(ReadError, match=r"bare\.csv.*no time column"):
        il.read([timed, bare])
    with pytest.raises(ReadError, match="time_zone"):
        il.read([timed, write(frame.tz_localize("UTC").to_csv())])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\r\n", "is empty"),
        (b"Time,Flow\n", "no data rows"),
        (b"Dear all,\nthe export follows tomorrow.\n", "not a table"),
        (b"Name,Town\nPump,North\nFan,South\n", "not a table"),
        (b"Report 2024\nWe ran 3 tests on 12 pumps.\nSee page 4 for more.\n", "not a table"),
        (b"Tag,2024-03-14,2024-03-15,2024-03-16\nA,1,2,3\nB,4,5,6\n", "across the top"),
        (b'{"flow": [1, 2, 3]}', "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
        (gzip.compress(b"A,B\n" + b"1,2\n" * 999)[:-20], "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "Parquet"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_is_refused_by_name(read, content, message):
    with pytest.raises(ReadError, match=rf"'export\.csv' .*{message}"):
        read(content)


def test_bad_paths_and_options(tmp_path, read):
    for given, message in (
        (tmp_path / "no.csv", "does not exist"),
        (tmp_path, "folder"),
        ([], "No file"),
    ):
        with pytest.raises(ReadError, match=message):
            il.read(given)
    for option in ({"encoding": "rot13"}, {"time_zone": "Mars/Olympus"}, {"seperator": "tab"}):
        with pytest.raises(SettingsError):
            read("A\n1\n", **option)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_TAGS"])
def test_input_past_a_limit_is_refused_before_its_rows_are_read(monkeypatch, read, frame, limit):
    monkeypatch.setattr(f"islib_core.data.reading.reader.{limit}", 2)
    monkeypatch.delattr("islib_core.data.reading.body.parse_block")
    with pytest.raises(ReadError, match="the limit is 2"):
        read(gzip.compress(frame.to_csv().encode()))


def test_progress_rises_and_can_cancel(write, frame, small_blocks):
    path, seen = write(frame.to_csv()), []
    progress = il.Progress(lambda done, _: seen.append(done))
    il.read(path, progress=progress)
    assert len(seen) > 10
    assert seen == sorted(seen)
    progress.cancel()
    with pytest.raises(Cancelled):
        il.read(path, progress=progress)


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("timed", [True, False])
def test_our_exports_read_back_unchanged(tmp_path, frame, file_format, timed):
    names = ["FIC_101*", "-dP", "=A1", "'=A1", "+x(1)", "@home", "a,b;c", 'say "hi"', "101"]
    values = np.random.default_rng(1).normal(size=(40, len(names))).round(9) * 1024
    values[3, 2] = values[5] = np.nan
    index = frame.index[:80:2] if timed else pd.Index([*range(5, 25), *range(40, 60)], name="row")
    table = pd.DataFrame(values.round(6), index, names)
    table["Note"] = pd.Categorical(["=1+1", "plain", None, "-a, b"] * 10)
    write_table(table, tmp_path / "out", file_format)
    assert_frame_equal(il.read(tmp_path / "out").frame, table, check_exact=True)


def _with_trouble(frame):
    """A tag that starts late, a label that starts late, and an hour of rows out of order."""
    frame = frame.astype(object).assign(Note=[None] * 1000 + ["x", "y"] * 250)
    frame.iloc[:600, 0] = "Shutdown"
    return frame.iloc[[*range(700), *range(712, 724), *range(700, 712), *range(724, 1500)]]


@pytest.mark.parametrize(
    ("written", "streams"),
    [
        (lambda frame: _with_trouble(frame).to_csv(date_format="%d/%m/%Y %H:%M"), True),
        (lambda frame: _with_trouble(frame).to_csv(index=False) + "Total,1,2,\n", True),
        (lambda frame: frame.reset_index(drop=True).rename_axis("row")[::2].to_csv(), True),
        (lambda frame: frame.to_parquet(row_group_size=100), False),
        (lambda frame: frame[::-1].to_csv(), False),
        (lambda frame: frame.melt(ignore_index=False).to_csv(), False),
        (lambda frame: frame.assign(**{"A Quality": ["Good"] * 1499 + ["Bad"]}).to_csv(), False),
    ],
)
def test_pieces_add_up_to_the_whole(write, frame, small_blocks, written, streams):
    path = write(written(frame))
    whole, pieces = il.read(path), list(read_pieces(path))
    assert (len(pieces) > 3) == streams
    assert all(piece.tags == whole.tags for piece in pieces)
    assert_frame_equal(
        pd.concat(piece.frame[whole.tags] for piece in pieces), whole.frame[whole.tags]
    )
    assert list(np.concatenate([piece.row_numbers for piece in pieces])) == list(whole.row_numbers)


def test_inspect_prints_json(write, capsys):
    inspect(
        [write("Time;A [bar]\n03/04/2024 06:00;1,5\n03/04/2024 07:00;Bad\n")],
        ["date_order=day-first"],
        True,
    )
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["start"], found["missing"]) == (2, "2024-04-03T06:00:00", 1)
    assert (found["columns"][0]["unit"], found["columns"][0]["mean"]) == ("bar", 1.5)
