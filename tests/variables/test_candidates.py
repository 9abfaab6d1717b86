"""Plant knowledge, duplicates, copies, screening, and refusals."""

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.variables.redundancy import find_redundancy


def test_a_forced_tag_is_selected_and_a_forbidden_one_is_not_ranked(process):
    selection = il.select_variables(process(), "y", forced_tags=["idle"], forbidden_tags=["a"])
    assert set(selection.tags) == {"idle", "echo", "b"}
    assert "a" not in set(selection.ranking["tag"])


def test_forced_tags_outnumber_the_count(process):
    selection = il.select_variables(process(), "y", count=1, forced_tags=["idle", "other"])
    assert set(selection.tags) == {"idle", "other"}
    assert "2 inputs are selected instead of 1" in selection.notes[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"section": "fi-3??"}, {"FI-301 [t/h]"}),
        ({"section": "-30, PI"}, {"FI-301 [t/h]", "TI-302", "PI-9"}),
        ({"section": "[t/h]"}, {"FI-301 [t/h]"}),
        ({"candidate_tags": ["TI-302"], "forced_tags": ["PI-9"]}, {"TI-302", "PI-9"}),
    ],
)
def test_candidates_can_be_limited_to_a_section(process, options, expected):
    frame = process(300).rename(columns={"a": "FI-301 [t/h]", "b": "TI-302", "idle": "PI-9"})
    assert set(il.select_variables(frame, "y", **options).ranking["tag"]) == expected


def test_duplicate_sensors_are_grouped_and_the_more_complete_one_stands_for_both(process):
    frame = process()
    frame["a spare"] = 2 * frame["a"] + 7
    frame.iloc[::50, frame.columns.get_loc("a")] = np.nan
    selection = il.select_variables(frame, "y")
    assert selection.duplicates == {"a": "a spare"}
    assert ("a spare", 2) in selection.inputs
    assert find_redundancy(frame).groups == (("a spare", "a"),)


def test_alike_tags_both_stay_when_their_difference_is_the_target(process):
    frame = process()
    pressures = {"inlet": 100 * frame["a"] + frame["b"], "outlet": 100 * frame["a"]}
    frame = pd.DataFrame({**pressures, "y": frame["b"] + 0.1 * frame["idle"]})
    assert set(il.select_variables(frame, "y").ranking["tag"]) == {"inlet", "outlet"}


def test_a_shared_shutdown_does_not_make_duplicates(process):
    frame = process() + 1_000
    frame.iloc[500:700] = 0
    assert find_redundancy(frame).groups == ()


@pytest.mark.parametrize("delay", [0, 2])
def test_a_copy_of_the_target_is_pointed_out_and_left_out_unless_forced(process, delay):
    frame = process().assign(fahrenheit=lambda f: (32 + 1.8 * f["y"].shift(delay)).round(2))
    selection = il.select_variables(frame, "y", "pearson")
    assert selection.copies == ("fahrenheit",)
    assert "fahrenheit" not in set(selection.ranking["tag"])
    assert any("'fahrenheit' looks like a copy" in note for note in selection.notes)
    assert "fahrenheit" in il.select_variables(frame, "y", forced_tags=["fahrenheit"]).tags


def test_screening_keeps_a_driver_that_hundreds_of_tags_outcorrelate():
    rng = np.random.default_rng(0)
    load, weak, curved, noise = rng.standard_normal((4, 1_500))
    frame = pd.DataFrame(load[:, None] + 0.3 * rng.standard_normal((1_500, 300)))
    y = 3 * load + 0.5 * np.roll(weak, 2) + 0.5 * curved**2 + 0.3 * noise
    frame = frame.assign(load=load, weak=weak, curved=curved, y=y)
    selection = il.select_variables(frame, "y", most_tags=40)
    assert set(selection.inputs) == {("load", 0), ("weak", 2)}
    assert "curved" not in selection.left_out
    assert list(selection.left_out.values()) == ["screened out"] * 263
    assert any("Screening kept 40 of 303 tags" in note for note in selection.notes)


def test_a_lag_never_reaches_across_a_gap(process):
    selection = il.select_variables(process()[np.arange(1_500) % 6 < 4], "y", "lasso", max_lag=10)
    assert selection.ranking["lag"].max() == 3
    assert "The maximum lag is 3 instead of 10" in selection.notes[0]
    assert set(selection.inputs[:2]) == {("a", 2), ("b", 1)}


def test_noise_is_called_noise():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((500, 5)))
    selection = il.select_variables(frame, 4)
    assert len(selection.inputs) == 1
    assert "no input that stands out from chance" in selection.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Y"}, "no tag 'Y'. Did you mean 'y'"),
        ({"target": None}, "needs a target"),
        ({"method": "granger"}, "'method' cannot be 'granger'"),
        ({"max_lag": -1}, "'max_lag' cannot be -1"),
        ({"count": 0}, "'count' cannot be 0"),
        ({"forbidden_tags": ["ecko"]}, "Did you mean 'echo'"),
        ({"forced_tags": ["y"]}, "cannot be its own input"),
        ({"forced_tags": ["a"], "forbidden_tags": ["a"]}, "both always and never"),
        ({"section": "nowhere"}, "None of the 6 varying tags"),
    ],
)
def test_bad_settings_are_refused_by_name(process, options, message):
    with pytest.raises(il.IslibError, match=message):
        il.select_variables(process(100), **{"target": "y", **options})


def test_a_forced_tag_that_cleaning_removed_is_a_note(process):
    selection = il.select_variables(il.clean(process(300)).table, "y", forced_tags=["gone"])
    assert any("'gone' cannot be used although forced" in note for note in selection.notes)


def test_shutdowns_in_uncleaned_data_do_not_link_every_tag(plant):
    selection = il.select_variables(plant.table.take(slice(7_000)), plant.target)
    assert set(selection.inputs) == set(plant.drivers)
    assert "rows of a stopped plant were left out" in selection.notes[0]


@pytest.mark.parametrize("method", ["pearson", "lasso", "pcmci"])
def test_a_few_wild_readings_do_not_hide_the_drivers(process, method):
    frame = process().drop(columns=["echo", "child"])
    frame.loc[frame.index[[100, 700]], "a"] = 500.5
    frame.loc[frame.index[[300, 900]], "y"] = -300.5
    selection = il.select_variables(frame, "y", method)
    assert {("a", 2), ("b", 1)} <= set(selection.inputs)
    assert "Spikes in 'a' and 'y' were left out of the search." in selection.notes


@pytest.mark.parametrize("seed", range(4))
def test_mutual_information_pcmci_keeps_drivers_that_drift_slowly(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(0.04 * rng.normal(size=(1_500, 3)).cumsum(axis=0), columns=[*"abc"])
    frame["y"] = frame["a"].shift(2) + 0.7 * frame["b"].shift(1) + rng.normal(0, 0.05, 1_500)
    assert {("a", 2), ("b", 1)} <= set(il.select_variables(frame, "y", "pcmci-cmi").inputs)


def test_a_long_table_is_sampled_and_still_shows_a_weak_driver():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((300_000, 4)), columns=["a", "b", "c", "y"])
    frame["y"] += frame["a"].shift(1) + 0.05 * frame["b"].shift(2)
    selection = il.select_variables(frame, "y", count=2)
    assert set(selection.inputs) == {("a", 1), ("b", 2)}
    assert any("of 300,000 rows, spread over the period" in note for note in selection.notes)
