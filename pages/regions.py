"""See the plant's operating regions, and accept or reject each one."""

import streamlit as st

from islib_core.workflow import steps
from pages.ui.frame import next_page
from pages.ui.regions_choices import count_box, region_table
from pages.ui.regions_views import evidence, trends_and_bars
from pages.ui.text import finding, notes
from pages.ui.workspace import open_page

work = open_page("Regions", "Find the plant's operating modes, and leave out the shutdowns.")
table = work.need(steps.FULL)

headline, skip = st.columns([5, 1], vertical_alignment="center")
with skip:
    skipped = work.skipped("regions")
if skipped:
    st.info("This step is skipped: every row goes on to the window.")
else:
    charts = st.container()
    remaining, count = st.columns([7, 3], vertical_alignment="center")
    with count:
        count_box(work.recipe.regions)
    with charts:
        regions = work.result(steps.REGIONS)
    if regions and (decisions := work.result(steps.DECISIONS)):
        with headline:
            finding(regions.summary)
        with charts:
            trends_and_bars(table, regions, decisions)
        with remaining:
            finding(decisions.summary)
        notes(decisions.notes)
        region_table(work, regions, decisions)
        notes(regions.notes)
        evidence(regions, decisions)
    work.settings("regions", "Tags to cluster on", fields=["tags"], tags=table.tags)
    work.settings("regions", without=["count", "tags"])

next_page("window", "Next: choose the training rows")
