import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.cleaning.review import actions, dropped_rows, stretches
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.health.report import assess
from islib_core.data.intake import as_table
from islib_core.errors import DataError, IslibError, SettingsError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def dirty(frame):
    frame.iloc[100:110, 0] = -9999
    frame.iloc[200, 0] = 6e30
    frame.iloc[300:400, 1] = 10.1
    frame.iloc[500, 2] = 900
    return frame


def test_sound_data_is_returned_as_it_is(frame):
    table = as_table(frame)
    cleaned = clean(table)
    assert cleaned.table.frame.equals(frame)
    assert all(np.shares_memory(cleaned.table.column(tag), table.column(tag)) for tag in frame)
    assert cleaned.summary == "Nothing needs removing from 4 tags and 1,200 rows."


def test_bad_cells_are_blanked_with_a_reason_and_their_rows_stay(dirty):
    before = dirty.copy()
    cleaned = clean(dirty)
    pd.testing.assert_frame_equal(dirty, before)
    assert cleaned.table.frame.isna().sum().to_dict() == {"a": 11, "b": 99, "c": 1, "y": 0}
    assert np.shares_memory(cleaned.table.column("y"), dirty["y"].to_numpy())
    found = stretches(cleaned, as_table(dirty), "a")
    assert found["reason"].tolist() == ["missing-value code", "impossible value"]
    assert found.loc[0, ["from", "to", "cells"]].tolist() == [*dirty.index[[100, 109]], 10]
    assert "99 frozen readings" in cleaned.tags.loc["b", "what"]
    assert cleaned.summary.endswith("and keeps all 1,200 rows.")


@pytest.mark.parametrize(
    ("tag", "reason", "row"),
    [("a", "missing-value code", 100), ("a", "impossible value", 200), ("b", "frozen", 350)],
)
def test_each_change_can_be_undone_alone(dirty, tag, reason, row):
    chosen = CleanSettings(undone=CleanSettings().toggled(tag, reason))
    cleaned = clean(dirty, **dict(chosen))
    assert cleaned.table.column(tag)[row] == dirty[tag].iloc[row]
    listed = actions(cleaned, chosen).set_index(["tag", "reason"])["applied"]
    assert (listed.sum(), listed[tag, reason]) == (3, False)
    assert chosen.toggled(tag, reason) == ()


def test_the_example_loses_its_frozen_stretch_and_keeps_its_shutdowns(plant):
    cleaned = clean(plant.table, plant.target)
    assert [tag for tag, flags in cleaned.changes.items() if flags] == [plant.frozen_tag]
    assert len(cleaned.table) == len(plant.table)


def test_a_shutdown_at_exact_values_stays_whole(frame):
    frame.iloc[400:700] = [0, 0, 20, 0]
    pd.testing.assert_frame_equal(clean(frame).table.frame, frame)


def test_a_tag_is_given_up_before_its_rows_but_never_the_target(frame):
    frame.iloc[300:, [1, 3]] = [10.1, 30.1]
    cleaned = clean(frame, "y")
    assert cleaned.table.tags == ["a", "c", "y"]
    assert len(cleaned.table) == len(frame)
    assert cleaned.tags.loc["b", "what"] == "left out: no good reading in 75% of rows (frozen)"
    assert "b" in clean(frame, undone=[{"tag": "b", "reason": "tag left out"}]).table.tags


def test_a_stalled_historian_costs_rows_not_tags(frame):
    frame.iloc[400:1100] = [50.1, 10.1, 700.1, 30.1]
    cleaned = clean(frame)
    assert cleaned.table.tags == list(frame)
    gone = ["most tags frozen", 699, frame.index[401], frame.index[1099]]
    assert dropped_rows(cleaned).to_numpy().tolist() == [gone]
    assert cleaned.table.starts.sum() == 2
    assert len(clean(frame, drop_dead_rows=False).table) == len(frame)


def test_exclusions_drop_rows_with_their_notes(frame):
    frame["mode"] = np.where(np.arange(len(frame)) >= 1190, "flush", "run")
    frame.iloc[600, 1] = np.nan
    cleaned = clean(
        frame,
        excluded_periods=[{"start": frame.index[19], "end": frame.index[10], "note": "trial"}],
        conditions=[
            {"tag": "mode", "comparison": "=", "value": "flush"},
            {"tag": "b", "comparison": ">", "value": 99},
        ],
        excluded_rows=[51],
    )
    assert cleaned.dropped.value_counts().to_dict() == {
        "excluded: 2024-01-01 00:19 to 2024-01-01 00:10 (trial)": 10,
        "excluded: mode = flush": 10,
        "wrong entry": 1,
    }
    assert cleaned.dropped.iloc[50] == "wrong entry"
    first = cleaned.input_rows(np.arange(len(cleaned.table)) < 11)
    assert np.flatnonzero(first).tolist() == [*range(10), 20]


