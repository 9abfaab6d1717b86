"""Plants with nameless tags, whose temperatures decay in a shutdown and recover after it."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import islib_core as il
from islib_core.data.intake import as_table
from islib_core.instances.selection import select_rows

ROWS = 5_000
STOPPED = (np.arange(ROWS) // 250) % 9 == 4


def wander(rng, tags):
    return lfilter([0.3], [1, -0.95], rng.normal(size=(ROWS, tags)), axis=0)


def unit(rng, load, running=~STOPPED):
    """Three flows and three temperatures."""
    flows = (running * load)[:, None] * (1 + 0.02 * wander(rng, 3))
    aims = np.where(running, 1 + 0.2 * load, 0.1)[:, None] * (1 + 0.01 * wander(rng, 3))
    heat = pd.DataFrame(aims).ewm(alpha=0.5).mean()
    return 100 * np.hstack([flows, heat]) + rng.normal(0, 0.3, (ROWS, 6))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def load(rng):
    return np.repeat(rng.choice([0.8, 1, 1.15], 10), ROWS // 10)


def rejected(values):
    regions = il.find_regions(pd.DataFrame(values))
    return regions.labels.map(regions.ranking["suggestion"]).eq("reject").to_numpy()


def test_a_shutdown_is_found_among_many_unrelated_tags(rng, load):
    found = rejected(np.hstack([unit(rng, load), 20 + 3 * wander(rng, 20)]))
    assert found[STOPPED].mean() > 0.98
    assert found[~STOPPED].mean() < 0.005


def test_one_train_of_three_standing_still_is_no_shutdown(rng, load):
    others = [unit(rng, load, np.ones(ROWS, dtype=bool)) for _ in range(2)]
    assert rejected(np.hstack([unit(rng, load), *others])).mean() < 0.005


@pytest.mark.parametrize(("rows", "level"), [(2, 60), (200, 10), (2_500, 8)])
def test_tags_that_swing_around_zero_are_not_stopped(rng, rows, level):
    values = rng.normal(size=(ROWS, 8))
    values[100 : 100 + rows] += level
    assert not rejected(values)[100 + rows :].any()


def test_the_size_does_not_hang_on_the_first_rows_after_a_restart(rng, load):
    table = as_table(pd.DataFrame(unit(rng, load)))
    sizes = [
        select_rows(table.take(~STOPPED & ~np.roll(STOPPED, late))).recommended.kept.sum()
        for late in (0, 2)
    ]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.05)


def test_an_integer_names_the_target_of_a_frame_with_integer_columns(rng, load):
    frame = pd.DataFrame(unit(rng, load)[:600])
    assert il.find_regions(frame, 0).target == "0"
    assert il.enlarge_window(frame, 0).size == il.enlarge_window(frame, "0").size


def test_a_single_region_does_not_claim_that_there_is_no_shutdown(rng, load):
    assert "set apart" in il.find_regions(pd.DataFrame(unit(rng, load)), count=1).summary
