"""Files saved in each released format. They are never rewritten: later releases must open them."""

from pathlib import Path

import pytest

import islib_core as il
from islib_core.errors import StorageError
from islib_core.workflow import steps
from islib_core.workflow.project import Project
from islib_core.workflow.project_state import ProjectState
from islib_core.workflow.store import Store

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def project(islib_home):
    store = Store(islib_home)
    return Project(store.folder(store.unpack(SAMPLES / "project-1.islib-project")))


def test_a_format_1_project_opens_with_its_decisions(project):
    assert project.state.record[1].note == "Pump trial"
    regions = project.analysis.result(steps.DECISIONS).table.set_index("name")
    assert not regions.loc["Turndown", "accepted"]
    assert ("LI-303 Drum level", 1) in project.analysis.monitor.inputs
    while project.state.undo:
        project.update(ProjectState.undone, None)
    assert project.state.recipe.clean.excluded_periods == ()


def test_a_format_1_recipe_replays(project):
    replayed = il.replay(SAMPLES / "recipe-1.json", project.folder / project.state.files[0])
    rows = [each.result(steps.REDUCED_ROWS) for each in (replayed.analysis, project.analysis)]
    assert rows[0].tolist() == rows[1].tolist()
    assert replayed.notes == ()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer ISLib"),
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"test_share": 0.2', '"test_share": 7'), "goal.test_share"),
        (lambda text: "[]", "not an ISLib recipe"),
    ],
)
def test_a_newer_or_damaged_recipe_is_refused(edit, message):
    text = edit((SAMPLES / "recipe-1.json").read_text(encoding="utf-8"))
    with pytest.raises(StorageError, match=message):
        il.Recipe.from_json(text.encode(), "recipe.json")
