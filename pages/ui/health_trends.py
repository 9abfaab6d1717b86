"""The Health page's trends, on which outliers are previewed and rows are excluded."""

import streamlit as st

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.cleaning.rows import meeting
from islib_core.data.cleaning.settings import COMPARISONS, CleanSettings, Condition
from islib_core.data.health.outliers import Outliers
from islib_core.data.health.report import Health
from islib_core.data.health.settings import OUTLIER_TESTS, OutlierSettings
from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.reporting.figures.health import cleaning_trends
from islib_core.workflow.health_steps import OUTLIERS
from pages.ui.charts import pick_tags, trend, zoom_out
from pages.ui.health_changes import change
from pages.ui.text import notes, plain
from pages.ui.workspace import Workspace

_TREND = "health"
_FIELDS = OutlierSettings.model_fields


def show(work: Workspace, table: TagTable, cleaned: Cleaned, health: Health) -> None:
    settings, target = work.recipe.clean, work.recipe.goal.target
    worst = [tag for tag in health.trouble.index if tag in health.correlation]
    left, middle, right = st.columns([4, 2, 1], vertical_alignment="bottom")
    with left:
        first = [*dict.fromkeys(filter(None, [target, *worst]))]
        tags = pick_tags(_TREND, list(cleaned.findings), first[:2])
    with middle:
        test = _test(settings.outliers, target)
    with right:
        chosen = test and _with_limit(test, settings.outliers)
    with st.container():
        outliers = _preview(work, chosen) if chosen else None
    above = st.container()
    if tags:
        period = trend(
            _TREND,
            lambda zoom: cleaning_trends(table, cleaned, tags, outliers, zoom),
            "Drag across a period to zoom in, or to exclude it.",
        )
        if period:
            with above:
                _exclude_period(settings, period)
    _exclude_by_condition(settings, table)
    _add_code(settings)


def _test(current: OutlierSettings | None, target: str | None) -> str | None:
    tests = [test for test in OUTLIER_TESTS if target or test != "regression"]
    return st.selectbox(
        "Outlier test",
        tests,
        tests.index(current.test) if current and current.test in tests else None,
        format_func=OUTLIER_TESTS.__getitem__,
        placeholder="Show outliers by…",
        key="health:test",
        persist_state="session",
        help=_FIELDS["test"].description,
    )


def _with_limit(test: str, current: OutlierSettings | None) -> OutlierSettings:
    name, low, high, step = ("sigmas", 1.0, 8.0, 0.5)
    if test == "regression":
        name, low, high, step = ("confidence", 0.5, 0.9999, 0.01)
    field = _FIELDS[name]
    value = st.number_input(
        field.title or name,
        low,
        high,
        min(getattr(current, name, field.default), high),
        step,
        "%g",
        f"health:{name}",
        field.description,
        persist_state="session",
    )
    return OutlierSettings.of(test=test, **{name: value})


def _preview(work: Workspace, test: OutlierSettings) -> Outliers | None:
    outliers = work.result(OUTLIERS.given(test))
    if outliers:
        settings = work.recipe.clean
        removed = settings.outliers == test
        row = st.container(horizontal=True, vertical_alignment="center")
        state = "They are removed." if removed else "They stay unless you remove them."
        row.markdown(f"{plain(outliers.summary)} {state}")
        if removed and row.button("Put them back"):
            change(settings, "Keep outliers", outliers=None)
        elif not removed and row.button(
            "Remove them", disabled=not (outliers.cells or outliers.rows)
        ):
            change(settings, f"Remove outliers: {test}", outliers=test)
        notes(() if removed else outliers.notes)
    return outliers


def _exclude_period(settings: CleanSettings, period: Period) -> None:
    with st.form("health:period", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        note = row.text_input(
            "Note", placeholder=f"Why exclude {period}?", label_visibility="collapsed"
        ).strip()
        if row.form_submit_button("Exclude this period", type="primary"):
            zoom_out(_TREND)
            periods = (*settings.excluded_periods, period.changed(note=note))
            change(settings, f"Exclude {period}", note, excluded_periods=periods)


def _exclude_by_condition(settings: CleanSettings, table: TagTable) -> None:
    with st.expander("Exclude rows by a condition"), st.form("health:condition", border=False):
        cells = st.columns([3, 1, 1.5, 3], vertical_alignment="bottom")
        tag = cells[0].selectbox("Tag", table.frame.columns.tolist())
        comparison = cells[1].selectbox("Is", list(COMPARISONS))
        value = cells[2].text_input("Value").strip()
        note = cells[3].text_input("Reason", placeholder="For example: plant stopped").strip()
        if st.form_submit_button("Exclude these rows"):
            condition = Condition.of(tag=tag, comparison=comparison, value=value, note=note)
            if not meeting(condition, table).any():
                st.warning(plain(f"No training row has {condition}."))
                return
            conditions = (*settings.conditions, condition)
            change(settings, f"Exclude rows where {condition}", note, conditions=conditions)


def _add_code(settings: CleanSettings) -> None:
    with st.expander("Name a missing-value code"), st.form("health:code", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        code = row.number_input(
            "This value means no reading, in every tag", value=None, format="%g"
        )
        if row.form_submit_button("Treat as missing") and code is not None:
            change(
                settings,
                f"Treat {code:g} as missing",
                missing_codes=(*settings.missing_codes, code),
            )
