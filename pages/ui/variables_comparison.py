"""The tab that runs several selection methods side by side."""

from typing import Any

import streamlit as st

from islib_core.data.table import TagTable
from islib_core.reporting.figures.variables import agreement_heatmap, stability_heatmap
from islib_core.variables.estimate import comparison_seconds, in_words
from islib_core.variables.settings import METHOD_NAMES, MethodComparisonSettings
from islib_core.workflow.variable_steps import METHOD_COMPARISON
from pages.ui.charts import chart
from pages.ui.text import finding, notes
from pages.ui.workspace import Workspace

_NUMBER = st.column_config.NumberColumn
_LAST = "Of ridge on the last period, with inputs that were picked without it."
_COLUMNS: dict[str, Any] = {
    "method": "Method",
    "inputs": "Inputs",
    "tags": "Tags",
    "rmse": _NUMBER("Held-out error", format="%.4g", help=_LAST),
    "r2": _NUMBER("Held-out R²", format="%.3f", help=_LAST),
    "stability": _NUMBER(
        "Stability", format="percent", step=0.01, help="The mean over its picks below."
    ),
    "seconds": _NUMBER("Run time (s)", format="%.2f"),
}


def method_comparison(work: Workspace, table: TagTable) -> None:
    field = MethodComparisonSettings.model_fields["methods"]
    methods = st.multiselect(
        field.title or "",
        METHOD_NAMES,
        field.default,
        key="variables:compared",
        help=field.description,
        persist_state="session",
    )
    if not methods:
        st.caption("Choose the methods to compare.")
        return
    comparing = MethodComparisonSettings.of(methods=methods)
    wait = in_words(comparison_seconds(table, work.recipe.variables, comparing))
    comparison = work.result(METHOD_COMPARISON.given(comparing), f"Compare ({wait})")
    if comparison is None:
        return
    finding(comparison.summary)
    notes(comparison.notes)
    st.dataframe(comparison.table, column_config=_COLUMNS)
    picks, agreement = st.columns(2)
    with picks:
        st.caption(
            f"The tags that each method picks, and in what share of {comparing.periods} periods it "
            "picks them again from that period alone."
        )
        chart(stability_heatmap(comparison), "stability")
    with agreement:
        st.caption("Agreement: the tags that two methods both pick, of those that either picks.")
        chart(agreement_heatmap(comparison), "agreement")
