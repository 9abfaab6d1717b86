"""What holds for every model."""

import io
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import islib_core as il
from islib_core.data.example import DRIVERS, TARGET, example_plant
from islib_core.monitoring import status
from islib_core.monitoring.settings import MONITORS, REGRESSORS
from islib_core.progress import Cancelled, Progress

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize("model", [*MONITORS, *REGRESSORS]),
]

PLANT = example_plant(3_000)
FRAME = PLANT.table.frame
TRAINING, LATER = FRAME.iloc[:2_300], FRAME.iloc[2_300:]
HEALTHY = LATER.iloc[240:330]


def train(model, data=TRAINING, **options):
    target, inputs = (None, None) if model in MONITORS else (TARGET, DRIVERS)
    return il.train(data, target, model, inputs, trees=10, **options)


trained = cache(train)


def with_holes(frame, share, seed=0):
    numbers = frame[PLANT.table.tags]
    return numbers.mask(np.random.default_rng(seed).random(numbers.shape) < share)


def test_scores_stand_on_the_index_of_the_data(model):
    scores = trained(model).score(LATER)

    assert scores.index.equals(LATER.index)
    assert scores["alarm"].dtype == bool
    assert np.isfinite(scores["statistic"]).all()
    assert scores["alarm"].equals(scores["statistic"] > scores["limit"])
    assert scores["alarm"].equals(scores["status"] == status.ALARM)
    assert ("prediction" in scores) == (model in REGRESSORS)


def test_a_biased_sensor_alarms_and_is_blamed(model):
    monitor, faulty = trained(model), HEALTHY.assign(**{TARGET: HEALTHY[TARGET] + 150})

    assert monitor.score(HEALTHY)["alarm"].mean() < 0.06
    assert monitor.score(faulty)["alarm"].iloc[4:].mean() > 0.9
    assert monitor.contributions(faulty).mean().idxmax() == TARGET
    excess = (faulty[TARGET] - monitor.expected(faulty)[TARGET]).median()
    assert 40 < excess < 170


def test_contributions_add_up_to_the_statistic(model):
    monitor = trained(model)
    for data in (LATER, with_holes(FRAME, 0.05)):
        parts = monitor.contributions(data)
        total = parts.sum(axis=1, min_count=1)
        np.testing.assert_allclose(total, monitor.score(data)["statistic"], rtol=1e-8, atol=1e-10)
        assert not (parts < 0).any(axis=None)


def test_training_repeats_exactly_and_changes_no_input(model):
    before = TRAINING.copy()
    again = train(model)

    pd.testing.assert_frame_equal(TRAINING, before)
    pd.testing.assert_frame_equal(again.score(LATER), trained(model).score(LATER), check_exact=True)


def test_a_saved_model_gives_the_same_scores(model):
    file = io.BytesIO()
    trained(model).save(file)
    loaded, data = il.load_monitor(file), with_holes(FRAME, 0.02)

    pd.testing.assert_frame_equal(loaded.score(data), trained(model).score(data), check_exact=True)
    assert (loaded.summary, loaded.notes) == (trained(model).summary, trained(model).notes)


@settings(max_examples=4)
@given(cuts=st.lists(st.integers(0, 1_000), min_size=1, max_size=6), seed=st.integers(0, 9))
def test_pieces_give_the_scores_of_the_whole(model, cuts, seed):
    monitor = trained(model, alarm_count=2, alarm_window=5)
    data = with_holes(FRAME.iloc[1_750:2_800], 0.02, seed).drop(FRAME.index[2_200:2_250])
    data.iloc[600:630] = data.iloc[600].to_numpy()
    edges = [0, *sorted([*cuts, 606, 607]), len(data)]
    pieces = (data.iloc[start:stop] for start, stop in pairwise(edges))

    scores = pd.concat(monitor.stream(pieces))

    pd.testing.assert_frame_equal(scores, monitor.score(data), rtol=1e-7, check_freq=False)


def test_data_that_follows_training_starts_with_its_past(model):
    monitor = trained(model)
    pd.testing.assert_frame_equal(monitor.score(LATER), monitor.score(FRAME).loc[LATER.index])


def test_no_score_depends_on_a_later_row(model):
    monitor = trained(model)
    pd.testing.assert_frame_equal(monitor.score(LATER.iloc[:400]), monitor.score(LATER).iloc[:400])


def test_nothing_is_carried_over_a_gap(model):
    monitor, after = trained(model), LATER.iloc[500:]
    gapped = pd.concat([LATER.iloc[:400], after])
    pd.testing.assert_frame_equal(
        monitor.score(gapped).iloc[400:], monitor.score(after), check_freq=False
    )


def test_tags_and_rows_may_come_in_any_order(model):
    monitor = trained(model)
    shuffled = LATER.sample(frac=1, random_state=0).iloc[:, ::-1].assign(extra=1.0)
    pd.testing.assert_frame_equal(monitor.score(shuffled), monitor.score(LATER).loc[shuffled.index])


def test_a_missing_tag_is_refused_by_name(model):
    with pytest.raises(il.IslibError, match="FI-301 Reflux flow"):
        trained(model).score(LATER.drop(columns="FI-301 Reflux flow"))


@pytest.mark.parametrize("reading", [np.nan, 0.0, "Bad"])
def test_a_dead_feed_is_never_healthy(model, reading):
    scores = trained(model).score(pd.DataFrame(reading, HEALTHY.index, PLANT.table.tags))
    assert (scores["status"] == status.NO_DATA).all()
    assert not scores["alarm"].any()


def test_a_frozen_feed_is_no_data(model):
    frozen = HEALTHY[PLANT.table.tags].copy()
    frozen.iloc[30:] = frozen.iloc[30].to_numpy()
    assert (trained(model).score(frozen)["status"].iloc[40:] == status.NO_DATA).all()


def test_a_shutdown_is_no_alarm_even_if_training_had_none(model):
    stopped = PLANT.regimes == "stopped"
    scores = train(model, TRAINING[~stopped.iloc[:2_300]]).score(FRAME)
    assert (scores["status"] == status.STOPPED).equals(stopped)


def test_missing_cells_raise_no_false_alarms(model):
    monitor = train(model, with_holes(TRAINING, 0.02))
    healthy = with_holes(FRAME.iloc[1_950:2_630], 0.05, seed=1)
    scores = monitor.score(healthy)

    assert scores["alarm"].mean() < 0.04
    assert (scores["status"] == status.NO_DATA).mean() < 0.15


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_the_shortest_tables_are_scored(model, rows):
    scores = trained(model).score(HEALTHY.iloc[:rows])
    assert scores["status"].tolist() == [status.NORMAL] * rows


def test_a_wild_reading_leaves_no_trace_beyond_the_memory(model):
    monitor, wild = trained(model), LATER.copy()
    wild.iloc[10, wild.columns.get_loc("FI-301 Reflux flow")] = 1e300
    after = slice(11 + monitor.memory, None)
    pd.testing.assert_frame_equal(monitor.score(wild)[after], monitor.score(LATER)[after])


def test_training_reports_progress_and_can_be_cancelled(model):
    fractions = []

    def listen(fraction, _message):
        fractions.append(fraction)
        if fraction > 0.3:
            progress.cancel()

    progress = Progress(listen)
    with pytest.raises(Cancelled):
        train(model, progress=progress)
    assert np.diff(fractions).min() > -1e-9
