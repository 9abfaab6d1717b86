"""A random forest, grown by scikit-learn and kept as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.numerics.arrays import Floats, Ints
from islib_core.numerics.parallel import thread_map

MAX_DEPTH = 24

_FOLD_TREES = 10
_MOST_FEATURES = 64
_SAMPLE_CELLS = 20_000_000
# A tree's cost is its rows times the inputs tried at a split.
_TREE_CELLS = 60_000
_TREE_ROWS = (2_000, 10_000)
_WALK_CELLS = 2**15


@dataclass(frozen=True)
class Forest(Model):
    """The nodes of all trees. `children` is nodes × (left, right), and a leaf is its own child."""

    roots: Ints
    children: Ints
    features: Ints
    thresholds: Floats
    values: Floats

    def __post_init__(self) -> None:
        nodes = len(self.values)
        links = np.concatenate([self.roots, self.children.ravel()])
        if not (
            self.children.shape == (nodes, 2)
            and self.features.shape == self.thresholds.shape == self.values.shape == (nodes,)
            and links.dtype.kind == self.features.dtype.kind == "i"
            and 0 <= links.min() <= links.max() < nodes
            and len(self.roots) > 0 <= self.features.min()
        ):
            raise ValueError("The trees' nodes do not fit together.")

    @classmethod
    def of(cls, trees: Sequence[Any]) -> "Forest":
        """From the `tree_` of fitted scikit-learn regressors."""
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        return cls(
            roots.astype(np.int32),
            np.vstack(children).astype(np.int32),
            np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            np.concatenate([tree.value.ravel() for tree in trees]).astype(np.float32),
        )

    def predict(self, batch: Batch) -> Floats:
        inputs = batch.inputs.astype(np.float32, "C")
        if self.features.max() >= inputs.shape[1]:
            raise ValueError("A tree splits on an input that the model does not have.")
        total = np.zeros(len(inputs))
        together = max(_WALK_CELLS // len(inputs), 1)
        for first in range(0, len(self.roots), together):
            for leaves in self._walk(self.roots[first : first + together], inputs):
                total += self.values.take(leaves)
        return total[:, None] / len(self.roots)

    def _walk(self, roots: Ints, inputs: np.ndarray) -> Ints:
        """Trees × rows: the leaf that each row ends in."""
        row_starts = np.arange(len(inputs)) * inputs.shape[1]
        nodes = np.repeat(roots[:, None], len(inputs), axis=1).astype(np.intp)
        for _ in range(MAX_DEPTH):
            right = inputs.take(row_starts + self.features.take(nodes)) > self.thresholds.take(
                nodes
            )
            nodes, before = self.children.take(2 * nodes + right).astype(np.intp), nodes
            if np.array_equal(nodes, before):
                break
        return nodes


def fit_forest(training: Training) -> Fit:
    """Trees on bootstrap samples, trying every input at a split. A fold is a smaller forest."""
    from sklearn.tree import DecisionTreeRegressor

    settings, width = training.settings, len(training.encoder.inputs)
    inputs, target, block = training.sample(_SAMPLE_CELLS // width)
    tried = int(np.clip(round(settings.feature_share * width), 1, _MOST_FEATURES))
    most_rows = int(np.clip(_TREE_CELLS // tried, *_TREE_ROWS))
    fold_trees = min(_FOLD_TREES, settings.trees)
    held_out = np.repeat(
        range(-1, block.max() + 1), [settings.trees, *[fold_trees] * len(training.blocks)]
    )

    def grow(number: int) -> Any:
        rng = np.random.default_rng([settings.seed, number])
        allowed = np.flatnonzero(block != held_out[number])
        drawn = rng.choice(allowed, min(len(allowed), most_rows))
        rows, copies = np.unique(drawn, return_counts=True)
        tree = DecisionTreeRegressor(
            max_depth=MAX_DEPTH,
            min_samples_leaf=settings.leaf_rows,
            max_features=tried,
            random_state=rng.integers(2**31),
        )
        return tree.fit(inputs[rows], target[rows, 0], copies).tree_

    trees = list(thread_map(grow, range(len(held_out)), training.progress))
    model, *folds = (
        Forest.of([trees[number] for number in np.flatnonzero(held_out == out)])
        for out in np.unique(held_out)
    )
    notes = []
    if len(training.rows) > most_rows:
        notes.append(f"Each tree is grown on its own draw of {most_rows:,} training rows.")
    if tried == _MOST_FEATURES < width:
        notes.append(f"Each split tries {tried} of the {width:,} inputs.")
    return Fit(model, tuple(folds), tuple(notes))
