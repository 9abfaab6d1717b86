"""What was learned from training rows and must be repeated on new data.

Frozen readings, spikes and outliers are not part of it, and gaps are not filled: in new data they
may be the very fault that a monitor is there to find.
"""

from collections.abc import Callable
from math import inf

import numpy as np
from pydantic import Field

from islib_core.data.cleaning.filters import changes_only, hold, hold_limits, moving_average
from islib_core.data.cleaning.laboratory import align_results, needs_aligning
from islib_core.data.cleaning.resampling import resample
from islib_core.data.health.findings import NonReadings, find_non_readings
from islib_core.data.health.flags import Flag, blanked
from islib_core.data.health.pace import Pace
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats, Ints
from islib_core.settings import Settings


class TagRule(Settings):
    """What is done to one tag, in the order of the fields. The defaults do nothing."""

    tag: str
    codes: tuple[float, ...] = ()
    impossible_from: float | None = Field(default=None, gt=0)
    changes_only: bool = False
    hold_rows: int = Field(default=0, ge=0)
    is_state: bool = False
    smoothing_rows: int = Field(default=1, ge=1)
    offset: float = 0.0
    scale: float = Field(default=1.0, gt=0)

    def flags(self, values: Floats) -> tuple[Flag, ...]:
        """The cells that are not readings."""
        return NonReadings(self.codes, self.impossible_from or inf).flags(values)


class Preparation(Settings):
    """The part of cleaning that a model carries with it.

    Attributes:
        lab_target: The target, if its results are to be aligned with the inputs.
        period_seconds: The period to resample to.
        rows_per_step: How many rows of the training data made one prepared row, at most.
    """

    rules: tuple[TagRule, ...] = ()
    lab_target: str | None = None
    lab_delay_minutes: float = Field(default=0.0, ge=0, le=1e6)
    period_seconds: int | None = Field(default=None, gt=0, le=10**9)
    rows_per_step: int = Field(default=1, ge=1)

    @property
    def memory(self) -> int:
        """How many earlier rows it needs to prepare a row as it would in the whole table."""
        smoothing = max((rule.smoothing_rows for rule in self.rules), default=1)
        held = max((rule.hold_rows + rule.changes_only for rule in self.rules), default=0)
        return held + (smoothing - 1 + 2 * bool(self.period_seconds)) * self.rows_per_step

    def apply(self, table: TagTable) -> TagTable:
        """New data as the model saw its training data. No input depends on a later row."""
        if not len(table):
            return table
        table = self._each(table, lambda rule, values: blanked(values, rule.flags(values)))
        return self.scaled(self.reshaped(table)[0])

    def locate(self, table: TagTable, prepared: TagTable) -> Ints:
        """For each row of `table`, the latest row of `apply(table)` known by then; −1 if none."""
        if len(prepared) == len(table) and not self.period_seconds:
            return np.arange(len(table))
        return prepared.index.searchsorted(table.index, side="right") - 1

    def reshaped(self, table: TagTable) -> tuple[TagTable, Ints]:
        """Align, hold, resample and smooth. Also returns the row that each row went into, or −1."""
        home = np.arange(len(table))
        table = self._each(
            table, lambda rule, values: changes_only(values) if rule.changes_only else values
        )
        if self.lab_target is not None and self.lab_target in table.tags:
            table, home = align_results(table, self.lab_target, self.lab_delay_minutes)

        def held(rule: TagRule, values: Floats) -> Floats:
            return hold(values, table.history, rule.hold_rows) if rule.hold_rows else values

        def smoothed(rule: TagRule, values: Floats) -> Floats:
            rows = rule.smoothing_rows
            return moving_average(values, table.history, rows) if rows > 1 else values

        table = self._each(table, held)
        if self.period_seconds:
            states = {rule.tag for rule in self.rules if rule.is_state}
            table, periods = resample(table, self.period_seconds, states)
            home = np.where(home < 0, -1, periods[home])
        return self._each(table, smoothed), home

    def scaled(self, table: TagTable) -> TagTable:
        def scale(rule: TagRule, values: Floats) -> Floats:
            unscaled = rule.offset == 0 and rule.scale == 1
            return values if unscaled else (values - rule.offset) / rule.scale

        return self._each(table, scale)

    def _each(self, table: TagTable, work: Callable[[TagRule, Floats], Floats]) -> TagTable:
        """Apply `work` to the tags that the table has, sharing those it returns unchanged."""
        present = set(table.tags)
        rules = [rule for rule in self.rules if rule.tag in present]
        results = (work(rule, table.column(rule.tag)) for rule in rules)
        changed = {
            rule.tag: values
            for rule, values in zip(rules, results, strict=True)
            if values is not table.column(rule.tag)
        }
        return table.with_values(changed) if changed else table


def learn_preparation(table: TagTable, target: str | None = None) -> Preparation:
    """The least that any model needs: codes, impossible values, and tags brought to shared rows."""
    holds = hold_limits({tag: Pace.of(table.column(tag)) for tag in table.tags}, target)
    rules = (
        TagRule(
            tag=tag, codes=found.codes, impossible_from=found.limit, hold_rows=holds.get(tag, 0)
        )
        for tag, found in find_non_readings(table).items()
    )
    return Preparation(
        rules=tuple(rules), lab_target=target if needs_aligning(table, target) else None
    )
