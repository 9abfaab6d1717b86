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
_HELP = {
    "Rows": "The size of the training data.",
    "Inputs": "A tag counts once for each of its lags.",
    "R²": "On the test rows outside known faults, as are RMSE and MAE.",
    "Alarms": "The share of test rows in alarm. Mark the known faults to see which are false.",
    "False alarms": "The share of test rows outside known faults that are in alarm.",
    "Detected": "The share of faulty rows that are in alarm.",
    "At equal alarms": "The share detected once each model's limit is moved to give the "
    "chosen false-alarm rate on the test rows.",
    "Missed": "Faulty rows without an alarm.",
    "Delay": "From the start of a fault to its first alarm, averaged over the faults caught.",
}


def evidence(work: Workspace, comparison: Comparison) -> None:
    columns = {name: st.column_config.TextColumn(help=hint) for name, hint in _HELP.items()}
    st.dataframe(figures.comparison_table(comparison), column_config=columns)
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
