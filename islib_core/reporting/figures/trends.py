"""Trends over time: stacked panels, thinned so that a year of minutes stays a light figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints, Mask, runs, spread
from islib_core.numerics.downsampling import extremes
from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, faded, figure, text

_POINTS_PER_LINE = 2_400
_POINTS_PER_FIGURE = 16_000
_MOST_MARKERS = 600
_SHADE_STEPS = 500
_HEADING_PIXELS = 28


@dataclass(frozen=True)
class Line:
    """A value for each row. A `name` puts it in the legend, and `dots` draws markers alone."""

    values: Floats
    name: str = ""
    colour: str = MAIN
    dash: str = "solid"
    dots: bool = False


@dataclass(frozen=True)
class Groups:
    """Colours a panel's first line by each row's label: label → (legend name, colour)."""

    labels: Ints
    styles: Mapping[int, tuple[str, str]]


@dataclass(frozen=True)
class Panel:
    """One y axis. `marked` rows get a cross on the first line, named `marked_name`."""

    title: str
    lines: Sequence[Line]
    marked: Mask | None = None
    marked_name: str = ""
    axis: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Shade:
    """Rows to shade behind every panel."""

    rows: Mask
    name: str
    colour: str = MUTED


def tag_trends(table: TagTable, tags: Sequence[str], **options: Any) -> go.Figure:
    """A panel for each tag. The options are those of `trends`."""
    panels = [Panel(table.axis_title(tag), [Line(table.column(tag))]) for tag in tags]
    return trends(table.index, panels, **options)


def trends(
    index: pd.Index,
    panels: Sequence[Panel],
    *,
    groups: Groups | None = None,
    shades: Sequence[Shade] = (),
    zoom: Period | None = None,
    height: int | None = None,
) -> go.Figure:
    """Panels over one time axis. All text is escaped here. `zoom` draws a period in full detail."""
    inside = np.flatnonzero(zoom.rows(index)) if zoom else np.arange(0)
    rows = slice(inside[0], inside[-1] + 1) if len(inside) else slice(0, len(index))
    times = axis_values(index[rows])
    lines = max(sum(len(panel.lines) for panel in panels), 1)
    points = min(_POINTS_PER_LINE, _POINTS_PER_FIGURE // lines // (2 if groups else 1))
    height = height or 90 + 130 * max(len(panels), 2)
    heading = _HEADING_PIXELS / height

    gaps = _after_gaps(times)
    # Plotly stacks axes in order, so the first is the shading's and the panels follow.
    traces = [_shade(times, gaps, shade, rows) for shade in shades]
    layout: dict[str, Any] = {"annotations": []}
    for number, panel in enumerate(panels, 1):
        drawn = _panel(times, panel, rows, points, groups)
        traces += [{**trace, "yaxis": f"y{number + 1}"} for trace in drawn]
        top = 1 - (number - 1) / len(panels) - heading
        layout[f"yaxis{number + 1}"] = {
            "domain": [1 - number / len(panels), top],
            **{"automargin": True, "zeroline": False, "nticks": 5},
            **panel.axis,
        }
        layout["annotations"].append(_heading(panel.title, top))
    return figure(
        *_one_legend_entry_each(traces),
        x="" if isinstance(index, pd.DatetimeIndex) else "Row",
        height=height,
        # Left to itself, Plotly pads an axis that has markers by days of nothing.
        xaxis={"anchor": f"y{len(panels) + 1}", "range": _ends(times)},
        yaxis={"domain": [0, 1 - heading], "range": [0, 1], "visible": False, "fixedrange": True},
        # Panels lie over the shading's axis, so they must let it show through.
        plot_bgcolor="rgba(0,0,0,0)",
        showlegend=True,
        **layout,
    )


def axis_values(index: pd.Index) -> np.ndarray:
    """An index for an x axis. Times go as the plant's wall clock: a browser would shift others."""
    if isinstance(index, pd.DatetimeIndex):
        return index.tz_localize(None).to_numpy()
    return index.to_numpy() if pd.api.types.is_numeric_dtype(index) else np.arange(len(index))


def _ends(times: np.ndarray) -> list[Any] | None:
    if len(times) < 2:
        return None
    first, last = times.min(), times.max()
    margin = (last - first) / 200
    return pd.Index([first - margin, last + margin]).tolist()


