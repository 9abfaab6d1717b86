import numpy as np
import pytest
from numpy.testing import assert_array_equal

from islib_core.errors import AmbiguousInput, ReadError

NAN = np.nan


def export(cells, beside="7", separator=";"):
    rows = [
        f"2024-03-14 {n // 60:02}:{n % 60:02}:00{separator}{cell}{separator}{beside}"
        for n, cell in enumerate(cells)
    ]
    return "\n".join([separator.join(["Time", "Flow", "Other"]), *rows]) + "\n"


@pytest.mark.parametrize(
    ("cells", "beside", "expected"),
    [
        (["1.234,5", "987,25", "1.234"], "7", [1234.5, 987.25, 1234]),
        (["1,234.5", "987.25", "1,234"], "7", [1234.5, 987.25, 1234]),
        (["1 234,5", "1\xa0234", "1'234,5"], "7", [1234.5, 1234, 1234.5]),
        (["1.234", "987", "1.050"], "0,5", [1234, 987, 1050]),
        (["1.234", "1.5", "1.25"], "0,5;", [1.234, 1.5, 1.25]),
        (["1,25", "1.234", "1,5"], "0,5", [1.25, NAN, 1.5]),
        (["1,25", "9,887,715", "1,5"], "0,5", [1.25, NAN, 1.5]),
        (["−1.5", "(2.5)", "3.5-", "+4", " 5 ", "1.5D2"], "7", [-1.5, -2.5, -3.5, 4, 5, 150]),
        (["-4,3E-04", "1,5", "'2,5", "３,５"], "7", [-4.3e-4, 1.5, 2.5, 3.5]),
        (["1.5", "12abc", "<0.05", "inf", "1e999", "2"], "7", [1.5, NAN, NAN, NAN, NAN, 2]),
        (["12,5 %", "13%", "Bad"], "0,5", [12.5, 13, NAN]),
        (["Shutdown"] * 100 + ["1.5", "2.5"], "7", [NAN] * 100 + [1.5, 2.5]),
    ],
)
def test_numbers_as_people_write_them(read, cells, beside, expected):
    assert_array_equal(read(export(cells, beside).encode("utf-8-sig")).column("Flow"), expected)


def test_a_file_that_opens_with_a_shutdown(read, small_blocks):
    table = read(export(["Shutdown"] * 1000 + ["1,234"] * 100 + ["12,5"], beside="Shutdown"))
    assert list(table.column("Flow")[-2:]) == [1.234, 12.5]
    assert table.bad_states == {"Flow": {"Shutdown": 1000}, "Other": {"Shutdown": 1101}}


def test_a_decimal_comma_that_first_shows_late_in_the_file(read, small_blocks):
    table = read(export(["0"] * 1300 + ["1,234", "12,5"]))
    assert list(table.column("Flow")[-2:]) == [1.234, 12.5]


@pytest.mark.parametrize(
    ("cells", "separator"), [(["1,234", "2,345"], "\t"), (["1.234", "987"], ";")]
)
def test_a_mark_that_could_be_either_is_asked_about(read, cells, separator):
    text = export(cells, separator=separator)
    with pytest.raises(AmbiguousInput) as asked:
        read(text)
    answers = {read(text, decimal=each).column("Flow")[0] for each in asked.value.choices.values()}
    assert answers == {1.234, 1234}


def test_a_stored_decimal_mark_only_breaks_ties(read):
    stored = read(export(["1,5", "2,5"]), decimal="comma").next_options
    assert read(export(["1,234", "2,345"], separator="\t"), **stored).column("Flow")[0] == 1.234
    assert read(export(["1.234", "2.5"]), **stored).column("Flow")[0] == 1.234
    assert read(export(["1.234", "2.345"]), **stored).column("Flow")[0] == 1.234


def test_unquoted_decimal_commas_between_commas_are_refused(read):
    with pytest.raises(ReadError, match="semicolons"):
        read(export(["1,5", "2,5", "3,5"], separator=","))


def test_one_column_of_decimal_commas(read):
    assert list(read("Flow\n1,5\n2,25\n3\n").column("Flow")) == [1.5, 2.25, 3]


def test_text_columns_are_labels_and_dead_tags_are_not(read):
    table = read(
        "Flow,Dead,Gone,Batch\n1,Ausfall,Bad,A7\nAusfall,Ausfall,Bad,007\n3,Ausfall,Bad,B2\n"
    )
    assert table.tags == ["Flow", "Dead", "Gone"]
    assert list(table.frame["Batch"]) == ["A7", "007", "B2"]
    assert table.bad_states == {"Flow": {"Ausfall": 1}, "Dead": {"Ausfall": 3}, "Gone": {"Bad": 3}}


def test_the_engineer_may_say_which_columns_are_tags(read):
    text = "ID,Batch,Valve\n1,007,Open\n2,008,Open\n3,009,5\n"
    assert read(text).tags == ["Batch"]
    table = read(text, numeric_tags=["ID", "Valve"], text_tags=["Batch"])
    assert (table.tags, list(table.frame["Batch"])) == (["ID", "Valve"], ["007", "008", "009"])
