"""Charts of a fault classifier and of the evidence for it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Mask
from islib_core.rare_faults.evaluation import Confusion, Evaluation
from islib_core.rare_faults.settings import BALANCE_NAMES, Balance
from islib_core.rare_faults.study import FaultStudy
from islib_core.reporting.figures.style import (
    ALARM,
    GOOD,
    MAIN,
    MUTED,
    colour,
    faded,
    figure,
    text,
)
from islib_core.reporting.figures.trends import Line, Panel, trends

_HEIGHT = 270
_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}
_DASHES = ("solid", "dash", "dot", "dashdot")


def labelled_trends(
    table: TagTable, tags: list[str], fault: Mask, zoom: Period | None = None
) -> go.Figure:
    """Some tags, with a cross on each row that the labelling rule calls a fault."""
    panels = [
        Panel(table.axis_title(tag), [Line(table.column(tag))], fault, "Fault") for tag in tags
    ]
    return trends(table.index, panels, zoom=zoom)


def confusion_matrix(counts: Confusion) -> go.Figure:
    names = np.array([["caught", "missed"], ["false alarms", "rightly quiet"]])
    cells = np.array([[counts.caught, counts.missed], [counts.false_alarms, counts.quiet]])
    shares = cells / cells.sum(axis=1, keepdims=True)
    labels = [
        [f"<b>{cells[at]:,}</b><br>{names[at]}" for at in ((row, 0), (row, 1))] for row in (0, 1)
    ]
    return figure(
        go.Heatmap(
            x=["Alarm", "No alarm"],
            y=["Fault", "Normal"],
            # Right answers take one colour and wrong ones another, by their share of a class.
            z=shares * [[1, -1], [-1, 1]],
            zmin=-1,
            zmax=1,
            colorscale=[faded(ALARM, 0.7), faded(MUTED, 0.12), faded(GOOD, 0.5)],
            showscale=False,
            xgap=3,
            ygap=3,
            hoverinfo="skip",
        ),
        x="Classifier",
        y="Truth",
        height=_HEIGHT,
        yaxis={"autorange": "reversed", "showgrid": False},
        annotations=[
            {"x": column, "y": row, "text": labels[row][column], "showarrow": False}
            for row, column in np.ndindex(2, 2)
        ],
    )


def roc_curve(evaluation: Evaluation, threshold: float) -> go.Figure:
    curve, now = evaluation.curve, evaluation.at(threshold)
    return figure(
        _guide([0, 1], [0, 1]),
        _line(1 - curve["specificity"], curve["sensitivity"], f"ROC, area {evaluation.auc:.3f}"),
        _point(1 - now.specificity, now.sensitivity),
        x="False alarms (1 − specificity)",
        y="Faults caught (sensitivity)",
        height=_HEIGHT,
        xaxis=_SHARE,
        yaxis=_SHARE,
        showlegend=True,
    )


def precision_recall_curve(evaluation: Evaluation, threshold: float) -> go.Figure:
    curve, now = evaluation.curve, evaluation.at(threshold)
    chance = len(evaluation.faulty) / (len(evaluation.faulty) + len(evaluation.normal))
    name = f"Precision, average {evaluation.average_precision:.3f}"
    return figure(
        _guide([0, 1], [chance, chance]),
        _line(curve["sensitivity"], curve["precision"], name),
        _point(now.sensitivity, now.precision),
        x="Faults caught (recall)",
        y="Alarms that are faults",
        height=_HEIGHT,
        xaxis=_SHARE,
        yaxis=_SHARE,
        showlegend=True,
    )


def rival_curves(study: FaultStudy) -> go.Figure:
    """The ROC curve of each way of balancing, on the same held-out rows."""
    lines = [
        _line(1 - each.curve["specificity"], each.curve["sensitivity"], **_style(balance))
        for balance, each in study.rivals.items()
    ]
    return figure(
        *lines, x="False alarms", y="Faults caught", xaxis=_SHARE, yaxis=_SHARE, showlegend=True
    )


def size_search(study: FaultStudy) -> go.Figure:
    lines = [
        _line(tried["neurons"], tried["auc"], **_style(balance)).update(mode="lines+markers")
        for balance, tried in study.search.sort_values("neurons").groupby("balance")
    ]
    return figure(*lines, x="Hidden neurons", y="Area under the ROC curve", showlegend=False)


def sensitivity_bars(study: FaultStudy, most: int = 15) -> go.Figure:
    """The inputs that the classifier leans on most. A ratio of 1 means not at all."""
    ratios = study.sensitivity.head(most)
    return figure(
        go.Bar(
            x=ratios.to_numpy() - 1,
            base=1,
            y=[text(tag) for tag in ratios.index],
            orientation="h",
            marker={"color": MAIN},
            customdata=ratios.to_numpy(),
            hovertemplate="%{y}: %{customdata:.3f}<extra></extra>",
        ),
        x="Error with the input held at its mean ÷ usual error",
        height=400,
        yaxis={"autorange": "reversed", "type": "category"},
    )


def power_curve(study: FaultStudy) -> go.Figure:
    curve = study.power_curve
    return figure(
        _line(curve.index, curve, "Rows needed"),
        _point(study.settings.power, study.rows_per_class, "Asked for"),
        x="Power",
        y="Rows per class",
        height=_HEIGHT,
        showlegend=False,
    )


def _style(balance: Balance) -> dict[str, str]:
    number = list(BALANCE_NAMES).index(balance)
    return {"name": BALANCE_NAMES[balance], "shade": colour(number), "dash": _DASHES[number]}


def _line(
    x: pd.Series | pd.Index, y: pd.Series, name: str, shade: str = MAIN, dash: str = "solid"
) -> go.Scatter:
    style = {"color": shade, "dash": dash}
    return go.Scatter(x=x.to_numpy(), y=y.to_numpy(), name=name, mode="lines", line=style)


def _guide(x: list[float], y: list[float]) -> go.Scatter:
    style = {"color": MUTED, "dash": "dot", "width": 1}
    return go.Scatter(x=x, y=y, name="Chance", mode="lines", line=style, showlegend=False)


def _point(x: float, y: float, name: str = "Threshold") -> go.Scatter:
    marker = {"color": ALARM, "size": 11}
    return go.Scatter(x=[x], y=[y], name=name, mode="markers", marker=marker, showlegend=False)
