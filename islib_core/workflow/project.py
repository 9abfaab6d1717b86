"""An open project: every decision is on disk before it takes effect."""

import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PureWindowsPath
from threading import RLock
from typing import IO, TYPE_CHECKING, Any
from uuid import uuid4

from filelock import FileLock

from islib_core.errors import IslibError, StorageError
from islib_core.files import replacing
from islib_core.progress import Progress
from islib_core.workflow.jobs import Job
from islib_core.workflow.project_state import STATE_FILE, ProjectState
from islib_core.workflow.step import Step

if TYPE_CHECKING:
    from islib_core.workflow.analysis import Analysis

Upload = Path | IO[bytes]
"""A file on disk, or an open one with a `name`."""


class Conflict(StorageError):
    """The project has changed since the one who is changing it last looked."""


class Project:
    """A folder with the data and a state file, and the results that are in memory.

    Every tab on the project shares this object, and so its results and its running job.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.job: Job[None] | None = None
        self._jobs: dict[tuple[Step[Any], ...], Job[None]] = {}
        self._lock = RLock()
        self._analysis: Analysis | None = None
        self._stamp: tuple[int, int] | None = None
        self.refresh()

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.running

    @property
    def analysis(self) -> "Analysis":
        """The analysis under the current recipe."""
        from islib_core.workflow.analysis import Analysis

        with self._lock:
            analysis = self._analysis or Analysis([self.folder / path for path in self.state.files])
            if analysis.recipe is not self.state.recipe:
                tests = [self.folder / path for path in self.state.test_files]
                analysis = analysis.revised(self.state.recipe).tested_on(tests or None)
            self._analysis = analysis
            return analysis

    def refresh(self) -> None:
        """Take up what another process has saved."""
        with self._lock:
            try:
                status = (self.folder / STATE_FILE).stat()
            except OSError:
                raise StorageError("There is no such project. It may have been deleted.") from None
            if self._stamp != (status.st_mtime_ns, status.st_ino):
                self.state = ProjectState.load(self.folder)
                self._stamp = (status.st_mtime_ns, status.st_ino)

    def update(self, change: Callable[[ProjectState], ProjectState], seen: int | None) -> None:
        """Save the next state. `seen` is the revision that the change rests on, if any."""
        with self._lock:
            self.refresh()
            try:
                with FileLock(self.folder / ".lock", timeout=10):
                    self.refresh()
                    if seen not in (None, self.state.revision):
                        raise Conflict(
                            "This project was changed in another tab, so your last change was not "
                            "made. The page now shows the project as it is."
                        )
                    change(self.state).save(self.folder)
            except OSError as error:
                raise StorageError(f"The change was not saved: {error}.") from error
            self._stamp = None
            self.refresh()

    def decide(self, what: str, seen: int | None = None, note: str = "", **parts: Any) -> None:
        """Replace parts of the recipe. `what` is the decision in words, for the record."""
        self.update(lambda state: state.decided(what, note, parts), seen)

    def test_on(self, uploads: Sequence[Upload], seen: int | None = None) -> None:
        """Test on separate files, or with none, on the last rows of the data again."""
        unused = files = store_files(uploads, self.folder)
        names = ", ".join(Path(path).name for path in files)
        what = f"Test on {names}" if files else "Test on the last rows of the data"
        try:
            previous = self.state.test_files
            self.update(lambda state: state.recorded(what, test_files=files), seen)
            unused = previous
        finally:
            for path in unused:
                shutil.rmtree((self.folder / path).parent, ignore_errors=True)

    def start(self, *wanted: Step[Any]) -> Job[None]:
        """Run steps in the background, unless a job is running already."""
        from islib_core.workflow.steps import MAIN_STEPS

        def work(progress: Progress) -> None:
            try:
                for done, step in enumerate(wanted):
                    part = progress.part(done / len(wanted), (done + 1) / len(wanted))
                    analysis.result(step, part)
            finally:
                self._note_finished({step.name for step in MAIN_STEPS if analysis.ready(step)})

        with self._lock:
            analysis = self.analysis
            if self.job is None or not self.job.running:
                self.job = Job(self.state.revision, wanted[0].title or "Working", work)
                current = {key: job for key, job in self._jobs.items() if job.key == self.job.key}
                self._jobs = {**current, wanted: self.job}
            return self.job

    def failure(self, step: Step[Any]) -> IslibError | None:
        """Why the step failed, if it did and no decision has been made since."""
        job = self._jobs.get((step,))
        return job.error if job and job.key == self.state.revision else None

    @property
    def halted(self) -> bool:
        """Whether the last thing that the engineer did was to cancel a job."""
        return bool(self.job and self.job.cancelled and self.job.key == self.state.revision)

    def resume(self) -> None:
        """Work out again the results that the project had when it was last open."""
        from islib_core.workflow.steps import MAIN_STEPS

        if self.job is None:
            self.start(MAIN_STEPS[0], *(s for s in MAIN_STEPS if s.name in self.state.finished))

    def _note_finished(self, names: set[str]) -> None:
        if not names <= set(self.state.finished):
            self.update(lambda old: old.changed(finished=sorted({*old.finished, *names})), None)


def store_files(uploads: Iterable[Upload], folder: Path) -> tuple[str, ...]:
    """Copy files into a project's folder, under names that are safe on any system."""
    stored = []
    for upload in uploads:
        name = re.sub(r"^\W|[^\w .()+-]|[ .]$", "_", PureWindowsPath(upload.name).name[-80:])
        path = f"data/{uuid4().hex[:12]}/{name or '_'}"
        with replacing(folder / path) as copy:
            if isinstance(upload, Path):
                with upload.open("rb") as original:
                    shutil.copyfileobj(original, copy)
            else:
                upload.seek(0)
                shutil.copyfileobj(upload, copy)
        stored.append(path)
    return tuple(stored)
