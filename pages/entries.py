"""Find wrongly typed entries in a ledger, and confirm or dismiss each."""

from functools import partial

import streamlit as st

from islib_core.data.entries.review import review_list
from islib_core.reporting.exports import FORMATS
from islib_core.reporting.figures.entries import entry_scores, fisher_boxplot
from islib_core.workflow.examples import LEDGER
from islib_core.workflow.steps import DATA
from islib_core.workflow.tool_steps import ENTRIES
from pages.ui.charts import chart
from pages.ui.downloads import download_table
from pages.ui.entries_review import method_and_label, relations, review
from pages.ui.text import finding, notes
from pages.ui.tool_start import open_tool

work = open_tool("Entries", "Find mistyped numbers in a ledger, and what they should be.", LEDGER)
table = work.need(DATA)

if report := work.result(ENTRIES):
    choices = work.recipe.entry_choices
    finding(report.summary)
    if report.fisher_limits:
        scores, box = st.columns([4, 1])
        with scores:
            chart(entry_scores(report))
        with box:
            chart(fisher_boxplot(report))
    else:
        chart(entry_scores(report))
    review(work, table, report)
    with st.container(horizontal=True):
        for suffix, label in FORMATS.items():
            name = f"{work.project.state.name} entries.{suffix}"
            download_table(f"List as {label}", name, partial(review_list, report, choices, table))
    notes(report.notes)
    relations(report)

method_and_label(work, table)
work.settings("entries", without=("method", "label"), tags=list(table.frame.columns))
