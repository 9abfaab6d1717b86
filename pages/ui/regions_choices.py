"""The decisions of the Regions page: how many, which to keep, and what to call them."""

from functools import partial
from typing import Any

import streamlit as st

from islib_core.instances.decisions import RegionDecisions, choose
from islib_core.instances.regions import Regions
from islib_core.instances.settings import MOST_REGIONS, RegionSettings
from pages.ui.forms import bound, differences
from pages.ui.workspace import Workspace, decide

_EDITABLE = ("accepted", "name", "note")
_ONE_LINE = 84
_TALLEST_TABLE = 540
_column = st.column_config


def count_box(settings: RegionSettings) -> None:
    def change(count: int | None) -> None:
        new = settings.changed(count=count)
        decide(differences(settings, new), regions=new)

    field = RegionSettings.model_fields["count"]
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    row.markdown(str(field.title), help=field.description, width="content")
    bound(
        partial(row.number_input, value=None),
        str(field.title),
        settings.count,
        change,
        key="regions:count",
        label_visibility="collapsed",
        min_value=1,
        max_value=MOST_REGIONS,
        placeholder="Automatic",
    )


def region_table(work: Workspace, regions: Regions, decisions: RegionDecisions) -> None:
    rows = decisions.table.join(regions.ranking[["share", "visits", "stay", "suggestion"]])
    # Those that need a look come first, in an order that ticking does not change.
    rows = rows.sort_values("suggestion", key=lambda words: words == "accept", kind="stable")
    rows = rows.reset_index()
    key, known = work.key("regions"), choose(regions, work.recipe.region_choices)
    numbers, fingerprint = rows["region"].tolist(), regions.fingerprint

    def edited() -> None:
        choices, said = known, []
        for position, edit in st.session_state[key]["edited_rows"].items():
            values = {name: "" if value is None else value for name, value in edit.items()}
            choices = choices.with_values(fingerprint, numbers[position], **values)
            said += [_in_words(numbers[position], *each) for each in values.items()]
        decide("; ".join(said), region_choices=choices)

    columns = {
        "accepted": _column.CheckboxColumn("Keep", width=70),
        "region": _column.NumberColumn("Region", width=60),
        "name": _column.TextColumn("Name", width=100, help="Double-click to name the region."),
        "share": _column.NumberColumn("Rows", format="%.1f%%", width=65),
        "visits": _column.NumberColumn("Visits", format="localized", width=55),
        "stay": _column.TextColumn("Stay", width=70, help="How long a typical visit lasts."),
        "reason": _column.TextColumn("What it looks like", width=520),
        "note": _column.TextColumn("Your note", width=100),
    }
    row_height = 61 if rows["reason"].str.len().max() > _ONE_LINE else 35
    st.data_editor(
        rows[list(columns)].assign(share=100 * rows["share"]),
        column_config=columns,
        disabled=[name for name in columns if name not in _EDITABLE],
        hide_index=True,
        height="content" if row_height * len(rows) < _TALLEST_TABLE else _TALLEST_TABLE,
        row_height=row_height,
        key=key,
        on_change=edited,
    )
    if (decisions.table["decided by"] == "engineer").any():
        st.button(
            "Back to the suggestions",
            type="tertiary",
            on_click=decide,
            args=("Take the suggestion for every region",),
            kwargs={"region_choices": known.undecided()},
        )


def _in_words(region: int, field: str, value: Any) -> str:
    if field == "accepted":
        return f"{'Accept' if value else 'Reject'} region {region}"
    return f"{field.capitalize()} of region {region}: {value or 'none'}"
