"""Figures of what the kept rows cover: each tag's distribution, and each region."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from islib_core.data.table import TagTable
from islib_core.instances.coverage import Coverage
from islib_core.reporting.figures.regions import region_colour
from islib_core.reporting.figures.style import GOOD, MUTED, faded, figure, text

_COLUMNS = 3
_ROW_HEIGHT = 190


def distributions(
    table: TagTable, found: Coverage, histograms: Mapping[str, pd.DataFrame]
) -> go.Figure:
    """All rows against the kept rows, for each tag in `histograms`, in their order."""
    traces = []
    axes: dict[str, Any] = {}
    for number, (tag, shares) in enumerate(histograms.items(), 1):
        suffix = str(number) if number > 1 else ""
        place = {"x": shares.index, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "mode": "lines"}
        for column, name, style in (
            ("all", "All rows", {"fill": "tozeroy", "fillcolor": faded(MUTED, 0.35)}),
            ("kept", "Kept rows", {}),
        ):
            line = {"shape": "hvh", "color": GOOD, "width": 0 if style else 2}
            legend = {"name": name, "legendgroup": name, "showlegend": number == 1}
            traces.append(go.Scatter(y=shares[column], line=line, **place, **legend, **style))
        title = f"{text(table.axis_title(tag))}<br>distance {found.tags.at[tag, 'distance']:.2f}"
        axes[f"xaxis{suffix}"] = {"title": {"text": title, "font": {"size": 12}, "standoff": 4}}
        axes[f"yaxis{suffix}"] = {"visible": False}
    rows = max(ceil(len(histograms) / _COLUMNS), 1)
    grid = {"rows": rows, "columns": _COLUMNS, "pattern": "independent", "ygap": 0.45, "xgap": 0.1}
    return figure(*traces, height=50 + _ROW_HEIGHT * rows, grid=grid, **axes)


def region_coverage(found: Coverage) -> go.Figure:
    """Each accepted region's rows, and how many of them are kept."""
    regions = found.regions
    names = regions.index.astype(str)
    colours = [region_colour(region) for region in regions.index]
    return figure(
        go.Bar(
            x=names,
            y=regions["rows"],
            name="All rows",
            marker_color=[faded(each, 0.3) for each in colours],
            text=[f"{share:.0%} kept" for share in regions["share"]],
            textposition="outside",
            cliponaxis=False,
        ),
        go.Bar(x=names, y=regions["kept"], name="Kept rows", marker_color=colours),
        x="Region",
        y="Rows",
        barmode="overlay",
        showlegend=False,
        xaxis={"type": "category"},
    )
