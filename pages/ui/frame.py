"""What surrounds every page: sign-in, the sidebar with each step's state, and errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from islib_core.errors import IslibError
from islib_core.workflow.project import Project
from islib_core.workflow.project_state import ProjectState
from pages.ui import session, visitor
from pages.ui.text import plain, problem
from pages.ui.warm_up import warming_up

# A tab icon given by name would be fetched from another site.
_TAB_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M1 11l4-6 3 7 3-9 4 5" '
    'fill="none" stroke="#0072B2" stroke-width="2"/></svg>'
)
# The theme has no setting for these margins, which would take a sixth of a laptop's screen.
_MARGINS = """<style>
[data-testid=stHeader] { height: 2.5rem; min-height: 0; }
[data-testid=stMainBlockContainer] { padding: 2.5rem min(2.2rem, 4vw) 3rem; }
[data-testid=stMainBlockContainer] h1 { padding-block: 0 0.5rem; }
</style>"""
_STATES = {
    "to do": ("radio_button_unchecked", ""),
    "done": ("check_circle", ":green-badge[done]"),
    "stale": ("history", ":orange-badge[stale]"),
    "skipped": ("skip_next", ":gray-badge[skipped]"),
}


@dataclass(frozen=True)
class Page:
    """A script in `pages/`. It shows the state of its `step` in the sidebar, or else its `icon`."""

    name: str
    title: str
    step: str = ""
    icon: str = ""


def script(name: str) -> Path:
    return Path(__file__).parents[1] / f"{name}.py"


@warming_up()
def show(sections: Mapping[str, Sequence[Page]]) -> None:
    st.set_page_config(page_icon=_TAB_ICON, layout="wide", initial_sidebar_state=240)
    st.html(_MARGINS)
    pages = [page for section in sections.values() for page in section]
    chosen = st.navigation(
        [st.Page(script(page.name), title=page.title) for page in pages], position="hidden"
    )
    if visitor.sign_in_required() and not st.user.is_logged_in:
        st.title("ISLib")
        st.button("Sign in", on_click=st.login, type="primary")
        return
    project = session.restore()
    st.session_state["page"] = chosen.title
    with st.sidebar.container(gap="xsmall"):
        _sidebar(sections, project)
    # Always drawn, so that a message does not move the elements below it, which would reset them.
    top = st.empty()
    if message := st.session_state.pop("message", None):
        top.warning(plain(message), icon=":material/warning:")
    try:
        chosen.run()
    except IslibError as error:
        problem(error)


def next_page(name: str, label: str) -> None:
    st.page_link(script(name), label=label, icon=":material/arrow_forward:", icon_position="right")


def back_to(name: str) -> None:
    """A link to the page on which a failure can be put right, unless that page is open."""
    if (title := name.capitalize()) != st.session_state["page"]:
        label = f"Put this right on the {title} page"
        st.page_link(script(name), label=label, icon=":material/arrow_back:")


def run_everything_button(project: Project, key: str) -> None:
    from islib_core.workflow.steps import COMPARISON

    hint = "Runs what has not run, with your decisions so far and the suggestions for the rest."
    if st.button("Run all steps", key, hint, type="primary", icon=":material/play_arrow:"):
        if project.job and project.busy and not project.job.wait(1):
            session.tell("Another step is still running. Wait for it, or cancel it.")
        project.start(COMPARISON)
        st.switch_page(script("models"))


def _sidebar(sections: Mapping[str, Sequence[Page]], project: Project | None) -> None:
    st.markdown(f"**ISLib** · {plain(project.state.name)}" if project else "**ISLib**")
    states = _step_states(project) if project else {}
    for heading, pages in sections.items():
        st.caption(heading)
        with st.container(gap="xxsmall"):
            for page in pages:
                icon, badge = _STATES[states.get(page.step, "to do")]
                label = f"{page.title} {badge}"
                st.page_link(script(page.name), label=label, icon=f":material/{page.icon or icon}:")
    if project:
        st.space("xsmall")
        run_everything_button(project, "run_all")
        _undo_and_redo(project.state)
    if visitor.sign_in_required():
        name = st.user.get("name") or st.user.get("email") or ""
        st.button(f"Sign out {plain(name)}", on_click=st.logout, type="tertiary")


def _step_states(project: Project) -> dict[str, str]:
    from islib_core.workflow.steps import MAIN_STEPS

    return {step.name: project.analysis.status(step) for step in MAIN_STEPS}


def _undo_and_redo(state: ProjectState) -> None:
    row = st.container(horizontal=True)
    for label, stack, move in (
        ("Undo", state.undo, ProjectState.undone),
        ("Redo", state.redo, ProjectState.redone),
    ):
        row.button(
            label,
            help=plain(stack[-1].what) if stack else None,
            icon=f":material/{label.lower()}:",
            disabled=not stack,
            on_click=session.update,
            args=(move,),
            type="tertiary",
        )
