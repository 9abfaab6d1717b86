"""Choosing files: by upload, or from the folder that the server was started with."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import streamlit as st

from islib_core.data.reading.settings import ReadOptions
from islib_core.progress import Progress
from islib_core.workflow.data_folder import data_folder, files_in
from islib_core.workflow.project import Upload, store_files

if TYPE_CHECKING:
    from islib_core.data.table import TagTable


def pick_files(label: str, key: str) -> list[Upload]:
    uploads: list[Upload] = list(st.file_uploader(label, None, True, f"upload:{key}") or [])
    if folder := data_folder():
        offered = files_in(folder)
        names = st.multiselect("Or from the server's data folder", offered, key=f"folder:{key}")
        uploads += [offered[name] for name in names if name in offered]
    return uploads


def read_uploads(uploads: Sequence[Upload], options: ReadOptions, progress: Progress) -> "TagTable":
    """Read files that belong to no project, and keep no copy of them."""
    from islib_core.data.reading.reader import read

    with TemporaryDirectory() as folder:
        paths = [Path(folder, path) for path in store_files(uploads, Path(folder))]
        return read(paths, progress=progress, **options.model_dump(exclude_defaults=True))


def identity(uploads: Sequence[Upload]) -> tuple[object, ...]:
    """Changes whenever the choice of files does."""
    return tuple(
        (each, each.stat().st_mtime) if isinstance(each, Path) else getattr(each, "file_id", None)
        for each in uploads
    )
