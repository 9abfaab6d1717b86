"""Figures of the data as read, and of where its rows went."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from islib_core.data.periods import Period
from islib_core.data.table import TagTable
from islib_core.reporting.figures.style import GOOD, SECOND
from islib_core.reporting.figures.trends import Shade, tag_trends
from islib_core.workflow.reduction import Reduction


def split_trends(
    table: TagTable, training_rows: int, tags: Sequence[str], zoom: Period | None = None
) -> go.Figure:
    """Trends with the test period shaded."""
    test = Shade(np.arange(len(table)) >= training_rows, "Test period", SECOND)
    return tag_trends(table, tags, shades=[test], zoom=zoom, height=70 + 95 * max(len(tags), 3))


def kept_trends(reduction: Reduction, tags: Sequence[str], zoom: Period | None = None) -> go.Figure:
    """Trends of all the data, with the kept rows shaded."""
    kept = Shade(reduction.kept.to_numpy(), "Kept rows", GOOD)
    return tag_trends(reduction.data, tags, shades=[kept], zoom=zoom, height=260)
