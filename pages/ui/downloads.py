"""Download buttons. Their content is made on the click, outside the page's run."""

import re
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any

import streamlit as st

if TYPE_CHECKING:
    import pandas as pd


def download(label: str, name: str, write: Callable[[Any], object], **options: Any) -> None:
    """`write` gets a stream. It can use neither Streamlit nor session state."""

    def content() -> BytesIO:
        stream = BytesIO()
        write(stream)
        stream.seek(0)
        return stream

    name = re.sub(r"[^\w .()+-]", "_", name)
    st.download_button(
        label, content, name, on_click="ignore", icon=":material/download:", **options
    )


def download_table(
    label: str, name: str, frame: "Callable[[], pd.DataFrame]", **options: Any
) -> None:
    """A table in the format that `name` ends in."""
    from islib_core.reporting.exports import format_of, write_table

    download(label, name, lambda stream: write_table(frame(), stream, format_of(name)), **options)
