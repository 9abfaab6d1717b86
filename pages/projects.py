"""The saved projects, and the record of decisions in the open one."""

import streamlit as st

from pages.ui import session
from pages.ui.projects_list import project_list, project_upload
from pages.ui.projects_record import record

st.title("Projects", anchor=False)
st.caption("Every decision is saved as you make it.")
project_list()
project_upload()
if project := session.current():
    record(project.id, project.state)
