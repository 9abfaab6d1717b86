"""Each check finds what was planted, and passes over what only looks like it."""

import numpy as np
import pandas as pd
import pytest

from islib_core.data.health.codes import missing_codes, possible_limit
from islib_core.data.health.duplicates import duplicate_groups
from islib_core.data.health.frozen import find_holds
from islib_core.data.health.resolution import is_discrete, resolution
from islib_core.data.health.spikes import find_spikes

ROWS = 6000
ONE_SEGMENT = np.arange(ROWS) == 0


@pytest.fixture
def sensor(rng):
    return 60 + 3 * rng.standard_normal(ROWS)


@pytest.mark.parametrize("code", [-200, -9999, -999.25, 9999, -32768, 99999, -1, 1e6])
@pytest.mark.parametrize("rows", [5, 5400])
def test_a_code_is_found_whether_rare_or_most_of_the_tag(sensor, rng, code, rows):
    sensor[rng.choice(ROWS, rows, replace=False)] = code
    assert missing_codes(sensor) == (code,)


def test_a_code_is_found_in_a_tag_that_goes_below_zero(rng):
    values = rng.uniform(-50, 150, ROWS)
    values[:30] = -200
    assert missing_codes(values) == (-200,)


def test_several_codes_are_found_beside_a_wild_reading(sensor):
    sensor[:10], sensor[50:60], sensor[99], sensor[200] = -9999, -200, 9999, -512.7
    assert missing_codes(sensor) == (-9999, -200, 9999)


@pytest.mark.parametrize("rest", [0, 20, 100, 3600, -0.3])
def test_a_value_that_a_plant_can_rest_at_is_no_code(sensor, rest):
    sensor[1000:2000] = rest
    assert missing_codes(sensor) == ()


def test_negative_readings_are_no_codes(rng):
    freezer = np.r_[rng.normal(-40, 0.25, 5000), rng.normal(15, 4, 1000)].round()
    outdoors = rng.normal(8, 6, ROWS).round()
    direction = rng.choice([-1.0, 0, 1], ROWS)
    through_999 = rng.normal(1000, 20, ROWS).round()
    for values in (freezer, outdoors, direction, through_999):
        assert missing_codes(values) == ()


def test_large_real_values_are_possible(sensor):
    mostly_off = np.r_[np.full(5990, 1e-9), np.full(10, 5e6)]
    for values in (sensor * 1e10, mostly_off):
        assert possible_limit(values) > values.max()
    assert possible_limit(sensor) <= 2**31 - 1


def test_a_frozen_stretch_is_marked_after_its_first_reading(sensor):
    sensor[1000:1100] = 61.25
    sensor[1050] = np.nan
    frozen = np.flatnonzero(find_holds(sensor).frozen)
    assert frozen.tolist() == [row for row in range(1001, 1100) if row != 1050]


@pytest.mark.parametrize("rest", [0, 100, 22.5])
def test_a_hold_at_zero_or_at_a_limit_is_rest(sensor, rest):
    sensor[1000:1500] = rest
    holds = find_holds(sensor)
    assert not holds.frozen.any()
    assert holds.resting.sum() == 499


def test_tags_that_hold_by_nature_are_not_frozen(sensor, rng):
    analyser = np.repeat(sensor[:100], 60)
    set_point = np.repeat([50.0, 55, 52, 60, 51], 1200)
    ramped = pd.Series(set_point).rolling(40, min_periods=1).mean().to_numpy()
    coarse = (32 + 0.25 * rng.standard_normal(ROWS)).round()
    compressed = np.repeat(sensor[:4000], np.r_[4:90:4, np.ones(3978, int)][rng.permutation(4000)])
    for values in (analyser, set_point, ramped, coarse, compressed):
        assert not find_holds(values).frozen.any()


def test_an_analyser_that_stops_updating_is_frozen(sensor):
    analyser = np.repeat(sensor[:1200], 5)
    analyser[2000:2400] = 60.5
    assert find_holds(analyser).frozen.sum() == 399


def test_spikes_of_up_to_three_rows_are_marked_and_nothing_else(sensor):
    planted = [100, 900, 901, 2000, 2001, 2002, 4000]
    sensor[planted] += [40, -45, -45, 300, 300, 300, 50]
    sensor[3999] = np.nan
    sensor[5000:5030] += 60
    assert np.flatnonzero(find_spikes(sensor, ONE_SEGMENT)).tolist() == planted


def test_neighbours_end_at_a_segment_edge(sensor):
    sensor[100:102] += 60
    starts = np.isin(np.arange(ROWS), [0, 100, 102])
    assert not find_spikes(sensor, starts).any()


def test_peaks_of_every_size_are_the_tags_nature_but_a_wild_value_is_not(rng):
    peaky = np.exp(0.8 * rng.standard_normal(ROWS))
    assert not find_spikes(peaky, ONE_SEGMENT).any()
    peaky[300] = 5000
    assert np.flatnonzero(find_spikes(peaky, ONE_SEGMENT)).tolist() == [300]


def test_resolution_is_the_smallest_step(sensor):
    assert resolution(sensor.round(2)) == pytest.approx(0.01)
    assert resolution(np.array([0.1 + 0.2, 0.3, np.nan, 0.8])) == pytest.approx(0.5)
    assert resolution(np.full(9, 4.0)) == resolution(np.full(9, np.nan)) == 0


def test_one_event_in_a_long_tag_is_seen():
    label = np.zeros(100_000)
    label[12_345] = 1
    assert resolution(label) == 1
    assert is_discrete(label)


def test_a_chain_of_neighbours_is_not_one_group():
    correlation = np.eye(5)
    for first, second, value in [(0, 1, 0.999), (1, 2, 0.996), (0, 2, 0.99), (3, 4, -0.998)]:
        correlation[first, second] = correlation[second, first] = value
    assert duplicate_groups(correlation, "abcde") == [("a", "b"), ("d", "e")]
