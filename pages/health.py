"""Health: what is wrong with each tag, and what cleaning does about it."""

import streamlit as st

from islib_core.workflow.health_steps import HEALTH
from islib_core.workflow.steps import CLEAN, TRAINING
from pages.ui import health_changes, health_tags, health_trends
from pages.ui.frame import next_page
from pages.ui.text import finding, notes
from pages.ui.workspace import open_page

work = open_page("Health", "This page shows what is wrong with each tag, and cleans the data.")
table = work.need(TRAINING).table
top = st.container()
view = st.segmented_control(
    "View",
    ["Tags", "Availability", "Trends and outliers", "Correlation", "Changes"],
    default="Tags",
    required=True,
    key="health:view",
    persist_state="session",
    label_visibility="collapsed",
)
body = st.container()
with top:
    health = work.result(HEALTH)
if health:
    cleaned = work.analysis.result(CLEAN)
    with top:
        finding(f"{health.summary} {cleaned.summary if cleaned else 'Nothing is cleaned.'}")
    with body:
        if view == "Tags":
            health_tags.tag_table(health, table, cleaned)
        elif view == "Availability":
            health_tags.availability(health)
        elif view == "Correlation":
            health_tags.correlation(health, work)
        elif cleaned is None:
            st.info("This step is skipped. Switch it on below to exclude periods or see changes.")
        elif view == "Changes":
            health_changes.show(work, table, cleaned)
        else:
            health_trends.show(work, table, cleaned, health)
        notes(cleaned.notes if cleaned else ())

# These stay within reach when an exclusion or a setting has made the cleaning fail.
health_changes.exclusions(work.recipe.clean)
shaping = ["period", "smoothing_rows", "scaling", "fill_rows", "hold_slow"]
laboratory = ["lab_delay_minutes", "lab_repeats"]
work.settings("clean", "Resample, filter, fill and scale", fields=shaping)
if work.recipe.goal.target or work.recipe.clean.for_laboratory:
    work.settings("clean", "Laboratory target", fields=laboratory)
columns = [name for name in table.frame.columns if name != work.recipe.goal.target]
work.settings("clean", without=shaping + laboratory, tags=columns)
with st.container(horizontal=True, vertical_alignment="center", gap="large"):
    next_page("regions", "Next: operating regions")
    work.skipped("clean")
