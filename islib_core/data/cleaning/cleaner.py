"""Cleaning a table: flag cells, give up a tag before its rows, and keep a reason for everything."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.cleaning import account
from islib_core.data.cleaning.planning import plan, with_scaling
from islib_core.data.cleaning.preparation import Preparation
from islib_core.data.cleaning.removal import Removal
from islib_core.data.cleaning.rows import NO_INPUTS, excluded_by_engineer
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.health.findings import Finding, find_non_readings, inspect_tags
from islib_core.data.health.flags import Flag
from islib_core.data.health.outliers import Outliers
from islib_core.data.intake import Data, as_table, like_input
from islib_core.data.table import TagTable
from islib_core.errors import DataError, SettingsError
from islib_core.numerics.arrays import Ints, Mask
from islib_core.progress import SILENT, Progress


@dataclass(frozen=True, eq=False, repr=False)
class Cleaned:
    """A cleaned table and its account. Positions count the input's rows in time order.

    Attributes:
        tags: By tag: `kept`, the cells changed for each reason, and `what` was done in words.
        dropped: By input row: why it was dropped; missing if it was kept.
        findings: By tag: all that the checks found, whether or not it was acted on.
        changes: By tag: the cells that were changed, with the reason.
        left_out: By tag: why it is not in `table`.
        outliers: What the chosen outlier test found, if there is one.
        excluded: The input rows that the engineer excluded. Nothing was learned from them.
        home: By input row: the row of `table` that it became or went into; −1 if dropped.
    """

    table: TagTable
    tags: pd.DataFrame
    dropped: pd.Series
    findings: Mapping[str, Finding]
    changes: Mapping[str, tuple[Flag, ...]]
    left_out: Mapping[str, str]
    outliers: Outliers | None
    excluded: Mask
    home: Ints
    summary: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Cleaned: {self.summary}>"

    @property
    def preparation(self) -> Preparation:
        """The part of this cleaning that is repeated on new data. `table` carries it to a model."""
        return self.table.preparation or Preparation()

    def input_rows(self, rows: Mask) -> Mask:
        """The input rows behind some rows of `table`."""
        return np.append(rows, False)[self.home]


def clean(
    data: Data, target: str | None = None, *, progress: Progress = SILENT, **options: Any
) -> Cleaned:
    """Clean a table for training. Options are those of `CleanSettings`.

    By default only what cannot be a reading is made missing: codes, impossible values, frozen
    stretches and isolated spikes. Nothing is filled, filtered or scaled unless asked for, and
    shutdowns stay. The `target` is never left out, filled or filtered.
    """
    source, settings = as_table(data), CleanSettings.of(**options)
    target = None if target is None else str(target)
    _check(source, target, settings)
    drops = excluded_by_engineer(source, settings)
    excluded = ~drops.kept
    non_readings = find_non_readings(
        source, excluded, settings.missing_codes, progress=progress.part(0, 0.2)
    )
    findings = inspect_tags(
        source,
        non_readings,
        excluded,
        frozen_rows=settings.frozen_rows,
        spike_sigmas=settings.spike_sigmas,
        progress=progress.part(0.2, 0.6),
    )
    removal = Removal(source, target, settings, findings, drops)
    table = removal.run(progress.part(0.6, 0.85))

    progress.update(0.85, "Preparing the table")
    preparation = plan(table, target, settings, non_readings, findings)
    table, became = preparation.reshaped(table)
    preparation = with_scaling(preparation, table, target, settings.scaling)
    home = np.full(len(source), -1)
    home[drops.kept] = became
    drops.add(NO_INPUTS, home < 0)
    dropped = drops.series(source.index)
    return Cleaned(
        table=_described(preparation.scaled(table), preparation, settings.scaling),
        tags=account.tag_account(findings, removal.changes, removal.left_out, preparation),
        dropped=like_input(dropped, data),
        findings=findings,
        changes=removal.changes,
        left_out=removal.left_out,
        outliers=removal.outliers,
        excluded=excluded,
        home=home,
        summary=account.summary(removal.changes, len(findings), len(removal.left_out), dropped),
        notes=tuple(account.notes(table, findings, preparation, removal.outliers)),
    )


def _check(table: TagTable, target: str | None, settings: CleanSettings) -> None:
    if not len(table):
        raise DataError("The table has no rows.")
    if not table.tags:
        raise DataError("The table has no numeric tags.")
    if target is not None:
        table.column(target)
    elif settings.for_laboratory:
        raise SettingsError(
            "A laboratory setting needs a target. Choose one, or clear the setting."
        )
    if target in settings.excluded_tags:
        raise SettingsError(f"'{target}' is the target, so it cannot be left out.")
    table.require(settings.excluded_tags)


def _described(table: TagTable, preparation: Preparation, scaling: str) -> TagTable:
    scaled = {rule.tag: scaling for rule in preparation.rules if rule.offset or rule.scale != 1}
    return replace(table, units={**table.units, **scaled}, preparation=preparation)
