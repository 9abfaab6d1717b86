"""Showing sentences. Streamlit reads Markdown, so users' text goes through `plain`."""

import re
from collections.abc import Iterable

import streamlit as st

_WORD_JOINER = "\u2060"
# Links, e-mail addresses, emoji and icons are recognised after escapes are read, so their patterns
# are broken up by a character that has no width.
_RECOGNISED = re.compile(r"(:(?=[^\s\d])|:(?=\w+:)|@|(?i:www)(?=\.)|[-<>~](?=[-=>]))")


def plain(value: object) -> str:
    """Text that Markdown shows as it is, in a label, caption, message or help."""
    line = _RECOGNISED.sub(rf"\1{_WORD_JOINER}", " ".join(str(value).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", line)


def finding(sentence: str) -> None:
    """What a page found. It comes first."""
    st.markdown(f"**{plain(sentence)}**")


def notes(sentences: Iterable[str], most: int = 3) -> None:
    """A result's notes. Past the first few they are folded away."""
    lines = [f":material/info: {plain(sentence)}" for sentence in sentences]
    shown, folded = (lines, []) if len(lines) <= most + 1 else (lines[:most], lines[most:])
    if shown:
        st.caption("  \n".join(shown))
    if folded:
        st.expander(f"{len(folded)} more notes", type="compact").caption("  \n".join(folded))


def problem(error: object) -> None:
    st.error(plain(error), icon=":material/error:")
