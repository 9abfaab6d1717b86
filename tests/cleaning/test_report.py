from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.health.availability import State
from islib_core.data.health.correlation import correlation_of
from islib_core.data.health.report import assess
from islib_core.data.intake import as_table
from islib_core.reporting.figures.health import availability_map, cleaning_trends, correlation_map

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def table(frame):
    frame.iloc[:120, 0] = -9999
    frame.iloc[299:420, 1] = 10.1
    frame.iloc[500, 2], frame.iloc[600:660, 2] = 900, np.nan
    frame = frame.drop(frame.index[1000:1100]).assign(spare=1.0, dead=np.nan)
    return replace(as_table(frame), units={"a": "t/h"}, bad_states={"c": {"Bad": 9, "Shut": 51}})


def test_the_tag_table_counts_each_trouble(table):
    tags = assess(table).tags
    conditions = ["codes", "frozen", "gaps, spikes", "good", "constant", "empty"]
    assert tags["condition"].tolist() == conditions
    assert tags.loc["a", ["unit", "codes"]].tolist() == ["t/h", 120]
    assert tags.loc["a", "minimum"] == table.frame["a"].iloc[120:].min()
    assert tags.loc["b", "frozen"] == pytest.approx(120 / 1100)
    assert tags.loc["c", ["bad_states", "bad_state", "spikes"]].tolist() == [60, "Shut", 1]
    assert tags.loc["c", "missing"] == pytest.approx(60 / 1100)


def test_availability_shows_when_each_tag_failed(table):
    late = {"start": table.index[-50], "end": table.index[-1]}
    cleaned = clean(table, excluded_periods=[late])
    states = assess(table, cleaned.findings, cleaned.excluded).availability

    def at(minute):
        return states.asof(table.index[0] + pd.Timedelta(minutes=minute))[["a", "b", "c"]].tolist()

    assert at(60) == [State.NOT_A_READING, State.GOOD, State.GOOD]
    assert at(350) == [State.GOOD, State.FROZEN, State.GOOD]
    assert at(630) == [State.GOOD, State.GOOD, State.MISSING]
    assert at(1050) == [State.NO_ROWS] * 3
    assert at(1180) == [State.EXCLUDED] * 3


def test_correlation_matches_pandas_with_gaps_and_large_levels(frame, rng):
    frame[["a", "b"]] = frame[["a", "b"]].mask(rng.random((len(frame), 2)) < 0.3)
    found = correlation_of(frame + 1e7)
    np.testing.assert_allclose(found, frame.corr(), atol=1e-8)


def test_a_shared_shutdown_does_not_make_duplicates(plant):
    health = assess(plant.table)
    assert health.correlation.loc["TI-202 Reactor temperature", "PI-203 Reactor pressure"] > 0.995
    assert health.duplicates == [("TI-302A Top temperature", "TI-302B Top temperature")]


def test_figures_keep_names_as_text_and_codes_off_the_scale(table):
    name = "<a href='x'>a</a>"
    table = as_table(table.frame.rename(columns={"a": name}))
    cleaned = clean(table, outliers="three-sigma")
    health = assess(table, cleaned.findings)
    trend = cleaning_trends(table, cleaned, [name, "dead"])
    for figure in (availability_map(health), correlation_map(health.related), trend):
        assert "&lt;a href" in str(figure.to_dict())
        assert name not in str(figure.to_dict())
    drawn = {trace.name: trace.y for trace in trend.data if trace.yaxis == "y2"}
    assert np.nanmin(np.concatenate(list(drawn.values()))) > 0
    assert len(drawn["Outlier"]) == cleaned.tags.loc[name, "outlier"] > 0
