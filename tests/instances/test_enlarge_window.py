import numpy as np
import pytest

import islib_core as il
from benchmarks import instances_references as references
from benchmarks.instances_plants import TARGET, simulate
from islib_core.instances.selection import select_rows
from islib_core.progress import Cancelled, Progress


def test_table_5_in_all_40_cells(public_data):
    assert references.table_5(public_data) == references.TABLE_5


@pytest.mark.parametrize("steps", [100, 50, 25])
def test_tep_is_lowest_at_340_rows(public_data, steps):
    window = il.enlarge_window(references.tep_training(public_data), steps=steps)
    assert window.size == window.curve.idxmin() == 340
    assert 285 <= window.first_within_tolerance <= 300


@pytest.mark.parametrize("level", [0, 1e7])
def test_pca_curve_equals_scikit_learn(level):
    frame = simulate(2_000, 12, seed=0)[0] + level
    curve = il.enlarge_window(frame, steps=20).curve
    assert curve.index.tolist() == list(range(100, 2_000, 100))
    np.testing.assert_allclose(curve, references.pca_curve(frame.to_numpy(), curve.index), 1e-6)


def test_tree_curve_has_the_shape_of_scikit_learns():
    frame = simulate(6_000, 6, seed=0, stops=False, late=False)[0]
    curve = il.enlarge_window(frame, TARGET, steps=30).curve
    exact = references.tree_curve(frame.to_numpy()[:, :-1], frame[TARGET].to_numpy(), curve.index)
    assert np.corrcoef(np.log(curve), np.log(exact))[0, 1] > 0.97
    assert np.median(np.abs(curve / exact - 1)) < 0.05


def test_drops_are_tied_to_the_first_visit_of_a_region():
    frame, mode = simulate(6_000, 8, seed=3, stops=False, late=False)
    labels = mode.map({"a": 1, "b": 2, "c": 3}).to_numpy()
    drops = select_rows(frame, regions=labels).drops
    assert (drops[-1].region, drops[-1].first_seen) == (3, True)
    assert 1_000 < drops[-1].size <= 1_200
    assert f"{frame.index[drops[-1].size - 1]:%Y-%m-%d %H:%M}" in drops[-1].describe()


@pytest.mark.parametrize("step", [il.find_regions, il.enlarge_window, select_rows])
@pytest.mark.parametrize("target", [None, TARGET])
def test_progress_rises_and_can_be_cancelled(step, target):
    frame, seen = simulate(1_000, 5, seed=0)[0], []
    progress = Progress(lambda done, _: seen.append(done))
    step(frame, target, progress=progress)
    assert len(seen) > 5
    assert np.diff(seen).min() > -1e-9
    progress.cancel()
    with pytest.raises(Cancelled):
        step(frame, target, progress=progress)
