"""The comparison's table and charts."""

from functools import partial

import streamlit as st

from islib_core.monitoring.comparison import Comparison
from islib_core.reporting.figures import models as figures
from pages.ui.charts import chart
from pages.ui.models_faults import marking_trend, tag_trend
from pages.ui.text import plain
from pages.ui.workspace import Workspace

_MOST_SHOWN = 6


def evidence(work: Workspace, comparison: Comparison) -> None:
    meanings = figures.MEANINGS.items()
    columns = {name: st.column_config.TextColumn(help=meaning) for name, meaning in meanings}
    st.dataframe(figures.comparison_table(comparison), column_config=columns, height="content")
    views = {}
    if comparison.scores:
        views["Alarms"] = partial(_alarms, work, comparison)
        if comparison.residuals:
            views["Predictions"] = partial(_predictions, work, comparison)
            views["Errors"] = partial(_errors, work, comparison)
        views["Tags"] = partial(tag_trend, work)
    if "tuning_seconds" in comparison.table:
        views["Tuning"] = partial(_tuning, comparison)
    if views:
        tabs = st.tabs(list(views), key="models:view", on_change="rerun")
        for tab, view in zip(tabs, views.values(), strict=True):
            if tab.open:
                with tab:
                    view()


def _alarms(work: Workspace, comparison: Comparison) -> None:
    if names := _pick(work, comparison):
        marking_trend(work, partial(figures.statistic_trends, comparison, names))


def _predictions(work: Workspace, comparison: Comparison) -> None:
    marking_trend(work, partial(figures.prediction_trend, comparison, _pick(work, comparison)))


def _errors(work: Workspace, comparison: Comparison) -> None:
    names = _pick(work, comparison)
    left, right = st.columns(2)
    with left:
        chart(figures.predicted_against_measured(comparison, names))
    with right:
        chart(figures.residual_distributions(comparison, names))
    st.caption("Test rows outside known faults.")


def _tuning(comparison: Comparison) -> None:
    tuned = {name: each.tuning for name, each in comparison.monitors.items() if each.tuning}
    tuning = tuned[st.selectbox("Tuned model", list(tuned), label_visibility="collapsed")]
    st.caption(plain(tuning.summary))
    chart(figures.tuning_history(tuning))


def _pick(work: Workspace, comparison: Comparison) -> list[str]:
    """The candidates to draw. The choice lasts for as long as the same ones are on offer."""
    names = list(comparison.scores)
    return st.multiselect(
        "Models to show",
        names,
        comparison.leading,
        key=f"models:shown:{work.project.id}:{names}",
        max_selections=_MOST_SHOWN,
        label_visibility="collapsed",
        placeholder="Models to show",
    )
