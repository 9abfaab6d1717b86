import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.monitoring.events import explain_event, find_events

pytestmark = pytest.mark.filterwarnings("error")

PRESSURE, CURRENT = "PI-203 Reactor pressure", "II-110 Pump current"


@pytest.fixture(scope="module")
def monitor(plant):
    return il.train(plant.table.take(slice(0, 6_000)), false_alarm_rate=1e-4)


@pytest.fixture(scope="module")
def healthy(plant):
    return plant.table.frame.iloc[6_500:7_200]


@pytest.fixture(scope="module")
def faulty(healthy):
    frame = healthy.copy()
    frame.loc[frame.index[100:140], PRESSURE] += 4
    frame.loc[frame.index[500:520], CURRENT] -= 20
    return frame


def test_each_fault_is_one_event_led_by_its_tag(monitor, faulty):
    events = find_events(monitor, faulty)

    delays = faulty.index.get_indexer(events["start"]) - [100, 500]
    assert ((delays >= 0) & (delays < 3)).all()
    assert [tags.split(", ")[0] for tags in events["leading_tags"]] == [PRESSURE, CURRENT]
    assert events["rows"].sum() == monitor.score(faulty)["alarm"].sum()
    assert (events["peak"] > 1).all()


def test_events_do_not_depend_on_the_order_of_rows(monitor, faulty):
    backwards = faulty[::-1]
    events = find_events(monitor, backwards, monitor.score(backwards))
    pd.testing.assert_frame_equal(events, find_events(monitor, faulty))


def test_a_gap_ends_an_event(monitor, faulty):
    assert len(find_events(monitor, faulty.drop(faulty.index[115:120]))) == 3


def test_healthy_data_has_no_events(monitor, healthy):
    events = find_events(monitor, healthy)
    assert events.empty
    assert list(events) == ["start", "end", "rows", "peak", "leading_tags"]


def test_an_explanation_adds_up_and_shows_what_the_tag_should_have_read(monitor, faulty, healthy):
    event = find_events(monitor, faulty).loc[2]
    scores = monitor.score(faulty)[event["start"] : event["end"]]

    found = explain_event(monitor, faulty, event["start"], event["end"])

    assert found.contributions.sum() == pytest.approx(scores["statistic"][scores["alarm"]].mean())
    assert found.shares.index[0] == found.measured.columns[0] == CURRENT
    assert found.measured.index[0] < event["start"] < event["end"] < found.measured.index[-1]
    assert np.abs(found.expected[CURRENT] - healthy[CURRENT]).max() < 4
    assert CURRENT in found.summary and "below" in found.summary


def test_a_period_without_rows_cannot_be_explained(monitor, faulty):
    with pytest.raises(il.IslibError, match="no rows from"):
        explain_event(monitor, faulty, pd.Timestamp("2020-01-01"), pd.Timestamp("2020-01-02"))
