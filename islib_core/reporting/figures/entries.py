"""Charts of the entry check."""

import numpy as np
import plotly.graph_objects as go

from islib_core.data.entries.check import EntryReport
from islib_core.numerics.arrays import spread
from islib_core.numerics.downsampling import extremes
from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, faded, figure, text

_MOST_POINTS = 3_000
_LOWEST_SHOWN = 0.3
_RULES = {"boxplot": ("Boxplot rule", "dash"), "sigma": ("Mean − σ", "dot")}


def entry_scores(report: EntryReport) -> go.Figure:
    """Every entry's score by its row number, against the limit or the Fisher score's two rules."""
    entries, fisher = report.entries, report.settings.method == "fisher"
    usual, flagged = entries[~entries["abnormal"]], entries[entries["abnormal"]]
    usual = usual.iloc[extremes(usual["score"].to_numpy(), _MOST_POINTS)]
    flagged = flagged.iloc[spread(len(flagged), _MOST_POINTS)]
    limits = {_RULES[rule]: limit for rule, limit in report.fisher_limits.items()}
    ends = [entries["row"].min(), entries["row"].max()]
    return figure(
        go.Scatter(
            x=usual["row"].to_numpy(),
            y=usual["score"].clip(lower=None if fisher else _LOWEST_SHOWN).to_numpy(),
            name="In order",
            mode="markers",
            marker={"color": faded(MAIN, 0.45), "size": 3},
            hovertemplate="Row %{x}: %{y:.3~g}<extra></extra>",
        ),
        go.Scatter(
            x=flagged["row"].to_numpy(),
            y=flagged["score"].to_numpy(),
            text=[text(tag) for tag in flagged["suspect_tag"].fillna("")],
            name="Flagged",
            mode="markers",
            marker={"color": ALARM, "size": 8, "symbol": "x"},
            hovertemplate="Row %{x}: %{y:.3~g}<br>%{text}<extra></extra>",
        ),
        *(
            go.Scatter(
                x=ends, y=[at, at], name=name, mode="lines", line={"color": MUTED, "dash": dash}
            )
            for (name, dash), at in (limits or {("Limit", "dash"): report.limit}).items()
        ),
        x="Row in the file",
        y="Fisher score" if fisher else "Error ÷ usual scatter",
        height=250,
        yaxis={}
        if fisher
        else {"type": "log", "dtick": 1 if len(flagged) else "D2", "exponentformat": "SI"},
    )


def fisher_boxplot(report: EntryReport) -> go.Figure:
    """The paper's boxplot of the scores, with those under its lower fence marked."""
    scores, fence = report.entries["score"].to_numpy(), report.fisher_limits["boxplot"]
    first, median, third = np.quantile(scores, [0.25, 0.5, 0.75])
    inside = scores[(scores >= fence) & (scores <= third + (first - fence))]
    low = np.sort(scores[scores < fence])
    low = low[spread(len(low), _MOST_POINTS)]
    box = {"q1": first, "median": median, "q3": third}
    box |= {"lowerfence": inside.min(), "upperfence": inside.max()}
    return figure(
        go.Box(x=[0], name="", line={"color": MAIN}, **{key: [at] for key, at in box.items()}),
        go.Scatter(
            x=np.zeros(len(low)),
            y=low,
            name="",
            mode="markers",
            marker={"color": ALARM, "symbol": "x"},
        ),
        y="Fisher score",
        height=250,
        showlegend=False,
        xaxis={"visible": False},
    )
