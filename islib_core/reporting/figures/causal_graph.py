"""The causal graph around a target, drawn as a tree that is read from left to right."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, faded, figure, text
from islib_core.reporting.figures.variables import short
from islib_core.variables.selection import Selection

# The left and right edge of each column of boxes, as shares of the width.
_UPSTREAM, _LINKED, _TARGET = (0.0, 0.22), (0.35, 0.58), (0.78, 1.0)
_HALF_BOX = 0.36
_KINDS = {
    "Raises it": (MAIN, "solid"),
    "Lowers it": (ALARM, "dash"),
    "Same time: direction unknown": (MUTED, "dot"),
}

Point = tuple[float, float]


def causal_graph(selection: Selection, most: int = 7) -> go.Figure:
    """The selected tags that are linked to the target, and what drives those. Tags may recur.

    The selection must come from a causal method.
    """
    assert selection.links is not None
    links = selection.links[selection.links["source"] != selection.links["sink"]]
    links = links.sort_values("strength", key=abs, ascending=False)
    tree = _Tree(selection)
    places, row = [], 0
    used = [pair for pair in _by_source(links, selection.target) if pair[0] in selection.tags]
    for tag, direct in used[:most]:
        upstream = _by_source(links, tag)
        middle = row + max(len(upstream) - 1, 0) / 2
        for offset, (source, link) in enumerate(upstream):
            tree.box(source, _UPSTREAM, row + offset, MUTED)
            tree.edge(link, (_UPSTREAM[1], row + offset), (_LINKED[0], middle))
        tree.box(tag, _LINKED, middle, MAIN)
        places.append((direct, middle))
        row += max(len(upstream), 1)
    centre = max(row - 1, 0) / 2
    for direct, middle in places:
        arrival = centre + _HALF_BOX * (middle - centre) / max(centre, 1)
        tree.edge(direct, (_LINKED[1], middle), (_TARGET[0], arrival))
    tree.box(selection.target, _TARGET, centre, MAIN, opacity=0.4)
    return figure(
        *tree.traces,
        height=60 + 42 * (row + 1),
        shapes=tree.shapes,
        annotations=tree.labels,
        showlegend=True,
        xaxis={"visible": False, "range": [-0.01, 1.01], "fixedrange": True},
        yaxis={"visible": False, "range": [row, -1], "fixedrange": True},
    )


def _by_source(links: pd.DataFrame, sink: str) -> list[tuple[str, pd.DataFrame]]:
    return list(links[links["sink"] == sink].groupby("source", sort=False))


class _Tree:
    def __init__(self, selection: Selection) -> None:
        self._sampling = selection.sampling
        self.traces: list[go.Scatter] = []
        self.shapes: list[dict[str, Any]] = []
        self.labels: list[dict[str, Any]] = []

    def box(self, tag: str, column: Point, row: float, colour: str, opacity: float = 0.14) -> None:
        corners = {"x0": column[0], "x1": column[1], "y0": row - _HALF_BOX, "y1": row + _HALF_BOX}
        look = {"fillcolor": faded(colour, opacity), "line": {"color": colour, "width": 1}}
        self.shapes.append({"type": "rect", **corners, **look})
        self._label(short(tag), (sum(column) / 2, row), hovertext=text(tag))

    def edge(self, links: pd.DataFrame, start: Point, end: Point) -> None:
        """One line for all the lags of a pair of tags, styled by the strongest."""
        strength, lag = links["strength"].iloc[0], links["lag"].iloc[0]
        kind = list(_KINDS)[2 if lag == 0 else int(strength < 0)]
        colour, dash = _KINDS[kind]
        bend = start[0] + 0.09
        self.traces.append(
            go.Scatter(
                x=[start[0], bend, end[0]],
                y=[start[1], start[1], end[1]],
                mode="lines+markers" if lag else "lines",
                line={"color": colour, "dash": dash, "width": 1 + 3 * min(abs(strength), 1)},
                marker={"symbol": "arrow", "angleref": "previous", "size": [0, 0, 12]},
                name=kind,
                legendgroup=kind,
                showlegend=all(trace.name != kind for trace in self.traces),
                hovertemplate=f"Strength {strength:.2f}<extra></extra>",
            )
        )
        when = self._sampling.duration(lag) if lag else "same time"
        more = f" (+{len(links) - 1})" if len(links) > 1 else ""
        self._label(when + more, start, xanchor="left", yanchor="bottom", xshift=4)

    def _label(self, words: str, at: Point, **look: Any) -> None:
        place = {"x": at[0], "y": at[1], "showarrow": False, "font": {"size": 12}}
        self.labels.append({"text": text(words), **place, **look})
