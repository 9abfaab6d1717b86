"""Saying which rows are faults: by a column, by a limit on a tag, or by marking periods."""

from functools import partial
from typing import Any

import streamlit as st

from islib_core.data.periods import Period, within
from islib_core.data.table import TagTable
from islib_core.rare_faults.settings import AlarmChoice, ClassifierSettings
from islib_core.reporting.figures.rare_faults import labelled_trends
from islib_core.workflow.steps import DATA
from pages.ui.charts import pick_tags, trend, zoom_out
from pages.ui.text import plain
from pages.ui.workspace import Workspace, decide

_WAYS = ("A label column", "A limit on a tag", "Marked periods")
_NO_RULE: dict[str, Any] = {"label": None, "above": None, "below": None, "periods": ()}


def labelling(work: Workspace) -> None:
    table, settings = work.need(DATA), work.recipe.classifier
    present = 2 if settings.periods else 1 if settings.has_limit else 0
    way = st.radio("Faults are known from", _WAYS, present, key=work.key("way"), horizontal=True)
    (_by_column, _by_limit, _by_periods)[_WAYS.index(way)](work, table, settings)


def _by_column(work: Workspace, table: TagTable, settings: ClassifierSettings) -> None:
    names = [*table.labels, *table.tags]
    known = None if settings.has_limit else settings.label
    row = st.container(horizontal=True, vertical_alignment="bottom")
    label = row.selectbox(
        "Column",
        names,
        _place(names, known or work.recipe.goal.label),
        key=work.key("label"),
        help="0, 'normal' or 'no…' on normal rows, and anything else on faults.",
    )
    _train_button(row, settings, label is not None, label=label)


def _by_limit(work: Workspace, table: TagTable, settings: ClassifierSettings) -> None:
    row, tags = st.container(horizontal=True, vertical_alignment="bottom"), table.varying_tags
    hint = "This tag is left out of the inputs."
    tag = row.selectbox("Tag", tags, _place(tags, settings.label), key=work.key("tag"), help=hint)
    limits = {}
    for side in ("above", "below"):
        # Only a number box that starts empty can be emptied again.
        st.session_state.setdefault(work.key(side), getattr(settings, side))
        limits[side] = row.number_input(
            f"Fault {side}", value=None, format="%g", key=work.key(side)
        )
    draft = ClassifierSettings.of(label=tag, **limits)
    _train_button(row, settings, tag is not None and draft.has_limit, label=tag, **limits)
    if tag is not None:
        beyond = draft.beyond_limits(table.column(tag))
        hint = f"{beyond.sum():,} rows ({beyond.mean():.1%}) are faults by these limits."
        trend("fault_limit", partial(labelled_trends, table, [tag], beyond), hint)


def _by_periods(work: Workspace, table: TagTable, settings: ClassifierSettings) -> None:
    tags = pick_tags("fault_periods", table.varying_tags, table.varying_tags[:2], most=4)
    draw = partial(labelled_trends, table, tags, within(settings.periods, table.index))
    if period := trend("fault_periods", draw, "Drag across a fault to zoom in, then mark it."):
        st.button("Mark this period as a fault", on_click=_mark, args=(settings, period))
    for number, marked in enumerate(settings.periods):
        others = {"periods": settings.periods[:number] + settings.periods[number + 1 :]}
        st.button(
            plain(marked),
            f"unmark:{number}",
            "Remove this period",
            on_click=partial(_set_rule, settings, **others),
            icon=":material/close:",
            type="tertiary",
        )


def _mark(settings: ClassifierSettings, period: Period) -> None:
    _set_rule(settings, periods=(*settings.periods, period))
    zoom_out("fault_periods")


def _train_button(row: Any, settings: ClassifierSettings, complete: bool, **rule: Any) -> None:
    apply = partial(_set_rule, settings, **rule)
    row.button("Use these labels", on_click=apply, disabled=not complete, type="primary")


def _set_rule(settings: ClassifierSettings, **rule: Any) -> None:
    new = settings.changed(**{**_NO_RULE, **rule})
    what = f"Label the rows: {new.rule}" if new.has_rule else "Remove the fault labels"
    decide(what, classifier=new, classifier_alarm=AlarmChoice())


def _place(names: list[str], name: str | None) -> int | None:
    return names.index(name) if name in names else None
