from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import islib_core as il
from islib_core.monitoring.events import find_events
from islib_core.workflow.scoring import score_pieces


@pytest.fixture(scope="module")
def case(plant):
    table = plant.table.without([plant.fault_label])
    monitor = il.train(table.take(slice(5000)), alarm_count=2, alarm_window=4)
    test = table.take(np.r_[5100:5500, 7500:8000])
    return monitor, test, score_pieces(monitor, [test])


def test_a_whole_table_gives_the_monitors_own_scores_and_events(case, plant):
    monitor, test, whole = case
    pd.testing.assert_frame_equal(whole.scores, monitor.score(test))
    pd.testing.assert_frame_equal(whole.events, find_events(monitor, test))
    assert plant.target in whole.events.loc[whole.events["rows"].idxmax(), "leading_tags"]
    assert "plant stopped" in whole.summary


@given(cuts=st.lists(st.integers(0, 900), max_size=4))
def test_pieces_cut_anywhere_give_the_scores_and_events_of_the_whole(case, cuts):
    monitor, test, whole = case
    pieces = [test.take(slice(*ends)) for ends in pairwise([0, *sorted(cuts), 900])]
    scored = score_pieces(monitor, pieces)
    pd.testing.assert_frame_equal(scored.scores, whole.scores, check_freq=False)
    pd.testing.assert_frame_equal(scored.events.iloc[:, :4], whole.events.iloc[:, :4])
    assert scored.notes == whole.notes


def test_a_dead_feed_is_not_reported_as_free_of_alarms(case):
    monitor, test, _ = case
    scored = score_pieces(monitor, [il.TagTable(test.frame * np.nan)])
    assert scored.summary.startswith("Nothing could be judged") and "100% no data" in scored.summary


def test_a_tag_without_readings_is_named(case):
    monitor, test, _ = case
    dead = test.with_values({"LI-303 Drum level": np.full(len(test), np.nan)})
    assert "'LI-303 Drum level'" in score_pieces(monitor, [dead]).notes[0]
