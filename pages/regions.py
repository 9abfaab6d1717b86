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

headline, count, skip = st.columns([6, 2, 2], vertical_alignment="bottom")
with skip:
    skipped = work.skipped("regions")
if skipped:
    st.info("This step is skipped: every row goes on to the window.")
else:
    with count:
        count_box(work.recipe.regions)
    regions = work.result(steps.REGIONS)
    if regions and (decisions := work.result(steps.DECISIONS)):
        with headline:
            finding(regions.summary)
        trends_and_bars(table, regions, decisions)
        finding(decisions.summary)
        notes([*decisions.notes, *regions.notes])
        region_table(work, regions, decisions)
        evidence(regions, decisions)
    work.settings("regions", "Tags to cluster on", fields=["tags"], tags=table.tags)
    work.settings("regions", without=["count", "tags"])

next_page("window", "Next: choose the training rows")
