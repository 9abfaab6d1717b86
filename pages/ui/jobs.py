"""Watching a background job from a page."""

from collections.abc import Callable, Hashable
from itertools import chain, repeat
from typing import Any, TypeVar

import streamlit as st

from islib_core.progress import Progress
from islib_core.workflow.jobs import Job
from pages.ui.text import plain, problem

T = TypeVar("T")
_QUICK_SECONDS = 0.6
_POLL_SECONDS = 0.4


def watch(job: Job[Any], key: str) -> None:
    """Show progress and a Cancel button, and draw the page again when the job ends."""
    waits = chain([0.0], repeat(_POLL_SECONDS))

    @st.fragment(run_every=_POLL_SECONDS)
    def panel() -> None:
        # Waiting here, not between polls, leaves the job the processor and sees its end at once.
        if job.wait(next(waits)):
            st.rerun()
        row = st.container(horizontal=True, vertical_alignment="bottom")
        row.progress(job.fraction, plain(job.message))
        row.button("Cancel", key=f"cancel:{key}", on_click=job.cancel)

    panel()


def settle(job: Job[Any]) -> None:
    """Spare a quick job the progress bar."""
    if job.wait(_QUICK_SECONDS):
        st.rerun()


def tab_result(name: str, key: Hashable, title: str, work: Callable[[Progress], T]) -> T | None:
    """The result of work that belongs to this tab, not to a project; None until there is one.

    The work starts again whenever `key` changes. It runs in a thread, so it cannot call Streamlit.
    """
    slot = f"job:{name}"
    job: Job[T] | None = st.session_state.get(slot)
    if job is None or job.key != key:
        if job:
            job.cancel()
        job = st.session_state[slot] = Job(key, title, work)
        job.wait(_QUICK_SECONDS)
    if job.running:
        watch(job, name)
        return None
    if job.error:
        problem(job.error)
    elif job.cancelled:
        st.button("Start again", key=f"again:{name}", on_click=st.session_state.pop, args=(slot,))
    return job.result
