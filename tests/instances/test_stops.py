import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.data.intake import as_table
from islib_core.data.stops import StopRule, learn_stop_rule


def nameless(table):
    return as_table(table.frame[table.tags].set_axis(range(len(table.tags)), axis=1))


@pytest.fixture(params=["named", "nameless"])
def table(request, plant):
    return plant.table if request.param == "named" else nameless(plant.table)


@pytest.fixture
def stopped(plant):
    return (plant.regimes == "stopped").to_numpy()


def test_finds_exactly_the_shutdowns(table, stopped):
    assert (learn_stop_rule(table).rows(table) == stopped).all()


def test_needs_no_shutdown_to_learn_from(table, stopped):
    assert (learn_stop_rule(table.take(~stopped)).rows(table) == stopped).all()


def test_one_failed_sensor_is_no_shutdown(table, stopped):
    running = table.take(~stopped)
    for rule in (learn_stop_rule(table), learn_stop_rule(running)):
        for tag in table.tags:
            assert not rule.rows(running.with_values({tag: np.zeros(len(running))})).any()


@pytest.mark.parametrize("reading", [0.0, np.nan])
def test_a_dead_feed_is_no_shutdown(table, reading):
    dead = table.with_values({tag: np.full(len(table), reading) for tag in table.tags})
    assert not learn_stop_rule(table).rows(dead).any()


def test_z_scores_have_no_zero(plant, stopped):
    frame = plant.table.frame[plant.table.tags][~stopped]
    scores = as_table((frame - frame.mean()) / frame.std())
    assert not learn_stop_rule(scores).rows(scores).any()


def test_never_fires_on_petrobras(public_data):
    table = il.read(public_data / "petrobras/real_process_data.csv")
    assert not learn_stop_rule(table.take(slice(0, 2_400))).rows(table).any()


@pytest.mark.parametrize("names", [["a", "b"], ["Flare flow", "Bypass flow"]])
@pytest.mark.parametrize("pattern", ["mostly at zero", "taking turns"])
def test_side_streams_at_zero_are_no_shutdown(names, pattern):
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 2, (2_000, 10)))
    frame.columns = [*names, *"cdefghij"]
    on = np.arange(2_000) % 500 < 100
    frame[names[0]] *= on
    frame[names[1]] *= on if pattern == "mostly at zero" else ~on
    table = as_table(frame)
    assert not learn_stop_rule(table).rows(table).any()


def test_survives_json_and_a_missing_tag(plant, stopped):
    rule = StopRule.model_validate_json(learn_stop_rule(plant.table).model_dump_json())
    assert (rule.rows(plant.table.without(rule.tags[:1])) == stopped).all()


@pytest.mark.parametrize(
    ("names", "failed"), [(["Feed flow", "Cooling flow", *"cdefgh"], 2), ([*"abcdefgh"], 3)]
)
def test_meters_at_zero_in_a_running_plant_raise_an_alarm(names, failed):
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 2, (1_200, 8)), columns=names)
    monitor = il.train(frame[:1_000])
    later = frame[1_000:].copy()
    later[names[:failed]] = 0.0
    assert monitor.score(later)["alarm"].all()
    later[names[failed:]] -= 25
    assert (monitor.score(later)["status"] == "plant stopped").all()


def test_a_plant_seen_to_stop_with_only_its_flows_is_believed():
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 2, (1_200, 8)))
    frame.columns = ["Feed flow", "Cooling flow", *"cdefgh"]
    stopped = np.arange(1_200) % 400 >= 350
    frame.iloc[stopped, :2] = 0.0
    table = as_table(frame)
    assert (learn_stop_rule(table).rows(table) == stopped).all()
