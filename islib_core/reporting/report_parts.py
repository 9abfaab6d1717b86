"""What a report is made of. The template escapes all of its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import plotly.graph_objects as go

_MOST_ROWS = 40


@dataclass(frozen=True)
class Chart:
    title: str
    figure: go.Figure
    kind: ClassVar[str] = "chart"


@dataclass(frozen=True)
class Table:
    """Cells as they are to be read. `more` counts the rows that were cut off."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    more: int = 0
    kind: ClassVar[str] = "table"

    @classmethod
    def of(cls, title: str, frame: pd.DataFrame, most: int | None = _MOST_ROWS) -> "Table":
        """A named index is the first column. Empty columns are left out."""
        shown = frame.iloc[:most].reset_index(drop=frame.index.name is None)
        cells = {str(name): [_cell(each) for each in column] for name, column in shown.items()}
        cells = {
            name[:1].upper() + name[1:]: column for name, column in cells.items() if any(column)
        }
        rows = [list(row) for row in zip(*cells.values(), strict=True)]
        return cls(title, list(cells), rows, len(frame) - len(shown))


@dataclass(frozen=True)
class Section:
    """A finding in one sentence, the evidence for it, and what else there is to know."""

    title: str
    finding: str
    parts: Sequence[Chart | Table] = ()
    notes: Sequence[str] = ()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pd.isna(value) is True:
        return ""
    if isinstance(value, int | float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:z.5g}"
    return str(value)