def _panel(
    times: np.ndarray, panel: Panel, rows: slice, points: int, groups: Groups | None
) -> list[dict[str, Any]]:
    traces = []
    for line in panel.lines:
        shown = extremes(line.values[rows], points)
        x, y = times[shown], line.values[rows][shown]
        if groups and line is panel.lines[0]:
            labels = groups.labels[rows][shown]
            for label, (name, colour) in groups.styles.items():
                traces.append(_trace(*_only(x, y, labels == label), Line(y, name, colour)))
        else:
            traces.append(_trace(x, y, line))
    if panel.marked is not None:
        marked = np.flatnonzero(panel.marked[rows])
        marked = marked[spread(len(marked), _MOST_MARKERS)]
        crosses = Line(panel.lines[0].values[rows][marked], panel.marked_name, ALARM, dots=True)
        style = {"marker": {"color": ALARM, "symbol": "x", "size": 6}}
        traces.append(_trace(times[marked], crosses.values, crosses) | style)
    return traces


def _only(x: np.ndarray, y: Floats, inside: Mask) -> tuple[np.ndarray, Floats]:
    """One group's points, each run followed by a missing one so that runs are not joined."""
    keep = inside | np.r_[False, inside[:-1]]
    return x[keep], np.where(inside, y, np.nan)[keep]


def _trace(x: np.ndarray, y: Floats, line: Line) -> dict[str, Any]:
    present = ~np.isnan(y)
    joined = present[1:] & present[:-1]
    sparse = joined.sum() < present.sum() / 4
    # A line cannot show a reading that has no neighbour.
    patchy = joined.sum() < present.sum() * 3 / 4
    x, y = (x, y) if line.dots or sparse else _broken_at_gaps(x, y)
    return {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": text(line.name),
        "mode": "markers" if line.dots else "lines+markers" if patchy else "lines",
        "line": {"color": line.colour, "width": 1.3, "dash": line.dash},
        "marker": {"color": line.colour, "size": 4 if line.dots or sparse else 2.5},
    }


def _after_gaps(x: np.ndarray) -> Ints:
    """The points that follow a hole in time that is wide enough to see."""
    if len(x) < 3:
        return np.arange(0)
    steps = np.diff(x)
    return np.flatnonzero(steps > max((x[-1] - x[0]) / 150, 3 * np.median(steps))) + 1


def _broken_at_gaps(x: np.ndarray, y: Floats) -> tuple[np.ndarray, Floats]:
    after = _after_gaps(x)
    return np.insert(x, after, x[after]), np.insert(y, after, np.nan)


def _shade(times: np.ndarray, gaps: Ints, shade: Shade, rows: slice) -> dict[str, Any]:
    # An unshaded row at the edge of each gap keeps the shading from running across it.
    times = np.insert(times, gaps, times[gaps - 1])
    shaded = np.insert(shade.rows[rows], gaps, False)
    starts, stops = runs(shaded)
    if len(starts) > _SHADE_STEPS:
        # Too many runs to draw apart: shade each stretch in which they hold most rows.
        edges = spread(len(times) + 1, _SHADE_STEPS + 1)
        mostly = np.add.reduceat(shaded, edges[:-1], dtype=int) > np.diff(edges) / 2
        starts, stops = (edges[side] for side in runs(mostly))
    stops = np.minimum(stops, len(times) - 1)
    return {
        "type": "scatter",
        "x": times[np.column_stack([starts, starts, stops, stops]).ravel()],
        "y": np.tile([-1, 2, 2, -1], len(starts)),
        "name": text(shade.name),
        "mode": "none",
        "fill": "toself",
        "fillcolor": faded(shade.colour, 0.22),
        "hoverinfo": "skip",
    }


def _heading(title: str, top: float) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": text(title), "x": 0, "y": top, "showarrow": False, **place}


def _one_legend_entry_each(traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    first = {trace["name"]: trace for trace in reversed(traces) if len(trace["x"])}
    return [
        {
            **trace,
            "legendgroup": trace["name"],
            "showlegend": bool(trace["name"]) and first.get(trace["name"]) is trace,
        }
        for trace in traces
    ]
