"""The evidence behind a selection, one view to a tab."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from islib_core.data.table import Input, TagTable
from islib_core.reporting.figures import variables as figures
from islib_core.reporting.figures.causal_graph import causal_graph
from islib_core.variables.selection import Selection
from islib_core.workflow.variable_steps import LAG_ADVICE
from pages.ui.charts import chart, trend
from pages.ui.text import plain
from pages.ui.variables_choices import change
from pages.ui.variables_comparison import method_comparison
from pages.ui.workspace import Workspace


def ranked_inputs(selection: Selection, chosen: Sequence[Input] | None = None) -> None:
    chart(figures.ranked_bars(selection, chosen), "ranked_inputs")


def evidence(work: Workspace, table: TagTable, selection: Selection, chosen: list[Input]) -> None:
    views = {
        "Lags": partial(_lags, work, table, selection),
        "Causal graph": partial(graph, selection),
        "Input over target": partial(_overlay, table, selection, chosen),
        "Number of inputs": partial(_count, table, selection),
        "Tags set aside": partial(_set_aside, selection),
        "Compare methods": partial(method_comparison, work, table),
    }
    tabs = st.tabs(list(views), key="variables:view", on_change="rerun")
    for tab, draw in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def graph(selection: Selection) -> None:
    if selection.links is None:
        st.info("Only the causal methods give a graph. Choose PCMCI or PC-stable as the method.")
        return
    chart(causal_graph(selection), "causal_graph")
    st.caption(
        "The selected tags, and what drives them in turn. A line gives its strongest lag, and in "
        "brackets how many more it has. A cause that is not measured can still be behind a link."
    )


def _lags(work: Workspace, table: TagTable, selection: Selection) -> None:
    left, right = st.columns([3, 2])
    with left:
        chart(figures.lag_heatmap(selection), "lag_heatmap")
    with right:
        if advice := work.result(LAG_ADVICE):
            st.markdown(plain(advice.summary))
            if advice.max_lag > work.recipe.variables.max_lag:
                st.button(
                    f"Use a maximum lag of {advice.max_lag}",
                    on_click=partial(change, work.recipe.variables, max_lag=advice.max_lag),
                )
            chart(figures.lag_curve(advice, table.units.get(selection.target, "")), "lag_curve")


def _overlay(table: TagTable, selection: Selection, chosen: list[Input]) -> None:
    rows = selection.shortlist(chosen, most=40)
    names = rows["tag"] + ", " + rows["when"]
    row = rows.iloc[st.selectbox("Input", rows.index, format_func=names.get)]
    trend("overlay", partial(figures.overlay, table, selection, Input(row["tag"], int(row["lag"]))))


def _count(table: TagTable, selection: Selection) -> None:
    chart(figures.error_curve(selection, table.units.get(selection.target, "")), "error_curve")
    st.caption(
        "Each block of time is predicted by a model fitted to the others. The automatic count is "
        "the smallest that comes close to the lowest error. Counting the principal components for "
        f"95% of the variance, which the expert settings offer, gives {selection.variance_count}."
    )


def _set_aside(selection: Selection) -> None:
    if not selection.left_out:
        st.caption("No candidate was set aside as a duplicate, a copy, sparse or unpromising.")
        return
    st.caption("These tags were not searched. Force one under Plant knowledge to bring it back.")
    st.dataframe(pd.Series(selection.left_out, name="Why").rename_axis("Tag"), height=300)
