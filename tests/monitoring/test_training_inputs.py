"""Awkward training data and new data: handled, or refused with a message that names the cause."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import islib_core as il
from islib_core.data.example import DRIVERS, TARGET
from islib_core.data.intake import as_table
from islib_core.data.stops import StopRule
from islib_core.monitoring import status
from islib_core.monitoring.events import find_events
from islib_core.monitoring.settings import MONITORS, REGRESSORS

pytestmark = pytest.mark.filterwarnings("error")

FEED = "FI-101 Feed flow"


@pytest.fixture(scope="module")
def training(plant):
    return plant.table.frame.iloc[:6_000]


@pytest.fixture(scope="module")
def later(plant):
    return plant.table.frame.iloc[6_400:7_200]


@pytest.fixture(scope="module")
def sensor(training):
    return il.train(training, TARGET, inputs=DRIVERS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "pcaa"}, "Did you mean 'pca'"),
        ({"model": "ridge"}, "needs a target"),
        ({"model": "pca", "target": TARGET}, "takes no target"),
        ({"target": "nothing"}, "no tag 'nothing'"),
        ({"target": "Fault"}, "holds text"),
        ({"inputs": ["nothing"]}, "no tag 'nothing'"),
        ({"inputs": []}, "No inputs"),
        ({"target": TARGET, "inputs": [(TARGET, 1)]}, "its own inputs"),
        ({"target": TARGET, "inputs": [(FEED, -1)]}, "whole number"),
        ({"target": TARGET, "inputs": [(FEED, 9_000)]}, "9000 rows back"),
        ({"model": "pca", "components": 15}, "at most 14"),
        ({"model": "autoencoder", "inputs": [FEED]}, "two tags"),
        ({"alarm_count": 4, "alarm_window": 3}, "4 of the last 3"),
        ({"false_alarm_rate": 0}, "false_alarm_rate"),
    ],
)
def test_a_bad_request_names_its_cause(training, arguments, message):
    with pytest.raises(il.IslibError, match=message):
        il.train(training, **arguments)


def test_unusable_data_names_its_cause(training):
    with pytest.raises(il.IslibError, match="Too few rows"):
        il.train(training[:5])
    with pytest.raises(il.IslibError, match="'flat' do not vary"):
        il.train(training.assign(flat=1.0), TARGET, inputs=["flat"])
    staggered = pd.DataFrame(np.where(np.eye(3), 1, np.nan)[np.arange(300) // 100])
    with pytest.raises(il.IslibError, match="different times"):
        il.train(staggered.mul(np.random.default_rng(0).standard_normal(300), axis=0))


@pytest.mark.parametrize(
    ("target", "model"),
    [(None, "dynamic"), (None, "pca"), (None, "autoencoder"), (0, "ridge"), (0, "mlp"), (0, "esn")],
)
def test_fewer_rows_than_tags_still_train(target, model):
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((324, 40)))
    scores = il.train(data[:24], target, model).score(data[24:])
    assert np.isfinite(scores["statistic"]).all()
    assert scores["alarm"].mean() < 0.1


def test_empty_and_constant_tags_are_left_out_with_a_note(training, later):
    monitor = il.train(training.assign(empty=np.nan, flat=3.0))

    assert not {"empty", "flat"} & set(monitor.tags)
    assert "'empty'" in monitor.notes[0] and "'flat'" in monitor.notes[1]
    assert monitor.score(later)["alarm"].mean() < 0.03


def test_a_laboratory_target_trains_and_every_row_gets_a_prediction(training, later):
    def sparse(frame):
        return frame.assign(**{TARGET: frame[TARGET].where(np.arange(len(frame)) % 48 == 7)})

    scores = il.train(sparse(training), TARGET, inputs=DRIVERS).score(sparse(later))

    assert (scores["prediction"] - later[TARGET])[3:].std() < 3.5
    assert (scores["status"] == status.NO_DATA).equals(sparse(later)[TARGET].isna())
    with pytest.raises(il.IslibError, match="alarm_window"):
        il.train(sparse(training), TARGET, alarm_count=3)


def test_a_soft_sensor_predicts_without_its_target_column(sensor, later):
    scores = sensor.score(later.drop(columns=TARGET))
    assert scores["prediction"].equals(sensor.score(later)["prediction"])
    assert (scores["status"] == status.NO_DATA).all()


def test_the_first_rows_of_a_segment_are_predicted_and_keep_the_rate(sensor, later):
    scattered = il.TagTable(later).take(np.arange(0, len(later), 2))
    scores = sensor.score(scattered)

    assert (scores["prediction"] - scores["measured"]).std() < 20
    assert scores["statistic"].notna().all()
    assert scores["alarm"].mean() < 0.03


def test_losing_the_input_that_matters_is_no_data():
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((500, 4)), columns=list("abcd"))
    data["y"] = data["a"] + 0.1 * data.pop("d")
    monitor = il.train(data, "y")

    assert (monitor.score(data.assign(a=np.nan))["status"] == status.NO_DATA).all()
    assert (monitor.score(data.assign(b=np.nan))["status"] == status.NORMAL).mean() > 0.97


def test_a_quiet_input_that_leaps_does_not_wreck_the_prediction(training, later):
    quiet = 5 + 1e-3 * np.random.default_rng(0).standard_normal(len(training))
    monitor = il.train(training.assign(quiet=quiet), TARGET, inputs=[*DRIVERS, "quiet"])
    scores = monitor.score(later.assign(quiet=9.0))

    assert (scores["prediction"] - later[TARGET]).abs().median() < 3
    assert (scores["status"] == status.OUTSIDE_RANGE).mean() > 0.95


def test_another_sampling_period_is_refused_only_by_a_model_that_looks_back(
    sensor, training, later
):
    with pytest.raises(il.IslibError, match=r"15 min.*5 min"):
        sensor.score(later[::3])
    static = il.train(training, model="pca")
    pd.testing.assert_frame_equal(static.score(later[::3]), static.score(later)[::3])


def test_only_the_very_next_row_number_follows_on_from_training(plant):
    frame = plant.table.frame.reset_index(drop=True)
    monitor = il.train(frame[:1_000], TARGET, inputs=DRIVERS)
    whole = monitor.score(frame)["prediction"]

    assert monitor.score(frame[1_000:])["prediction"][1_000] == pytest.approx(whole[1_000])
    fresh = monitor.score(frame[1_001:].reset_index(drop=True))["prediction"][0]
    assert monitor.score(frame[1_001:])["prediction"][1_001] == fresh != pytest.approx(whole[1_001])


def test_a_stop_rule_can_come_from_the_full_data(training, later):
    rule = StopRule(limits=((FEED, 5.0),), needed=1, witnesses=(TARGET,))
    scores = il.train(replace(as_table(training), stop_rule=rule)).score(
        later.assign(**{FEED: 1.0})
    )
    assert (scores["status"] == status.STOPPED).all()


def test_overlapping_exports_carry_on_where_they_overlap(training, later):
    monitor = il.train(training)
    past = monitor.tail(later[:400])
    again = monitor.score(later[395:], past)
    pd.testing.assert_frame_equal(again[5:], monitor.score(later)[400:])


def test_earlier_rows_without_a_time_zone_are_refused_beside_zoned_ones(sensor, later):
    with pytest.raises(il.IslibError, match="cannot be compared"):
        sensor.score(later[400:].tz_localize("UTC"), sensor.tail(later[:400]))


@pytest.mark.parametrize(
    "options", [{"scaling": "z-score"}, {"period": "15min"}, {"smoothing_rows": 4}], ids=str
)
def test_cleaning_is_repeated_on_new_data_in_plant_units(training, later, options):
    cleaned = il.clean(training, TARGET, **options)
    inputs = [(tag, lag) for tag, _ in DRIVERS for lag in range(4)]
    monitor = il.train(cleaned.table, TARGET, inputs=inputs)
    scores = monitor.score(later)

    assert scores.index.equals(later.index)
    assert (scores["prediction"] - later[TARGET]).abs().median() < 12
    assert scores["alarm"].mean() < 0.05
    pieces = monitor.stream(later[start : start + 101] for start in range(0, len(later), 101))
    pd.testing.assert_frame_equal(pd.concat(pieces), scores, check_freq=False)


COLUMNS = {
    "noise": lambda rng, rows: rng.standard_normal(rows),
    "walk": lambda rng, rows: 1e7 + rng.standard_normal(rows).cumsum(),
    "ramp": lambda rng, rows: np.arange(rows, dtype=float),
    "switch": lambda rng, rows: (rng.random(rows) < 0.1) * 1.0,
    "step": lambda rng, rows: (np.arange(rows) > 0.45 * rows) * 1e-9,
    "holed": lambda rng, rows: np.where(rng.random(rows) < 0.4, np.nan, rng.random(rows)),
    "late": lambda rng, rows: np.where(np.arange(rows) < 0.3 * rows, np.nan, rng.random(rows)),
    "constant": lambda rng, rows: np.full(rows, 0.1),
    "empty": lambda rng, rows: np.full(rows, np.nan),
}
INDEXES = {
    "rows": lambda rows: pd.RangeIndex(rows),
    "zoned": lambda rows: pd.date_range("2025-03-29", periods=rows, freq="h", tz="Europe/Oslo"),
    "repeated": lambda rows: pd.date_range("2025", periods=rows, freq="20s").floor("min"),
    "names": lambda rows: pd.Index([f"sample {row}" for row in range(rows)]),
}


@settings(max_examples=40)
@given(
    kinds=st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4),
    index=st.sampled_from(list(INDEXES)),
    rows=st.integers(40, 240),
    model=st.sampled_from([*MONITORS, *REGRESSORS]),
    limit=st.sampled_from(["held-out", "training", "chi-squared"]),
)
def test_any_table_gives_sound_scores_or_a_clear_error(kinds, index, rows, model, limit):
    rng = np.random.default_rng(rows)
    data = pd.DataFrame({n: COLUMNS[kind](rng, rows) for n, kind in enumerate(kinds)})
    data.index = INDEXES[index](rows)
    target = None if model in MONITORS else 0
    try:
        monitor = il.train(data.iloc[: rows // 2], target, model, limit=limit, trees=5)
    except il.IslibError:
        return
    scores = monitor.score(data)

    assert 0 < monitor.limit < np.inf
    unjudged = scores["status"].isin([status.NO_DATA, status.STOPPED])
    assert np.isfinite(scores["statistic"]).equals(~unjudged)
    assert find_events(monitor, data, scores)["rows"].sum() == scores["alarm"].sum()
    pieces = pd.concat(monitor.stream([data.iloc[:10], data.iloc[10:30], data.iloc[30:]]))
    np.testing.assert_allclose(pieces["statistic"], scores["statistic"], 1e-6, 1e-3 * monitor.limit)


def related_tags(rows, tags):
    rng = np.random.default_rng(0)
    return pd.DataFrame(50 + rng.normal(size=(rows, 1)) + 0.2 * rng.normal(size=(rows, tags)))


@pytest.mark.parametrize("target", [None, 0])
def test_spikes_in_training_do_not_blind_the_model(target):
    frame = related_tags(1_500, 6)
    frame.iloc[[100, 400, 401, 900], 0] = [5_000, 0, 0, 700]
    monitor, later = il.train(frame[:1_000], target), frame[1_000:]
    assert any("Spikes" in note and "'0'" in note for note in monitor.notes)
    assert monitor.score(later)["alarm"].mean() < 0.03
    assert monitor.score(later + np.eye(6)[0] * 3)["alarm"].mean() > 0.95


def test_a_wild_stretch_is_named_and_a_long_tail_is_not():
    frame = related_tags(2_000, 6)
    frame.iloc[100:110, 0] = 0
    frame[1] = np.exp(frame[1] - 50)
    [note] = il.train(frame).notes
    assert "hides smaller faults in '0'." in note


def test_fewer_rows_than_tags_keep_the_false_alarm_rate():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(700, 400)))
    assert il.train(frame[:100]).score(frame[100:])["alarm"].mean() < 0.03


@pytest.mark.parametrize("reading", [np.nan, 6e30])
def test_one_dead_sensor_is_not_normal_for_long(training, later, reading):
    scores = il.train(training).score(later[:200].assign(**{"LI-303 Drum level": reading}))
    assert status.NORMAL in set(scores["status"][:9])
    assert set(scores["status"][9:]) <= {status.OUTSIDE_RANGE, status.ALARM}
