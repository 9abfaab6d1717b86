import ast
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.data.example import TARGET
from islib_core.instances.decisions import choose
from islib_core.reporting.script import python_script
from islib_core.workflow import steps
from islib_core.workflow.replay import portable_recipe
from tests.handover.support import AWKWARD, QUICK, RECIPE, awkward_plant, export, small_plant

FEED = "FI-101 Feed flow"


def test_next_month_rejects_by_what_a_region_is_and_reports_a_new_one(plant):
    analysis = il.Analysis(plant.table, RECIPE)
    regions = analysis.result(steps.REGIONS)
    regime = plant.regimes[regions.labels.index].groupby(regions.labels).agg(lambda r: r.mode()[0])
    turndown = {
        region: {"accepted": False, "name": "Turndown"}
        for region in regime.index[regime == "turndown"]
    }
    choices = choose(regions, RECIPE.region_choices, turndown)
    recipe = portable_recipe(analysis.revised(RECIPE.changed(region_choices=choices)))

    later = il.example_plant(seed=7)
    frame, regimes = later.table.frame.copy(), later.regimes.astype(str)
    # The longest spell, so that the regions' numbers shift as well.
    spell = (regimes == "normal") & (np.arange(len(frame)) < 6_900)
    frame.loc[spell, ["TI-102 Feed temperature", "LI-303 Drum level", "FI-301 Reflux flow"]] += 40
    regimes[spell] = "new"
    frame.index = regimes.index = frame.index + pd.Timedelta(days=31)
    run = il.replay(recipe, frame)

    labels = run.analysis.result(steps.REGIONS).labels
    accepted = pd.Series(run.analysis.result(steps.ACCEPTED_ROWS), labels.index)
    shares = accepted.groupby(regimes).mean()
    assert shares[["turndown", "stopped"]].max() < 0.02
    assert shares[["high", "new"]].min() > 0.95
    called_new = {n for n in set(labels) if any(f"Region {n} is new" in note for note in run.news)}
    assert labels.isin(called_new).groupby(regimes).mean().round().to_dict() == {
        "high": 0,
        "new": 1,
        "stopped": 0,
        "turndown": 0,
    }
    assert any("matches the earlier region 'Turndown'" in note for note in run.news)


def test_regions_are_recorded_even_where_every_suggestion_was_taken():
    analysis = il.Analysis(small_plant(), RECIPE)
    count = len(analysis.result(steps.REGIONS).ranking)
    recipe = portable_recipe(analysis)
    assert len(recipe.region_choices.regions) == count
    assert il.replay(recipe, small_plant()).news == []


def test_what_belongs_to_the_old_data_is_dropped_and_told():
    frame = small_plant()
    fault = {"start": frame.index[1_400], "end": frame.index[1_450]}
    recipe = QUICK.changed(
        goal=QUICK.goal.changed(test_start=frame.index[1_000]),
        clean={"excluded_rows": [5, 6]},
        faults=[fault],
    )
    recipe = portable_recipe(il.Analysis(frame, recipe))
    assert il.replay(recipe, frame).analysis.recipe == recipe

    later = small_plant(1).shift(freq="31D").drop(columns="Fault").rename(columns={FEED: "FI-1"})
    run = il.replay(recipe, later)
    told = " ".join(run.notes)
    for words in (
        "New in this data: 'FI-1'",
        f"Missing from this data: '{FEED}'",
        "by number",
        "no label column",
        "last 20%",
        "Marked faults",
    ):
        assert words in told
    assert len(run.analysis.result(steps.FULL)) == 1_200
    assert run.analysis.comparison.judged.marked is None


def test_faults_marked_by_row_hold_only_for_their_own_test_file():
    train, test, other = (small_plant(seed).reset_index(drop=True) for seed in range(3))
    recipe = portable_recipe(
        il.Analysis(train, QUICK.changed(faults=[{"start": 5, "end": 9}]), test)
    )
    assert il.replay(recipe, train, test).analysis.recipe.faults == recipe.faults
    assert il.replay(recipe, train, other).analysis.recipe.faults == ()
    assert "separate file" in il.replay(recipe, train).notes[0]


def test_another_target_does_not_inherit_hand_picked_inputs():
    picked = RECIPE.changed(input_choices={"added": [(FEED, 1)]}, variables={"forced_tags": [FEED]})
    run = il.replay(picked, small_plant())
    assert run.for_target(TARGET).analysis.recipe == picked
    other = run.for_target(FEED)
    assert other.analysis.recipe == RECIPE.changed(goal=RECIPE.goal.changed(target=FEED))
    assert "do not apply" in other.notes[0]


def code_of(script):
    """The script's syntax, with the values that it starts from blanked."""
    tree = ast.parse(script)
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call):
            ast.literal_eval(statement.value)
            statement.value = ast.Constant(None)
    return ast.dump(tree)


def test_no_name_becomes_code_in_the_script(tmp_path, monkeypatch, capsys):
    frame, target = awkward_plant()
    path = export(tmp_path / "a'+str(1)+' $files #.csv", frame)
    note = "\n".join([*AWKWARD, "import os # \u202e \r"])
    period = {"start": frame.index[0], "end": frame.index[9], "note": note}
    recipe = RECIPE.changed(goal={"target": target}, clean={"excluded_periods": [period]})
    analysis = il.Analysis(path, recipe).run()
    script = python_script(analysis)
    assert code_of(script) == code_of(python_script(il.Analysis(small_plant())))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["script.py"])
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    names = runpy.run_path("script.py", run_name="__main__")
    assert il.Recipe.of(**names["RECIPE"]) == portable_recipe(analysis)
    assert analysis.comparison.summary in capsys.readouterr().out

    monkeypatch.setattr(sys, "argv", ["script.py", "gone.csv"])
    with pytest.raises(SystemExit, match=r"Error: .*gone\.csv"):
        runpy.run_path("script.py", run_name="__main__")
