"""The decisions of the Variables page: the method, the lags, the count and the ticks."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from islib_core.data.table import Input, TagTable
from islib_core.variables.choices import with_tick
from islib_core.variables.estimate import in_words, selection_seconds
from islib_core.variables.methods import METHODS
from islib_core.variables.selection import Selection
from islib_core.variables.settings import LONGEST_LAG, MOST_INPUTS, InputChoices, VariableSettings
from islib_core.workflow import steps
from pages.ui.forms import bound, differences
from pages.ui.text import plain
from pages.ui.workspace import Workspace, decide

_WORTH_ASKING = 2.0


def change(settings: VariableSettings, **values: Any) -> None:
    new = settings.changed(**values)
    decide(differences(settings, new), variables=new)


def controls(work: Workspace, table: TagTable) -> bool:
    """The settings that most searches need. False when the step is skipped."""
    settings = work.recipe.variables
    *columns, last = st.columns([3, 3, 2, 2], vertical_alignment="bottom")
    with last:
        if work.skipped("variables"):
            return False
    span = f", now {table.sampling.duration(settings.max_lag)}" * table.sampling.timed
    widgets: dict[str, tuple[Any, str, dict[str, Any]]] = {
        "method": (
            st.selectbox,
            "",
            {"options": METHODS, "format_func": lambda name: METHODS[name].title},
        ),
        "max_lag": (st.number_input, span, {"min_value": 0, "max_value": LONGEST_LAG}),
        "count": (
            st.number_input,
            "",
            {"min_value": 1, "max_value": MOST_INPUTS, "placeholder": "Automatic"},
        ),
    }
    for column, (name, (widget, more, options)) in zip(columns, widgets.items(), strict=True):
        with column:
            _control(settings, name, widget, more, options)
    return True


def _control(
    settings: VariableSettings, name: str, widget: Any, more: str, options: dict[str, Any]
) -> None:
    field = VariableSettings.model_fields[name]
    if name == "count":
        # Only a number box that starts empty can be emptied again.
        widget = partial(widget, value=None)
    bound(
        widget,
        f"{field.title}{more}",
        getattr(settings, name),
        lambda value: change(settings, **{name: value}),
        key=f"variables:{name}",
        help=plain(field.description),
        **options,
    )


def run_button(table: TagTable, settings: VariableSettings) -> str:
    """The label of the button that starts a slow search; "" for one that may start by itself."""
    seconds = selection_seconds(table, settings)
    title = METHODS[settings.method].title
    return f"Run {title} ({in_words(seconds)})" if seconds >= _WORTH_ASKING else ""


def input_ticks(work: Workspace, selection: Selection, chosen: Sequence[Input]) -> None:
    rows, key = selection.shortlist(chosen), work.key("inputs")
    choices = work.recipe.input_choices

    def tick() -> None:
        new, said = choices, []
        for position, edit in st.session_state[key]["edited_rows"].items():
            row = rows.iloc[position]
            new = with_tick(selection, new, Input(row["tag"], int(row["lag"])), edit["chosen"])
            said.append(f"{'Use' if edit['chosen'] else 'Do not use'} {row['tag']} {row['when']}")
        decide("; ".join(said), input_choices=new)

    st.data_editor(
        rows[["chosen", "tag", "when", *["role"] * bool(rows["role"].any())]],
        column_config={"chosen": "Use", "tag": "Tag", "when": "When", "role": "Why"},
        disabled=["tag", "when", "role"],
        hide_index=True,
        height=320,
        key=key,
        on_change=tick,
    )
    work.ready(steps.INPUTS)
    if choices != InputChoices():
        row = st.container(horizontal=True, vertical_alignment="center")
        row.caption(f"With your changes the models get {len(chosen)} of these.")
        row.button(
            "Back to the suggestion",
            type="tertiary",
            on_click=decide,
            args=("Use the suggested inputs",),
            kwargs={"input_choices": InputChoices()},
        )
