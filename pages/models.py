"""Train models on the full and the reduced data, and compare them on the test period."""

import streamlit as st

from islib_core.workflow import steps
from pages.ui.frame import next_page
from pages.ui.models_choices import choose_candidates, download_model
from pages.ui.models_evidence import evidence
from pages.ui.models_faults import known_faults
from pages.ui.text import finding, notes, plain
from pages.ui.workspace import open_page

_ALARM_SETTINGS = ("false_alarm_rate", "limit", "alarm_count", "alarm_window")
_TUNING_SETTINGS = ("tune", "tuning_seconds", "tuning_trials")

work = open_page("Models", "Train models on the full and the reduced data, and compare them.")
with st.container():
    if comparison := work.result(steps.COMPARISON):
        finding(comparison.summary)
        if not comparison.scores:
            next_page("data", "Set a test period on the Data page")
        for caution in comparison.cautions:
            st.warning(plain(caution), icon=":material/warning:")
        evidence(work, comparison)
        notes(comparison.notes[len(comparison.cautions) :])
        download_model(comparison, work.project.state.name)

known_faults(work)
choose_candidates(work)
work.settings("models.model", "Limit and alarm", fields=_ALARM_SETTINGS)
work.settings("models.model", "Tuning", fields=_TUNING_SETTINGS)
work.settings("models.model", without=(*_ALARM_SETTINGS, *_TUNING_SETTINGS))
with st.container(horizontal=True):
    next_page("export", "Export the reduced data")
    next_page("monitor", "See the alarms explained")
