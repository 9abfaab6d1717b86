"""The parts of the Entries page: the list to decide on, the relations, and the choice of method."""

from typing import Any

import streamlit as st

from islib_core.data.entries.check import EntryReport
from islib_core.data.entries.review import review_list
from islib_core.data.entries.settings import Decision, EntryChoices
from islib_core.data.table import TagTable
from pages.ui.forms import bound
from pages.ui.workspace import Workspace, decide

_METHODS = {"relations": "Relations between columns", "fisher": "Fisher score, as published"}
_VERBS: dict[Decision, str] = {"confirmed": "Confirm", "dismissed": "Dismiss", "open": "Reopen"}
_COLUMNS: dict[str, Any] = {
    "_index": st.column_config.NumberColumn("Row", help="The row's number in the file."),
    "time": st.column_config.DatetimeColumn("Time", format="YYYY-MM-DD HH:mm"),
    "suspect_tag": "Suspect column",
    "entered": st.column_config.NumberColumn("Entered", format="%.12g"),
    "expected": st.column_config.NumberColumn("Expected", format="%.12g"),
    "slip": "Likely slip",
    "score": st.column_config.NumberColumn("Score", format="compact"),
    "decision": "Decision",
}


def review(work: Workspace, table: TagTable, report: EntryReport) -> None:
    """The flagged entries. The ticked ones are shown whole, and can be confirmed or dismissed."""
    choices = work.recipe.entry_choices
    listed = review_list(report, choices)
    if listed.empty:
        return
    actions = st.container(horizontal=True, vertical_alignment="center")
    ticked = st.dataframe(
        listed,
        column_config=_COLUMNS,
        key=work.key("entries"),
        on_select="rerun",
        height=min(38 + 35 * len(listed), 318),
        placeholder="",
    ).selection.rows
    rows = listed.index[ticked].tolist()
    if rows:
        whole = review_list(report, choices, table).iloc[ticked, listed.shape[1] :]
        st.dataframe(whole, column_config={"_index": "Row"})
    for decision, verb in _VERBS.items():
        arguments = (choices, rows, decision)
        hint = None if rows else "Tick entries in the list first."
        actions.button(verb, help=hint, on_click=_decide, args=arguments, disabled=not rows)
    undecided = listed.index[listed["decision"] == "open"].tolist()
    actions.button(
        f"Confirm all {len(undecided):,} open" if undecided else "Confirm all",
        "confirm_all",
        on_click=_decide,
        args=(choices, undecided, "confirmed"),
        disabled=not undecided,
        type="primary",
    )

    def leave_out(on: bool) -> None:
        what = f"{'Leave out' if on else 'Keep'} the confirmed entries"
        decide(what, entry_choices=choices.changed(leave_out=on))

    label = "Leave confirmed entries out of the models"
    bound(actions.toggle, label, choices.leave_out, leave_out, key="entries:leave_out")


def relations(report: EntryReport) -> None:
    if report.relations is None:
        return
    scatter = "How far a right entry usually lies from its expected value, in the column's unit."
    st.expander("How the columns relate").dataframe(
        report.relations,
        column_config={
            "_index": "Column",
            "follows_from": "Follows from",
            "scatter": st.column_config.NumberColumn("Usual scatter", help=scatter, format="%.2g"),
        },
    )


def method_and_label(work: Workspace, table: TagTable) -> None:
    settings = work.recipe.entries
    left, right = st.columns(2)
    bound(
        left.selectbox,
        "Method",
        settings.method,
        lambda new: decide(f"Check entries by {new}", entries=settings.changed(method=new)),
        key="entries:method",
        options=list(_METHODS),
        format_func=_METHODS.get,
    )
    bound(
        right.selectbox,
        "Column of known wrong entries",
        settings.label,
        lambda new: decide(f"Known wrong entries: {new}", entries=settings.changed(label=new)),
        key="entries:label",
        options=list(dict.fromkeys([None, *table.labels, *table.tags, settings.label])),
        format_func=lambda name: name or "None",
        placeholder="None",
        help="If there is one, precision and recall are measured against it.",
    )


def _decide(choices: EntryChoices, rows: list[int], decision: Decision) -> None:
    which = f"the entry in row {rows[0]}" if len(rows) == 1 else f"{len(rows):,} entries"
    decide(f"{_VERBS[decision]} {which}", entry_choices=choices.deciding(rows, decision))
