"""Putting figures on a page, and the trend that zooms to whatever is dragged over."""

from collections.abc import Callable, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from islib_core.data.periods import Period
from islib_core.reporting.figures.style import PLOTLY_CONFIG


def chart(figure: go.Figure, key: str | None = None, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=PLOTLY_CONFIG, **options)


def trend(
    key: str, draw: Callable[[Period | None], go.Figure], hint: str = "Drag across to zoom in."
) -> Period | None:
    """Draw `draw(zoom)`, where `zoom` is the period last dragged over, and give that period.

    A page that acts on the period offers a button for it, and then calls `zoom_out`.
    """
    zoom: Period | None = st.session_state.get(_slot(key))
    # A new chart for each zoom, because selection boxes pile up on an old one.
    chart_key = f"{_slot(key)}:{zoom!r}"

    def zoom_in() -> None:
        if boxes := st.session_state[chart_key].selection.box:
            st.session_state[_slot(key)] = Period.between(*boxes[-1]["x"])

    figure = draw(zoom).update_layout(dragmode="select", selectdirection="h")
    with st.container(gap=None):
        chart(figure, chart_key, on_select=zoom_in, selection_mode="box")
        row = st.container(horizontal=True, vertical_alignment="center")
    row.caption(f"Showing {zoom}." if zoom else hint)
    if zoom:
        row.button("Zoom out", f"out:{key}", on_click=zoom_out, args=(key,), type="tertiary")
    return zoom


def zoom_out(key: str) -> None:
    st.session_state.pop(_slot(key), None)


def pick_tags(key: str, tags: Sequence[str], default: Sequence[str], most: int = 8) -> list[str]:
    """The tags to draw. The choice survives a visit to another page."""
    return st.multiselect(
        "Tags to show",
        tags,
        [tag for tag in default if tag in tags][:most],
        key=f"tags:{key}:{st.session_state.get('project')}",
        max_selections=most,
        persist_state="session",
        label_visibility="collapsed",
        placeholder="Tags to show",
    )


def _slot(key: str) -> str:
    return f"zoom:{key}:{st.session_state.get('project')}"
