"""The record of decisions, to which the engineer adds notes."""

from functools import partial

import streamlit as st

from islib_core.workflow.project_state import ProjectState
from pages.ui import session


def record(project_id: str, state: ProjectState) -> None:
    key = f"record:{project_id}:{state.revision}"

    def save_notes() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            position, note = len(state.record) - 1 - int(row), cells["Note"] or ""
            session.update(partial(ProjectState.annotated, position=position, note=note))

    st.caption("Double-click in the Note column to say why. Notes go into the report.")
    st.data_editor(
        [
            {"Time": f"{entry.time:%Y-%m-%d %H:%M}", "Decision": entry.what, "Note": entry.note}
            for entry in reversed(state.record)
        ],
        disabled=("Time", "Decision"),
        column_config={"Note": st.column_config.TextColumn(width="large")},
        key=key,
        on_change=save_notes,
    )
