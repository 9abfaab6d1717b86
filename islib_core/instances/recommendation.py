"""The smallest selection of rows that holds on held-out blocks and loses no condition."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.instances.conditions import Conditions, missed_regions, transients
from islib_core.instances.judges import monitor_judges, sensor_judges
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
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress

Layout = Literal["first", "spread", "all"]

LEAST_ROWS = 250
_BLOCK = 64
_MOST_BLOCKS = 512
_JUDGED_ROWS = 30_000
_JUDGED_CELLS = 600_000
_BALANCED_ROWS = 60_000
_MONITOR_TAGS = 60
_ROWS_PER_TAG = 10
_ATTEMPTS = 20
_GROWTH = 1.15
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
    settled = table.take(slice(0, _settled_rows(table, readable)))
    both = thread_map(lambda rows: _trials(rows, tags, target, block, settings), (settled, table))
    (sizing, _, _), (trials, conditions, used) = both
    # A model that had no say in the size has none in the check.
    names = [judge.name for judge in sizing.judges]
    trials = replace(trials, judges=[judge for judge in trials.judges if judge.name in names])
    curves = sizing.curves(settings.allowed_loss * _MARGIN, progress.part(0.4, 0.85))
    spreader = Spreader.of(table, pca_tags(used, TREE_TAGS), target, thin(readable, _BALANCED_ROWS))
    planner = _Planner(trials.forced, conditions, spreader, regions, block)

    note = screening_note("the validation", used, tags, target)
    cut = trials.losses(np.arange(total) < published)
    keep_all = Recommendation(
        everything, nothing, "all", trials.losses(everything), cut, curves, (note,) if note else ()
    )
    for layout, share, attempt in _plans(
        curves, trials, settings.allowed_loss, least / len(readable)
    ):
        progress.update(0.9)
        kept, rescued = planner.rows(layout, share, attempt)
        losses = trials.losses(kept)
        if max(losses.values()) <= settings.allowed_loss and not kept.all():
            notes = (*trials.caution(kept, settings.allowed_loss), *keep_all.notes)
            return Recommendation(kept, rescued, layout, losses, cut, curves, notes)
    return keep_all


def _settled_rows(table: TagTable, readable: Ints) -> int:
    """How many first rows set the size: all but a few, and the same from one day to the next."""
    places = anchors(table)
    first, last = places[readable[[0, -1]]]
    end = first + _GROWTH ** np.floor(np.log(last - first) / np.log(_GROWTH))
    settled = int(np.searchsorted(places, end))
    return settled if np.mean(readable < settled) > 0.8 else len(table)


def _trials(
    table: TagTable, tags: list[str], target: str | None, block: int, settings: WindowSettings
) -> tuple[Trials, Conditions, list[str]]:
    """A share that holds on a sample of the rows holds the better on all of them."""
    conditions = Conditions.of(table, [*pca_tags(tags), *filter(None, [target])], block // 4)
    seen_once = conditions.seen_once()
    if target is None:
        used = pca_tags(tags, _MONITOR_TAGS)
    else:
        used = telling_tags(table, tags, target, TREE_TAGS)
    # A handful of such rows would make most of the squared error, and so set the size.
    passing = transients(table, used)
    table = replace(table, breaks=table.starts | passing | np.roll(passing, 1))
    if target is None:
        # With a fixed number of components, a rare condition would push out a common one.
        rows = np.flatnonzero(~seen_once & ~passing)
        rows = steady_pick(table, rows, min(_JUDGED_ROWS, _JUDGED_CELLS // len(used)))
        judges = monitor_judges(table, used, rows, settings.variance)
    else:
        rows = read_rows(table, target)
        rows = steady_pick(table, rows[~passing[rows]], _JUDGED_ROWS)
        judges = sensor_judges(table, used, target, rows, ~seen_once)
    return Trials(judges, anchors(table) // block, seen_once), conditions, used


def _plans(
    curves: pd.DataFrame, trials: Trials, allowed: float, least: float
) -> Iterator[tuple[Layout, float, int]]:
    """Layouts and shares to try, from the fewest rows."""
    needed = [
        max(smallest_share(curves[each], allowed * _MARGIN), least) for each in ("first", "spread")
    ]
    # Dropping a sixth of the rows saves too little to be worth any risk. The way there is gradual.
    first, share = np.interp(needed, [0, 0.75, 0.85], [0, 0.75, 1]).tolist()
    if first < share and trials.first(first) <= allowed:
        yield "first", first, 0
    for attempt in count():
        grown = share * 1.03 ** max(attempt - _ATTEMPTS, 0)
        if grown >= 1:
            return
        yield "spread", grown, attempt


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
            left = max(size - int((rescued & ~self.seen_once).sum()), size // 2)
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
