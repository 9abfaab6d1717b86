"""A trained classifier on the page: its alarm threshold, and the evidence behind it."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from islib_core.rare_faults.classifier import Classifier
from islib_core.rare_faults.settings import BALANCE_NAMES, AlarmChoice
from islib_core.rare_faults.study import FaultStudy
from islib_core.reporting.figures import rare_faults as figures
from islib_core.reporting.figures.health import correlation_map
from pages.ui.charts import chart
from pages.ui.forms import bound
from pages.ui.workspace import decide

_ROWS = ("Held-out training rows", "Test period")
_COMPARISON: dict[str, Any] = {
    "_index": "Balancing",
    "chosen": "Chosen",
    "neurons": "Neurons",
    "auc": st.column_config.NumberColumn("Area under ROC", format="%.3f"),
    "sensitivity": st.column_config.NumberColumn("Sensitivity", format="%.2f"),
    "specificity": st.column_config.NumberColumn("Specificity", format="%.2f"),
    "sensitivity_at_half": st.column_config.NumberColumn(
        "Sensitivity at 0.5", help="With the threshold left at 0.5.", format="%.2f"
    ),
}


def alarm(study: FaultStudy, classifier: Classifier) -> None:
    """The threshold slider, and what that threshold does on real rows."""
    threshold, suggested = classifier.threshold, study.classifier.threshold

    def move(new: float | None) -> None:
        what = "Take the suggested threshold" if new is None else f"Alarm above {new:.3g}"
        decide(what, classifier_alarm=AlarmChoice(threshold=new, balance=classifier.balance))

    slider, rows, sensitivity, specificity = st.columns([5, 3, 2, 2], gap="medium")
    bound(
        slider.slider,
        "Alarm above a probability of",
        threshold,
        move,
        key="classifier:threshold",
        **{"min_value": 0.0, "max_value": 1.0, "step": 0.005, "format": "%.3f"},
        help="Lower catches more faults and gives more false alarms. Set it on the held-out rows, "
        "so that the test period stays a fair test.",
    )
    if threshold != suggested:
        slider.button(f"Back to {suggested:.3f}", on_click=move, args=(None,), type="tertiary")
    shown = rows.radio("Measured on", _ROWS, disabled=study.test is None)
    evaluation = study.test if shown == _ROWS[1] and study.test else study.held_out
    counts = evaluation.at(threshold)
    sensitivity.metric("Sensitivity", f"{counts.sensitivity:.1%}", help="Faulty rows that alarm.")
    specificity.metric("Specificity", f"{counts.specificity:.1%}", help="Normal rows that do not.")
    _side_by_side(
        figures.confusion_matrix(counts),
        figures.roc_curve(evaluation, threshold),
        figures.precision_recall_curve(evaluation, threshold),
    )


def evidence(study: FaultStudy) -> None:
    views = {"Balancing": _balancing, "Inputs": _inputs, "Sample size": _sample_size}
    tabs = st.tabs(list(views), key="classifier:evidence", on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(study)


def _balancing(study: FaultStudy) -> None:
    st.caption("Judged on held-out real rows, which neither labelled nor bounded a synthetic one.")
    st.dataframe(study.comparison.rename(index=BALANCE_NAMES), column_config=_COMPARISON)
    _side_by_side(figures.rival_curves(study), figures.size_search(study))


def _inputs(study: FaultStudy) -> None:
    _side_by_side(figures.sensitivity_bars(study), correlation_map(study.correlation))


def _sample_size(study: FaultStudy) -> None:
    st.caption(
        f"Where synthetic rows are used, they fill a class to {study.rows_per_class:,}. That finds "
        f"a difference of {study.effect:.2g} standard deviations between the classes with a power "
        f"of {study.settings.power:.0%}, at 5% significance."
    )
    chart(figures.power_curve(study))


def _side_by_side(*drawn: go.Figure) -> None:
    for column, figure in zip(st.columns(len(drawn)), drawn, strict=True):
        with column:
            chart(figure)
