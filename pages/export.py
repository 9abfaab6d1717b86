"""Download the reduced data, and what is needed to hand the analysis over or repeat it."""

from functools import partial

import streamlit as st

from islib_core.reporting.exports import EXCEL_ROWS, FORMATS
from islib_core.reporting.figures.data import kept_trends
from islib_core.workflow import steps
from islib_core.workflow.reduction import REDUCTION
from pages.ui.charts import trend
from pages.ui.downloads import download_table
from pages.ui.export_handover import handover
from pages.ui.text import finding
from pages.ui.workspace import open_page

work = open_page("Export", "Download the reduced dataset, a report and the recipe.")
reduction = work.need(REDUCTION)
target, name = work.recipe.goal.target, work.project.state.name

finding(reduction.summary)
chart, account = st.columns([5, 2])
with chart:
    trend("export", partial(kept_trends, reduction, [target or reduction.data.varying_tags[0]]))
account.dataframe(
    reduction.account.rename_axis("Where the rows went"),
    column_config={"rows": st.column_config.NumberColumn("Rows", format="localized")},
)

st.subheader("Reduced dataset", anchor=False)
choices = st.container(horizontal=True, gap="large")
only_inputs = choices.checkbox("Only the chosen tags")
lagged = choices.checkbox("With lagged columns", disabled=not (only_inputs and target))
cleaned = choices.checkbox(
    "Cleaned values",
    help="Codes, spikes and frozen readings are left empty, and resampling or scaling is applied.",
)
if not only_inputs or work.ready(steps.INPUTS):
    inputs = work.analysis.result(steps.INPUTS) if only_inputs else None
    frame = partial(reduction.frame, inputs, target, lagged=lagged, cleaned=cleaned)
    with st.container(horizontal=True):
        for suffix, label in FORMATS.items():
            too_long = suffix == "xlsx" and reduction.account["Kept"] > EXCEL_ROWS
            hint = "More rows than an Excel sheet holds." if too_long else None
            download_table(label, f"{name} reduced.{suffix}", frame, disabled=too_long, help=hint)
    if not cleaned:
        st.caption("Values, names and timestamps are as they were read.")

handover(work)
