"""The comparison of models. Where `names` is not given, the leading few candidates are drawn."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.monitoring.comparison import Comparison
from islib_core.monitoring.tuning import Tuning
from islib_core.numerics.arrays import Mask, spread
from islib_core.reporting.figures.events import statistic_panel
from islib_core.reporting.figures.style import ALARM, MAIN, MUTED, SECOND, colour, figure, text
from islib_core.reporting.figures.trends import Line, Panel, Shade, tag_trends, trends
from islib_core.wording import number, percent

_MOST_DOTS = 3_000
_BINS = 60
_SECONDS, _ROWS = Sampling(1, 1, timed=True), Sampling(1, 1, timed=False)
_COUNT = "{:,.0f}".format

_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "rows": ("Rows", _COUNT),
    "inputs": ("Inputs", _COUNT),
    "r2": ("R²", "{:.3f}".format),
    "rmse": ("RMSE", number),
    "mae": ("MAE", number),
    "alarm_rate": ("Alarms", percent),
    "false_alarm_rate": ("False alarms", percent),
    "detection_rate": ("Detected", percent),
    "equal_detection_rate": ("At equal alarms", percent),
    "missed_rows": ("Missed", _COUNT),
    "events_caught": ("Faults caught", _COUNT),
    "delay_seconds": ("Delay", _SECONDS.duration),
    "delay_rows": ("Delay", _ROWS.duration),
    "training_seconds": ("Training", lambda seconds: _SECONDS.duration(round(seconds, 3))),
    "tuning_seconds": ("Tuning", _SECONDS.duration),
}
MEANINGS = {
    "Rows": "The size of the training data.",
    "Inputs": "A tag counts once for each of its lags.",
    "R²": "The share of the target's variation that the model explains. 1 is perfect.",
    "RMSE": "The typical error of a prediction, outside known faults. Large errors weigh more.",
    "MAE": "The average size of an error, outside known faults.",
    "Alarms": "The share of test rows in alarm. Only known faults can tell which are false.",
    "False alarms": "The share of test rows outside known faults that are in alarm.",
    "Detected": "The share of faulty rows that are in alarm.",
    "At equal alarms": "The share detected once each model's limit is moved to give the "
    "chosen false-alarm rate on the test rows.",
    "Missed": "Faulty rows without an alarm.",
    "Faults caught": "Known faults during which there was at least one alarm.",
    "Delay": "From the start of a fault to its first alarm, averaged over the faults caught.",
}
"""What the table's headings mean, for a reader who is no data scientist."""


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    """The comparison's table as text, under headings for people."""
    table = comparison.table
    shown = pd.DataFrame(
        {
            heading: table[column].map(words, na_action="ignore").astype("str")
            for column, (heading, words) in _COLUMNS.items()
            if column in table
        }
    )
    if "events" in table:
        shown["Faults caught"] += f" of {table['events'].max():.0f}"
    shown = shown.rename(index={comparison.recommended: f"{comparison.recommended} ★"})
    return shown.fillna("–").rename_axis("Model (★ recommended)")


def statistic_trends(
    comparison: Comparison, names: Sequence[str] | None = None, zoom: Period | None = None
) -> go.Figure:
    """A panel for each candidate: its statistic over its limit, with the faults shaded."""
    panels = [
        statistic_panel(f"{name}: statistic ÷ limit", comparison.scores[name], shade)
        for name, shade in _colours(comparison, names).items()
    ]
    return _over_test(comparison, panels, zoom, 110 + 125 * max(len(panels), 2))


def prediction_trend(
    comparison: Comparison, names: Sequence[str] | None = None, zoom: Period | None = None
) -> go.Figure:
    """The target and each candidate's prediction of it."""
    measured = comparison.scores[comparison.recommended]["measured"].to_numpy()
    lines = [
        Line(comparison.scores[name]["prediction"].to_numpy(), name, shade)
        for name, shade in _colours(comparison, names).items()
    ]
    panel = Panel(_target(comparison), [Line(measured, "Measured", MUTED), *lines])
    return _over_test(comparison, [panel], zoom, 340)


