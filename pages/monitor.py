"""Use a model on an export: its alarms, grouped into events, and the tags behind each."""

from functools import partial

import streamlit as st

from islib_core.workflow.scoring import score_pieces
from pages.ui.jobs import tab_result
from pages.ui.monitor_events import show_scored
from pages.ui.monitor_sources import choose_data, choose_model
from pages.ui.workspace import workspace

st.title("Monitor", anchor=False)
work = workspace()
left, right = st.columns(2, gap="large")
with left:
    model = choose_model(work)
with right:
    data = choose_data(work, model)

if model is None or data is None:
    missing = "the data to score" if model else "a model, and the data to score with it"
    st.caption(f"Choose {missing}. A saved model needs no project.")
    st.stop()

key = (model.key, data.key)
scoring = partial(score_pieces, model.value, [data.value], None)
if scored := tab_result("scores", key, "Scoring", scoring):
    show_scored(model.value, data.value, scored, key, data.name)
