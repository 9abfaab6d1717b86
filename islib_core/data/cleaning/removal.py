"""Taking bad cells, tags and rows out of a table, in that order of preference."""

from collections.abc import Mapping

import numpy as np

from islib_core.data.cleaning import rows
from islib_core.data.cleaning.filters import fill_gaps
from islib_core.data.cleaning.laboratory import lone_results
from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.health.findings import Finding
from islib_core.data.health.flags import Flag, blanked, skipping
from islib_core.data.health.outliers import Outliers, find_outliers
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Floats
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress


class Removal:
    """One pass over `source`. It records its `changes`, `left_out` tags, `drops` and `outliers`."""

    def __init__(
        self,
        source: TagTable,
        target: str | None,
        settings: CleanSettings,
        findings: Mapping[str, Finding],
        drops: rows.Drops,
    ) -> None:
        self.source, self.target, self.settings = source, target, settings
        self.findings, self.drops = findings, drops
        self.left_out = dict.fromkeys(settings.excluded_tags, "by the engineer's choice")
        self.outliers: Outliers | None = None
        self.changes = {
            tag: tuple(flag for flag in finding.flags if settings.applies(tag, flag.reason))
            for tag, finding in findings.items()
            if tag not in self.left_out
        }

    def run(self, progress: Progress) -> TagTable:
        self._drop_dead_rows()
        self._give_up_tags()
        self._drop_dead_rows()
        if self.settings.outliers:
            self._remove_outliers(progress.part(0.2, 0.8))
        table = self._remaining(progress.part(0.8, 1))
        return self._filled(table) if self.settings.fill_rows else table

    def _drop_dead_rows(self) -> None:
        """Rows that no tag can use go first, so that an outage is not held against the tags."""
        if not self.settings.drop_dead_rows:
            return
        source = self.source
        varying = {tag: self.changes[tag] for tag in source.varying_tags if tag in self.changes}
        measured = {tag: flags for tag, flags in varying.items() if not self.findings[tag].discrete}
        resting = [self.findings[tag].resting for tag in measured]
        self.drops.add(rows.STALLED, rows.stalled(len(source), list(measured.values()), resting))
        if varying:
            empty = rows.without_readings(source, varying, self.settings.fill_rows)
            self.drops.add(rows.NO_READINGS, empty)

    def _give_up_tags(self) -> None:
        kept = self.drops.kept
        lacking = {
            tag: np.count_nonzero(rows.unusable(self.source, tag, flags) & kept) / kept.sum()
            for tag, flags in self.changes.items()
            if tag != self.target and self.settings.applies(tag, Reason.GIVEN_UP)
        }
        poor = {
            tag: share
            for tag, share in lacking.items()
            if share == 1
            or (share > self.settings.most_missing and not self.findings[tag].pace.slow)
        }
        if len(poor) == len(lacking):
            # With no better input left, a poor one is still worth more than none.
            poor = {tag: share for tag, share in poor.items() if share == 1}
        for tag, share in poor.items():
            causes = ", ".join(dict.fromkeys(flag.reason for flag in self.changes.pop(tag)))
            lack = "no good reading" + ("" if share == 1 else f" in {share:.0%} of rows")
            self.left_out[tag] = f"{lack} ({causes})" if causes else lack
        if not self.changes:
            raise DataError("Every tag is empty or left out, so there is nothing to learn from.")

    def _remove_outliers(self, progress: Progress) -> None:
        options = dict(self.settings.outliers or {})
        table = self._remaining(progress.part(0, 0.2))
        found = find_outliers(table, self.target, progress=progress.part(0.2, 1), **options)
        self.outliers = found = found.moved(np.flatnonzero(self.drops.kept), len(self.source))
        for tag, flag in found.cells.items():
            if self.settings.applies(tag, Reason.OUTLIER):
                self.changes[tag] += (flag,)
        if found.rows:
            self.drops.add(rows.OUTLYING, found.rows.rows)

    def _remaining(self, progress: Progress) -> TagTable:
        """The kept rows and tags. Each column is copied once at most."""
        source, kept = self.source, self.drops.kept
        changed = [tag for tag, flags in self.changes.items() if flags]
        if not (changed or self.left_out) and kept.all():
            return source

        def remaining(tag: str) -> Floats:
            values = blanked(source.column(tag), self.changes[tag])
            return values if kept.all() else values[kept]

        each = thread_map(remaining, changed, progress, "Removing bad readings")
        columns = dict(zip(changed, each, strict=True))
        if kept.all() and not self.left_out:
            return source.with_values(columns)
        table = source.without([*changed, *self.left_out]).take(kept).with_values(columns)
        return table.select(name for name in source.frame.columns if name not in self.left_out)

    def _filled(self, table: TagTable) -> TagTable:
        positions = np.flatnonzero(self.drops.kept)
        # A laboratory result's own row is no gap in the inputs; it is about to join their rows.
        lone = (
            lone_results(table, self.target)
            if self.target and self.findings[self.target].pace.slow
            else None
        )
        filled = {}
        for tag in table.tags:
            finding, values = self.findings[tag], table.column(tag)
            if tag == self.target or finding.pace.slow or finding.discrete:
                continue
            if self.settings.applies(tag, Reason.FILLED):
                filled[tag] = skipping(
                    fill_gaps(values, table.history, self.settings.fill_rows), lone
                )
                cells = np.isnan(values) & ~np.isnan(filled[tag])
                if cells.any():
                    flag = Flag.of(Reason.FILLED, "a line across a short gap", cells)
                    self.changes[tag] += (flag.moved(positions, len(self.source)),)
        return table.with_values(filled)
