"""The saved projects, and the record of decisions in the open one."""

import streamlit as st

from pages.ui import session
from pages.ui.projects_list import project_list, project_upload
from pages.ui.projects_record import record

st.title("Projects", anchor=False)
st.caption("Every decision is saved as you make it.")
project = session.current()
saved, *decisions = st.tabs(["Saved projects", *(["Record of decisions"] if project else [])])
with saved:
    project_list()
    project_upload()
if project:
    with decisions[0]:
        record(project.id, project.state)
