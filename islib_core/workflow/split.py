"""Setting the test period aside, before anything is learned."""

from dataclasses import dataclass

import numpy as np

from islib_core.data.intake import usable_tags
from islib_core.data.labels import fault_rows
from islib_core.data.periods import Moment, Period, on_axis, within
from islib_core.data.table import TagTable
from islib_core.errors import DataError, SettingsError
from islib_core.numerics.arrays import Mask


@dataclass(frozen=True)
class Split:
    """The data as read, in two parts. Training rows are always the first rows of the data."""

    training: TagTable
    test: TagTable

    @property
    def summary(self) -> str:
        training = f"Training on {len(self.training):,} rows, from {self.training.span}."
        if not len(self.test):
            return f"{training} No rows are kept back for a test."
        return f"{training} Testing on {len(self.test):,} rows, from {self.test.span}."


@dataclass(frozen=True)
class Training:
    """What models may learn from. `rows` says where that lies in the split's training part."""

    table: TagTable
    rows: Mask


def split(table: TagTable, test: TagTable | None, share: float, start: Moment | None) -> Split:
    """The last `share` of rows, or those from `start`, unless there is a separate test table."""
    if test is not None:
        return Split(table, test)
    first = len(table) - round(share * len(table))
    if start is not None:
        first = int(np.count_nonzero(table.index < on_axis(start, table.index)))
        if not 0 < first < len(table):
            raise DataError(f"The test cannot start at {start}: the data covers {table.span}.")
    return Split(table.take(slice(first)), table.take(slice(first, None)))


def training(
    parts: Split, target: str | None, ignored: tuple[str, ...], label: str | None
) -> Training:
    """The training part without ignored tags, the label, and rows that it marks as faulty."""
    if target is not None and target in (*ignored, label):
        raise SettingsError(f"'{target}' cannot be the target and also be left out or a label.")
    table = parts.training
    table.require(ignored)
    normal = ~fault_rows(table, label)[0] if label else np.ones(len(table), dtype=bool)
    table = table.without([*ignored, *([label] if label else [])]).take(normal)
    usable_tags(table, target)
    return Training(table, normal)


def known_faults(parts: Split, label: str | None, marked: tuple[Period, ...]) -> Mask | None:
    """The faulty test rows, or None where the engineer has said nothing about faults."""
    labelled = label is not None and label in parts.test.frame.columns
    if not (labelled or marked):
        return None
    faults = within(marked, parts.test.index)
    return faults | fault_rows(parts.test, label)[0] if label and labelled else faults
