"""Which project a browser tab is on. The tab holds its id alone, in the address and the session."""

from collections.abc import Callable

import streamlit as st

from islib_core.errors import IslibError
from islib_core.workflow.open_projects import OpenProjects
from islib_core.workflow.project import Project
from islib_core.workflow.project_state import ProjectState
from pages.ui import visitor

OPEN_PROJECTS = OpenProjects()


def current() -> Project | None:
    """This tab's project. Raises `StorageError` if it is gone or unreadable."""
    project_id = st.session_state.get("project")
    return OPEN_PROJECTS.get(visitor.store().folder(project_id)) if project_id else None


def switch_to(project_id: str | None) -> None:
    st.session_state["project"] = project_id
    st.session_state["seen"] = None
    if project_id:
        st.session_state.setdefault("visited", set()).add(project_id)


def restore() -> Project | None:
    """Begin a run: find the project, and make sure that the tab acts on its latest state."""
    if "project" not in st.session_state:
        switch_to(st.query_params.get("project"))
    try:
        project = current()
    except IslibError as error:
        tell(error)
        switch_to(None)
        project = None
    if project is None:
        st.query_params.pop("project", None)
        return None
    st.query_params["project"] = project.id
    seen, st.session_state["seen"] = st.session_state["seen"], project.state.revision
    if seen not in (None, project.state.revision):
        tell(
            "This project was changed in another tab. The page now shows it as it is; anything you "
            "just clicked was not applied."
        )
        st.rerun()  # Forgets the click, which was made on a page that no longer holds.
    project.resume()
    return project


def attempt(action: Callable[[Project, int], None]) -> None:
    """Change the project as this tab last saw it. A refusal is shown at the top of the next run."""
    try:
        if project := current():
            try:
                action(project, st.session_state["seen"])
            finally:
                st.session_state["seen"] = project.state.revision
    except IslibError as error:
        tell(error)


def update(change: Callable[[ProjectState], ProjectState]) -> None:
    attempt(lambda project, seen: project.update(change, seen))


def tell(message: object) -> None:
    """Show a message at the top of the next page that is drawn."""
    st.session_state["message"] = str(message)
