"""Headers, trailers, damaged rows, quality columns and layouts."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from islib_core.errors import ReadError

T0, T1, T2, T3 = (f"2024-03-14 06:0{n}:00" for n in range(4))
BODY = f"{T0},1.5,10\n{T1},2.5,20\n{T2},3.5,30\n"
NUMBERS = "1.5,10\n2.5,20\n3.5,30\n"


@pytest.mark.parametrize(
    "text",
    [
        f"sep=,\nTime,A,B\n{BODY}",
        f"# Time,A,B\n{BODY}",
        f"{T0}\nSite:,North plant\nFrom,{T0},to,{T2}\n\nTime,A,B\n{BODY}",
        pytest.param("Setting: on\n" * 200 + f"Time,A,B\n{BODY}", id="long preamble"),
        f"Time,A,B\n{BODY}\nAverage,2.5,20\n,7.5,60\nEnd of report\n",
        f"Time,A,B\n{T0},1.5,10\n\n,,\nTime,A,B\n{T1},2.5,20\n{T2},3.5,30",
        f",Feed flow,Top pressure\nTag,A,B\nMin,0,0\nMax,5,50\n{BODY}",
        f"A,B\n{BODY}",
        f"Unnamed: 0,Time,A,B,\n7,{T0},1.5,10,\n8,{T1},2.5,20,\n12,{T2},3.5,30,\n",
        f"Nr. crt,Time,A,B\n1,{T0},1.5,10\n2,{T1},2.5,20\n3,{T2},3.5,30\n",
        f"Start,End,A,B\n{T0},{T1},1.5,10\n{T1},{T2},2.5,20\n{T2},{T3},3.5,30\n",
        f"A,Time,B,Time\n1.5,{T0},10,{T0}\n2.5,{T1},20,{T1}\n3.5,{T2},30,{T2}\n",
        f"Report\nSamples,3\nA,B\nbar,-\n{NUMBERS}Total,60\n",
        f"A,B\n-,-\n{NUMBERS}A,B\n",
        '"A","B"\n"1",1.5,10\n"2",2.5,20\n"3",3.5,30\n',
        "Time (s),A,B\n0,1.5,10\n0.1,2.5,20\n0.2,3.5,30\n",
        "Run of 14 March\n# A B\n 1.5   10\n 2.5\t20 \n\n 3.5   30\n",
        "A B\n1,5 10\n2,5 20\n3,5 30\n",
        f",A,,B,\nTime,Value,Quality,Value,Quality\n{T0},1.5,OK,10,OK\n{T1},2.5,OK,20,OK\n"
        f"{T2},3.5,OK,30,OK\n",
        "A|B\r1.5|10\r2.5|20\r3.5|30\r",
    ],
)
def test_only_the_data_is_read(read, text):
    table = read(text)
    assert table.frame[table.tags].to_dict("list") == {"A": [1.5, 2.5, 3.5], "B": [10, 20, 30]}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BODY, ["column_2", "column_3"]),
        (NUMBERS, ["column_1", "column_2"]),
        (f"0,1\n{NUMBERS}", ["0", "1"]),
        (f"Time,101,102\n{BODY}", ["101", "102"]),
        ("Feed flow   Top temp\n1   2\n3   4\n5   7\n", ["Feed flow", "Top temp"]),
        ("NO,NO2\n55,5\n91,6\n23,7\n", ["NO", "NO2"]),
        (f"Time,Set point,Process value\n{BODY}", ["Set point", "Process value"]),
        (f"Time,A,A\n{BODY}", ["A", "A (2)"]),
        (f'Time,6" pipe,"Flow,\ntotal"\n{BODY}', ['6" pipe', "Flow, total"]),
    ],
)
def test_names(read, text, names):
    table = read(text)
    assert (table.tags, len(table)) == (names, 3)


def test_the_row_of_names_can_be_chosen(read):
    text = f"Time,A,B\nTime,Feed flow,Top pressure\n{BODY}"
    assert read(text, header_row=2).tags == ["Feed flow", "Top pressure"]
    with pytest.raises(ReadError, match="header_row"):
        read(text, header_row=3)


def test_a_first_row_of_bad_states_is_data(read):
    table = read("A,B,C\nArc Off-line,Arc Off-line,Arc Off-line\n1,2,3\n4,5,6\n")
    assert (len(table), table.units) == (3, {})


def test_a_row_with_extra_cells_is_left_out_rather_than_shifted(read):
    table = read(f"Time,A,B\n{T0},1.5,10\n{T1},2,5,20\n{T2},3.5,30\n{T3},4.5\n")
    assert_array_equal(table.frame, [[1.5, 10], [3.5, 30], [4.5, np.nan]])
    assert any("do not match" in note and "row 3" in note for note in table.notes)
    assert any("too few cells" in note and "row 5" in note for note in table.notes)


@pytest.mark.parametrize("second", ["Time,B,A", "Time,C,D"])
def test_a_second_table_with_other_columns_is_refused(read, second):
    with pytest.raises(ReadError, match=r"second table.*row 5"):
        read(f"Time,A,B\n{BODY}{second}\n{BODY}")


def test_a_file_cut_off_inside_a_number_does_not_give_half_of_it(read):
    assert_array_equal(read(f"Time,A,B\n{BODY}{T3},4").column("A"), [1.5, 2.5, 3.5, np.nan])


def test_quotes_in_cells(read):
    table = read(f'Time,A,Note\n{T0},1,6" pipe\n{T1}, "2","two\nlines"\n{T2},3,"a ""b"", c"\n')
    assert list(table.frame["Note"]) == ['6" pipe', "two\nlines", 'a "b", c']
    assert list(table.column("A")) == [1, 2, 3]
    with pytest.raises(ReadError, match="never closed"):
        read(f'Time,A,Note\n{T0},1,x\n{T1},2,"open\n{T2},3,y\n')


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("A,A Quality,B,B Quality", "Good", "Uncertain"),
        ("A,Quality,B,Quality", "192", "0"),
        ("A,A_Status,B,B_Status", "OK", "Bad"),
        ("A,A.Q,B,B.Q", "Dobry", "Zly"),
    ],
)
def test_quality_columns_mask_their_tag(read, header, good, bad):
    table = read(
        f"Time,{header}\n{T0},1,{good},4,{good}\n{T1},2,{bad},5,{good}\n{T2},3,{good},6,{bad}\n"
    )
    assert_array_equal(table.frame[["A", "B"]], [[1, 4], [np.nan, 5], [3, np.nan]])
    assert table.frame.shape[1] == 2


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("A Status", "0 1 1"),
        ("Quality", "97.5 192 99"),
        ("Quality", "5 6 5"),
        ("Status", "On Off On"),
    ],
)
def test_a_tag_or_label_named_like_quality_masks_nothing(read, name, cells):
    rows = (f"{time},1.5,{cell}\n" for time, cell in zip((T0, T1, T2), cells.split(), strict=True))
    assert read(f"Time,A,{name}\n{''.join(rows)}").frame.count().to_dict() == {"A": 3, name: 3}


def test_good_codes_can_be_given(read):
    text = f"Time,Tag,Value,Status\n{T0},A,1,5\n{T1},A,2,7\n{T2},A,3,7\n"
    assert_array_equal(read(text, good_quality="5").column("A"), [1, np.nan, np.nan])


def test_a_long_table_is_known_by_its_shape_too(read):
    table = read(
        f"Wanneer,Wat,Hoeveel\n{T0},A,1\n{T0},B,Open\n{T1},A,2\n{T1},B,Dicht\n{T2},A,3\n{T2},A,4\n"
    )
    assert list(table.column("A")) == [1, 2, 3, 4]
    assert list(table.frame["B"].dropna()) == ["Open", "Dicht"]


def test_one_tag_with_a_state_is_not_a_long_table(read):
    table = read(f"Time,Mode,Flow\n{T0},Run,1\n{T1},Stop,2\n{T2},Run,3\n")
    assert (table.tags, table.labels) == (["Flow"], ["Mode"])


def test_transposing_is_not_stored_for_the_next_file(read):
    table = read("1 2 3\n4 5 6\n", transposed=True)
    assert table.frame.to_dict("list") == {"column_1": [1, 2, 3], "column_2": [4, 5, 6]}
    assert "transposed" not in table.next_options


def test_a_wide_table_is_not_pivoted_for_the_sound_of_its_names(read):
    table = read(f"Time,Grade name,Heating value\n{T0},X,1\n{T1},X,2\n{T2},X,3\n{T3},Y,4\n")
    assert (table.tags, table.labels) == (["Heating value"], ["Grade name"])


def test_a_gap_in_aligned_text_does_not_shift_the_cells_after_it(read):
    table = read("A    B    C\n1.0  2.0  3.0\n1.1       3.1\n1.2  2.2  3.2\n1.3  2.3  3.3\n")
    assert list(table.column("B")) == [2.0, 2.2, 2.3]


def test_other_dates_are_labels(read):
    table = read(
        f"Batch start,Time,A,Version\n{T0},{T1},1,1.2.10\n{T0},{T2},2,1.2.10\n{T0},{T3},3,1.3.11\n"
    )
    assert (table.index.name, table.labels) == ("Time", ["Batch start", "Version"])
