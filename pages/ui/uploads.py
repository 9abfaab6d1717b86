"""Choosing files: by upload, or from the folder that the server was started with."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from islib_core.workflow.data_folder import data_folder, files_in
from islib_core.workflow.project import Upload


def pick_files(label: str, key: str, hint: str | None = None) -> list[Upload]:
    uploads: list[Upload] = list(st.file_uploader(label, None, True, f"upload:{key}", hint) or [])
    if folder := data_folder():
        offered = files_in(folder)
        names = st.multiselect("Or from the server's data folder", offered, key=f"folder:{key}")
        uploads += [offered[name] for name in names if name in offered]
    return uploads


def identity(uploads: Sequence[Upload]) -> tuple[object, ...]:
    """Changes whenever the choice of files does."""
    return tuple(
        (each, each.stat().st_mtime) if isinstance(each, Path) else getattr(each, "file_id", None)
        for each in uploads
    )
