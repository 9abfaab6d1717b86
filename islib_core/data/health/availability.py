"""When each tag could be used: its state in each of a few hundred equal spans of time."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from islib_core.data.health.findings import Finding
from islib_core.data.health.flags import skipping
from islib_core.data.health.reasons import Reason
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Ints, Mask, spread
from islib_core.numerics.parallel import thread_map

_SPANS = 200
# A span shows its trouble well before trouble fills it: the map is for finding faults.
_SHOWN_FROM = 0.1


class State(IntEnum):
    GOOD = 0
    RESTING = 1
    FROZEN = 2
    NOT_A_READING = 3
    MISSING = 4
    EXCLUDED = 5
    NO_ROWS = 6


_FLAGGED = {
    Reason.FROZEN: State.FROZEN,
    Reason.CODE: State.NOT_A_READING,
    Reason.IMPOSSIBLE: State.NOT_A_READING,
}


@dataclass(frozen=True)
class Spans:
    """Where each span starts on the table's index, and the row at each edge between spans."""

    starts: pd.Index
    edges: Ints

    @classmethod
    def of(cls, table: TagTable) -> "Spans":
        index = table.index
        if not table.sampling.timed:
            edges = spread(len(table) + 1, _SPANS + 1)
            return cls(index[edges[:-1]], edges)
        # No span is so short that it could fall between two rows that follow each other.
        fit = (index[-1] - index[0]).total_seconds() // table.sampling.longest_step
        count = int(np.clip(fit, 1, _SPANS))
        starts = pd.date_range(index[0], index[-1], periods=count + 1)[:-1].as_unit(index.unit)
        return cls(starts, np.append(index.searchsorted(starts), len(table)))

    def count(self, rows: Ints) -> Ints:
        """How many of these rising row positions lie in each span."""
        return np.diff(np.searchsorted(rows, self.edges))


def availability(
    table: TagTable, findings: Mapping[str, Finding], skipped: Mask | None
) -> pd.DataFrame:
    """Spans × tags: the commonest `State` but good, where such states fill a tenth of the span."""
    spans = Spans.of(table)
    rows = np.diff(spans.edges)
    excluded = 0 * rows if skipped is None else spans.count(np.flatnonzero(skipped))

    def states(tag: str) -> np.ndarray:
        finding = findings[tag]
        counts = np.zeros((len(State), len(rows)), dtype=int)
        empty = spans.count(np.flatnonzero(np.isnan(skipping(table.column(tag), skipped))))
        overdue = (empty == rows) & (rows > finding.pace.longest)
        counts[State.MISSING] = (empty - excluded) * (overdue if finding.pace.slow else 1)
        counts[State.EXCLUDED] = excluded
        counts[State.RESTING] = spans.count(finding.resting.rows)
        for flag in finding.flags:
            if flag.reason in _FLAGGED:
                counts[_FLAGGED[flag.reason]] += spans.count(flag.rows)
        troubled = counts.sum(axis=0) >= _SHOWN_FROM * np.maximum(
            rows - empty * finding.pace.slow, 1
        )
        return np.where(rows == 0, State.NO_ROWS, troubled * counts.argmax(axis=0)).astype(np.int8)

    return pd.DataFrame(np.column_stack([*thread_map(states, findings)]), spans.starts, [*findings])
