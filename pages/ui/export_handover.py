"""The Export page's report, recipe and script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import streamlit as st

from islib_core.reporting.report import REPORTABLE, write_report
from islib_core.reporting.script import python_script
from islib_core.workflow.project import Project
from islib_core.workflow.replay import portable_recipe
from pages.ui.downloads import download
from pages.ui.session import OPEN_PROJECTS
from pages.ui.workspace import Workspace


def handover(work: Workspace) -> None:
    name, folder = work.project.state.name, work.project.folder
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Report", anchor=False)
        st.caption(
            "One file for whoever approves the model: the verdict, each decision with its reason, "
            "and the charts. It opens offline and prints. It holds plant data."
        )
        if work.ready(REPORTABLE, button="Prepare the report"):
            download(
                "Report", f"{name} report.html", partial(_write, _report, folder), type="primary"
            )
    with right:
        st.subheader("Repeat this analysis", anchor=False)
        st.caption("Every setting and decision, to run on this data or on next month's.")
        with st.container(horizontal=True):
            download("Recipe", f"{name} recipe.json", partial(_write, _recipe, folder))
            download("Python script", f"{name} script.py", partial(_write, _script, folder))
        state = work.project.state
        files = "FILE... --join" if len(state.files) > 1 else "FILE"
        tests = " --test FILE" if state.test_files else ""
        st.code(f"islib run RECIPE {files}{tests} --out results", language=None)


def _write(write: Callable[[Project, BinaryIO], object], folder: Path, stream: BinaryIO) -> None:
    """A button holds the folder alone, so that it does not keep an idle project in memory."""
    write(OPEN_PROJECTS.get(folder), stream)


def _report(project: Project, stream: BinaryIO) -> None:
    state = project.state
    write_report(
        project.analysis, stream, title=state.name, record=state.record, credit=state.credit
    )


def _recipe(project: Project, stream: BinaryIO) -> None:
    portable_recipe(project.analysis).save(stream)


def _script(project: Project, stream: BinaryIO) -> None:
    stream.write(python_script(project.analysis).encode())
