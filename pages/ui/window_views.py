"""The evidence on the Window page: what the kept rows cover, and where the others went."""

from math import ceil

import pandas as pd
import streamlit as st

from islib_core.data.table import TagTable
from islib_core.instances.coverage import distributions
from islib_core.instances.selection import RowSelection
from islib_core.numerics.arrays import Mask
from islib_core.reporting.figures import coverage as figures
from islib_core.reporting.figures.style import GOOD
from islib_core.reporting.figures.trends import Shade, tag_trends
from islib_core.reporting.figures.window import validation_curves
from islib_core.workflow import steps
from islib_core.workflow.coverage_steps import COVERAGE
from islib_core.workflow.reduction import REDUCTION
from pages.ui.charts import chart, pick_tags, trend
from pages.ui.text import plain
from pages.ui.workspace import Workspace

_TAGS_AT_ONCE = 6


def evidence(work: Workspace, table: TagTable, selection: RowSelection) -> None:
    kept = selection.rows(work.recipe.window_choice)
    views = {
        "Drops": lambda: _drops(work, selection),
        "Validation": lambda: _validation(selection),
        "Distributions": lambda: _distributions(work, table, kept),
        "Regions kept": lambda: _regions(work),
        "Kept periods": lambda: _periods(table, kept, selection.target),
        "Where each row went": lambda: _account(work, selection),
    }
    tabs = st.tabs(list(views), key="window:evidence", on_change="rerun")
    for tab, draw in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _drops(work: Workspace, selection: RowSelection) -> None:
    if not selection.drops:
        st.markdown("The curve has no steep drop: no one period teaches the model something new.")
    decisions = work.result(steps.DECISIONS)
    for drop in selection.drops:
        region = decisions.title(drop.region) if decisions and drop.region else ""
        st.markdown(f"**{drop.letter}** {plain(drop.describe(region))}")


def _validation(selection: RowSelection) -> None:
    advice = selection.recommended
    if not advice.losses:
        st.markdown("There are too few rows to validate a smaller selection.")
        return
    left, right = st.columns([3, 2])
    with left:
        chart(validation_curves(selection))
    right.caption(
        "Quick models are trained on part of the rows and tested on five blocks that are held out "
        "in turn. This is how much larger their error is than with all rows."
    )
    losses = {"Recommended": advice.losses, "Published cut": advice.published_losses}
    formats = "{:+z.1%}"
    right.dataframe(pd.DataFrame(losses).rename_axis("Quick model").style.format(formats))


def _distributions(work: Workspace, table: TagTable, kept: Mask) -> None:
    if not (found := work.result(COVERAGE)):
        return
    st.markdown(plain(found.summary))
    pages = ceil(len(found.tags) / _TAGS_AT_ONCE)
    page = st.pagination(pages, key=f"window:tags:{pages}") if pages > 1 else 1
    tags = found.tags.index[(page - 1) * _TAGS_AT_ONCE : page * _TAGS_AT_ONCE]
    chart(figures.distributions(table, found, distributions(table, kept, tags)))
    st.caption("Worst first. A distance of 0 is the same distribution, and 1 is nothing in common.")


def _regions(work: Workspace) -> None:
    if not (found := work.result(COVERAGE)):
        return
    if found.regions.empty:
        st.markdown("The Regions step is skipped.")
    else:
        chart(figures.region_coverage(found))


def _periods(table: TagTable, kept: Mask, target: str | None) -> None:
    tags = pick_tags("window", table.tags, [target or table.varying_tags[0]])
    shades = [Shade(kept, "Kept", GOOD)]
    trend("window", lambda zoom: tag_trends(table, tags, shades=shades, zoom=zoom))


def _account(work: Workspace, selection: RowSelection) -> None:
    if not (reduction := work.result(REDUCTION)):
        return
    st.markdown(plain(f"{reduction.summary} {selection.rescue(work.recipe.window_choice)}"))
    account = reduction.account.rename_axis("Where they went").to_frame("Rows")
    share = st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100)
    st.dataframe(
        account.assign(Share=100 * account["Rows"] / len(reduction.fate)),
        column_config={"Share": share, "Rows": st.column_config.NumberColumn(format="localized")},
    )
