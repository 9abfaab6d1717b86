import errno
import json
import os
import time
import weakref
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from islib_core.errors import IslibError, StorageError
from islib_core.progress import SILENT
from islib_core.workflow import steps
from islib_core.workflow import store as store_module
from islib_core.workflow.data_folder import files_in
from islib_core.workflow.examples import PLANT
from islib_core.workflow.open_projects import OpenProjects
from islib_core.workflow.opening import open_files
from islib_core.workflow.project import Conflict, Project
from islib_core.workflow.project_state import ProjectState
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.store import Store


def upload(content, name="export.csv"):
    stream = BytesIO(content)
    stream.name = name
    return stream


@pytest.fixture
def store(islib_home):
    return Store(islib_home)


@pytest.fixture
def project(store):
    return store.create([upload(b"a,b\n1,2\n")])


def repacked(store, project, edit):
    packed, edited = BytesIO(), BytesIO()
    store.pack(project.id, packed)
    with ZipFile(packed) as old, ZipFile(edited, "w", ZIP_DEFLATED) as new:
        members = {name: old.read(name) for name in old.namelist()}
        manifest = json.loads(members["manifest.json"])
        edit(manifest, members)
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            new.writestr(name, content)
    return edited


def test_a_decision_is_on_disk_with_its_note_and_can_be_undone(project):
    project.decide("Skip regions", note="one load only", skipped=["regions"])
    reopened = Project(project.folder)
    assert reopened.state.recipe.skipped == ("regions",)
    assert reopened.state.record[-1].note == "one load only"
    reopened.update(ProjectState.undone, None)
    assert Project(project.folder).state.recipe == Recipe()
    reopened.update(ProjectState.redone, None)
    assert reopened.state.recipe.skipped == ("regions",)
    assert [entry.what for entry in reopened.state.record[2:]] == [
        "Undid: Skip regions",
        "Redid: Skip regions",
    ]


def test_a_change_to_an_outdated_view_is_refused(project):
    other_process, seen = Project(project.folder), project.state.revision
    other_process.decide("first", seen, skipped=["regions"])
    with pytest.raises(Conflict):
        project.decide("second", seen, skipped=["window"])
    assert project.state.recipe.skipped == ("regions",)


def test_a_full_disk_leaves_the_last_good_state(project, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match="No space left"):
        project.decide("Skip regions", skipped=["regions"])
    assert project.state.recipe == Project(project.folder).state.recipe == Recipe()
    assert not list(project.folder.glob("*.part"))


def test_results_come_back_after_a_restart(store):
    project = PLANT.open(store, SILENT)
    project.start(steps.REGIONS).wait()
    reopened = Project(project.folder)
    reopened.resume()
    reopened.job.wait()
    assert reopened.analysis.ready(steps.REGIONS)
    assert not reopened.analysis.ready(steps.WINDOW)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "table|text"),
        (b"a,b\n1,2\n3,5\n", "Too few rows"),
        (b"a,b\n" + b"1.5,2.5\n" * 50, "constant"),
    ],
)
def test_bad_files_name_their_cause_and_leave_nothing(store, project, content, cause):
    with pytest.raises(IslibError, match=cause):
        open_files([upload(content)], Recipe(), store, SILENT)
    assert [path.name for path in store.root.iterdir()] == [project.id]


@pytest.mark.parametrize("name", ["../../up.csv", "C:\\x\\..", "a:b*?.csv", ".csv", "é" * 300])
def test_any_file_name_stays_inside_the_project(store, name):
    project = store.create([upload(b"1", name)])
    assert (project.folder / project.state.files[0]).resolve().parents[2] == project.folder


def test_a_packed_project_opens_elsewhere_whole(store, project, tmp_path):
    project.decide("Skip regions", skipped=["regions"])
    project.test_on([upload(b"a,b\n3,4\n", "later.csv")])
    store.pack(project.id, tmp_path / "packed")
    elsewhere = Store(tmp_path / "elsewhere")
    copy = Project(elsewhere.folder(elsewhere.unpack(tmp_path / "packed")))
    assert copy.state == project.state
    assert (copy.folder / copy.state.test_files[0]).read_bytes() == b"a,b\n3,4\n"


def test_a_duplicate_outlives_its_original(store, project):
    copy = Project(store.folder(store.duplicate(project.id)))
    store.delete(project.id)
    assert [listing.name for listing in store.listing(store.ids())] == ["export (copy)"]
    assert (copy.folder / copy.state.files[0]).exists()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest, _: manifest.update(version=99), "newer ISLib"),
        (lambda manifest, _: manifest.update(format="other"), "not an ISLib project"),
        (lambda manifest, _: manifest.update(files=["../../escape.csv"]), "damaged"),
        (lambda manifest, members: members.pop(manifest["files"][0]), "damaged"),
        (lambda _, members: members.update(big=bytes(2_000_000)), "past the limit"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(store, project, edit, message, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_PROJECT_BYTES", 1_000_000)
    with pytest.raises(StorageError, match=message):
        store.unpack(repacked(store, project, edit))
    assert [path.name for path in store.root.iterdir()] == [project.id]


def test_members_that_the_state_does_not_name_are_not_unpacked(store, project, tmp_path):
    store.unpack(repacked(store, project, lambda _, members: members.update({"../../x.txt": b"1"})))
    assert not list(tmp_path.rglob("x.txt"))


def test_a_damaged_project_is_listed_with_its_problem(store, project):
    (project.folder / "project.json").write_text("{")
    assert "damaged" in store.listing(store.ids())[0].problem


def test_an_id_cannot_be_a_path(store, project):
    with pytest.raises(StorageError, match="no such project"):
        Store(store.root / "someone").folder(f"../{project.id}")


def test_an_idle_project_is_released(project):
    held = weakref.ref(OpenProjects(idle_seconds=0.05).get(project.folder))
    deadline = time.monotonic() + 30
    while held() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert held() is None


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_the_data_folder_offers_nothing_outside_it(tmp_path):
    folder = tmp_path.resolve() / "data"
    (folder / "unit").mkdir(parents=True)
    for path in (folder / "unit" / "a.CSV", folder / "notes.pdf", tmp_path / "secret.csv"):
        path.touch()
    (folder / "link.csv").symlink_to(tmp_path / "secret.csv")
    assert files_in(folder) == {"unit/a.CSV": Path(folder, "unit", "a.CSV")}
