"""Starting a project from files or from an example."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from islib_core.data.reading.settings import ReadOptions
from islib_core.progress import Progress
from islib_core.workflow.examples import examples
from islib_core.workflow.opening import open_files
from islib_core.workflow.project import Project
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.store import Store
from pages.ui import jobs, session, visitor
from pages.ui.forms import settings_form
from pages.ui.text import plain
from pages.ui.uploads import identity, pick_files

Opener = Callable[[Store, Progress], Project]


def open_data() -> None:
    # New widgets for each project, which lets go of the last upload's memory.
    key = f"open:{st.session_state.get('project')}"
    files, samples = st.columns([3, 2], gap="large")
    with files:
        st.subheader("Your export", anchor=False)
        uploads = pick_files("Historian files", key)
        st.caption("CSV or other text, Excel, Parquet, gzip or zip. Several files are joined.")
        recipe = _recipe(key)
        if uploads:
            open_project((identity(uploads), recipe), partial(open_files, uploads, recipe))
    with samples:
        st.subheader("Or an example", anchor=False)
        for example in examples():
            with st.container(gap="xxsmall"):
                example_button(example.name, example.open)
                st.caption(plain(f"{example.description} {example.credit}"))


def example_button(label: str, opener: Opener) -> None:
    """A button that opens an example as a new project."""
    if st.button(plain(label), icon=":material/science:"):
        st.session_state["example"] = label
    if st.session_state.get("example") == label:
        open_project(label, opener, "example")


def open_project(key: object, opener: Opener, name: str = "files") -> None:
    """Make a project in the background, and move this tab to it if that succeeds."""
    store = visitor.store()

    def work(progress: Progress) -> str:
        project = opener(store, progress)
        return session.OPEN_PROJECTS.get(project.folder, project).id

    if project_id := jobs.tab_result(name, key, "Reading the data", work):
        st.session_state.pop("example", None)
        st.session_state.pop(f"job:{name}")
        session.switch_to(project_id)
        st.rerun()


def _recipe(key: str) -> Recipe:
    fold = st.expander("Start from a recipe, or set read options", key=f"fold:{key}")
    with fold:
        st.caption("Set these first: the data is read as soon as you choose its files.")
        saved = st.file_uploader("A recipe from an earlier analysis", "json", key=f"recipe:{key}")
        recipe = Recipe.from_json(saved.getvalue(), saved.name) if saved else Recipe()
        options: ReadOptions = st.session_state.get(f"read:{key}", recipe.read)
        if changed := settings_form(options, key, ("encoding", "separator", "header_row")):
            options = st.session_state[f"read:{key}"] = changed
    return recipe.changed(read=options)