def test_nothing_is_learned_from_excluded_rows(frame):
    frame.iloc[:100, 0] = -200
    early = {"start": frame.index[0], "end": frame.index[99]}
    rule = clean(frame, excluded_periods=[early], scaling="min-max").preparation.rules[0]
    assert (rule.codes, rule.offset) == ((), frame["a"].iloc[100:].min())


def test_dropped_follows_the_order_of_an_unsorted_frame(frame):
    frame.iloc[5] = np.nan
    shuffled = frame.sample(frac=1, random_state=0)
    dropped = clean(shuffled).dropped
    assert dropped.index.equals(shuffled.index)
    assert dropped.dropna().to_dict() == {frame.index[5]: "no readings"}


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"target": "z"}, DataError, "no tag 'z'"),
        ({"period": "often"}, SettingsError, "such as 30s"),
        ({"period": "10s"}, SettingsError, "would invent readings"),
        ({"excluded_tags": ["A"]}, DataError, "Did you mean 'a'"),
        ({"target": "y", "excluded_tags": ["y"]}, SettingsError, "is the target"),
        ({"lab_delay_minutes": 5}, SettingsError, "needs a target"),
        ({"conditions": [{"tag": "a", "comparison": ">", "value": 0}]}, DataError, "no rows"),
        ({"conditions": [{"tag": "a", "comparison": "=", "value": "on"}]}, DataError, "numbers"),
    ],
)
def test_bad_settings_are_named(frame, options, error, words):
    with pytest.raises(error, match=words):
        clean(frame, **options)


def test_settings_survive_json(frame):
    chosen = CleanSettings.of(
        outliers="jolliffe",
        excluded_periods=[{"start": frame.index[0], "end": frame.index[9]}],
        conditions=[{"tag": "mode", "comparison": "=", "value": "1"}],
        undone=[{"tag": "a", "reason": "spike"}],
    )
    assert CleanSettings.model_validate_json(chosen.model_dump_json()) == chosen


def awkward_frame(seed, rows, index):
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal((8, rows))
    columns = {
        0: noise[0],
        "coded": np.where(noise[1] > 1, -9999, noise[2]),
        "stuck": np.where(np.arange(rows) > rows / 2, 0.1, noise[3]),
        "sparse": np.where(noise[4] > 1, noise[5], np.nan),
        "wild": np.where(noise[6] > 1.5, 1e300, noise[7]),
        "label": noise[0] > 1,
        "constant": np.full(rows, 4.0),
        "empty": np.full(rows, np.nan),
        "text": rng.choice(["on", "off"], rows),
    }
    frame = pd.DataFrame({name: each for name, each in columns.items() if rng.random() < 0.6})
    minutes = rng.integers(0, 3 * rows + 1, len(frame))
    times = pd.Timestamp("2024-10-27") + pd.to_timedelta(minutes, "min")
    zoned = times.tz_localize("UTC").tz_convert("Europe/Oslo")
    axes = {"none": frame.index, "text": frame.index.astype(str), "time": times, "zoned": zoned}
    return frame.set_axis(axes[index])


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([0, 1, 2, 7, 60, 300]),
    index=st.sampled_from(["none", "text", "time", "zoned"]),
    target=st.sampled_from([None, None, "sparse", "coded"]),
    options=st.fixed_dictionaries(
        {},
        optional={
            "fill_rows": st.just(2),
            "hold_slow": st.booleans(),
            "period": st.just("10min"),
            "smoothing_rows": st.just(3),
            "scaling": st.sampled_from(["z-score", "min-max"]),
            "outliers": st.sampled_from(["three-sigma", "hampel", "jolliffe", "regression"]),
        },
    ),
)
def test_any_frame_is_cleaned_consistently_or_refused(seed, rows, index, target, options):
    frame = awkward_frame(seed, rows, index)
    try:
        cleaned = clean(frame, target, **options)
    except IslibError:
        return
    table = as_table(frame)
    assert (
        cleaned.input_rows(np.ones(len(cleaned.table), bool)).sum() == cleaned.dropped.isna().sum()
    )
    assert not (np.abs(cleaned.table.values(cleaned.table.tags)) > 1000).any() or rows < 60
    prepared = cleaned.preparation.apply(table)
    assert cleaned.preparation.locate(table, prepared).max() < len(prepared)
    assert list(assess(table, cleaned.findings, cleaned.excluded).tags.index) == table.tags


@given(seed=st.integers(0, 10_000))
def test_every_changed_cell_is_accounted_for(seed):
    table = as_table(awkward_frame(seed, 300, "none").assign(sound=np.sin(np.arange(300))))
    cleaned = clean(table, fill_rows=2, outliers="hampel")
    kept = cleaned.home >= 0
    for tag in cleaned.table.tags:
        before, after = table.column(tag)[kept], cleaned.table.column(tag)
        explained = np.zeros(len(table), bool)
        for flag in cleaned.changes[tag]:
            explained[flag.rows] = True
        np.testing.assert_array_equal(before[~explained[kept]], after[~explained[kept]])
