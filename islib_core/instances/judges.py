"""Quick models that say what is lost by training on fewer rows.

Each holds out five contiguous blocks in turn. They stand for the kinds of model that may be
trained later: linear, lagged and flexible with a target; PCA and dynamic without one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from islib_core.data.table import Input, TagTable
from islib_core.instances.clustering import Points
from islib_core.instances.pca import Pca
from islib_core.instances.readings import Scaling, filled, steady_pick
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments, leave_one_out
from islib_core.numerics.parallel import thread_map
from islib_core.numerics.ridge import RidgePath

FOLDS = 5
_LAGS = (0, 1, 2, 3, 5, 10, 20)
_LAGGED_TAGS = 8
_PENALTY = 1.0
_PROBES = 8_000
_DISTANCES = 200_000_000
_CANDIDATES = 256
_NEIGHBOURS = 5
_GAP = 0.1
_OUTCLASSED = 1.5
# An error this small, in z-scores, is rounding: its ratio to another says nothing.
_EXACT = 1e-8

Errors = Callable[[Mask], Floats]
"""From the kept rows of the table, the mean squared error on each held-out block."""


@dataclass(frozen=True)
class Judge:
    name: str
    errors: Errors
    reference: Floats

    @classmethod
    def of(cls, name: str, errors: Errors, rows: int) -> "Judge":
        return cls(name, errors, errors(np.ones(rows, dtype=bool)))

    def losses(self, kept: Mask) -> Floats:
        """For each held-out block, the share by which its RMSE is larger than with all rows."""
        return np.sqrt((self.errors(kept) + _EXACT) / (self.reference + _EXACT)) - 1


def monitor_judges(table: TagTable, tags: list[str], rows: Ints, variance: float) -> list[Judge]:
    """PCA with its scaling and number of components fixed, and a prediction from the last row."""
    scaling = Scaling.of(table, tags, rows)
    now = filled(scaling.scores(table, rows))
    count = components_for(principal_axes(Moments.of(now).covariance)[0], variance)
    scored = np.ones(len(table), dtype=bool)
    pca = _by_moments(now, rows, scored, 0, lambda train, test: Pca.fit(train, count).error(test))
    judges = [Judge.of("PCA", pca, len(table))]
    follows = table.history[rows] > 0
    if follows.mean() > 0.5:
        pairs = np.hstack([filled(scaling.scores(table, rows[follows] - 1)), now[follows]])
        judges.append(
            Judge.of("Dynamic", _ridge(pairs, rows[follows], scored, 1, len(tags)), len(table))
        )
    return judges


def sensor_judges(
    table: TagTable, tags: list[str], target: str, rows: Ints, scored: Mask
) -> list[Judge]:
    """Ridge without and with lags, and nearest neighbours unless ridge is far better.

    They train on `rows`, and are tested on those of them that are `scored`.
    """
    scaling = Scaling.of(table, [*tags, target], rows)
    scores = filled(scaling.scores(table, rows))
    weights = _relevance(scores)
    linear = Judge.of("Linear", _ridge(scores, rows, scored, 0), len(table))
    flexible = Judge.of("Flexible", _neighbours(table, scores, weights, rows, scored), len(table))
    outclassed = np.median(flexible.reference / (linear.reference + _EXACT)) > _OUTCLASSED**2
    judges = [linear] if outclassed else [linear, flexible]

    lags = [lag for lag in _LAGS if np.mean(table.history[rows] >= lag) > 0.5]
    if lags[-1]:
        full = table.history[rows] >= lags[-1]
        best = np.sort(np.argsort(-weights, kind="stable")[:_LAGGED_TAGS])
        past = table.lagged([Input(tags[at], lag) for lag in lags for at in best], rows[full])
        columns = np.tile(best, len(lags))
        past = (past - scaling.mean[columns]) / scaling.std[columns]
        design = np.column_stack([filled(past), scores[full, -1]])
        judges.append(Judge.of("Lagged", _ridge(design, rows[full], scored, lags[-1]), len(table)))
    return judges


def _by_moments(
    values: Floats, rows: Ints, scored: Mask, reach: int, error: Callable[[Moments, Moments], float]
) -> Errors:
    """A row is trained on only if it and the `reach` rows before it are kept."""
    values = np.ascontiguousarray(values)
    folds = blocks(len(rows), FOLDS)
    held_out = [Moments.of(values[fold][scored[rows[fold]]]) for fold in folds]

    def errors(kept: Mask) -> Floats:
        usable = kept[rows] & kept[rows - reach]
        parts = leave_one_out([Moments.of(values[fold][usable[fold]]) for fold in folds])
        return np.array([error(*pair) for pair in zip(parts, held_out, strict=True)])

    return errors


def _ridge(values: Floats, rows: Ints, scored: Mask, reach: int, outputs: int = 1) -> Errors:
    scale = np.ones(values.shape[1])

    def error(train: Moments, test: Moments) -> float:
        model = RidgePath(train, outputs, scale).fit(_PENALTY / max(train.count, 1))
        return float(model.squared_error(test).mean()) / max(test.count, 1)

    return _by_moments(values, rows, scored, reach, error)


def _relevance(scores: Floats) -> Floats:
    """How much each input says of the last column: alone, or on top of any one other input."""
    target = scores[:, -1]

    def explained(cells: Ints) -> float:
        counts = np.bincount(cells)
        between = np.sum(np.bincount(cells, target) ** 2 / counts.clip(min=1))
        return float(between - np.count_nonzero(counts)) / len(target)

    fine = ((scores[:, :-1].T + 2.5) * 8).clip(0, 39).astype(np.intp)
    coarse = fine // 4
    alone = [explained(cells) for cells in coarse]
    added = np.zeros(len(fine))
    for one, other in combinations(range(len(fine)), 2):
        both = explained(coarse[one] * 10 + coarse[other])
        added[[one, other]] = np.maximum(
            added[[one, other]], [both - alone[other], both - alone[one]]
        )
    return np.sqrt(np.maximum(added + [explained(cells) for cells in fine], 1e-4))


def _neighbours(
    table: TagTable, scores: Floats, weights: Floats, rows: Ints, scored: Mask
) -> Errors:
    """Like a forest, neighbours gain from every extra row; unlike one, they are searched once."""
    places, target = scores[:, :-1] * weights, scores[:, -1]
    folds, gap = blocks(len(rows), FOLDS), int(_GAP * len(rows))
    fold = np.repeat(np.arange(FOLDS), [each.stop - each.start for each in folds])
    wanted = min(_PROBES, _DISTANCES // len(rows))
    probes = np.searchsorted(rows, steady_pick(table, rows[scored[rows]], wanted))
    points = Points(places)
    count = min(_CANDIDATES, len(rows) // 2)

    def nearest(part: slice) -> Ints:
        distances = points.distances(places[probes[part]])
        for row, probe in zip(distances, probes[part], strict=True):
            own = folds[fold[probe]]
            row[max(min(own.start, probe - gap), 0) : max(own.stop, probe + gap)] = np.inf
        return _smallest(distances, count)

    near = np.vstack(list(thread_map(nearest, blocks(len(probes), 400))))
    sizes = np.bincount(fold[probes], minlength=FOLDS).clip(min=1)
    near_rows, misses = rows[near], target[near] - target[probes, None]

    def errors(kept: Mask) -> Floats:
        usable = kept[near_rows]
        # Where too few candidates are kept, the farthest ones stand in for those beyond them.
        usable[:, -_NEIGHBOURS:] = True
        usable &= usable.cumsum(axis=1, dtype=np.int16) <= _NEIGHBOURS
        squares = np.square(misses[usable].reshape(-1, _NEIGHBOURS).mean(axis=1))
        return np.bincount(fold[probes], squares, FOLDS) / sizes

    return errors


def _smallest(distances: Floats, count: int) -> Ints:
    """The places of each row's smallest distances, in order, to within 1%.

    A place is written into the low bits of its distance, since selecting values is many times
    faster than `argpartition`.
    """
    low_bits = np.uint32(2 ** distances.shape[1].bit_length() - 1)
    keys = distances.astype(np.float32, copy=False).view(np.uint32)
    keys &= ~low_bits
    keys |= np.arange(keys.shape[1], dtype=np.uint32)
    keys.partition(count, axis=1)
    return (np.sort(keys[:, :count], axis=1) & low_bits).astype(np.intp)
