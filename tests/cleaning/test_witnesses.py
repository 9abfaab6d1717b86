"""Related tags tell what the plant did from what only a sensor did."""

import numpy as np
import pandas as pd
import pytest

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.health.report import assess
from islib_core.data.intake import as_table
from islib_core.variables.redundancy import find_redundancy

ROWS = 3000
LEAPS = [400, 1200, 1201, 2500]


@pytest.fixture
def plant(rng):
    """Four tags that follow one cause, the last of them inversely, among six that do not."""
    values = rng.standard_normal((ROWS, 10))
    values[:, :4] = 0.3 * values[:, :4] + np.outer(rng.standard_normal(ROWS), [1, 1, 1, -1])
    return pd.DataFrame(100 + values, columns=list("abcdefghij"))


def blanks(frame):
    return clean(frame).table.frame.reindex(frame.index).isna().sum().loc[lambda n: n > 0].to_dict()


def test_an_excursion_that_related_tags_share_stays(plant):
    plant.loc[LEAPS, list("abcd")] += np.array([15, 15, 15, -15])
    plant.loc[::50, "b"] = plant.loc[::50, "b"].where(lambda b: b.index % 100 == 0, -9999)
    assert blanks(plant) == {"b": 30}


@pytest.mark.parametrize("tags", ["a", "ab", "ad", "efg", "abcdefghij"])
def test_leaps_that_the_plant_does_not_explain_go(plant, tags):
    plant.loc[LEAPS, list(tags)] += 15
    assert blanks(plant) == dict.fromkeys(tags, len(LEAPS))


@pytest.mark.parametrize("flow_follows", [True, False])
def test_a_valve_in_manual_is_told_from_a_frozen_reading(plant, rng, flow_follows):
    moving = plant["e"].copy()
    plant.loc[1000:1500, "e"] = 100.5
    plant["flow"] = 3 * (plant["e"] if flow_follows else moving) + rng.normal(0, 0.5, ROWS)
    assert blanks(plant) == ({} if flow_follows else {"e": 500})


def test_sensors_that_freeze_together_do_not_vouch_for_each_other(plant):
    plant.loc[1000:1200, list("abcd")] = 100.5
    assert blanks(plant) == dict.fromkeys("abcd", 200)


def test_health_and_variables_name_the_same_duplicates(plant, rng):
    table = as_table(plant.assign(twin=plant["e"] + rng.normal(0, 0.07, ROWS)))
    health = assess(table, clean(table).findings)
    assert health.duplicates == list(find_redundancy(table).groups) == [("e", "twin")]


def test_a_stall_costs_its_rows_and_no_tag_though_some_tags_stop_at_their_highest(plant):
    plant.iloc[1000, 4:] = 110
    plant.iloc[1000:] = plant.iloc[1000]
    cleaned = clean(plant)
    assert not cleaned.left_out
    assert cleaned.dropped.count() == ROWS - 1001


def test_an_integer_names_the_target_of_a_frame_with_integer_columns(plant):
    assert clean(plant.set_axis(range(10), axis=1), 3).table.tags[3] == "3"
