"""Who is at the dashboard, and so which projects they can see."""

from hashlib import sha256

import streamlit as st

from islib_core.workflow.store import Store, home

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def sign_in_required() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def store() -> Store:
    """A signed-in user's own projects, the machine owner's, or those of a server's visitors."""
    if sign_in_required():
        user = sha256(f"{st.user['iss']} {st.user['sub']}".encode()).hexdigest()
        return Store(home() / "users" / user)
    return Store(home() / ("visitors" if anonymous() else "projects"))


def anonymous() -> bool:
    """Whether other people can reach this server, with no sign-in to tell them apart."""
    names = {st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])}
    return not names <= _LOOPBACK and not sign_in_required()


def project_ids() -> list[str]:
    """The projects to list. An anonymous visitor sees only those whose link they have opened."""
    return list(st.session_state.get("visited", ())) if anonymous() else store().ids()
