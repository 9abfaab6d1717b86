"""Choose the rows to train on: those recommended, the published cut, or a cut of your own."""

import streamlit as st

from islib_core.workflow import steps
from pages.ui.frame import next_page
from pages.ui.text import finding, notes
from pages.ui.window_choices import curve_and_cut
from pages.ui.window_views import evidence
from pages.ui.workspace import open_page

work = open_page("Window", "Find how few rows a model needs, and check that nothing is lost.")
table = work.need(steps.ACCEPTED)

headline, skip = st.columns([8, 2], vertical_alignment="center")
with skip:
    skipped = work.skipped("window")
if skipped:
    st.info("This step is skipped: every accepted row is kept.")
else:
    if selection := work.result(steps.WINDOW):
        choice = work.recipe.window_choice
        with headline:
            finding(selection.describe(choice))
        curve_and_cut(work, selection, choice)
        notes(selection.notes)
        evidence(work, table, selection)
    work.settings("window")

next_page("variables", "Next: choose the inputs")
