import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.errors import DataError
from islib_core.progress import Cancelled
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis, Status
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.reduction import REDUCTION


@pytest.fixture(scope="module")
def done(plant):
    recipe = Recipe.of(goal={"target": plant.target, "label": plant.fault_label})
    return Analysis(plant.table, recipe).run()


def revised(analysis, **parts):
    return analysis.revised(analysis.recipe.changed(**parts))


def states(analysis):
    return {step.name: analysis.status(step) for step in steps.MAIN_STEPS}


def test_a_setting_outdates_its_step_and_those_after_it(done):
    changed = revised(done, variables={"max_lag": 5})
    stale = [name for name, state in states(changed).items() if state == Status.STALE]
    assert stale == ["variables", "comparison"]


def test_undoing_a_change_brings_the_old_result_back(done):
    changed = revised(done, window={"steps": 20})
    assert changed.result(steps.WINDOW) is not done.result(steps.WINDOW)
    assert changed.revised(done.recipe).comparison is done.comparison


def test_marking_a_fault_does_not_retrain(done):
    marked = revised(done, faults=[{"start": "2025-03-29", "end": "2025-03-30"}])
    assert marked.pending(steps.COMPARISON) == [steps.COMPARISON]


def test_every_step_can_be_skipped(done):
    bare = revised(done, skipped=("clean", "regions", "window", "variables"))
    assert bare.result(REDUCTION).account.to_dict() == {"Test period": 1_728, "Kept": 6_912}
    assert len(bare.monitor.inputs) == 14
    assert states(bare)["regions"] == Status.SKIPPED


def test_nothing_is_learned_from_the_test_period(done, plant):
    frame = plant.table.frame.copy()
    frame.iloc[6_912:, :-1] = np.random.default_rng(0).normal(-200, 999, (1_728, 15))
    other = Analysis(frame, done.recipe)
    assert other.result(REDUCTION).kept.equals(done.result(REDUCTION).kept)
    assert other.comparison.recommended == done.comparison.recommended
    pd.testing.assert_frame_equal(other.monitor.score(plant.table), done.monitor.score(plant.table))


def test_labelled_faults_are_not_trained_on(done, plant):
    everything = revised(done, goal=done.recipe.goal.changed(test_share=0))
    fate = everything.result(REDUCTION).fate
    assert (fate == "Labelled as a fault").equals(plant.table.frame["Fault"] == "fault")


def test_a_cancelled_run_keeps_only_whole_results(plant):
    def cancel_in_regions(_, message):
        if message == steps.REGIONS.title:
            progress.cancel()

    progress, analysis = il.Progress(cancel_in_regions), Analysis(plant.table)
    with pytest.raises(Cancelled):
        analysis.run(progress)
    assert analysis.ready(steps.CLEAN)
    assert analysis.status(steps.REGIONS) == Status.TO_DO


def test_a_test_start_outside_the_data_is_refused(plant):
    with pytest.raises(DataError, match="covers 2025-03-01"):
        Analysis(plant.table, Recipe.of(goal={"test_start": "2026-01-01"})).run()


def test_a_recipe_survives_its_file(done, tmp_path):
    recipe = revised(done, faults=[{"start": "2025-03-29", "end": "2025-03-30"}]).recipe
    recipe.save(tmp_path / "recipe.json")
    assert Recipe.load(tmp_path / "recipe.json") == recipe
