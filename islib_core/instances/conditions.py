"""Operating conditions that a selection must not lose, found by nearest neighbours.

Rows are compared as the medians of short pieces, and a condition must last, so that noise, spikes
and the tails of a distribution are not mistaken for one: kept out of proportion, they bias a model.
"""

from dataclasses import dataclass

import numpy as np

from islib_core.data.table import TagTable
from islib_core.instances.clustering import Points
from islib_core.instances.readings import Scaling, anchors, column_quantiles, filled, steady_pick
from islib_core.numerics.arrays import Floats, Ints, Mask, runs
from islib_core.numerics.folds import blocks

_ROWS_PER_PIECE = 5
_ELSEWHERE = 0.1
_MOST_PER_VISIT = 0.05
_LEAST_DISTANCE = 1.5
_LEAST_SHARE = 0.005
_RANGE_ROWS = 4_000
_LONGEST_TRANSIENT = 16
_MOST_TRANSIENT = 0.02


@dataclass(frozen=True)
class Conditions:
    """Each row's `piece`, and which pieces are `alike`: near enough to stand for one another."""

    piece: Ints
    alike: Mask
    lone: Mask

    @classmethod
    def of(cls, table: TagTable, tags: list[str], length: int) -> "Conditions":
        groups = anchors(table) // length
        piece = np.unique(groups, return_inverse=True)[1]
        sizes = np.bincount(piece)
        firsts = np.cumsum(sizes) - sizes
        offsets = np.outer(sizes, np.arange(_ROWS_PER_PIECE) + 0.5) // _ROWS_PER_PIECE
        rows = (firsts[:, None] + offsets.astype(np.intp)).ravel()
        scores = Scaling.of(table, tags, rows).scores(table, rows)
        medians = np.sort(scores.reshape(len(sizes), _ROWS_PER_PIECE, -1), axis=1)[:, 2]
        distances = Points(medians).distances(filled(medians))
        return cls(piece, *_compare(distances))

    def seen_once(self) -> Mask:
        """Rows unlike those of any other time. No held-out block can show that they are spare."""
        rows = self.lone[self.piece]
        for start, stop in zip(*runs(rows), strict=True):
            # Of a long visit, the start of each quarter is enough.
            into_quarter = np.linspace(0, 4, stop - start, endpoint=False) % 1
            rows[start:stop] = into_quarter < _MOST_PER_VISIT * len(rows) / (stop - start)
        return rows

    def lost(self, kept: Mask, block: int) -> Mask:
        """Blocks of rows to add, so that every lasting condition has a like among the kept rows."""
        held = np.bincount(self.piece, kept) > np.bincount(self.piece) / 2
        orphans = _lasting(self.alike[held].sum(axis=0) == 0)
        added = np.zeros_like(kept)
        while orphans.any():
            waiting = np.flatnonzero(orphans)
            served = self.alike[np.ix_(waiting, waiting)].sum(axis=1)
            if served.max() < _LEAST_SHARE * len(orphans):
                break
            best = waiting[served.argmax()]
            first = max(int(np.searchsorted(self.piece, best)) - block // 2, 0)
            added[first : first + block] = True
            orphans[best] = False
            orphans = _lasting(orphans & ~self.alike[np.unique(self.piece[added])].any(axis=0))
        return added & ~kept


def _compare(distances: Floats) -> tuple[Mask, Mask]:
    """Alike is as near as a piece usually is to its best match at another time, with a margin."""
    count = len(distances)
    near = max(int(_ELSEWHERE * count), 1)
    elsewhere = np.array(
        [
            min(row[: max(at - near, 0)].min(initial=np.inf), row[at + near :].min(initial=np.inf))
            for at, row in enumerate(distances.T)
        ]
    )
    usual, upper = np.quantile(elsewhere, [0.5, 0.75], method="lower")
    limit = max(usual + _LEAST_DISTANCE**2, usual + 6 * (upper - usual))
    lone = _lasting(elsewhere > limit, _LEAST_SHARE * count)
    # The pieces on either side hold the start and the end of the condition.
    return distances <= limit, np.convolve(lone, np.ones(3), "same") > 0


def _lasting(pieces: Mask, least: float = 2) -> Mask:
    lasting = np.zeros_like(pieces)
    for start, stop in zip(*runs(pieces), strict=True):
        lasting[start:stop] = stop - start >= max(least, 2)
    return lasting


def transients(table: TagTable, tags: list[str]) -> Mask:
    """The rows of brief trips far outside a tag's range, such as the warm-up after a restart."""
    sample = steady_pick(table, np.arange(len(table)), _RANGE_ROWS)
    lows, highs = column_quantiles(table.values(tags, sample), [0.01, 0.99])
    far = np.zeros(len(table), dtype=bool)
    for tag, low, high in zip(tags, lows, highs, strict=True):
        if (margin := (high - low) / 2) > 0:
            far |= (table.column(tag) < low - margin) | (table.column(tag) > high + margin)
    brief = far & ~_lasting(far, _LONGEST_TRANSIENT + 1)
    return brief & (brief.mean() < _MOST_TRANSIENT)


def missed_regions(regions: Ints, kept: Mask, block: int) -> Mask:
    """Blocks of rows to add, so that each region keeps a third of its fair share or more."""
    added = np.zeros_like(kept)
    pieces = blocks(len(kept), max(len(kept) // block, 1))
    starts = [piece.start for piece in pieces]
    for region in np.unique(regions):
        inside = regions == region
        wanted = inside.sum() * kept.mean() / 3
        spare = np.add.reduceat(inside & ~kept & ~added, starts, dtype=np.intp)
        while np.count_nonzero(inside & (kept | added)) < wanted:
            best = spare.argmax()
            added[pieces[best]], spare[best] = True, 0
    return added & ~kept
