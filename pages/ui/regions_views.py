"""The charts of the Regions page."""

from functools import partial

import streamlit as st

from islib_core.data.table import TagTable
from islib_core.instances.decisions import RegionDecisions
from islib_core.instances.regions import Regions
from islib_core.reporting.figures import regions as figures
from pages.ui.charts import chart, pick_tags, trend
from pages.ui.text import plain


def trends_and_bars(table: TagTable, regions: Regions, decisions: RegionDecisions) -> None:
    slot = f"highlight:{regions.fingerprint}"
    highlight: int | None = st.session_state.get(slot)
    # A new chart for each highlight, so that a click on the same bar is seen and undoes it.
    bars_key = f"{slot}:{highlight}"

    def clicked() -> None:
        if points := st.session_state[bars_key].selection.points:
            region = int(points[0]["y"])
            st.session_state[slot] = None if region == highlight else region

    left, right = st.columns([7, 3])
    with left, st.container(gap="xxsmall"):
        tags = pick_tags("regions", table.tags, regions.telling_tags(2))
        draw = partial(figures.region_trends, table, regions, decisions, tags, highlight)
        trend("regions", partial(draw, height=70 + 90 * max(len(tags), 2)))
    with right, st.container(gap=None):
        bars = figures.ranking_bars(regions, decisions, highlight, height=291)
        bars.update_layout(dragmode=False, margin_t=10)
        chart(bars, bars_key, on_select=clicked, selection_mode="points")
        if highlight is None:
            st.caption("Long means different, not bad. Click to highlight.")
        else:
            st.caption(f"{plain(decisions.title(highlight))}. Click it again to see all.")


def evidence(regions: Regions, decisions: RegionDecisions) -> None:
    views = {
        "What sets them apart": (
            lambda: figures.tag_shifts(regions),
            "How far each tag sits above or below its usual running value, in standard deviations.",
        ),
        "Map": (
            lambda: figures.region_map(regions, decisions),
            "Rows that are close together are alike. Rows far outside are drawn in to the edge.",
        ),
        "Region against region": (
            lambda: figures.error_matrix(regions),
            "The error of a quick model trained on one region and tested on another.",
        ),
        "Number of regions": (
            lambda: figures.elbow_curve(regions),
            "The automatic number is where one more region would explain too little.",
        ),
    }
    tabs = st.tabs(list(views), key="regions:evidence", on_change="rerun")
    for tab, (draw, caption) in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                st.caption(caption)
                chart(draw())
