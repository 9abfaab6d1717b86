"""The projects that are in memory, shared between tabs and let go when nobody uses them."""

import gc
from pathlib import Path
from threading import Lock, Timer
from time import monotonic

from islib_core.workflow.project import Project

IDLE_SECONDS = 15 * 60


class OpenProjects:
    """Holds the only lasting reference to each project, so dropping it frees its tables."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._open: dict[Path, tuple[Project, float]] = {}
        self._lock = Lock()
        self._sweeping = False

    def get(self, folder: Path, made: Project | None = None) -> Project:
        """The project in a folder. `made` hands over one that already has results."""
        with self._lock:
            project = self._open[folder][0] if folder in self._open else made or Project(folder)
            self._open[folder] = (project, monotonic())
            if not self._sweeping:
                self._sweep_later()
        project.refresh()
        return project

    def close(self, folder: Path) -> None:
        with self._lock:
            project, _ = self._open.pop(folder, (None, 0))
        if project and project.job:
            project.job.cancel()

    def _sweep_later(self) -> None:
        self._sweeping = bool(self._open)
        if self._sweeping:
            timer = Timer(self._idle_seconds / 4, self._sweep)
            timer.daemon = True
            timer.start()

    def _sweep(self) -> None:
        with self._lock:
            now, count = monotonic(), len(self._open)
            self._open = {
                folder: (project, now if project.busy else used)
                for folder, (project, used) in self._open.items()
                if project.busy or now - used < self._idle_seconds
            }
            self._sweep_later()
        if len(self._open) < count:
            gc.collect()
