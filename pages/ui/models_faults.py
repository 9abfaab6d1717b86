"""Saying which test rows are faulty: by dragging on a trend, or by a label column."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from islib_core.data.periods import Period
from islib_core.reporting.figures.models import fault_trends
from islib_core.workflow import steps
from islib_core.workflow.goal import Goal
from pages.ui.charts import pick_tags, trend, zoom_out
from pages.ui.forms import bound, differences
from pages.ui.text import plain
from pages.ui.workspace import Workspace, decide

_TREND = "models"


def marking_trend(work: Workspace, draw: Callable[[Period | None], go.Figure]) -> None:
    """A trend of the test period, on which the stretch last dragged over can be marked."""
    above = st.container()
    if period := trend(_TREND, draw, "Drag across to zoom in, or to mark a known fault."):
        marking = (work.recipe.faults, period)
        above.button("Mark this period as a fault", on_click=_mark, args=marking, type="primary")


def tag_trend(work: Workspace) -> None:
    test, target = work.analysis.result(steps.SPLIT).test, work.recipe.goal.target
    tags = pick_tags(f"models:{target}", test.tags, [target] if target else test.varying_tags[:3])
    marking_trend(work, partial(fault_trends, test, tags, work.analysis.result(steps.FAULTS)))


def known_faults(work: Workspace) -> None:
    st.subheader("Known faults", anchor=False)
    label, periods = st.columns(2, gap="large")
    goal, faults = work.recipe.goal, work.recipe.faults
    if work.analysis.ready(steps.DATA):
        table = work.analysis.result(steps.DATA)
        names = dict.fromkeys([*table.labels, *table.tags, goal.label])
        field = Goal.model_fields["label"]
        with label:
            bound(
                st.selectbox,
                field.title or "",
                goal.label,
                partial(_label, goal),
                key="models:label",
                options=[name for name in names if name not in (None, goal.target)],
                index=None,
                placeholder="None",
                help=field.description,
            )
    periods.caption("Marked by hand:" if faults else "To mark one by hand, drag across a trend.")
    for number, period in enumerate(faults):
        row = periods.container(horizontal=True, vertical_alignment="center")
        row.markdown(plain(period), width="content")
        parts = {"what": f"Unmark the fault {period}", "faults": [f for f in faults if f != period]}
        row.button("Remove", f"unmark:{number}", on_click=decide, kwargs=parts, type="tertiary")


def _mark(faults: tuple[Period, ...], period: Period) -> None:
    decide(f"Mark {period} as a fault", faults=(*faults, period))
    zoom_out(_TREND)


def _label(goal: Goal, label: str | None) -> None:
    revised = goal.changed(label=label)
    decide(differences(goal, revised), goal=revised)
