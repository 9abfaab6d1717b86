"""What a model found: the trend, the list of events, and the explanation of one."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from islib_core.data.table import TagTable
from islib_core.monitoring.events import explain_event
from islib_core.monitoring.monitor import Monitor
from islib_core.reporting.figures import events as figures
from islib_core.workflow.scoring import Model, Scored
from pages.ui.charts import chart, trend
from pages.ui.downloads import download_table
from pages.ui.jobs import tab_result
from pages.ui.text import finding, notes, plain

_SHOWN_EVENTS = 5


def show_scored(model: Model, table: TagTable, scored: Scored, key: Hashable, name: str) -> None:
    """`key` stands for the model and the data, and `name` begins the downloads' names."""
    monitor = model if isinstance(model, Monitor) else None
    finding(scored.summary)
    target = monitor.target if monitor else None
    title = table.axis_title(target) if target else None
    trend(f"monitor:{key}", partial(figures.score_trends, scored.scores, title))
    notes([model.summary, *scored.notes])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("No events" if scored.events.empty else "Events", anchor=False)
        download_table("Scores", f"{name} scores.csv", lambda: scored.scores)
        download_table("Events", f"{name} events.csv", lambda: scored.events)
    if scored.events.empty:
        return
    if monitor is None:
        st.dataframe(scored.events, column_config=_columns("Peak probability"))
    else:
        event = _pick_event(scored.events, key)
        _explain(monitor, table, event, key)


def _pick_event(events: pd.DataFrame, key: Hashable) -> pd.Series:
    st.caption("The longest come first. Select an event to see the tags behind it.")
    events = events.sort_values("rows", ascending=False, kind="stable")
    picked = st.dataframe(
        events,
        height=38 + 35 * min(len(events), _SHOWN_EVENTS),
        column_config=_columns("Peak ÷ limit"),
        key=f"monitor:event:{key}",
        on_select="rerun",
        selection_mode="single-row-required",
    ).selection.rows
    return events.iloc[picked[0] if picked else 0]


def _explain(monitor: Monitor, table: TagTable, event: pd.Series, key: Hashable) -> None:
    span = event["start"], event["end"]
    explanation = tab_result(
        "event", (key, span), "Explaining", lambda _: explain_event(monitor, table, *span)
    )
    if explanation is None:
        return
    st.markdown(f"**Event {event.name}.** {plain(explanation.summary)}")
    # A soft sensor's statistic belongs to its target alone.
    bars, trends = st.columns([2, 3]) if monitor.target is None else (None, st.container())
    if bars:
        with bars:
            chart(figures.contribution_bars(explanation))
    with trends:
        chart(figures.expected_trends(monitor, explanation, span))
    notes(explanation.notes)


def _columns(peak: str) -> dict[str, Any]:
    return {
        "event": "Event",
        "start": "Start",
        "end": "End",
        "rows": st.column_config.NumberColumn("Rows in alarm", format="localized"),
        "peak": st.column_config.NumberColumn(peak, format="%.2f"),
        "leading_tags": "Leading tags",
    }
