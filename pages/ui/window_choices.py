"""The decision of the Window page: the curve, and which rows to keep."""

import streamlit as st

from islib_core.instances.selection import RowSelection
from islib_core.instances.settings import WindowChoice
from islib_core.reporting.figures.window import window_curve
from pages.ui.charts import chart
from pages.ui.forms import bound
from pages.ui.workspace import Workspace, decide

_NAMES = {
    "recommended": "Recommended",
    "published": "Published cut",
    "moved": "My own cut",
    "all": "All rows",
}


def curve_and_cut(work: Workspace, selection: RowSelection, choice: WindowChoice) -> None:
    total, published, key = selection.window.total, selection.window.size, work.key("curve")

    def move(rows: int) -> None:
        moved = WindowChoice(keep="moved", share=rows / total)
        decide(f"Keep the first {rows:,} rows", window_choice=moved)

    def clicked() -> None:
        if points := st.session_state[key].selection.points:
            move(int(points[0]["x"]))

    def switch(keep: str) -> None:
        if keep == "moved":
            move(published)
        else:
            decide(
                f"Rows to keep: {_NAMES[keep].lower()}", window_choice=WindowChoice.of(keep=keep)
            )

    figure = window_curve(selection, choice).update_layout(dragmode=False)
    chart(figure, key, on_select=clicked, selection_mode="points")
    options, cut = st.columns(2, vertical_alignment="center")
    field = WindowChoice.model_fields["keep"]
    with options:
        bound(
            st.segmented_control,
            str(field.title),
            str(choice.keep),
            switch,
            key="window:keep",
            options=list(_NAMES),
            format_func=_NAMES.get,
            required=True,
            help=field.description,
        )
    with cut:
        if choice.keep == "moved":
            limits = {"min_value": 1, "max_value": total}
            bound(
                st.slider,
                "First rows kept",
                selection.cut(choice),
                move,
                key="window:cut",
                **limits,
            )
        else:
            st.caption(
                "The curve trains on the first rows and tests on the rest; the published method "
                "cuts at its minimum. Click a point to cut there."
            )
