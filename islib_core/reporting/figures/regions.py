"""Figures of operating regions. A region has one colour, and rejection is also said in words."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.instances.decisions import RegionDecisions
from islib_core.instances.regions import Regions
from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, colour, figure, text
from islib_core.reporting.figures.trends import Groups, Shade, tag_trends

_MOST_SHIFTS = 20
# Cells are opaque and light, so that dark text can be read on every one, on any page.
_LOW, _PALE, _HIGH = "#6FB3E0", "#F2F0EC", "#F0A05A"


def region_colour(region: int) -> str:
    return colour(region - 1)


def error_title(target: str | None, scored_on: str) -> str:
    return f"MSE on {scored_on} ({'PCA' if target is None else 'tree'})"


def region_trends(
    table: TagTable,
    regions: Regions,
    decisions: RegionDecisions,
    tags: Sequence[str],
    highlight: int | None = None,
    zoom: Period | None = None,
    height: int | None = None,
) -> go.Figure:
    """Trends coloured by region, with rejected rows shaded. `highlight` greys all other regions."""
    labels = regions.labels.to_numpy()
    styles = {n: (_label(decisions, n), region_colour(n)) for n in decisions.table.index}
    shades = [Shade(~decisions.rows, "Rejected")]
    if highlight is not None:
        labels = np.where(labels == highlight, highlight, 0)
        styles = {0: ("Other regions", MUTED), highlight: styles[highlight]}
        shades = [Shade(labels == highlight, "Highlighted", region_colour(highlight))]
    groups = Groups(labels, styles)
    return tag_trends(table, tags, groups=groups, shades=shades, zoom=zoom, height=height)


def ranking_bars(
    regions: Regions, decisions: RegionDecisions, highlight: int | None = None, height: int = 350
) -> go.Figure:
    """Each region's cross-MSE, lowest on top. Rejected ones are hatched."""
    ranking = regions.ranking
    bars = go.Bar(
        x=ranking["mse"].to_numpy(),
        y=[str(region) for region in ranking.index],
        orientation="h",
        hovertext=[
            f"{text(decisions.title(n))}: {ranking.at[n, 'share']:.1%} of rows"
            for n in ranking.index
        ],
        hovertemplate="%{hovertext}<br>MSE %{x:.3g}<extra></extra>",
        marker={
            "color": [region_colour(region) for region in ranking.index],
            "opacity": [1 if highlight in (None, region) else 0.3 for region in ranking.index],
            "pattern": {"shape": ["" if _kept(decisions, n) else "/" for n in ranking.index]},
        },
    )
    names = [text(_label(decisions, region)) for region in ranking.index]
    return figure(
        bars,
        x=error_title(regions.target, "the other regions"),
        y="Region",
        height=height,
        yaxis={"type": "category", "autorange": "reversed", "tickvals": bars.y, "ticktext": names},
    )


def elbow_curve(regions: Regions) -> go.Figure:
    """What each further region explains, and the count that was taken."""
    elbow = regions.elbow
    lines = [
        go.Scatter(x=elbow.index, y=elbow[column], name=name, mode="lines+markers", line=line)
        for column, name, line in (
            ("unexplained", "Variation left", {"color": MAIN}),
            (
                "objective",
                "Plus a cost for regions and short stays",
                {"color": MUTED, "dash": "dash"},
            ),
        )
    ]
    taken = elbow[elbow.index == len(regions.ranking)]
    marker = {"color": ALARM, "size": 13, "symbol": "diamond"}
    chosen = go.Scatter(
        x=taken.index, y=taken["objective"], name="Chosen", mode="markers", marker=marker
    )
    return figure(
        *lines,
        chosen,
        x="Number of regions",
        y="Share of the variation",
        xaxis={"dtick": 1},
        yaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )


def error_matrix(regions: Regions) -> go.Figure:
    """The MSE of each region's model on each region. Colour follows the order of the errors."""
    errors = regions.matrix.to_numpy()
    cells = go.Heatmap(
        z=errors.ravel().argsort().argsort().reshape(errors.shape),
        x=regions.matrix.columns.astype(str),
        y=regions.matrix.index.astype(str),
        text=[
            [f"{error:,.0f}" if error >= 100 else f"{error:.2g}" for error in row] for row in errors
        ],
        texttemplate="%{text}",
        hovertemplate="Trained on %{y}, tested on %{x}: %{text}<extra></extra>",
        colorscale=[_PALE, _HIGH],
        showscale=False,
        xgap=1,
        ygap=1,
    )
    return figure(
        cells,
        x="Tested on region",
        y="Trained on region",
        height=max(340, 80 + 24 * len(errors)),
        xaxis={"type": "category", "showgrid": False},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )


def region_map(regions: Regions, decisions: RegionDecisions) -> go.Figure:
    """A sample of each region on the first two principal components. Crosses are rejected."""
    clouds = [
        go.Scatter(
            x=places["x"].to_numpy(),
            y=places["y"].to_numpy(),
            name=text(_label(decisions, region)),
            mode="markers",
            hoverinfo="name",
            marker={
                "color": region_colour(region),
                "size": 6,
                "opacity": 0.7,
                "symbol": "circle" if _kept(decisions, region) else "x",
            },
        )
        for region, places in regions.map.groupby("region")
    ]
    return figure(
        *clouds, x="First principal component", y="Second principal component", height=420
    )


def tag_shifts(regions: Regions) -> go.Figure:
    """The tags that set the regions apart: how far above or below usual each one sits."""
    shifts = regions.shifts[regions.telling_tags(_MOST_SHIFTS)].T
    cells = go.Heatmap(
        z=shifts.to_numpy(),
        x=shifts.columns.astype(str),
        y=[text(tag) for tag in shifts.index],
        zmin=-3,
        zmax=3,
        colorscale=[_LOW, _PALE, _HIGH],
        texttemplate="%{z:+.1f}",
        hovertemplate="%{y} in region %{x}: %{z:+.1f}<extra></extra>",
        showscale=False,
        xgap=1,
        ygap=1,
    )
    return figure(
        cells,
        x="Region",
        height=110 + 24 * len(shifts),
        xaxis={"type": "category", "showgrid": False},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )


def _kept(decisions: RegionDecisions, region: int) -> bool:
    return bool(decisions.table.at[region, "accepted"])


def _label(decisions: RegionDecisions, region: int) -> str:
    name = decisions.table.at[region, "name"]
    return f"{region} {name[:24]}".strip() + ("" if _kept(decisions, region) else " (rejected)")
