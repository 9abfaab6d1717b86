"""Colours, escaping and layout that every figure shares. They suit light and dark pages alike."""

import html
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colours, then Tol's: both sets stay apart for colour-blind readers.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#7B68C8"),
    *("#44AA99", "#AA4499", "#999933", "#CC6677", "#6699CC", "#A0693D", "#4C9A2A", "#B05080"),
)
MAIN, SECOND, GOOD, ALARM, MUTED = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#8C939D"

PLOTLY_CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}


def colour(number: int) -> str:
    """The one colour of a region, model or series. A negative number means "none": grey."""
    return MUTED if number < 0 else PALETTE[number % len(PALETTE)]


def faded(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(value: object) -> str:
    """Users' text for a title, label, legend or hover: Plotly reads HTML, TeX and %{…}."""
    escaped = html.escape(str(value), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "&#37;{")


def figure(*traces: Any, x: str = "", y: str = "", height: int = 340, **layout: Any) -> go.Figure:
    """A figure with the shared layout. `x` and `y` are axis titles, and are escaped here."""
    shared = {
        # The page or report supplies the theme; copying Plotly's own into each figure is slow.
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10, "pad": 5},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "colorway": PALETTE,
        "xaxis": _axis(x),
        "yaxis": _axis(y),
    }
    return go.Figure(traces, _merged(shared, layout))


def _axis(title: str) -> dict[str, Any]:
    heading = {"title": {"text": text(title), "standoff": 8}} if title else {}
    return {"automargin": True, "zeroline": False, **heading}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = {
        key: _merged(base[key], value)
        for key, value in changes.items()
        if isinstance(base.get(key), dict) and isinstance(value, dict)
    }
    return {**base, **changes, **nested}
