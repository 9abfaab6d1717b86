"""Which rows are dropped, and why."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from islib_core.data.cleaning.settings import COMPARISONS, CleanSettings, Condition
from islib_core.data.health.flags import Flag, Stretches, shared_by_most
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Ints, Mask, runs

WRONG_ENTRY = "wrong entry"
NO_READINGS = "no readings"
STALLED = "most tags frozen"
OUTLYING = "outlying row"
NO_INPUTS = "result without inputs"


class Drops:
    """The reason for dropping each row. The first reason given for a row stands."""

    def __init__(self, rows: int) -> None:
        self._codes = np.full(rows, -1, dtype=np.int32)
        self._reasons: dict[str, int] = {}

    @property
    def kept(self) -> Mask:
        return self._codes < 0

    def add(self, reason: str, rows: Mask | Ints) -> None:
        chosen = np.zeros(len(self._codes), dtype=bool)
        chosen[rows] = True
        chosen &= self.kept
        if not chosen.any():
            return
        self._codes[chosen] = self._reasons.setdefault(reason, len(self._reasons))
        if not self.kept.any():
            raise DataError(f"Cleaning leaves no rows. The last ones went for: {reason}.")

    def series(self, index: pd.Index) -> pd.Series:
        reasons = pd.Categorical.from_codes(self._codes, list(self._reasons))
        return pd.Series(reasons, index, name="dropped")


def excluded_by_engineer(table: TagTable, settings: CleanSettings) -> Drops:
    drops = Drops(len(table))
    for period in settings.excluded_periods:
        drops.add(_noted(period, period.note), period.rows(table.index))
    for condition in settings.conditions:
        drops.add(_noted(condition, condition.note), meeting(condition, table))
    if settings.excluded_rows:
        drops.add(WRONG_ENTRY, np.isin(table.row_numbers, settings.excluded_rows))
    return drops


def meeting(condition: Condition, table: TagTable) -> Mask:
    """The rows that meet a condition."""
    compare = COMPARISONS[condition.comparison]
    if condition.tag in table.labels:
        if condition.comparison not in ("=", "!="):
            raise DataError(f"'{condition.tag}' holds text, so compare it with = or != only.")
        labels = table.frame[condition.tag].cat
        matches = compare(labels.categories.astype(str), str(condition.value))
        return np.append(matches, False)[labels.codes]
    values = table.column(condition.tag)
    try:
        return compare(values, float(condition.value)) & ~np.isnan(values)
    except ValueError:
        raise DataError(
            f"'{condition.tag}' holds numbers, so it cannot be compared with '{condition.value}'."
        ) from None


def stalled(rows: int, removed: Sequence[Sequence[Flag]], resting: Sequence[Stretches]) -> Mask:
    """Rows in which most of these tags hold at once: the historian stopped, not a sensor.

    One that it stops at the end of its range looks at rest, so a quarter need be plainly frozen.
    """
    frozen = [flag for flags in removed for flag in flags if flag.reason == Reason.FROZEN]
    holding = shared_by_most(rows, [*frozen, *resting], len(removed))
    return holding & shared_by_most(rows, frozen, len(removed) // 2)


def without_readings(table: TagTable, removed: Mapping[str, Sequence[Flag]], spared: int) -> Ints:
    """Stretches of more than `spared` rows in which no tag of `removed` has a good reading."""
    empty = np.ones(len(table), dtype=bool)
    for tag, flags in removed.items():
        if empty.any():
            empty &= unusable(table, tag, flags)
    starts, stops = runs(empty)
    long = stops - starts > spared
    return Stretches(starts[long], stops[long]).rows


def unusable(table: TagTable, tag: str, flags: Sequence[Flag]) -> Mask:
    """The rows in which a tag is missing or flagged."""
    cells = np.isnan(table.column(tag))
    for flag in flags:
        cells[flag.rows] = True
    return cells


def _noted(exclusion: object, note: str) -> str:
    return f"excluded: {exclusion}" + (f" ({note})" if note else "")
