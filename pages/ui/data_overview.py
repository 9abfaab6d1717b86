"""The open data: what was read, the goal, and the test period."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from islib_core.data.table import TagTable
from islib_core.errors import AmbiguousInput, DataError, listed
from islib_core.progress import Progress
from islib_core.reporting.figures.data import split_trends
from islib_core.workflow import steps
from islib_core.workflow.carrying import retargeted
from islib_core.workflow.goal import Goal
from islib_core.workflow.project import Upload
from islib_core.workflow.recipe import Recipe
from pages.ui import session
from pages.ui.charts import pick_tags, trend, zoom_out
from pages.ui.forms import bound, differences
from pages.ui.frame import next_page, run_everything_button
from pages.ui.jobs import tab_result
from pages.ui.reading import reading_preview, reading_question
from pages.ui.text import finding, plain
from pages.ui.uploads import identity, pick_files, read_uploads
from pages.ui.workspace import Workspace, decide, workspace

_MONITOR, _PREDICT = "Monitor all tags", "Predict a target"
_LABEL_NAME = re.compile(r"(?<!de)fault|anomal|label", re.IGNORECASE)
_FITTED = "Fitted the recipe to this data"


def overview() -> None:
    work = workspace()
    assert work is not None
    failure = work.project.failure(steps.DATA)
    if isinstance(failure, AmbiguousInput):
        reading_question(failure, work.recipe.read)
        return
    table = work.result(steps.DATA)
    if table is None:
        work.settings("read", "Read options")
        return
    span = table.span if table.sampling.timed else "with no time column"
    finding(f"{len(table):,} rows of {len(table.tags):,} tags, {span}.")
    for entry in work.project.state.record:
        if entry.what == _FITTED:
            st.warning(plain(f"The recipe was made on other data. {entry.note}"))
    if work.project.state.credit:
        st.caption(plain(work.project.state.credit))
    _goal(work, table)
    _suggest_label(work.recipe.goal, table)
    _trend(work, table)
    with st.container(horizontal=True, vertical_alignment="center"):
        run_everything_button(work.project, "run_all_here")
        next_page("health", "Or go step by step")
    _more(work, table)
    reading_preview(table, work.recipe.read)


def _goal(work: Workspace, table: TagTable) -> None:
    goal = work.recipe.goal
    kind, target, share = st.columns(3)
    predicting = goal.target is not None or st.session_state.get("predicting") == work.project.id
    with kind:
        chosen = partial(_choose_kind, work.recipe, work.project.id)
        shown = _PREDICT if predicting else _MONITOR
        options = [_MONITOR, _PREDICT]
        bound(st.radio, "Goal", shown, chosen, key="goal", options=options, horizontal=True)
    with target:
        bound(
            st.selectbox,
            "Target",
            goal.target,
            partial(_retarget, work.recipe),
            key="target",
            help=Goal.model_fields["target"].description,
            options=_with_current(table.tags, goal.target),
            index=None,
            disabled=not predicting,
            placeholder="Choose the tag to predict" if predicting else "None",
        )
    with share:
        bound(
            st.slider,
            "Test period: the last",
            round(100 * goal.test_share),
            lambda percent: _revise(goal, test_share=percent / 100, test_start=None),
            key="test_share",
            max_value=90,
            format="%d%%",
            help=Goal.model_fields["test_share"].description,
            disabled=bool(work.project.state.test_files),
        )


def _suggest_label(goal: Goal, table: TagTable) -> None:
    """A label that passes for a tag would hand the models the answer."""
    taken = (goal.target, *goal.ignored_tags)
    named = [name for name in table.frame if _LABEL_NAME.search(name) and name not in taken]
    label = next((name for name in named if table.frame[name].nunique() == 2), None)
    if goal.label is None and label:
        row = st.container(horizontal=True, vertical_alignment="center")
        row.info(plain(f"'{label}' looks like a label that marks faults, not a measurement."))
        row.button("Use it as the fault label", on_click=partial(_revise, goal, label=label))


def _trend(work: Workspace, table: TagTable) -> None:
    goal = work.recipe.goal
    parts = work.result(steps.SPLIT)
    if parts is None:
        return
    st.caption(plain(parts.summary))
    work.ready(steps.TRAINING)
    first = [tag for tag in table.varying_tags if tag != goal.target][:2]
    tags = pick_tags(
        f"data:{goal.target}", table.tags, [goal.target, *first] if goal.target else first
    )
    hint = "Drag across to zoom in, or to choose where the test period starts."
    period = trend("data", lambda zoom: split_trends(table, len(parts.training), tags, zoom), hint)
    if period and not work.project.state.test_files and st.button("Start the test period here"):
        _revise(goal, test_start=period.start)
        zoom_out("data")
        st.rerun()


def _more(work: Workspace, table: TagTable) -> None:
    goal = work.recipe.goal
    with st.expander("Fault labels, tags to leave out and a separate test file"):
        label, ignored = st.columns(2)
        with label:
            columns = _with_current([*table.labels, *table.tags], goal.label)
            _field(st.selectbox, goal, "label", options=columns, index=None)
        with ignored:
            tags = _with_current(table.tags, *goal.ignored_tags)
            _field(st.multiselect, goal, "ignored_tags", options=tags)
        _test_file(work, table)


def _test_file(work: Workspace, table: TagTable) -> None:
    if work.project.state.test_files:
        stop = (lambda project, seen: project.test_on([], seen),)
        st.button("Stop using the test file", on_click=session.attempt, args=stop)
    elif uploads := pick_files("Test on a separate export instead", work.key("test")):
        check = partial(_fit_for_test, uploads, work.recipe, table.tags)
        if tab_result("test", (work.key("test"), identity(uploads)), "Reading", check):
            del st.session_state["job:test"]
            session.attempt(lambda project, seen: project.test_on(uploads, seen))
            st.rerun()


def _fit_for_test(
    uploads: Sequence[Upload], recipe: Recipe, tags: Sequence[str], progress: Progress
) -> bool:
    """Raises unless the files can be read, and have the target and some of the other tags."""
    test = read_uploads(uploads, recipe.read, progress)
    if not set(tags) & set(test.tags):
        raise DataError(
            f"The test file has none of this data's tags, such as {listed(tags[:3])}. "
            "Choose an export of the same tags."
        )
    test.require([recipe.goal.target] if recipe.goal.target else [])
    return True


def _field(widget: Callable[..., Any], goal: Goal, name: str, **extra: Any) -> None:
    field, value = Goal.model_fields[name], getattr(goal, name)
    bound(
        widget,
        field.title or name,
        list(value) if isinstance(value, tuple) else value,
        lambda value: _revise(goal, **{name: value}),
        key=name,
        help=field.description,
        **extra,
    )


def _choose_kind(recipe: Recipe, project_id: str, kind: str) -> None:
    st.session_state["predicting"] = project_id if kind == _PREDICT else None
    if kind == _MONITOR:
        _retarget(recipe, None)


def _retarget(recipe: Recipe, target: str | None) -> None:
    """Inputs that were picked for one target must not pass to the next."""
    fitted, said = retargeted(recipe, target)
    parts = {name: part for name, part in fitted if part != getattr(recipe, name)}
    decide(f"Predict {target}" if target else _MONITOR, " ".join(said), **parts)
    if said:
        session.tell(" ".join(said))


def _revise(goal: Goal, **values: Any) -> None:
    revised = goal.changed(**values)
    decide(differences(goal, revised), goal=revised)


def _with_current(choices: list[str], *current: str | None) -> list[str]:
    """A recipe from other data may name a tag that this data lacks, and the widget must show it."""
    return [*choices, *(name for name in current if name is not None and name not in choices)]
