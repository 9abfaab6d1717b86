"""The Variables page for a monitor of all tags: drop redundant tags, or explore a tag's drivers."""

from collections.abc import Sequence

import streamlit as st

from islib_core.data.table import TagTable
from islib_core.reporting.figures.variables import lag_heatmap
from islib_core.variables.settings import LONGEST_LAG, InputChoices, VariableSettings
from islib_core.workflow import steps
from islib_core.workflow.variable_steps import EXPLORATION, REDUNDANCY
from pages.ui.charts import chart
from pages.ui.forms import bound, differences
from pages.ui.text import finding, notes
from pages.ui.variables_views import graph
from pages.ui.workspace import Workspace, decide


def without_target(work: Workspace, table: TagTable) -> None:
    st.markdown(
        "This step picks the inputs that predict a target. Your goal is to monitor all tags, so "
        "none has to be picked. You can still leave out redundant tags, or see what drives a tag."
    )
    st.subheader("Redundant tags", anchor=False)
    _redundant(work, table)
    st.subheader("What drives a tag?", anchor=False)
    _explore(work, table)


def _drop(choices: InputChoices, tags: Sequence[str]) -> None:
    new = choices.changed(dropped_tags=tuple(dict.fromkeys(tags)))
    decide(differences(choices, new), input_choices=new)


def _redundant(work: Workspace, table: TagTable) -> None:
    choices = work.recipe.input_choices
    if redundancy := work.result(REDUNDANCY):
        finding(redundancy.summary)
        if redundancy.groups:
            groups = [
                {"Keep": kept, "Repeated by": ", ".join(twins)}
                for kept, *twins in redundancy.groups
            ]
            st.dataframe(groups, hide_index=True)
            st.caption("Keeping a repeat lets the monitor notice when the two sensors disagree.")
            st.button(
                "Leave out the repeats",
                disabled=set(redundancy.spare) <= set(choices.dropped_tags),
                on_click=_drop,
                args=(choices, [*choices.dropped_tags, *redundancy.spare]),
            )
    bound(
        st.multiselect,
        "Tags left out of the monitor",
        list(choices.dropped_tags),
        lambda tags: _drop(choices, tags),
        key="variables:dropped",
        options=list(dict.fromkeys([*table.tags, *choices.dropped_tags])),
    )
    work.ready(steps.INPUTS)


def _explore(work: Workspace, table: TagTable) -> None:
    left, right = st.columns([3, 1])
    tag = left.selectbox("Tag", table.varying_tags, index=None, placeholder="Choose a tag")
    field = VariableSettings.model_fields["max_lag"]
    max_lag = right.number_input(field.title or "", 0, LONGEST_LAG, field.default)
    if tag is not None and (selection := work.result(EXPLORATION.given(tag, max_lag))):
        finding(selection.summary)
        notes(selection.notes)
        graph(selection)
        chart(lag_heatmap(selection), "lag_heatmap")
