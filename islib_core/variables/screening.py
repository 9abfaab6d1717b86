"""Cutting thousands of tags down to a number that the methods can search."""

import numpy as np

from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import Floats, Ints, spread
from islib_core.numerics.dependence import z_scores
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress

_MOST_CELLS = 2**24
_MOST_LAGS = 12
_GREEDY_STEPS = 24


def screen(
    table: TagTable, target: str, tags: list[str], rows: Ints, max_lag: int, progress: Progress
) -> list[str]:
    """The tags, most promising first, judged on an even sample of `rows`.

    Correlation alone would fill the list with tags that follow the plant's load. So first come
    the tags that each explain most of what the ones before left unexplained. Then follow, in turn,
    those that correlate with the target, and those whose square correlates with the remainder.
    """
    lags = spread(max_lag + 1, _MOST_LAGS).tolist()
    rows = rows[spread(len(rows), int(np.clip(_MOST_CELLS / len(tags) / len(lags), 500, 5_000)))]
    sample = np.empty((len(tags), len(lags), len(rows)), dtype=np.float32)

    def fill(number: int) -> None:
        sample[number] = z_scores(table.lagged([Input(tags[number], lag) for lag in lags], rows)).T

    list(thread_map(fill, range(len(tags)), progress.part(0, 0.7)))
    wanted = z_scores(table.column(target)[rows]).astype(np.float32)

    picks, remainder = _greedy(sample.reshape(-1, len(rows)), wanted, progress.part(0.7, 1))
    straight = np.abs(sample @ wanted).max(axis=1)
    squares = np.square(sample, out=sample)
    sizes = np.sqrt(np.einsum("tlr,tlr->tl", squares, squares)) + 1
    curved = (np.abs(squares @ remainder) / sizes).max(axis=1)
    in_turn = np.column_stack([np.argsort(-straight), np.argsort(-curved)]).ravel()
    return [tags[number] for number in dict.fromkeys([*(picks // len(lags)), *in_turn])]


def _greedy(columns: np.ndarray, wanted: np.ndarray, progress: Progress) -> tuple[Ints, Floats]:
    """Forward least squares over the rows of `columns`: the picks, and what they leave."""
    room = np.einsum("cr,cr->c", columns, columns)
    pull = columns @ wanted
    floor = 1e-4 * len(wanted)
    basis = np.empty((0, len(wanted)), dtype=np.float32)
    picks = []
    for _ in progress.track(range(min(_GREEDY_STEPS, len(wanted) // 4))):
        gain = np.where(room > floor, pull**2 / np.maximum(room, floor), 0)
        if not gain.any():
            break
        picks.append(gain.argmax())
        fresh = columns[picks[-1]] - (basis @ columns[picks[-1]]) @ basis
        basis = np.vstack([basis, fresh / np.linalg.norm(fresh)])
        overlap = columns @ basis[-1]
        room -= overlap**2
        pull -= overlap * (basis[-1] @ wanted)
    return np.array(picks, dtype=np.intp), wanted - (basis @ wanted) @ basis
