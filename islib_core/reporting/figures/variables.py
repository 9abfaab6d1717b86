"""Figures of a selection of inputs, and of a comparison of selection methods."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import spread
from islib_core.reporting.figures.style import GOOD, MAIN, MUTED, SECOND, faded, figure, text
from islib_core.reporting.figures.trends import Line, Panel, trends
from islib_core.variables.comparison import MethodComparison
from islib_core.variables.lag_advice import LagAdvice
from islib_core.variables.methods import METHODS
from islib_core.variables.overlay import on_target_scale
from islib_core.variables.selection import Selection

_SHADES = [[0, faded(MAIN, 0.05)], [1, MAIN]]
_LONGEST_NAME = 34


def ranked_bars(
    selection: Selection, chosen: Collection[Input] | None = None, most: int = 12
) -> go.Figure:
    """The strength of the leading inputs. Those that are not `chosen` are hollow."""
    rows = selection.shortlist(chosen, most).head(most)
    names = [f"{short(tag)} · {_lag(selection, lag)}" for tag, lag in rows[["tag", "lag"]].values]
    looks = {
        "Used": (rows["chosen"], {"color": MAIN}),
        "Not used": (
            ~rows["chosen"],
            {"color": faded(MUTED, 0.15), "line": {"color": MUTED, "width": 1}},
        ),
    }
    bars = [
        go.Bar(
            x=rows["strength"][part],
            y=rows.index[part],
            name=name,
            marker=marker,
            orientation="h",
            hovertext=[text(f"{tag}, {when}") for tag, when in rows[part][["tag", "when"]].values],
            hovertemplate="%{hovertext}: %{x:.3f}<extra></extra>",
        )
        for name, (part, marker) in looks.items()
    ]
    score = METHODS[selection.settings.method].score
    return figure(*bars, x=score, height=360, barmode="overlay", yaxis=_names(names, down=True))


def lag_heatmap(selection: Selection, most: int = 15) -> go.Figure:
    """Each leading tag's strength at each lag, with a dot on the selected inputs."""
    listed = selection.shortlist(most=len(selection.ranking))
    tags = listed["tag"].unique()[:most].tolist()
    grid = listed.pivot(index="tag", columns="lag", values="strength").loc[tags]
    selected = [each for each in selection.inputs if each.tag in tags]
    ticks = spread(grid.shape[1], 11).tolist()
    cells = go.Heatmap(
        z=grid.to_numpy(),
        hovertext=[[text(f"{tag}, {selection.delay(lag)}") for lag in grid] for tag in tags],
        hovertemplate="%{hovertext}: %{z:.3f}<extra></extra>",
        colorscale=_SHADES,
        zmin=0,
        colorbar={"thickness": 12, "title": {"text": "Strength", "side": "right"}},
        xgap=1,
        ygap=1,
    )
    dots = go.Scatter(
        x=[lag for _, lag in selected],
        y=[tags.index(tag) for tag, _ in selected],
        mode="markers",
        marker={"color": SECOND, "size": 9, "line": {"color": "black", "width": 1}},
        name="Selected",
        showlegend=True,
        hoverinfo="skip",
    )
    return figure(
        cells,
        dots,
        x="How long before the target",
        height=110 + 22 * max(len(tags), 6),
        xaxis={
            "tickvals": ticks,
            "ticktext": [_lag(selection, lag) for lag in ticks],
            "range": [-0.5, grid.shape[1] - 0.5],
            "showgrid": False,
        },
        yaxis=_names(map(short, tags), down=True),
    )


def error_curve(selection: Selection, unit: str = "") -> go.Figure:
    """Held-out error against the number of inputs, with the count taken and the paper's."""
    marks = {"Selected": (len(selection.inputs), SECOND, "circle")}
    if selection.variance_count <= selection.curve.index[-1]:
        marks["Components for 95% of variance"] = (selection.variance_count, GOOD, "diamond-open")
    return _curve(selection.curve, marks, "Number of inputs", unit)


def lag_curve(advice: LagAdvice, unit: str = "") -> go.Figure:
    marks = {"Shortest that is long enough": (advice.max_lag, SECOND, "circle")}
    return _curve(advice.curve, marks, "Maximum lag (rows)", unit)


def overlay(
    table: TagTable, selection: Selection, shown: Input, zoom: Period | None = None
) -> go.Figure:
    """An input, shifted by its lag and brought to the target's scale, over the target."""
    target = selection.target
    values, inverted = on_target_scale(table, target, shown)
    name = f"{shown.tag} {selection.delay(shown.lag)}, rescaled{' and inverted' * inverted}"
    lines = [Line(table.column(target), target, MAIN), Line(values, name, SECOND)]
    return trends(table.index, [Panel(table.axis_title(target), lines)], zoom=zoom)


def stability_heatmap(comparison: MethodComparison, most: int = 20) -> go.Figure:
    """The tags that each method picks, with the share of periods in which it picks them again."""
    shares = comparison.stability.head(most)
    return _shares(shares, map(short, shares.index))


def agreement_heatmap(comparison: MethodComparison) -> go.Figure:
    return _shares(comparison.agreement, comparison.agreement.index)


def short(tag: str) -> str:
    """A name that fits beside a chart. Both ends stay, since either may tell tags apart."""
    half = _LONGEST_NAME // 2
    return tag if len(tag) <= _LONGEST_NAME else f"{tag[: half - 1]}…{tag[-half:]}"


def _lag(selection: Selection, lag: int) -> str:
    return selection.sampling.duration(lag) if lag else "same time"


def _names(names: Iterable[str], down: bool = False) -> dict[str, Any]:
    """An axis of positions with names, since Plotly would read a tag named 101 as a number."""
    labels = [text(name) for name in names]
    ends = [-0.5, len(labels) - 0.5]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "showgrid": False}
    return {**ticks, "range": ends[::-1] if down else ends}


def _curve(
    errors: pd.Series, marks: dict[str, tuple[int, str, str]], x: str, unit: str
) -> go.Figure:
    line = go.Scatter(
        x=errors.index, y=errors, mode="lines+markers", marker_size=5, name="", showlegend=False
    )
    points = [
        go.Scatter(
            x=[at],
            y=[np.interp(at, errors.index, errors)],
            mode="markers",
            marker={"color": colour, "size": 13, "symbol": symbol},
            name=f"{name}: {at}",
        )
        for name, (at, colour, symbol) in marks.items()
    ]
    y = f"Held-out error ({unit})" if unit else "Held-out error"
    return figure(line, *points, x=x, y=y, showlegend=True, yaxis={"rangemode": "tozero"})


def _shares(shares: pd.DataFrame, rows: Iterable[str]) -> go.Figure:
    cells = go.Heatmap(
        z=shares.to_numpy(),
        text=shares.map(lambda share: "" if np.isnan(share) else f"{share:.0%}").to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "black"},
        colorscale=[[0, "#E8F1F8"], [1, "#56B4E9"]],
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    return figure(
        cells,
        height=110 + 24 * max(len(shares), 6),
        xaxis={**_names(shares.columns), "side": "top"},
        yaxis=_names(rows, down=True),
    )
