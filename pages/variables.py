"""Choose the tags, and their lags, that a model gets as inputs."""

import streamlit as st

from islib_core.variables.choices import ticked
from islib_core.workflow import steps
from pages.ui.frame import next_page
from pages.ui.text import finding, notes, plain
from pages.ui.variables_choices import controls, input_ticks, run_button
from pages.ui.variables_no_target import without_target
from pages.ui.variables_views import evidence, ranked_inputs
from pages.ui.workspace import open_page

KNOWLEDGE = ("forced_tags", "forbidden_tags", "candidate_tags", "section")
EXPERT = ("count_rule", "significance", "pc_alpha", "most_tags")

work = open_page("Variables", "Find the tags that drive a target, and how late they act.")
table = work.need(steps.ACCEPTED)
target, settings = work.recipe.goal.target, work.recipe.variables

headline = st.empty()
if target is None:
    without_target(work, table)
elif not controls(work, table):
    st.info("This step is skipped: the models get every tag, without lags.")
else:
    headline.markdown(plain(f"Which tags drive '{target}', and how late do they act?"))
    selection = work.result(steps.VARIABLES, run_button(table, settings))
    if selection:
        chosen = ticked(selection, work.recipe.input_choices)
        with headline:
            finding(selection.summary)
        notes(selection.notes)
        bars, ticks = st.columns(2)
        with bars:
            ranked_inputs(selection, chosen)
        with ticks:
            input_ticks(work, selection, chosen)
        evidence(work, table, selection, chosen)
    others = [tag for tag in table.tags if tag != target]
    work.settings("variables", "Plant knowledge", fields=KNOWLEDGE, tags=others)
    work.settings("variables", fields=EXPERT)

next_page("models", "Next: train and compare models")
