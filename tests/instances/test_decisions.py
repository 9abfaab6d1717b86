import pytest

import islib_core as il
from benchmarks.instances_plants import simulate
from islib_core.errors import SettingsError
from islib_core.instances.decisions import choose, decide
from islib_core.instances.settings import RegionChoices


@pytest.fixture(scope="module")
def regions(plant):
    return il.find_regions(plant.table)


@pytest.fixture(scope="module")
def no_turndown(plant, regions):
    """Choices that reject turndown, as they come back from a saved recipe."""
    region = regions.labels[plant.regimes == "turndown"].mode()[0]
    change = {"accepted": False, "name": "Turndown", "note": "Not a normal load"}
    choices = choose(regions, RegionChoices(), {region: change})
    return RegionChoices.model_validate_json(choices.model_dump_json())


def agreement(decisions, plant):
    return (decisions.rows == plant.regimes.isin(["normal", "high"])).mean()


def test_without_choices_the_suggestions_stand(plant, regions):
    decisions = decide(regions, RegionChoices())
    assert (decisions.rows == (plant.regimes != "stopped")).all()
    assert set(decisions.table["decided by"]) == {"suggestion"}
    assert decisions.summary == "8,034 of 8,640 rows remain (93%), from 3 of 4 regions."


def test_a_choice_applies_and_can_be_taken_back(plant, regions, no_turndown):
    decisions = decide(regions, no_turndown)
    assert agreement(decisions, plant) > 0.99
    assert not decisions.notes
    undone = decide(regions, no_turndown.undecided())
    assert (undone.rows == decide(regions).rows).all()
    assert "Turndown" in undone.table["name"].tolist()


def test_a_rejection_follows_its_region_into_a_finer_clustering(plant, no_turndown):
    decisions = decide(il.find_regions(plant.table, count=9), no_turndown)
    assert agreement(decisions, plant) > 0.99
    assert (decisions.table["name"] == "Turndown").sum() >= 2


def test_a_rejection_never_takes_the_regions_it_is_merged_with(plant, no_turndown):
    decisions = decide(il.find_regions(plant.table, count=2), no_turndown)
    assert (decisions.rows == (plant.regimes != "stopped")).all()
    assert "looks like the earlier region 'Turndown'" in decisions.notes[0]


def test_next_month_is_matched_by_what_a_region_is(no_turndown):
    later = il.example_plant(seed=7)
    rows = slice(1_500, 3_200)  # Turndown is now the largest region, so it has another number.
    decisions = decide(il.find_regions(later.table.take(rows)), no_turndown)
    assert (decisions.rows == later.regimes[rows].isin(["normal", "high"])).mean() > 0.99
    assert decisions.notes == ("Region 1 is rejected: it matches the earlier region 'Turndown'.",)


def test_an_absent_region_is_reported_and_its_rejection_kept(plant, regions, no_turndown):
    others = il.find_regions(plant.table.take((plant.regimes != "turndown").to_numpy()))
    assert (
        "No region here matches the earlier region 'Turndown'"
        in decide(others, no_turndown).notes[-1]
    )
    edited = choose(others, no_turndown, {1: {"name": "Normal"}})
    assert agreement(decide(il.find_regions(plant.table, count=5), edited), plant) > 0.99


def test_a_new_mode_is_reported():
    frame, mode = simulate(3_000, 8, seed=0)
    known = choose(il.find_regions(frame[:2_000]), RegionChoices())
    regions = il.find_regions(frame[1_500:])
    (note,) = decide(regions, known).notes
    assert note.startswith(f"Region {regions.labels[mode == 'late'].iloc[0]} is new")


def test_an_accepted_shutdown_stays_accepted(regions):
    choices = choose(regions, RegionChoices(), {4: {"accepted": True}})
    assert decide(il.find_regions(il.example_plant(seed=3).table), choices).rows.all()


def test_choices_about_another_plant_reject_nothing(no_turndown):
    decisions = decide(il.find_regions(simulate(1_000, 8, seed=0, stops=False)[0]), no_turndown)
    assert decisions.rows.all()
    assert "No region here matches" in decisions.notes[-1]


def test_an_unknown_region_is_refused(regions):
    with pytest.raises(SettingsError, match="no region 99"):
        choose(regions, RegionChoices(), {99: {"accepted": False}})