def fault_trends(
    test: TagTable, tags: Sequence[str], faults: Mask | None, zoom: Period | None = None
) -> go.Figure:
    """Tags over the test period, with the known faults shaded."""
    return tag_trends(test, tags, shades=_fault_shades(faults), zoom=zoom)


def predicted_against_measured(
    comparison: Comparison, names: Sequence[str] | None = None
) -> go.Figure:
    """An even sample of the normal test rows, and the line that a perfect model would lie on."""
    colours = _colours(comparison, names)
    normal = np.flatnonzero(comparison.judged.normal if comparison.judged else [])
    rows = normal[spread(len(normal), _MOST_DOTS // max(len(colours), 1))]
    measured = comparison.scores[comparison.recommended]["measured"].iloc[rows]
    dots = [
        go.Scatter(
            x=measured.to_numpy(),
            y=comparison.scores[name]["prediction"].to_numpy()[rows],
            name=name,
            mode="markers",
            marker={"color": shade, "size": 4, "opacity": 0.55},
        )
        for name, shade in colours.items()
    ]
    ends = [measured.min(), measured.max()]
    line = {"color": MUTED, "dash": "dash", "width": 1}
    perfect = go.Scatter(x=ends, y=ends, mode="lines", line=line, showlegend=False)
    return figure(*dots, perfect, x=f"Measured {_target(comparison)}", y="Predicted", height=380)


def residual_distributions(comparison: Comparison, names: Sequence[str] | None = None) -> go.Figure:
    """How the errors on normal test rows are spread. The outermost bins hold all beyond them."""
    colours = _colours(comparison, names)
    pooled = np.concatenate([[0.0], *(comparison.residuals[name] for name in colours)])
    edges = np.histogram_bin_edges(np.quantile(pooled, [0.002, 0.998]), _BINS)
    lines = []
    for name, shade in colours.items():
        residuals = comparison.residuals[name]
        counts, _ = np.histogram(residuals.clip(edges[0], edges[-1]), edges)
        style = {"color": shade, "shape": "hvh", "width": 1.5}
        centres, shares = (edges[1:] + edges[:-1]) / 2, counts / max(len(residuals), 1)
        lines.append(go.Scatter(x=centres, y=shares, name=name, mode="lines", line=style))
    title = f"Measured − predicted {_target(comparison)}"
    return figure(*lines, x=title, y="Share of rows", height=380, yaxis={"tickformat": ".0%"})


def tuning_history(tuning: Tuning) -> go.Figure:
    """Each trial's error on later training rows, and the best so far."""
    history = tuning.history
    tried = [
        "<br>".join(text(f"{name} {value:.3g}") for name, value in trial.items())
        for trial in tuning.trials
    ]
    dots = {"mode": "markers", "marker_color": MAIN, "hovertext": tried, "hoverinfo": "text"}
    step = {"mode": "lines", "line": {"color": SECOND, "shape": "hv"}}
    return figure(
        go.Scatter(x=history["trial"], y=history["error"], name="Trial", **dots),
        go.Scatter(x=history["trial"], y=history["best"], name="Best so far", **step),
        x="Trial (0 has the settings as given)",
        y="Error on later rows (z-scores²)",
        yaxis={"type": "log"},
    )


def _colours(comparison: Comparison, names: Sequence[str] | None) -> dict[str, str]:
    names = comparison.leading if names is None else names
    return {name: colour(comparison.table.index.get_loc(name)) for name in names}


def _target(comparison: Comparison) -> str:
    monitor = comparison.monitors[comparison.recommended]
    unit = monitor.units.get(monitor.target or "")
    return f"{monitor.target} ({unit})" if unit else str(monitor.target)


def _over_test(
    comparison: Comparison, panels: Sequence[Panel], zoom: Period | None, height: int
) -> go.Figure:
    shades = []
    if judged := comparison.judged:
        shades.append(Shade(~(judged.normal | judged.faulty), "Stopped or no data"))
        shades += _fault_shades(judged.marked)
    index = comparison.scores[comparison.recommended].index
    return trends(index, panels, shades=shades, zoom=zoom, height=height)


def _fault_shades(faults: Mask | None) -> list[Shade]:
    return [] if faults is None else [Shade(faults, "Known fault", ALARM)]
