"""The folder of projects: making, listing, copying, packing and deleting them."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path

from islib_core.archive import open_archive, write_archive
from islib_core.errors import StorageError
from islib_core.files import Destination, replacing
from islib_core.workflow.project import Project, Upload, store_files
from islib_core.workflow.project_state import FORMAT_VERSION, STATE_FILE, Entry, ProjectState
from islib_core.workflow.recipe import Recipe

MAX_PROJECT_BYTES = 16 * 2**30
_ID = re.compile(r"[0-9a-f]{32}")


def home() -> Path:
    """Where ISLib keeps its projects."""
    return Path(os.environ.get("ISLIB_HOME") or user_data_path("islib", appauthor=False)).resolve()


@dataclass(frozen=True)
class Listing:
    """A project in a list. `problem` says why it cannot be opened, if so."""

    id: str
    name: str
    changed: datetime
    problem: str = ""


@dataclass(frozen=True)
class Store:
    """One owner's projects, each in a folder named by a random id that cannot be guessed."""

    root: Path

    def folder(self, project_id: str) -> Path:
        if not _ID.fullmatch(project_id) or not (self.root / project_id / STATE_FILE).is_file():
            raise StorageError("There is no such project. It may have been deleted.")
        return self.root / project_id

    def ids(self) -> list[str]:
        return [path.parent.name for path in self.root.glob(f"[0-9a-f]*/{STATE_FILE}")]

    def listing(self, ids: Sequence[str]) -> list[Listing]:
        """Those of the projects that exist, the latest first."""
        found = [_listing(self.root / each) for each in set(ids) & set(self.ids())]
        return sorted(found, key=lambda listing: listing.changed, reverse=True)

    def create(
        self,
        uploads: Sequence[Upload],
        recipe: Recipe | None = None,
        *,
        name: str = "",
        tests: Sequence[Upload] = (),
        credit: str = "",
    ) -> Project:
        with self._new() as (draft, folder):
            files = store_files(uploads, draft)
            names = [Path(path).name for path in files]
            ProjectState.of(
                name=name or Path(names[0]).stem,
                credit=credit,
                files=files,
                test_files=store_files(tests, draft),
                recipe=recipe or Recipe(),
                record=[Entry(what=f"Opened {', '.join(names)}")],
            ).save(draft)
        return Project(folder)

    def duplicate(self, project_id: str) -> str:
        original = self.folder(project_id)
        state = ProjectState.load(original)
        with self._new() as (draft, folder):
            shutil.copytree(original / "data", draft / "data")
            state.recorded(f"Copied from {state.name}", name=f"{state.name[:190]} (copy)").save(
                draft
            )
        return folder.name

    def delete(self, project_id: str) -> None:
        folder = self.folder(project_id)
        (folder / STATE_FILE).unlink()
        shutil.rmtree(folder, ignore_errors=True)

    def pack(self, project_id: str, destination: Destination) -> None:
        """Write a project, with its data, as one file."""
        folder = self.folder(project_id)
        state = ProjectState.load(folder)
        content = state.model_dump(mode="json")
        with write_archive(destination, "project", FORMAT_VERSION, content) as archive:
            for path in (*state.files, *state.test_files):
                archive.write(folder / path, path)

    def unpack(self, source: Destination) -> str:
        """Add a packed project under a new id. Only the files that its state names are unpacked."""
        versions = {"project": FORMAT_VERSION}
        with (
            self._new() as (draft, folder),
            open_archive(source, versions, MAX_PROJECT_BYTES) as (_, content, archive),
        ):
            state = ProjectState.of(**content)
            for path in {*state.files, *state.test_files}:
                with archive.open(path) as member, replacing(draft / path) as copy:
                    shutil.copyfileobj(member, copy)
            state.save(draft)
        return folder.name

    @contextmanager
    def _new(self) -> Iterator[tuple[Path, Path]]:
        """A draft folder that becomes a project's folder only once it is whole."""
        folder = self.root / secrets.token_hex(16)
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".draft-", dir=self.root) as scratch:
                draft = Path(scratch) / "project"
                yield draft, folder
                draft.rename(folder)
        except OSError as error:
            raise StorageError(f"The project was not saved: {error.strerror or error}.") from error


def _listing(folder: Path) -> Listing:
    try:
        state = ProjectState.load(folder)
    except StorageError as error:
        changed = datetime.fromtimestamp(folder.stat().st_mtime).astimezone()
        return Listing(folder.name, "Unreadable project", changed, str(error))
    return Listing(folder.name, state.name, state.record[-1].time)
