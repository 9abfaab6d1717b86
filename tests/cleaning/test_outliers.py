import numpy as np
import pandas as pd
import pytest
from scipy import stats

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.health.outliers import find_outliers
from islib_core.errors import DataError


def marked(outliers, tag):
    return outliers.cells[tag].rows.tolist() if tag in outliers.cells else []


def test_three_sigma_and_hampel_match_scipy(frame):
    frame.iloc[:60, 0] += 9
    frame.iloc[70, 0] = np.nan
    a = frame["a"]
    z = stats.zscore(a, ddof=1, nan_policy="omit")
    robust = (a - a.median()) / stats.median_abs_deviation(a, scale="normal", nan_policy="omit")
    by_mean = marked(find_outliers(frame, test="three-sigma"), "a")
    by_median = marked(find_outliers(frame, test="hampel"), "a")
    assert by_mean == np.flatnonzero(np.abs(z) > 3).tolist()
    assert by_median == np.flatnonzero(np.abs(robust) > 3).tolist()
    assert len(by_median) > len(by_mean)


def test_a_label_or_a_mostly_resting_tag_has_no_hampel_outliers(frame):
    frame["label"] = (np.arange(len(frame)) == 5).astype(float)
    frame.iloc[:700, 0] = 0
    assert not {"label", "a"} & set(find_outliers(frame).cells)


def test_regression_matches_refitting_without_each_row(frame):
    frame = frame.iloc[:80].assign(twin=lambda part: 2 * part["a"])
    x = np.column_stack([np.ones(80), frame[["a", "b", "c"]]])
    y = frame["y"].to_numpy()
    expected = []
    for row in range(80):
        others = np.delete(x, row, axis=0)
        slopes, error, *_ = np.linalg.lstsq(others, np.delete(y, row))
        variance = error[0] / 75 * (1 + x[row] @ np.linalg.solve(others.T @ others, x[row]))
        if abs(y[row] - x[row] @ slopes) > stats.t.ppf(0.975, 75) * np.sqrt(variance):
            expected.append(row)
    assert expected
    assert marked(find_outliers(frame, "y", test="regression"), "y") == expected


def test_jolliffe_finds_broken_relations_that_no_single_tag_shows(rng):
    values = rng.standard_normal((4000, 2)) @ rng.standard_normal((2, 8))
    values += 0.05 * rng.standard_normal(values.shape)
    broken = [10, 500, 2222]
    values[broken, :4] = values[np.argsort(np.abs(values[:, 0] - 1))[:3], :4]
    values[broken, 4:] = 0
    frame = pd.DataFrame(values)
    rows = find_outliers(frame, test="jolliffe").rows.rows
    assert set(broken) <= set(rows)
    assert len(rows) < 40
    alone = find_outliers(frame, test="three-sigma")
    assert not set(broken) & {row for flag in alone.cells.values() for row in flag.rows}


def test_outliers_go_only_when_asked_and_are_placed_among_the_input_rows(frame):
    frame.iloc[500:520, 0] += 20
    early = {"start": frame.index[0], "end": frame.index[99]}
    assert clean(frame).table.frame["a"].notna().all()
    cleaned = clean(frame, outliers="hampel", excluded_periods=[early])
    assert set(range(500, 520)) <= set(marked(cleaned.outliers, "a"))
    assert cleaned.table.frame["a"][frame.index[500:520]].isna().all()


def test_outlying_rows_are_dropped_with_their_reason(frame):
    frame.iloc[300:310, 3] += 4
    cleaned = clean(frame, outliers="jolliffe")
    assert (cleaned.dropped.iloc[300:310] == "outlying row").all()


def test_a_test_that_cannot_run_says_why(frame, rng):
    with pytest.raises(DataError, match="needs a target"):
        find_outliers(frame, test="regression")
    with pytest.raises(DataError, match="more complete rows than tags"):
        find_outliers(pd.DataFrame(rng.standard_normal((25, 40))), test="jolliffe")
