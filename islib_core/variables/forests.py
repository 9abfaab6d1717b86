"""Small random forests on a sample of rows, grown a tree at a time so that they can be stopped."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.dependence import z_scores
from islib_core.numerics.folds import blocks
from islib_core.numerics.parallel import thread_map
from islib_core.progress import Progress

SAMPLE_ROWS = 2_400
FOLDS = 3
TREES = 12
LEAF_ROWS = 5
_TREES_FOR_IMPORTANCE = 32


class Forests:
    """Forests on subsets of the columns of `values`. Errors are shares of the target's variance."""

    def __init__(self, values: Floats, target: Floats) -> None:
        # Trees work in single precision, which would lose a small variation on a high level.
        self.values = z_scores(values).astype(np.float32)
        self.target = z_scores(target)
        self._blocks = blocks(len(target), FOLDS)

    def importances(self, progress: Progress) -> Floats:
        """Each column's share of the reduction in error, in one forest on all of them."""
        rows, seeds = np.arange(len(self.target)), range(_TREES_FOR_IMPORTANCE)
        trees = thread_map(lambda seed: self._tree(self.values, rows, seed), seeds, progress)
        return np.mean([tree.feature_importances_ for tree in trees], axis=0)

    def held_out(self, columns: Sequence[int] | Ints, progress: Progress) -> Floats:
        """Each row's residual from a forest that did not see its block."""
        values = self.values[:, columns]
        return self._residuals(self._grow(values, progress), values)

    def errors_if_shuffled(self, columns: Ints, progress: Progress) -> Floats:
        """The held-out error with each of `columns` in turn cut loose from its rows."""
        values = np.ascontiguousarray(self.values[:, columns])
        forests = self._grow(values, progress.part(0, 0.8))
        shuffled = np.random.default_rng(0).permutation(len(values))
        errors = []
        for number in progress.part(0.8, 1).track(range(len(columns))):
            changed = values.copy()
            changed[:, number] = values[shuffled, number]
            errors.append(np.mean(self._residuals(forests, changed) ** 2))
        return np.array(errors)

    def _grow(self, values: np.ndarray, progress: Progress) -> list[tuple[slice, Any]]:
        rows = np.arange(len(values))
        tasks = list(product(self._blocks, range(TREES)))
        trees = thread_map(
            lambda task: self._tree(values, np.delete(rows, task[0]), task[1]), tasks, progress
        )
        return [(task[0], tree) for task, tree in zip(tasks, trees, strict=True)]

    def _residuals(self, trees: list[tuple[slice, Any]], values: np.ndarray) -> Floats:
        residuals = self.target.copy()
        for block, tree in trees:
            residuals[block] -= tree.predict(values[block], check_input=False) / TREES
        return residuals

    def _tree(self, values: np.ndarray, rows: Ints, seed: int) -> Any:
        from sklearn.tree import DecisionTreeRegressor

        drawn = np.random.default_rng(seed).choice(rows, len(rows))
        width = values.shape[1]
        tree = DecisionTreeRegressor(
            min_samples_leaf=LEAF_ROWS,
            max_features=min(width, max(16, width // 3)),
            random_state=seed,
        )
        weights = np.bincount(drawn, minlength=len(values)).astype(float)
        return tree.fit(values, self.target, sample_weight=weights, check_input=False)
