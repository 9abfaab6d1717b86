"""Bringing one unit's results up to date. Local processes and Dask workers both run this."""

import json
import logging
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import islib_core
from islib_core.errors import IslibError, StorageError
from islib_core.files import replacing
from islib_core.progress import SILENT, Progress
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.replay import Replay, replay
from islib_core.workflow.units import INDEX, Unit

RECEIPT = "result.json"
_DRAFT = ".draft-"

Writer = Callable[[Replay, Path, Progress], dict[str, Any]]
"""Fills a folder and gives the facts for the summary. Its `repr` must state its options."""


@dataclass(frozen=True)
class Outcome:
    """What became of one unit and target."""

    unit: Unit
    target: str | None
    folder: Path
    status: Literal["done", "up to date", "failed"]
    facts: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""


@dataclass(frozen=True)
class Task:
    """A unit, and the folder for each of its targets."""

    recipe: Recipe
    unit: Unit
    folders: Mapping[str | None, Path]
    write: Writer
    version: str = islib_core.__version__

    def failed(self, error: BaseException | str) -> list[Outcome]:
        return [self.failure(target, error) for target in self.folders]

    def failure(self, target: str | None, error: BaseException | str) -> Outcome:
        words = error if isinstance(error, str) else _explained(error)
        if (self.folders[target] / RECEIPT).exists():
            words += " Its folder still holds the results of an earlier run."
        return Outcome(self.unit, target, self.folders[target], "failed", error=words)


def run_task(task: Task, progress: Progress = SILENT) -> list[Outcome]:
    """Redo the targets whose results are missing or outdated, reading the files at most once."""
    try:
        _check_machine(task)
        keys = _keys(task)
        outcomes = {target: _earlier(task, target, key) for target, key in keys.items()}
        to_do = [target for target, outcome in outcomes.items() if outcome is None]
        if to_do:
            tests = task.unit.tests or None
            start = replay(task.recipe, task.unit.files, tests, progress=progress.part(0, 0.1))
    except Exception as error:
        return task.failed(error)
    for done, target in enumerate(to_do):
        part = progress.part(0.1, 1).part(done / len(to_do), (done + 1) / len(to_do))
        try:
            facts = _renew(task, start.for_target(target), task.folders[target], keys[target], part)
            outcomes[target] = Outcome(task.unit, target, task.folders[target], "done", facts)
        except Exception as error:
            outcomes[target] = task.failure(target, error)
    return [outcome for outcome in outcomes.values() if outcome]


def _check_machine(task: Task) -> None:
    if task.version != islib_core.__version__:
        raise IslibError(
            f"A worker has ISLib {islib_core.__version__}. Install {task.version} on every worker."
        )
    out = next(iter(task.folders.values())).parents[1]
    if not (out / INDEX).exists():
        raise StorageError(f"A worker cannot see '{out}'. Use a folder that all machines share.")


def _keys(task: Task) -> dict[str | None, str]:
    """For each target, a hash of everything that its results depend on."""
    contents = [[_content(path) for path in paths] for paths in (task.unit.files, task.unit.tests)]
    shared = [task.version, task.recipe.to_json(), contents, repr(task.write)]
    return {each: sha256(json.dumps([each, shared]).encode()).hexdigest() for each in task.folders}


def _content(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise StorageError(f"'{path}' cannot be opened: {error.strerror}.") from error


def _receipt(folder: Path) -> tuple[str, list[Path], dict[str, Any]]:
    """The key, files and facts of the results in a folder; empty without a whole receipt."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        receipt = json.loads((folder / RECEIPT).read_bytes())
        files = [folder / Path(name).name for name in receipt["files"]]
        return receipt["key"], files, dict(receipt["facts"])
    return "", [], {}


def _earlier(task: Task, target: str | None, key: str) -> Outcome | None:
    held, files, facts = _receipt(task.folders[target])
    if held != key or not all(path.is_file() for path in files):
        return None
    return Outcome(task.unit, target, task.folders[target], "up to date", facts)


def _renew(task: Task, run: Replay, folder: Path, key: str, progress: Progress) -> dict[str, Any]:
    """Earlier results stay until the new ones are whole, and the receipt is written last."""
    run.analysis.run(progress.part(0, 0.8))
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with TemporaryDirectory(prefix=_DRAFT, dir=folder) as draft:
        facts = task.write(run, Path(draft), progress.part(0.8, 1))
        for path in (folder / RECEIPT, *_receipt(folder)[1]):
            path.unlink(missing_ok=True)
        files = [path.replace(folder / path.name).name for path in sorted(Path(draft).iterdir())]
    receipt = {"key": key, "files": files, "facts": facts}
    with replacing(folder / RECEIPT) as stream:
        stream.write(json.dumps(receipt, indent=2, ensure_ascii=False).encode())
    return facts


def _explained(error: BaseException) -> str:
    if isinstance(error, IslibError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer workers, rows or tags."
    if isinstance(error, OSError):
        return f"The results were not saved: {error.strerror or error}."
    logging.getLogger("islib").debug("A unit failed", exc_info=error)
    return f"It failed through a fault in ISLib ({type(error).__name__}: {error})."
