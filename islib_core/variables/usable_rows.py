"""Which rows a search can use, given gaps in time and missing cells."""

from dataclasses import dataclass

import numpy as np

from islib_core.data.intake import MIN_ROWS
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats, Ints, Mask, runs, spread

_ENOUGH_READINGS = 0.5
_ENOUGH_HISTORY = 0.25
_ENOUGH_COMPLETE = 0.7
_LONGEST_HOLD = 5
# Each run of rows costs as much as some hundred rows inside one.
_MOST_RUNS = 20_000
# So many rows show a partial correlation of 0.01. More only add links too weak to predict with.
_MOST_ROWS = 120_000
_STRETCH = 250


@dataclass(frozen=True)
class UsableRows:
    """Rows at which `table` has every tag, with its past. A sparse target has no past there."""

    table: TagTable
    rows: Ints
    target_has_past: bool
    notes: list[str]


def affordable_lag(table: TagTable, target: str, max_lag: int, reach: int) -> int:
    """The longest lag, up to `max_lag`, for which enough rows have `reach` times it behind them."""
    history = table.history[~np.isnan(table.column(target))]
    needed = max(MIN_ROWS, int(_ENOUGH_HISTORY * len(history)))
    return min(max_lag, int(np.partition(history, -needed)[-needed]) // reach)


def sparse_tags(table: TagTable, tags: list[str], rows: Ints) -> list[str]:
    """The tags that have no reading on most of the rows where the usual tag has one."""
    rows = rows[spread(len(rows), 2_000)]
    readings = np.array([np.count_nonzero(~np.isnan(table.column(tag)[rows])) for tag in tags])
    enough = _ENOUGH_READINGS * np.quantile(readings, 0.75)
    return [tag for tag, count in zip(tags, readings, strict=True) if count < enough]


def usable_rows(table: TagTable, target: str, tags: list[str], depth: int) -> UsableRows:
    """Skip the rows with a missing cell in reach; or, if that leaves too few, fill the cells."""
    unknown = np.isnan(table.column(target))
    possible = ~unknown & (table.history >= depth)
    enough = max(MIN_ROWS, _ENOUGH_COMPLETE * possible.sum())
    holes = np.zeros(len(table), dtype=np.int32)
    holed = [tag for tag in tags if np.isnan(table.column(tag).sum())]
    for tag in holed:
        holes += np.isnan(table.column(tag))

    notes = []
    usable = possible & _clear(holes > 0, depth)
    if usable.sum() < enough:
        outside_outages = possible & _clear(holes == len(tags), depth)
        usable = outside_outages if outside_outages.sum() >= enough else possible
        table = table.with_values({tag: _filled(table, tag) for tag in holed})
        notes.append(
            f"Too few rows are complete, so for this search the missing cells of {listed(holed)} "
            f"take the last reading for up to {_LONGEST_HOLD} rows, and then the tag's mean."
        )

    with_past = usable & _clear(unknown, depth)
    has_past = with_past.sum() >= max(MIN_ROWS, _ENOUGH_READINGS * usable.sum())
    if not has_past:
        table = table.with_values({target: _filled(table, target)})
    rows = _thinned(with_past if has_past else usable)
    if len(rows) < 0.9 * np.count_nonzero(~unknown) or unknown.mean() > 0.5:
        notes.append(
            f"The search used {len(rows):,} of {len(table):,} rows, spread over the period, "
            f"with a reading of '{target}' and no gap just before it."
        )
    return UsableRows(table, rows, bool(has_past), notes)


def _clear(missing: Mask, depth: int) -> Mask:
    """Whether a row and the `depth` rows before it are all present."""
    positions = np.arange(len(missing))
    return positions - np.maximum.accumulate(np.where(missing, positions, -1)) > depth


def _filled(table: TagTable, tag: str) -> Floats:
    values = table.column(tag).copy()
    missing = np.isnan(values)
    starts, stops = runs(missing)
    holes = np.flatnonzero(missing)
    last = np.repeat(starts - 1, stops - starts)
    recent = holes - last <= np.minimum(table.history[holes], _LONGEST_HOLD)
    values[holes] = np.where(recent, values[last], values[~missing].mean())
    return values


def _thinned(usable: Mask) -> Ints:
    """At most about `_MOST_ROWS` rows in at most `_MOST_RUNS` runs, evenly spread."""
    rows = np.flatnonzero(usable)
    rows = _evenly(rows, np.arange(len(rows)) // _STRETCH, _MOST_ROWS // _STRETCH)
    return _evenly(rows, np.cumsum(np.diff(rows, prepend=-2) > 1) - 1, _MOST_RUNS)


def _evenly(rows: Ints, group: Ints, most: int) -> Ints:
    """The rows of at most so many of their groups, which are numbered in order."""
    return rows if group[-1] < most else rows[np.isin(group, spread(group[-1] + 1, most))]
