"""Grouping alarms into events, and naming the tags behind each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.intake import Data, as_table
from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.monitoring import status
from islib_core.monitoring.monitor import Monitor
from islib_core.numerics.arrays import Ints, spread

QUIET_ROWS = 5
"""An event ends after more than so many healthy rows, or at a gap or a shutdown."""

_LEADING_TAGS = 3
_LEADING_SHARE = 0.1
_ROWS_PER_EVENT = 200
_TREND_TAGS = 8
_LEAST_MARGIN = 30


@dataclass(frozen=True)
class Explanation:
    """Why an event alarmed.

    Attributes:
        contributions: By tag, largest first, adding up to the mean statistic of the alarm rows.
        measured: The leading tags' trends, from somewhat before the event to somewhat after.
        expected: What the model expected of those tags in the same rows.
    """

    contributions: pd.Series
    measured: pd.DataFrame
    expected: pd.DataFrame
    summary: str
    notes: tuple[str, ...]

    @property
    def shares(self) -> pd.Series:
        return self.contributions / self.contributions.sum()


def alarm_events(table: TagTable, scores: pd.DataFrame) -> pd.DataFrame:
    """By event, numbered from 1: `start`, `end`, alarm `rows`, and the `peak` in limits."""
    events = _group(table, scores)
    ratio = (scores["statistic"] / scores["limit"]).to_numpy()
    columns = {
        "start": table.index[[rows[0] for rows in events]],
        "end": table.index[[rows[-1] for rows in events]],
        "rows": np.array([len(rows) for rows in events], dtype=int),
        "peak": np.array([ratio[rows].max() for rows in events]),
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(events) + 1, name="event"))


def find_events(
    monitor: Monitor, data: Data, scores: pd.DataFrame | None = None, past: Data | None = None
) -> pd.DataFrame:
    """`alarm_events` with each one's `leading_tags`. Pass the `scores` of `data` if at hand."""
    table = as_table(data)
    if scores is None:
        scores = monitor.score(table, past)
    elif not isinstance(data, TagTable) and table.source_rows is not None:
        scores = scores.iloc[table.source_rows - 1]
    event = np.full(len(table), -1)
    for number, rows in enumerate(_group(table, scores)):
        event[rows[spread(len(rows), _ROWS_PER_EVENT)]] = number
    totals = monitor.contributions(table, past, event >= 0).groupby(event[event >= 0]).sum()
    names = totals.columns.to_numpy()
    leading = [", ".join(names[_leading(total)]) for total in totals.to_numpy()]
    return alarm_events(table, scores).assign(leading_tags=pd.array(leading, "str"))


def explain_event(monitor: Monitor, data: Data, start: Any, end: Any) -> Explanation:
    """The tags behind the alarms from `start` to `end`. Only the rows near them are scored."""
    table = as_table(data)
    inside = np.flatnonzero((table.index >= start) & (table.index <= end))
    if not len(inside):
        raise DataError(f"The data has no rows from {start} to {end}.")
    margin = max(len(inside) // 2, _LEAST_MARGIN)
    shown = max(inside[0] - margin, 0)
    first = max(shown - monitor.context_rows, 0)
    near = table.take(slice(first, inside[-1] + 1 + margin))
    event = np.isin(np.arange(len(near)), inside - first)
    alarms = event & monitor.score(near)["alarm"].to_numpy()
    telling = alarms if alarms.any() else event
    parts = monitor.contributions(near, rows=telling).mean()
    if not parts.sum() > 0:
        raise DataError(f"No row from {start} to {end} could be judged, so none can be explained.")
    parts = parts.sort_values(ascending=False, kind="stable")
    tags = list(parts.index[:_TREND_TAGS])
    expected = monitor.expected(near)[tags].iloc[shown - first :]
    measured = near.frame[tags].iloc[shown - first :].apply(pd.to_numeric, errors="coerce")
    excess = (measured - expected.to_numpy())[telling[shown - first :]]
    notes = _notes(monitor.check_tags(near.take(event)))
    return Explanation(parts, measured, expected, _summary(monitor, parts, excess), notes)


def _group(table: TagTable, scores: pd.DataFrame) -> list[Ints]:
    """The alarm rows of each event."""
    alarms = np.flatnonzero(scores["alarm"])
    if not len(alarms):
        return []
    healthy = np.cumsum(scores["status"].isin([status.NORMAL, status.OUTSIDE_RANGE]).to_numpy())
    stretch = np.cumsum(table.starts | (scores["status"] == status.STOPPED).to_numpy())
    apart = (np.diff(healthy[alarms]) > QUIET_ROWS) | (np.diff(stretch[alarms]) > 0)
    return np.split(alarms, np.flatnonzero(apart) + 1)


def _leading(contributions: np.ndarray) -> Ints:
    """The largest contributor, and the next ones if they carry a fair share."""
    order = np.argsort(-contributions, kind="stable")[:_LEADING_TAGS]
    return order[: max(np.sum(contributions[order] >= _LEADING_SHARE * contributions.sum()), 1)]


def _summary(monitor: Monitor, parts: pd.Series, excess: pd.DataFrame) -> str:
    tag = parts.index[0]
    typical = excess[tag].median()
    size = f"{abs(typical):.3g} {monitor.units.get(tag, '')}".strip()
    reading = f"'{tag}' typically reads {size} {'above' if typical > 0 else 'below'} the expected"
    if monitor.target is not None:
        return f"{reading} value."
    leading = parts.iloc[_leading(parts.to_numpy())]
    verb = "accounts" if len(leading) == 1 else "account"
    share = leading.sum() / parts.sum()
    return f"{listed(leading.index)} {verb} for {share:.0%} of the statistic; {reading} value."


def _notes(checks: pd.DataFrame) -> tuple[str, ...]:
    findings = {"outside": "Outside the training range", "missing": "Missing"}
    return tuple(
        f"{finding} during the event: {listed(checks.index[checks[column] > 0])}."
        for column, finding in findings.items()
        if checks[column].any()
    )
