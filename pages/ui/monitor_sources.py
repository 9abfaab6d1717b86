"""Where the Monitor page gets its model and its data: from the project, or from files."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import streamlit as st

from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import TagTable
from islib_core.errors import AmbiguousInput
from islib_core.progress import Progress
from islib_core.workflow import steps
from islib_core.workflow.model_files import load_monitor
from islib_core.workflow.project import Upload
from islib_core.workflow.scoring import Model
from islib_core.workflow.tool_steps import CLASSIFIER, CLASSIFIER_IN_USE
from pages.ui.forms import settings_form
from pages.ui.jobs import tab_result
from pages.ui.text import plain
from pages.ui.uploads import identity, pick_files, read_uploads
from pages.ui.workspace import Workspace

T = TypeVar("T")
_SAVED, _TEST, _NEW = "A saved model", "The test period", "A new export"


@dataclass(frozen=True)
class Chosen(Generic[T]):
    """`key` changes whenever `value` does."""

    value: T
    key: Hashable
    name: str


def choose_model(work: Workspace | None) -> Chosen[Model] | None:
    own = _project_models(work) if work else {}
    name = st.selectbox("Model", [*own, _SAVED]) if work else _SAVED
    if work and name in own:
        return Chosen(own[name], work.key(name), name)
    upload = st.file_uploader("Model file", key="monitor:model")
    if upload is None:
        if work and not own:
            work.ready(steps.COMPARISON, button="Or train this project's models")
        return None
    model = tab_result("model", upload.file_id, "Opening", lambda _: load_monitor(upload))
    return Chosen(model, upload.file_id, upload.name) if model else None


def choose_data(work: Workspace | None, model: Chosen[Model] | None) -> Chosen[TagTable] | None:
    test = work.result(steps.SPLIT) if work and work.analysis.ready(steps.SPLIT) else None
    source = (
        st.selectbox("Data", [_TEST, _NEW] if test and len(test.test) else [_NEW]) if work else _NEW
    )
    if work and test and source == _TEST:
        return Chosen(test.test, work.key(_TEST), work.project.state.name)
    uploads = pick_files("Export to score", "monitor")
    return _export(uploads, model.value.read_options) if uploads and model else None


def _project_models(work: Workspace) -> dict[str, Model]:
    """Those that are trained already, the recommended one first."""
    models: dict[str, Model] = {}
    if work.analysis.ready(steps.COMPARISON):
        comparison = work.analysis.comparison
        models = {comparison.recommended: work.analysis.monitor, **comparison.monitors}
    if work.analysis.ready(CLASSIFIER):
        models["Fault classifier"] = work.analysis.result(CLASSIFIER_IN_USE)
    return models


def _export(uploads: Sequence[Upload], stored: Mapping[str, Any]) -> Chosen[TagTable] | None:
    """The files, read as the model's training file was unless the engineer says otherwise."""
    slot = f"monitor:read:{identity(uploads)}:{stored}"
    options: ReadOptions = st.session_state.get(slot) or ReadOptions.of(**stored)
    key = (identity(uploads), options)
    table = tab_result("export", key, "Reading", partial(_read, uploads, options))
    if isinstance(table, AmbiguousInput):
        st.write(plain(str(table).partition(" Set the read option")[0]))
        for wording, value in table.choices.items():
            answer = {slot: options.changed(**{table.option: value})}
            st.button(plain(wording), on_click=st.session_state.update, args=(answer,))
    fold = st.expander("Read options", key="monitor:fold", on_change="rerun")
    with fold:
        hidden = ("usual_date_order", "usual_decimal")
        if fold.open and (corrected := settings_form(options, "monitor:read", without=hidden)):
            st.session_state[slot] = corrected
            st.rerun()
    return Chosen(table, key, Path(uploads[0].name).stem) if isinstance(table, TagTable) else None


def _read(
    uploads: Sequence[Upload], options: ReadOptions, progress: Progress
) -> TagTable | AmbiguousInput:
    try:
        return read_uploads(uploads, options, progress)
    except AmbiguousInput as question:
        return question.with_traceback(None)
