"""Page tests: `visit("regions", project)` gives an AppTest once its jobs have ended."""

import pytest
from streamlit.testing.v1 import AppTest

from islib_core.progress import SILENT
from islib_core.workflow.examples import PLANT
from islib_core.workflow.store import Store
from pages.ui import frame, session


@pytest.fixture
def store(islib_home):
    return Store(islib_home / "projects")


@pytest.fixture
def open_example(store):
    """Opens an example as the project that the dashboard itself would hold in memory."""
    opened = []

    def open_it(example=PLANT):
        project = example.open(store, SILENT)
        opened.append(project.folder)
        return session.OPEN_PROJECTS.get(project.folder, project)

    yield open_it
    for folder in opened:
        session.OPEN_PROJECTS.close(folder)


@pytest.fixture
def project(open_example):
    return open_example()


@pytest.fixture
def settle():
    """Runs the page again until no job is left, and fails on any exception."""

    def settle_it(page):
        for _ in range(20):
            page.run()
            assert not page.exception, page.exception[0].stack_trace
            if not page.get("progress"):
                return page
            for job in _jobs(page):
                job.wait(120)
        raise AssertionError("the page keeps starting jobs")

    return settle_it


@pytest.fixture
def visit(settle):
    def visit_it(name, project=None):
        page = AppTest.from_string("import app; app.main()", default_timeout=60)
        if project:
            page.query_params["project"] = project.id
        settle(page)
        return page if name == "data" else settle(page.switch_page(str(frame.script(name))))

    return visit_it


def _jobs(page):
    state = page.session_state.to_dict()
    jobs = [job for key, job in state.items() if key.startswith("job:")]
    if state.get("project"):
        folder = session.visitor.store().folder(state["project"])
        jobs.append(session.OPEN_PROJECTS.get(folder).job)
    return filter(None, jobs)
