"""Open data, check how it was read, and set the goal and the test period."""

import streamlit as st

from pages.ui import session, visitor
from pages.ui.data_opening import open_data
from pages.ui.frame import next_page

st.title("Data", anchor=False)
if session.current() is None:
    st.write(
        "Turn historian data into a fault monitor or a soft sensor. ISLib suggests which rows and "
        "tags to keep and says why; you decide. Nothing leaves this machine."
    )
    open_data()
    if visitor.project_ids():
        next_page("projects", "Or go back to a saved project")
else:
    # Imported here so that the first page a new user sees need not wait for pandas and Plotly.
    from pages.ui.data_overview import overview

    overview()
    with st.expander("Open other data as a new project"):
        open_data()
