"""Regions put into words and figures: a line of the ranking table for each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.diagnosis import RUNNING, Diagnosis, Evidence, diagnose
from islib_core.instances.portraits import Levels, Portrait, what_sets_apart
from islib_core.instances.readings import column_quantiles
from islib_core.numerics.arrays import Ints, Mask
from islib_core.progress import Progress


@dataclass(frozen=True)
class Diagnosed:
    """A region's portrait, and what it looks like."""

    portrait: Portrait
    diagnosis: Diagnosis

    @property
    def unfit(self) -> bool:
        return self.diagnosis.kind != "running"


def diagnose_all(
    table: TagTable, labels: Ints, idle: Mask, progress: Progress
) -> dict[int, Diagnosed]:
    """Each region against the other running ones. `idle` is where the stop rule holds."""
    tags = table.varying_tags
    portraits = {
        region: Portrait.of(table, tags, np.flatnonzero(labels == region))
        for region in progress.part(0, 0.5).track(range(1, labels.max() + 1), "Describing regions")
    }

    def diagnosed(region: int) -> Diagnosed:
        portrait, rest = portraits[region], ~idle & (labels != region)
        spreads = [each.levels.spread for each in portraits.values() if rest[each.rows].any()]
        if not spreads:
            return Diagnosed(portrait, Diagnosis("running"))
        within = column_quantiles(np.array(spreads), [0.5])[0]
        others = Portrait.of(table, tags, np.flatnonzero(rest))
        evidence = Evidence(table, tags, portrait, others, within, idle[portrait.rows].mean())
        return Diagnosed(portrait, diagnose(evidence))

    return {region: diagnosed(region) for region in progress.part(0.5, 1).track(portraits)}


def describe(table: TagTable, found: Mapping[int, Diagnosed]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ranking table without its errors, and each tag's shift by region."""
    tags = table.varying_tags
    running = [each for each in found.values() if not each.unfit] or found.values()
    usual = Levels.of(table, tags, np.concatenate([each.portrait.rows for each in running]), 2_000)
    shifts = [each.portrait.shifts(usual) for each in found.values()]
    lines = [
        _line(table, each, what_sets_apart(table, tags, shift, each.portrait.levels.median))
        for each, shift in zip(found.values(), shifts, strict=True)
    ]
    index = pd.Index(list(found), name="region")
    return pd.DataFrame(lines, index), pd.DataFrame(np.array(shifts), index, tags)


def _line(table: TagTable, region: Diagnosed, apart: str) -> dict[str, object]:
    portrait = region.portrait
    return {
        "rows": len(portrait.rows),
        "suggestion": "reject" if region.unfit else "accept",
        "reason": region.diagnosis.reason or f"{RUNNING}{apart or 'all tags near usual'}.",
        "kind": region.diagnosis.kind,
        "share": len(portrait.rows) / len(table),
        "visits": portrait.visits,
        "dwell": portrait.dwell,
        "stay": table.sampling.duration(portrait.dwell),
        "apart": apart,
    }
