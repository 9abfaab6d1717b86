"""Who is at the dashboard, and so which projects they can see."""

import json
import os
from hashlib import sha256

import streamlit as st
from streamlit import net_util

from islib_core.cli.serving import LOOPBACK, SIGN_IN_VARIABLE
from islib_core.workflow.store import Store, home

# When a page of another site tries to connect, Streamlit asks an outside service for this machine's
# address, and lets the page in if it came from there. It has no setting against either.
vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def sign_in_required() -> bool:
    """A server that was started with sign-in locks, rather than opens, if it loses its secrets."""
    set_up = st.secrets.load_if_toml_exists() and "auth" in st.secrets
    if SIGN_IN_VARIABLE in os.environ and not set_up:
        st.title("ISLib")
        st.error("This server's sign-in file is damaged or gone. Tell whoever runs the server.")
        st.stop()
    return set_up


def store() -> Store:
    """A signed-in user's own projects, the machine owner's, or those of a server's visitors."""
    if sign_in_required():
        # Only these two claims are sure to be unique and lasting. An e-mail address is neither.
        user = sha256(json.dumps([st.user["iss"], st.user["sub"]]).encode()).hexdigest()
        return Store(home() / "users" / user[:32])
    return Store(home() / ("visitors" if anonymous() else "projects"))


def anonymous() -> bool:
    """Whether other people can reach this server, with no sign-in to tell them apart."""
    names = {st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])}
    return not names <= set(LOOPBACK) and not sign_in_required()


def project_ids() -> list[str]:
    """The projects to list. An anonymous visitor sees only those whose link they have opened."""
    return list(st.session_state.get("visited", ())) if anonymous() else store().ids()
