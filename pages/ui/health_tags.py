"""The Health page's views of all tags: their table, their availability and their correlation."""

from math import ceil

import streamlit as st
from streamlit import column_config as column

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.health.report import Health
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.reporting.figures.health import (
    MOST_MAPPED_TAGS,
    availability_map,
    cleaning_trends,
    correlation_map,
)
from islib_core.reporting.figures.trends import tag_trends
from pages.ui.charts import chart, trend
from pages.ui.health_changes import change
from pages.ui.text import notes, plain
from pages.ui.workspace import Workspace

_SHARE = "percent"
_COLUMNS = {
    "tag": column.TextColumn("Tag", pinned=True),
    "condition": column.TextColumn("Condition"),
    "trend": column.LineChartColumn("Trend", width=110, help="Of the good readings."),
    "unit": column.TextColumn("Unit"),
    "minimum": column.NumberColumn("Lowest", format="%.5g"),
    "maximum": column.NumberColumn("Highest", format="%.5g"),
    "missing": column.NumberColumn("Missing", format=_SHARE),
    "bad_states": column.NumberColumn(
        "Bad states", help="Text in place of a number, in the whole file."
    ),
    "bad_state": column.TextColumn("Commonest state"),
    "codes": column.NumberColumn("Codes", help="Missing-value codes and impossible values."),
    "frozen": column.NumberColumn("Frozen", format=_SHARE),
    "resting": column.NumberColumn(
        "At rest", format=_SHARE, help="Long holds at zero or at a limit. They are kept."
    ),
    "spikes": column.NumberColumn("Spikes"),
    "same_as": column.TextColumn("Duplicate of"),
}
_MOST_GROUPS = 8


def tag_table(health: Health, table: TagTable, cleaned: Cleaned | None) -> None:
    tags = health.tags.loc[health.trouble.index]
    tags = tags.sort_values("condition", key=lambda words: words == "good", kind="stable")
    blank = [name for name in ("unit", "bad_state", "same_as") if not tags[name].any()]
    picked = st.dataframe(
        tags.drop(columns=blank).reset_index(),
        hide_index=True,
        placeholder="",
        column_config=_COLUMNS,
        height=36 + 30 * min(len(tags), 8),
        row_height=30,
        key=f"health:tags:{hash(tuple(tags.index))}",
        on_select="rerun",
        selection_mode="single-cell",
    ).selection.cells
    tag = tags.index[picked[0][0] if picked else 0]
    trend(
        "health:tag",
        lambda zoom: (
            cleaning_trends(table, cleaned, [tag], zoom=zoom)
            if cleaned
            else tag_trends(table, [tag], zoom=zoom)
        ).update_layout(height=230),
        "Training rows only, worst tag first. Click a tag to see it here; drag across to zoom in.",
    )


def availability(health: Health) -> None:
    tags, first = health.trouble.index.tolist(), 0
    if len(tags) > MOST_MAPPED_TAGS:
        page = st.pagination(ceil(len(tags) / MOST_MAPPED_TAGS), key="health:availability")
        first = (page - 1) * MOST_MAPPED_TAGS
    chart(availability_map(health, tags[first : first + MOST_MAPPED_TAGS]))
    st.caption("Worst tag first. A span is coloured once trouble fills a tenth of it.")


def correlation(health: Health, work: Workspace) -> None:
    if len(health.related) < 2:
        st.info("Fewer than two tags move, so there is nothing to correlate.")
        return
    left, right = st.columns([5, 2])
    with left:
        chart(correlation_map(health.related))
        if len(health.related) < len(health.correlation):
            st.caption(f"The {len(health.related)} tags with the strongest partners.")
        notes([*health.notes, "Shutdowns make most tags correlate. Exclude them to see the rest."])
    with right:
        _duplicates(health, work)


def _duplicates(health: Health, work: Workspace) -> None:
    st.markdown("**Duplicate sensors**")
    if not health.duplicates:
        st.caption("No two tags say the same thing.")
        return
    lines = [f"- {plain(listed(group))}" for group in health.duplicates[:_MOST_GROUPS]]
    if more := health.duplicates[_MOST_GROUPS:]:
        lines.append(f"- {len(more)} more groups, named in the tag table")
    st.markdown("\n".join(lines))
    settings = work.recipe.clean
    spares = health.spares(work.recipe.goal.target, settings.excluded_tags)
    st.caption(
        "A monitor uses a duplicate to catch a drifting sensor; a soft sensor needs only one."
    )
    if st.button("Keep one of each", disabled=not spares, help=plain(listed(spares)) or None):
        what = f"Leave out duplicate sensors {listed(spares)}"
        change(settings, what, excluded_tags=(*settings.excluded_tags, *spares))
