"""Figures of tag health and of what cleaning does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.cleaning.cleaner import Cleaned
from islib_core.data.health.availability import State
from islib_core.data.health.flags import Flag, blanked, skipping
from islib_core.data.health.outliers import Outliers
from islib_core.data.health.reasons import Reason
from islib_core.data.health.report import Health
from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.reporting.figures.style import (
    ALARM,
    GOOD,
    MAIN,
    MUTED,
    SECOND,
    colour,
    faded,
    figure,
    text,
)
from islib_core.reporting.figures.trends import Line, Panel, Shade, axis_values, trends

MOST_MAPPED_TAGS = 40
_NOT_A_READING = colour(9)
_STATES = {
    State.GOOD: ("Good", faded(MAIN, 0.22)),
    State.RESTING: ("At zero or a limit", faded(MAIN, 0.75)),
    State.FROZEN: ("Frozen", SECOND),
    State.NOT_A_READING: ("Code or impossible", _NOT_A_READING),
    State.MISSING: ("Missing", ALARM),
    State.EXCLUDED: ("Excluded", MUTED),
    State.NO_ROWS: ("No rows", faded(MUTED, 0.0)),
}
_NOT_READINGS = (Reason.CODE, Reason.IMPOSSIBLE)


def availability_map(health: Health, tags: Sequence[str] = ()) -> go.Figure:
    """A strip of states over time for each of `tags`; by default, for the worst tags."""
    states = health.availability[list(tags or health.trouble.index[:MOST_MAPPED_TAGS])]
    names = np.array([name for name, _ in _STATES.values()])
    strips = {
        "type": "heatmap",
        "x": axis_values(states.index),
        "y": [text(tag) for tag in states.columns],
        "z": states.to_numpy().T,
        "text": names[states.to_numpy().T],
        "hovertemplate": "%{y}<br>%{x}<br>%{text}<extra></extra>",
        "colorscale": [
            ((state + edge) / len(State), shade)
            for state, (_, shade) in _STATES.items()
            for edge in (0, 1)
        ],
        **{"zmin": -0.5, "zmax": len(State) - 0.5, "showscale": False, "ygap": 2},
    }
    keys = [
        {
            **{"type": "scatter", "x": [None], "y": [None], "mode": "markers", "name": name},
            "marker": {"symbol": "square", "size": 12, "color": shade, "line": {"width": 1}},
        }
        for name, shade in (_STATES[State(state)] for state in np.unique(states))
    ]
    return figure(
        strips,
        *keys,
        x="" if states.index.dtype.kind == "M" else "Row",
        height=110 + 17 * max(states.shape[1], 4),
        xaxis={"showgrid": False},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1, "showgrid": False},
        legend={"itemclick": False, "itemdoubleclick": False},
        showlegend=True,
    )


def correlation_map(correlation: pd.DataFrame) -> go.Figure:
    names = [text(tag) for tag in correlation.columns]
    axis = {"type": "category", "dtick": 1, "showgrid": False}
    cells = {
        "type": "heatmap",
        **{"x": names, "y": names, "z": correlation.to_numpy(), "zmin": -1, "zmax": 1},
        "colorscale": [(0, ALARM), (0.5, faded(MUTED, 0.1)), (1, MAIN)],
        "colorbar": {"title": {"text": "Correlation"}, "thickness": 12},
        "hovertemplate": "%{x}<br>%{y}<br>%{z:.3f}<extra></extra>",
    }
    height = max(200 + 15 * len(names), 460)
    return figure(cells, height=height, xaxis=axis, yaxis={**axis, "autorange": "reversed"})


def cleaning_trends(
    table: TagTable,
    cleaned: Cleaned,
    tags: Sequence[str],
    outliers: Outliers | None = None,
    zoom: Period | None = None,
) -> go.Figure:
    """Tags of the `table` that was cleaned, with what was found in them and the dropped rows.

    `outliers` are shown in place of those that the cleaning removed.
    """
    outliers = outliers or cleaned.outliers
    shades = [Shade(cleaned.excluded, "Excluded")]
    shades.append(Shade((cleaned.home < 0) & ~cleaned.excluded, "Dropped rows", SECOND))
    panels = [_panel(table, cleaned, tag, outliers) for tag in tags]
    return trends(table.index, panels, shades=shades, zoom=zoom)


def _panel(table: TagTable, cleaned: Cleaned, tag: str, outliers: Outliers | None) -> Panel:
    values, found = table.column(tag), cleaned.findings[tag].flags
    rule = next((rule for rule in cleaned.preparation.rules if rule.tag == tag), None)
    unreal = rule.flags(values) if rule else [f for f in found if f.reason in _NOT_READINGS]
    real = blanked(values, unreal)
    lines = [Line(real)]

    def mark(flags: Sequence[Flag], at: np.ndarray, name: str, shade: str) -> None:
        if flags:
            cells = np.logical_or.reduce([flag.mask(len(table)) for flag in flags])
            lines.append(Line(skipping(at, ~cells), name, shade, dots=True))

    # Drawn at their own size, −9999 or 6e30 would flatten the trend.
    floor = np.full(len(table), np.nan_to_num(np.fmin.reduce(real)))
    mark(unreal, floor, "Code or impossible (drawn at the bottom)", _NOT_A_READING)
    mark([flag for flag in found if flag.reason == Reason.FROZEN], real, "Frozen", SECOND)
    mark([flag for flag in found if flag.reason == Reason.SPIKE], real, "Spike", colour(3))
    filled = [flag for flag in cleaned.changes.get(tag, ()) if flag.reason == Reason.FILLED]
    mark(filled, floor, "Filled (drawn at the bottom)", GOOD)
    outlying = outliers and (outliers.rows or outliers.cells.get(tag))
    marked = outlying.mask(len(table)) if outlying else None
    return Panel(table.axis_title(tag), lines, marked, "Outlier")
