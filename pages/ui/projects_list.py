"""Opening, renaming, copying, downloading and deleting projects."""

from functools import partial

import streamlit as st

from islib_core.workflow.store import Listing, Store
from pages.ui import session, visitor
from pages.ui.downloads import download
from pages.ui.frame import next_page, script
from pages.ui.text import plain

_PER_PAGE = 10


def project_list() -> None:
    store = visitor.store()
    listings = store.listing(visitor.project_ids())
    if visitor.anonymous():
        st.info(
            "This server has no sign-in, so only projects that you have opened in this tab are "
            "listed. Bookmark a project's address to come back: anyone who has it can open it."
        )
    if not listings:
        st.write("There are no projects yet.")
        next_page("data", "Open data")
    pages = -(-len(listings) // _PER_PAGE)
    first = _PER_PAGE * (st.pagination(pages) - 1 if pages > 1 else 0)
    for listing in listings[first : first + _PER_PAGE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            _row(store, listing)


def project_upload() -> None:
    key = f"packed:{st.session_state.get('project')}"
    if packed := st.file_uploader("Open a downloaded project", key=key):
        session.switch_to(visitor.store().unpack(packed))
        st.switch_page(script("data"))


def _row(store: Store, listing: Listing) -> None:
    is_open = listing.id == st.session_state.get("project")
    badge = ":blue-badge[open]" if is_open else ""
    detail = plain(listing.problem or f"{listing.changed:%Y-%m-%d %H:%M}")
    st.markdown(f"**{plain(listing.name)}** {badge}  \n:small[{detail}]", width="stretch")
    if not listing.problem:
        _actions(store, listing)
    with st.popover("Delete", key=f"ask:{listing.id}"):
        st.write("Its data and decisions are removed for good.")
        if st.button("Delete this project", f"delete:{listing.id}", type="primary"):
            session.OPEN_PROJECTS.close(store.folder(listing.id))
            store.delete(listing.id)
            if is_open:
                session.switch_to(None)
            st.rerun()


def _actions(store: Store, listing: Listing) -> None:
    if st.button("Open", f"open:{listing.id}"):
        session.switch_to(listing.id)
        st.switch_page(script("data"))
    with st.popover("Rename", key=f"rename:{listing.id}"):
        name = st.text_input("Name", listing.name, 200, f"name:{listing.id}:{listing.name}").strip()
    if name and name != listing.name:
        project = session.OPEN_PROJECTS.get(store.folder(listing.id))
        project.update(lambda state: state.renamed(name), None)
        st.rerun()
    if st.button("Duplicate", f"copy:{listing.id}"):
        session.switch_to(store.duplicate(listing.id))
        st.rerun()
    pack = partial(store.pack, listing.id)
    download("Download", f"{listing.name}.islib-project", pack, key=f"pack:{listing.id}")
