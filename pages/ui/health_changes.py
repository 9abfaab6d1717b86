"""The Health page's record of what cleaning changes, and the ways to take each change back."""

from typing import Any

import streamlit as st
from streamlit import column_config as column

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.cleaning.review import actions, dropped_rows, stretches
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.table import TagTable
from pages.ui.text import plain
from pages.ui.workspace import Workspace, decide

_ACTIONS = {
    "applied": column.CheckboxColumn(
        "Apply", help="Untick to leave these cells as they were read."
    ),
    "tag": column.TextColumn("Tag", disabled=True),
    "reason": column.TextColumn("Reason", disabled=True),
    "cells": column.NumberColumn("Cells", disabled=True, format="localized"),
    "why": column.TextColumn("Why", disabled=True),
}
_MOST_STRETCHES = 2_000


def change(settings: CleanSettings, what: str, note: str = "", **values: Any) -> None:
    """Save a decision about cleaning, and draw the page again."""
    decide(what, note, clean=settings.changed(**values))
    st.rerun()


def show(work: Workspace, table: TagTable, cleaned: Cleaned) -> None:
    settings = work.recipe.clean
    listed, dropped = actions(cleaned, settings), dropped_rows(cleaned)
    if listed.empty and dropped.empty:
        st.info("No cell, tag or row is removed.")
    if not listed.empty:
        height = 36 + 30 * min(len(listed), 9)
        edited = st.data_editor(
            listed,
            column_config=_ACTIONS,
            hide_index=True,
            placeholder="",
            height=height,
            row_height=30,
            key=work.key("health:actions"),
        )
        for action in edited[edited["applied"] != listed["applied"]].itertuples():
            what = f"{'Apply' if action.applied else 'Undo'} '{action.reason}' for '{action.tag}'"
            change(settings, what, undone=settings.toggled(action.tag, action.reason))
        _cells(table, cleaned)
    if not dropped.empty:
        st.markdown("**Dropped rows**")
        st.dataframe(dropped.rename(columns=str.capitalize), hide_index=True, row_height=30)


def exclusions(settings: CleanSettings) -> None:
    """The engineer's own exclusions, each with the button that takes it back."""
    kinds = {
        "excluded_periods": "Excluded: {}",
        "conditions": "Excluded where {}",
        "missing_codes": "Treated as missing: {:g}",
    }
    with st.container(gap=None):
        for field, wording in kinds.items():
            entries = getattr(settings, field)
            for position, entry in enumerate(entries):
                others = entries[:position] + entries[position + 1 :]
                note = getattr(entry, "note", "")
                _undoable(settings, wording.format(entry), note, position, **{field: others})
        if settings.outliers:
            _undoable(settings, f"Outliers removed: {settings.outliers}", "", 0, outliers=None)


def _undoable(settings: CleanSettings, what: str, note: str, position: int, **undo: Any) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown(plain(what) + (f" :gray[· {plain(note)}]" if note else ""), width="content")
    key = f"health:take-back:{position}:{what}"
    if row.button("Take back", key, type="tertiary", icon=":material/undo:"):
        change(settings, f"Take back: {what}", **undo)


def _cells(table: TagTable, cleaned: Cleaned) -> None:
    changed = [tag for tag, flags in cleaned.changes.items() if flags]
    tag = st.selectbox(
        "Changed cells",
        changed,
        None,
        placeholder="List the changed cells of a tag…",
        label_visibility="collapsed",
        disabled=not changed,
    )
    if tag is not None:
        found = stretches(cleaned, table, tag)
        shown = found.head(_MOST_STRETCHES).rename(columns=str.capitalize)
        st.dataframe(shown, hide_index=True, row_height=30)
        if len(shown) < len(found):
            st.caption(f"The first {len(shown):,} of {len(found):,} stretches.")
