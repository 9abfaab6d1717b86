"""An analysis: data, a recipe, and the results of the steps that have run."""

from collections import OrderedDict, defaultdict
from copy import copy
from enum import StrEnum
from hashlib import sha256
from operator import attrgetter
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic_core import to_json

from islib_core.errors import IslibError
from islib_core.numerics.parallel import one_blas_thread
from islib_core.progress import SILENT, Progress
from islib_core.workflow import steps
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.source import Given, Source
from islib_core.workflow.step import Step

if TYPE_CHECKING:
    from islib_core.monitoring.comparison import Comparison
    from islib_core.monitoring.monitor import Monitor

T = TypeVar("T")
_ABSENT: Any = object()


class Status(StrEnum):
    TO_DO = "to do"
    DONE = "done"
    STALE = "stale"
    SKIPPED = "skipped"


class Analysis:
    """Runs steps when their results are asked for, and remembers them by key.

    A key is a hash of a step's settings and its parents' keys, so nothing is ever cleared by hand:
    a changed setting gives new keys, and changing it back finds the old results.

    >>> plant = example_plant()
    >>> analysis = Analysis(plant.table, Recipe(goal={"target": plant.target}))
    >>> analysis.monitor.target
    'AI-401 Product impurity'
    """

    def __init__(
        self, data: Given, recipe: Recipe | None = None, test: Given | None = None
    ) -> None:
        self.source = Source(data)
        self.test_source = None if test is None else Source(test)
        self.recipe = recipe or Recipe()
        self._results = _Results()
        self._keys: dict[Step[Any], str] = {}

    def revised(self, recipe: Recipe) -> Self:
        """The same data under another recipe, sharing every result that still applies."""
        other = copy(self)
        other.recipe, other._keys = recipe, {}
        return other

    def tested_on(self, test: Given | None) -> Self:
        """The same analysis with a separate test table, or without one."""
        other = self.revised(self.recipe)
        other.test_source = None if test is None else Source(test)
        return other

    def result(self, step: Step[T], progress: Progress = SILENT) -> T:
        """A step's result, running it and any step before it that has not run."""
        pending = self.pending(step)
        for done, each in enumerate(pending):
            self._result(each, progress.part(done / len(pending), (done + 1) / len(pending)))
        return self._result(step, SILENT)

    def run(self, progress: Progress = SILENT) -> Self:
        """Run every step of the main job."""
        self.result(steps.COMPARISON, progress)
        return self

    @property
    def comparison(self) -> "Comparison":
        return self.result(steps.COMPARISON)

    @property
    def monitor(self) -> "Monitor":
        """The model that the comparison recommends."""
        return self.comparison.monitors[self.comparison.recommended]

    def notes(self, *of: Step[Any]) -> list[str]:
        """What the engineer should know about these steps' results."""
        results = (self.result(step) for step in of)
        return [note for result in results if result is not None for note in result.notes]

    def pending(self, step: Step[Any]) -> list[Step[Any]]:
        """The long steps that must run, in order, before this one has a result."""
        if self._held(step) is not _ABSENT:
            return []
        before = [each for parent in step.needs for each in self.pending(parent)]
        return list(dict.fromkeys([*before, step] if step.title else before))

    def ready(self, step: Step[Any]) -> bool:
        """Whether the result can be had without a long step."""
        return not self.pending(step)

    def status(self, step: Step[Any]) -> Status:
        if step.name in self.recipe.skipped:
            return Status.SKIPPED
        if self.ready(step):
            return Status.DONE
        return Status.STALE if self._results.has_any(step) else Status.TO_DO

    def _result(self, step: Step[T], progress: Progress) -> T:
        result = self._held(step)
        if result is _ABSENT:
            parents = [self._result(parent, SILENT) for parent in step.needs]
            # The parents' results may be what this step's key was waiting for.
            result = self._held(step)
        if result is _ABSENT:
            progress.update(0, step.title)
            reporting = [progress] if step.title else []
            with one_blas_thread:
                result = step.run(*parents, *self._settings(step), *reporting)
            self._results.put(step, self._own_key(step), result)
        return result

    def _held(self, step: Step[Any]) -> Any:
        if step.name in self.recipe.skipped:
            return None
        return self._results.get(step, self._own_key(step))

    def _settings(self, step: Step[Any]) -> list[Any]:
        return [*(attrgetter(name)(self) for name in step.uses), *step.arguments]

    def _own_key(self, step: Step[Any]) -> str:
        """What the step's result is stored under; "" until its parents' keys can be known."""
        if step not in self._keys:
            parents = [self._key_as_parent(parent) for parent in step.needs]
            if not all(parents):
                return ""
            self._keys[step] = _digest(step.name, parents, self._settings(step))
        return self._keys[step]

    def _key_as_parent(self, step: Step[Any]) -> str:
        if step.name in self.recipe.skipped:
            return "skipped"
        if step.identity is None:
            return self._own_key(step)
        try:
            return _digest(step.identity(self._result(step, SILENT))) if self.ready(step) else ""
        except IslibError:
            return ""  # Raised again, where it can be shown, when the result is asked for.


class _Results:
    """The latest few results of each step. A job's thread and a page's use it at once."""

    def __init__(self) -> None:
        self._by_step: dict[str, OrderedDict[str, Any]] = defaultdict(OrderedDict)
        self._lock = Lock()

    def has_any(self, step: Step[Any]) -> bool:
        return bool(self._by_step.get(step.name))

    def get(self, step: Step[Any], key: str) -> Any:
        with self._lock:
            held = self._by_step[step.name]
            if key in held:
                held.move_to_end(key)
            return held.get(key, _ABSENT)

    def put(self, step: Step[Any], key: str, result: Any) -> None:
        with self._lock:
            held = self._by_step[step.name]
            held[key] = result
            if len(held) > step.keep:
                held.popitem(last=False)


def _digest(*parts: Any) -> str:
    return sha256(to_json(parts, fallback=repr)).hexdigest()
