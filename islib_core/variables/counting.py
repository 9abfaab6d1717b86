"""How many of the ranked inputs to take."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Ints
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.dependence import bends, z_scores
from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments
from islib_core.numerics.subsets import JITTER, held_out_folds, prefix_errors
from islib_core.progress import Progress
from islib_core.variables.forests import SAMPLE_ROWS, Forests
from islib_core.variables.problem import BLOCKS, Problem

Judge = Callable[[Problem, Ints, Progress], pd.Series]
"""The held-out error, as a share of the target's variance, by number of leading inputs."""

_TOLERANCE = 0.01
# The best of many useless inputs lowers the error by about this many rows' worth.
_CHANCE_GAIN = 10
_PAPERS_SHARE = 0.95
_CURVED_ROWS, _CURVED_INPUTS = 5_000, 20
_FOREST_SIZES = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24)


def ridge_errors(problem: Problem, order: Ints, progress: Progress) -> pd.Series:
    return pd.Series(prefix_errors(problem.folds, order), range(1, len(order) + 1))


def curved_errors(problem: Problem, order: Ints, progress: Progress) -> pd.Series:
    """Ridge on a bent line for each input, which sees what a straight one would miss."""
    rows, order = problem.sample_rows(_CURVED_ROWS), order[:_CURVED_INPUTS]
    bent = bends(z_scores(problem.values(order, rows)))
    values = np.column_stack([bent, problem.measured(rows)])
    folds = held_out_folds([Moments.of(values[block]) for block in blocks(len(rows), BLOCKS)])
    each = bent.shape[1] // len(order)
    errors = prefix_errors(folds, np.arange(bent.shape[1]))[each - 1 :: each]
    return pd.Series(errors, range(1, len(order) + 1))


def forest_errors(problem: Problem, order: Ints, progress: Progress) -> pd.Series:
    """Forests of growing size, until two in a row bring nothing."""
    rows, order = problem.sample_rows(SAMPLE_ROWS), order[: _FOREST_SIZES[-1]]
    forests = Forests(problem.values(order, rows), problem.measured(rows))
    sizes = sorted({min(size, len(order)) for size in _FOREST_SIZES})
    errors = pd.Series(dtype=float)
    for step, size in enumerate(sizes):
        part = progress.part(step / len(sizes), (step + 1) / len(sizes))
        errors.loc[size] = np.mean(forests.held_out(np.arange(size), part) ** 2)
        if step >= 2 and fewest_good(errors, len(rows)) <= sizes[step - 2]:
            break
    return errors


def fewest_good(errors: pd.Series, rows: int) -> int:
    """The fewest inputs whose error is within 1% of the lowest, or as close as chance comes."""
    tolerance = max(_TOLERANCE, _CHANCE_GAIN / rows)
    return int((errors <= (1 + tolerance) * errors.min() + JITTER).idxmax())


def variance_count(problem: Problem) -> int:
    """The paper's count: as many as principal components explain 95% of the tags' variance."""
    tags = len(problem.tags)
    return components_for(principal_axes(problem.correlation[:tags, :tags])[0], _PAPERS_SHARE)
