"""The smallest selection of rows that holds on held-out blocks and loses no condition."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.conditions import Conditions, missed_regions
from islib_core.instances.judges import Judge, monitor_judges, sensor_judges
from islib_core.instances.readings import (
    anchors,
    pca_tags,
    read_rows,
    screening_note,
    steady_pick,
    thin,
)
from islib_core.instances.settings import WindowSettings
from islib_core.instances.spreading import Spreader
from islib_core.instances.trees import TREE_TAGS, telling_tags
from islib_core.instances.validation import Trials, smallest_share
from islib_core.numerics.arrays import Ints, Mask
from islib_core.progress import Progress

Layout = Literal["first", "spread", "all"]

LEAST_ROWS = 250
_BLOCK = 64
_MOST_BLOCKS = 512
_JUDGED_ROWS = 20_000
_JUDGED_CELLS = 600_000
_BALANCED_ROWS = 60_000
_MONITOR_TAGS = 60
_ROWS_PER_TAG = 10
_ATTEMPTS = 6
# Later data is not the held-out data, so the size is set with some of the allowance to spare.
_MARGIN = 0.8


@dataclass(frozen=True)
class Recommendation:
    """The `kept` rows. Of them, `rescued` are there for a condition that would have been lost.

    Attributes:
        losses: By quick model, the share by which its held-out RMSE grows on the kept rows.
        published_losses: The same for the published cut.
        curves: The worst such loss by share of rows, for the `first` rows and for `spread` ones.
    """

    kept: Mask
    rescued: Mask
    layout: Layout
    losses: Mapping[str, float] = field(default_factory=dict)
    published_losses: Mapping[str, float] = field(default_factory=dict)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()


def recommend(
    table: TagTable,
    tags: list[str],
    target: str | None,
    regions: Ints | None,
    published: int,
    settings: WindowSettings,
    progress: Progress,
) -> Recommendation:
    """Size a selection from the validation curves, then grow it until its own rows hold."""
    total = len(table)
    everything, nothing = np.ones(total, dtype=bool), np.zeros(total, dtype=bool)
    readable = np.arange(total) if target is None else read_rows(table, target)
    least = max(LEAST_ROWS, _ROWS_PER_TAG * len(tags) if len(tags) > _MONITOR_TAGS else 0)
    if len(readable) <= least:
        note = (
            f"With {len(readable):,} usable rows for {len(tags):,} tags, there are none to spare."
        )
        return Recommendation(everything, nothing, "all", notes=(note,))

    progress.update(0, "Validating on held-out blocks")
    block = _BLOCK << max(total // (_BLOCK * _MOST_BLOCKS), 0).bit_length()
    used, judges = _judges(table, tags, target, readable, settings.variance)
    conditions = Conditions.of(table, [*pca_tags(tags), *filter(None, [target])], block // 4)
    trials = Trials(judges, anchors(table) // block, conditions.seen_once())
    curves = trials.curves(progress.part(0.2, 0.85))
    spreader = Spreader.of(table, pca_tags(used, TREE_TAGS), target, thin(readable, _BALANCED_ROWS))
    planner = _Planner(trials.forced, conditions, spreader, regions, block)

    found = (everything, nothing, "all", trials.losses(everything))
    for layout, share, attempt in _plans(curves, settings.allowed_loss, least / len(readable)):
        progress.update(0.9)
        kept, rescued = planner.rows(layout, share, attempt)
        losses = trials.losses(kept)
        if max(losses.values()) <= settings.allowed_loss and not kept.all():
            found = (kept, rescued, layout, losses)
            break
    note = screening_note("the validation", used, tags, target)
    cut = trials.losses(np.arange(total) < published)
    return Recommendation(*found, cut, curves, (note,) if note else ())


def _judges(
    table: TagTable, tags: list[str], target: str | None, readable: Ints, variance: float
) -> tuple[list[str], list[Judge]]:
    """A share that holds on a sample of the rows holds the better on all of them."""
    if target is None:
        used = pca_tags(tags, _MONITOR_TAGS)
        rows = steady_pick(table, readable, min(_JUDGED_ROWS, _JUDGED_CELLS // len(used)))
        return used, monitor_judges(table, used, rows, variance)
    used = telling_tags(table, tags, target, TREE_TAGS)
    return used, sensor_judges(table, used, target, steady_pick(table, readable, _JUDGED_ROWS))


def _plans(
    curves: pd.DataFrame, allowed: float, least: float
) -> Iterator[tuple[Layout, float, int]]:
    """Layouts and shares to try, from the fewest rows."""
    first = max(smallest_share(curves["first"], allowed * _MARGIN), least)
    share = max(smallest_share(curves["spread"], allowed * _MARGIN), least)
    if first < share:
        yield "first", first, 0
    while share < 1:
        yield from (("spread", share, attempt) for attempt in range(_ATTEMPTS))
        share *= 1.2


@dataclass(frozen=True)
class _Planner:
    """Turns a layout and a share into rows, with every condition and region among them."""

    seen_once: Mask
    conditions: Conditions
    spreader: Spreader
    regions: Ints | None
    block: int

    def rows(self, layout: Layout, share: float, attempt: int) -> tuple[Mask, Mask]:
        """The kept rows, and those of them that were rescued."""
        rescued = self.seen_once
        if layout == "first":
            first = np.arange(len(rescued)) < share * len(rescued)
            rescued = (rescued | self._missing(first | rescued)) & ~first
            return first | rescued, rescued
        size = round(share * np.count_nonzero(~rescued))
        # Rescued blocks take the place of others, so that luck in the pick does not move the size.
        for _ in range(4):
            left = max(size - np.count_nonzero(rescued & ~self.seen_once), size // 2)
            kept = self.spreader.pick(left, self.block, rescued, attempt)
            missing = self._missing(kept)
            rescued = rescued | missing
            if not missing.any():
                break
        return kept | rescued, rescued

    def _missing(self, kept: Mask) -> Mask:
        lost = self.conditions.lost(kept, self.block)
        if self.regions is None:
            return lost
        return lost | missed_regions(self.regions, kept | lost, self.block)
