"""Learn a fault from its few examples, and set the alarm."""

from functools import partial

import streamlit as st

from islib_core.workflow.examples import BOILER
from islib_core.workflow.steps import SPLIT
from islib_core.workflow.tool_steps import CLASSIFIER, CLASSIFIER_IN_USE
from pages.ui.downloads import download, download_table
from pages.ui.frame import next_page
from pages.ui.rare_faults_evidence import alarm, evidence
from pages.ui.rare_faults_labels import labelling
from pages.ui.text import finding, notes, plain
from pages.ui.tool_start import open_tool

work = open_tool(
    "Rare faults", "Learn to recognise a fault from the few times it occurred.", BOILER
)
parts, settings = work.need(SPLIT), work.recipe.classifier

if not (settings.has_rule and work.analysis.ready(CLASSIFIER)):
    finding(f"Here {settings.rule}." if settings.has_rule else "First say which rows are faults.")
    labelling(work)
# Marking periods takes several goes, so training waits to be asked.
start = "Train the classifier" if settings.periods else ""
if settings.has_rule and (study := work.result(CLASSIFIER, start)):
    classifier, name = work.analysis.result(CLASSIFIER_IN_USE), work.project.state.name
    finding(study.finding(classifier.threshold))
    alarm(study, classifier)
    notes([*study.notes, classifier.summary])
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Classifier", f"{name} classifier.islib", classifier.save, type="primary")
        hint = "The column 'synthetic' marks each row that was not measured."
        rows = partial(study.augmented, parts.training)
        download_table("Training rows", f"{name} augmented.csv", rows, help=hint)
        next_page("monitor", "Score new data with it")
    evidence(study)
    fold = st.expander(plain(f"Labels: {settings.rule}"), key="fold:labels", on_change="rerun")
    if fold.open:
        with fold:
            labelling(work)

work.settings("classifier", without=("label", "above", "below"), tags=parts.training.tags)
