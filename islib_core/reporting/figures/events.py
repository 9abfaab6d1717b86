"""Scores over time, and the tags behind an alarm event."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.monitoring import status
from islib_core.monitoring.events import Explanation
from islib_core.monitoring.metrics import over_limit
from islib_core.monitoring.monitor import Monitor
from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, PALETTE, SECOND, figure, text
from islib_core.reporting.figures.trends import Line, Panel, Shade, trends
from islib_core.wording import counted

# A squared residual dips towards zero, which a log axis would give most of its height.
_LOWEST_RATIO = 0.01
_MOST_BARS = 10
_STATUS_COLOURS = {status.STOPPED: MUTED, status.NO_DATA: PALETTE[3], status.OUTSIDE_RANGE: SECOND}


def score_trends(
    scores: pd.DataFrame, target: str | None = None, zoom: Period | None = None
) -> go.Figure:
    """A monitor's or classifier's scores, shaded where the status is neither normal nor alarm."""
    if "probability" in scores:
        lines = [Line(scores["probability"].to_numpy()), _limit(scores["limit"].to_numpy())]
        alarms = scores["alarm"].to_numpy()
        panels = [Panel("Probability of a fault", lines, alarms, "Alarm", {"range": [-0.05, 1.05]})]
    else:
        panels = [statistic_panel("Statistic ÷ limit", scores)]
    if target is not None:
        measured, predicted = (scores[name].to_numpy() for name in ("measured", "prediction"))
        panels.append(Panel(target, _against(measured, predicted)))
    shades = [
        Shade((scores["status"] == name).to_numpy(), name.capitalize(), colour)
        for name, colour in _STATUS_COLOURS.items()
    ]
    return trends(scores.index, panels, shades=shades, zoom=zoom, height=170 + 110 * len(panels))


def statistic_panel(title: str, scores: pd.DataFrame, colour: str = MAIN) -> Panel:
    """The statistic as a multiple of its limit, on a log axis, with a cross on each alarm."""
    ratio = np.maximum(over_limit(scores), _LOWEST_RATIO)
    decades = np.log10(np.fmax.reduce(ratio, initial=1) / _LOWEST_RATIO)
    axis = {"type": "log", "dtick": int(decades // 5) + 1, "tickformat": ",~r"}
    lines = [Line(ratio, colour=colour), _limit(np.ones(len(ratio)))]
    return Panel(title, lines, scores["alarm"].to_numpy(), "Alarm", axis)


def contribution_bars(explanation: Explanation) -> go.Figure:
    """Each tag's share of the statistic. The smallest are summed, so the bars add up to 100%."""
    shares = explanation.shares
    names, values = list(shares.index[:_MOST_BARS]), list(shares.iloc[:_MOST_BARS])
    if others := len(shares) - len(names):
        names.append(counted(others, "other"))
        values.append(shares.iloc[_MOST_BARS:].sum())
    places = list(range(len(names)))
    bars = go.Bar(
        x=values,
        y=places,
        orientation="h",
        marker_color=[MAIN if place < _MOST_BARS else MUTED for place in places],
        hovertemplate="%{x:.1%}<extra></extra>",
    )
    return figure(
        bars,
        x="Share of the statistic",
        height=100 + 28 * len(names),
        xaxis={"tickformat": ".0%"},
        yaxis={"autorange": "reversed", "tickvals": places, "ticktext": list(map(text, names))},
    )


def expected_trends(
    monitor: Monitor, explanation: Explanation, event: tuple[object, object], most: int = 3
) -> go.Figure:
    """The leading tags, measured and expected, around the event from `event[0]` to `event[1]`."""
    measured, expected = explanation.measured, explanation.expected
    titles = TagTable(measured, monitor.units)
    panels = [
        Panel(titles.axis_title(tag), _against(measured[tag].to_numpy(), expected[tag].to_numpy()))
        for tag in measured.columns[:most]
    ]
    during = (measured.index >= event[0]) & (measured.index <= event[1])
    return trends(measured.index, panels, shades=[Shade(during, "Event", ALARM)])


def _limit(values: np.ndarray) -> Line:
    return Line(values, "Limit", MUTED, "dash")


def _against(measured: np.ndarray, expected: np.ndarray) -> list[Line]:
    return [Line(measured, "Measured"), Line(expected, "Expected", SECOND, "dot")]
