"""Beginning the page of a tool that has an example of its own."""

import streamlit as st

from islib_core.workflow.examples import Example
from pages.ui.data_opening import example_button
from pages.ui.frame import next_page
from pages.ui.workspace import Workspace, workspace


def open_tool(title: str, purpose: str, example: Example) -> Workspace:
    """Without a project, say what the tool is for, and stop. The example is always on offer."""
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.title(title, anchor=False)
    with heading:
        example_button(example.name, example.open)
    work = workspace()
    if work is None:
        st.info(f"{purpose} There is no data yet: try the example, or open your own.")
        next_page("data", "Open data first")
        st.stop()
    return work
