"""A page's handle on the project: results to show, and decisions to make."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from islib_core.errors import AmbiguousInput, IslibError
from islib_core.settings import Settings
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.project import Project
from islib_core.workflow.recipe import Recipe, Skippable
from islib_core.workflow.step import Step
from pages.ui import jobs, session
from pages.ui.forms import differences, settings_form
from pages.ui.frame import back_to, next_page
from pages.ui.text import problem

T = TypeVar("T")
_PAGE_OF_STEP = {
    **dict.fromkeys(("data", "test_data", "split", "training"), "data"),
    "clean": "health",
    **dict.fromkeys(("regions", "accepted"), "regions"),
    "window": "window",
    **dict.fromkeys(("variables", "inputs"), "variables"),
    **dict.fromkeys(("candidates", "comparison"), "models"),
}


def open_page(title: str, purpose: str = "") -> "Workspace":
    """Begin a page. Without a project it says what the page is for, links back and stops."""
    st.title(title, anchor=False)
    work = workspace()
    if work is None:
        st.info(f"{purpose} There is no data yet.".strip())
        next_page("data", "Open data first")
        st.stop()
    return work


def workspace() -> "Workspace | None":
    project = session.current()
    return Workspace(project, project.analysis) if project else None


def decide(what: str, note: str = "", **parts: Any) -> None:
    """Save a decision: `what` in words for the record, and the parts of the recipe that change.

    Call it from a widget's callback. From the body of a page, follow it with `st.rerun()`.
    """
    session.attempt(lambda project, seen: project.decide(what, seen, note, **parts))


@dataclass
class Workspace:
    """Made for one run of a page. A callback that kept it would keep its tables in memory."""

    project: Project
    analysis: Analysis
    _blocked: set[Step[Any]] = field(default_factory=set)

    @property
    def recipe(self) -> Recipe:
        return self.analysis.recipe

    def key(self, name: str) -> str:
        """A widget key that changes with each decision, so that it starts from the recipe."""
        return f"{name}:{self.project.id}:{self.project.state.revision}"

    def ready(self, *steps: Step[Any], button: str = "") -> bool:
        """Whether the steps have results. If not, this draws progress, an error or a button.

        Missing steps start by themselves, unless `button` labels the one that starts them.
        """
        return all(self._ready(step, button) for step in steps)

    def result(self, step: Step[T], button: str = "") -> T | None:
        """The step's result, or None while it is not `ready` or when it is skipped."""
        return self.analysis.result(step) if self.ready(step, button=button) else None

    def need(self, step: Step[T]) -> T:
        """The result of a step that the rest of the page cannot do without."""
        if not self.ready(step):
            st.stop()
        return self.analysis.result(step)

    def skipped(self, step: Skippable) -> bool:
        """Draw the switch that skips a step, and say whether it is on."""
        skipped = set(self.recipe.skipped)
        key = self.key(f"skip:{step}")
        what = f"{'Use' if step in skipped else 'Skip'} the {step} step"
        parts = {"what": what, "skipped": sorted(skipped ^ {step})}
        return st.toggle("Skip this step", step in skipped, key, on_change=decide, kwargs=parts)

    def settings(
        self,
        part: str,
        title: str = "Expert settings",
        *,
        fields: Sequence[str] | None = None,
        without: Sequence[str] = (),
        tags: Sequence[str] = (),
    ) -> None:
        """A folded form over a part of the recipe, such as "regions" or "models.model"."""
        path = part.split(".")
        levels: list[Settings] = [self.recipe]
        for name in path:
            levels.append(getattr(levels[-1], name))
        fold = st.expander(title, key=f"fold:{part}:{title}", on_change="rerun")
        if not fold.open:
            return
        with fold:
            new = settings_form(levels[-1], f"{part}:{title}", fields, without=without, tags=tags)
        if new is not None:
            what = differences(levels[-1], new)
            for name, holder in zip(reversed(path[1:]), reversed(levels[1:-1]), strict=True):
                new = holder.changed(**{name: new})
            decide(what, "", **{path[0]: new})
            st.rerun()

    def _ready(self, step: Step[Any], button: str) -> bool:
        pending = self.analysis.pending(step)
        if not pending:
            return self._succeeds(step)
        # Several steps may wait for the same thing, which is shown once.
        if not self._blocked.intersection(pending) and not (self._blocked and self.project.busy):
            self._offer(step, button)
        self._blocked.update(pending)
        return False

    def _offer(self, step: Step[Any], button: str) -> None:
        project, key = self.project, f"{step.name}:{step.arguments}"
        if project.job and project.busy:
            jobs.settle(project.job)
        elif failure := project.failure(step):
            _failed(next(iter(self.analysis.pending(step)), step), failure)
            return
        elif self._wanted(button, key):
            jobs.settle(project.start(step))
        if project.job and (project.busy or self.analysis.ready(step)):
            jobs.watch(project.job, key)

    def _wanted(self, button: str, key: str) -> bool:
        """A step starts unasked, unless it has a button or the engineer has just cancelled."""
        if not button:
            if not self.project.halted:
                return True
            st.info("The last run was cancelled, so this has no result yet. Earlier work is kept.")
        label = button or "Run this step"
        return st.button(label, f"run:{key}", type="primary", icon=":material/play_arrow:")

    def _succeeds(self, step: Step[Any]) -> bool:
        try:
            self.analysis.result(step)
        except IslibError as error:
            _failed(step, error)
            return False
        return True


def _failed(step: Step[Any], error: IslibError) -> None:
    if isinstance(error, AmbiguousInput) and step.name == "data":
        problem("The data is not read yet: there is a question about the file to answer first.")
    else:
        problem(error)
    if page := _PAGE_OF_STEP.get(step.name):
        back_to(page)
