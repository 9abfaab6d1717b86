"""Figures of the training window: the published curve, and the validation beside it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.instances.selection import RowSelection
from islib_core.instances.settings import WindowChoice
from islib_core.numerics.arrays import Mask, runs
from islib_core.reporting.figures.regions import error_title
from islib_core.reporting.figures.style import ALARM, GOOD, MAIN, MUTED, SECOND, faded, figure, text

_WIDE_RANGE = 30


def window_curve(selection: RowSelection, choice: WindowChoice, height: int = 340) -> go.Figure:
    """The published curve with its minimum, tolerance line and drops, over the rows now kept."""
    window, curve = selection.window, selection.window.curve
    timed = isinstance(selection.ends, pd.DatetimeIndex)
    until = selection.ends.strftime(", to %Y-%m-%d %H:%M") if timed else [""] * len(curve)
    traces = [
        _kept_rows(selection.rows(choice)),
        go.Scatter(
            x=curve.index,
            y=curve.to_numpy(),
            name="Error on later rows",
            mode="lines+markers",
            line={"color": MAIN},
            marker={"size": 4},
            hovertext=list(until),
            hovertemplate="First %{x:,} rows%{hovertext}<br>MSE %{y:.3g}<extra></extra>",
        ),
        go.Scatter(
            x=[0, window.total],
            y=[window.tolerance_line] * 2,
            name=f"Minimum + {window.tolerance:.0%}",
            mode="lines",
            line={"color": MUTED, "dash": "dash", "width": 1.3},
            hoverinfo="skip",
        ),
        go.Scatter(
            x=[window.size],
            y=[curve.min()],
            name="Minimum (published cut)",
            mode="markers",
            marker={"color": ALARM, "size": 12},
            hoverinfo="skip",
        ),
        _drops(selection),
    ]
    wide = curve.min() > 0 and curve.max() > _WIDE_RANGE * curve.min()
    drawn = figure(
        *traces,
        x="First rows trained on",
        y=error_title(selection.target, "later rows"),
        height=height,
        xaxis={"range": [0, window.total], "tickformat": ",d"},
        yaxis={"type": "log" if wide else "linear", "domain": [0.12, 1]},
        yaxis2={"domain": [0, 0.08], "range": [0, 1], "visible": False, "fixedrange": True},
    )
    if choice.keep in ("published", "moved"):
        cut = {"x0": selection.cut(choice), "x1": selection.cut(choice), "y0": 0, "y1": 1}
        drawn.add_shape(type="line", yref="paper", line={"color": GOOD, "width": 2}, **cut)
    return drawn.update_xaxes(anchor="y2")


def _kept_rows(kept: Mask) -> go.Scatter:
    starts, stops = runs(kept)
    return go.Scatter(
        x=np.column_stack([starts, starts, stops, stops]).ravel(),
        y=np.tile([0, 1, 1, 0], len(starts)),
        yaxis="y2",
        name="Rows kept",
        mode="none",
        fill="toself",
        fillcolor=faded(GOOD, 0.85),
        hoverinfo="skip",
    )


def _drops(selection: RowSelection) -> go.Scatter:
    sizes = [drop.size for drop in selection.drops]
    return go.Scatter(
        x=sizes,
        y=selection.window.curve[sizes].to_numpy(),
        name="Drop",
        mode="markers+text",
        marker={"color": SECOND, "size": 11, "symbol": "triangle-down"},
        text=[drop.letter for drop in selection.drops],
        textposition="top right",
        hovertext=[text(drop.period) for drop in selection.drops],
        hoverinfo="text",
    )


def validation_curves(selection: RowSelection) -> go.Figure:
    """The error on held-out blocks by share of rows kept, for first rows and for spread ones."""
    advice, allowed = selection.recommended, selection.allowed_loss
    tried = advice.curves.iloc[:-1]
    layouts = (("first", "First rows", SECOND), ("spread", "Spread over the period", MAIN))
    traces = [
        go.Scatter(
            x=tried.index,
            y=tried[layout],
            name=name,
            mode="lines+markers",
            line={"color": shade},
        )
        for layout, name, shade in layouts
    ]
    limit = {"color": MUTED, "dash": "dash", "width": 1.3}
    marker = {"color": GOOD, "size": 13, "symbol": "diamond"}
    top = min(max(advice.curves.max().max(), 2 * allowed), 10 * allowed)
    return figure(
        *traces,
        go.Scatter(x=[0, 1], y=[allowed] * 2, name="Allowed", mode="lines", line=limit),
        go.Scatter(
            x=[advice.kept.mean()],
            y=[max(advice.losses.values())],
            name="Recommended",
            mode="markers",
            marker=marker,
        ),
        x="Share of rows kept",
        y="Extra error on held-out blocks",
        xaxis={"tickformat": ".0%"},
        yaxis={"tickformat": "+.0%", "range": [-allowed, 1.1 * top]},
    )
