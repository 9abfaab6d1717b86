import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeRegressor

from islib_core.data.intake import as_table
from islib_core.instances.clustering import Points, sweep
from islib_core.instances.readings import steady_pick, thin
from islib_core.instances.trees import Tree, binned, telling_tags


@given(st.integers(0, 10_000), st.integers(1, 6), st.integers(2, 400))
def test_tree_is_exact_on_few_distinct_values(seed, depth, rows):
    rng = np.random.default_rng(seed)
    inputs = rng.integers(0, 30, (rows, 3)).astype(float)
    target = np.sin(inputs[:, 0]) + rng.normal(size=rows)
    codes = binned(inputs.copy())
    exact = DecisionTreeRegressor(max_depth=depth).fit(inputs, target).predict(inputs)
    np.testing.assert_allclose(Tree.grow(codes, target, depth).predict(codes), exact, atol=1e-9)


def test_tree_predicts_beyond_the_rows_it_grew_on():
    codes = binned(np.arange(50.0)[:, None])
    tree = Tree.grow(codes[:, :10].copy(), np.r_[np.zeros(5), np.ones(5)], 8)
    assert (tree.predict(codes)[10:] == 1).all()


def test_screening_finds_weak_and_curved_causes_behind_copies_of_a_strong_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3_000, 60))).add_prefix("x")
    for copy in range(10, 30):
        frame[f"x{copy}"] = frame["x0"] + rng.normal(0, 0.01, 3_000)
    frame["y"] = 3 * frame["x0"] + 0.4 * frame["x40"] + frame["x50"] ** 2
    assert {"x40", "x50"} < set(telling_tags(as_table(frame), frame.columns[:-1], "y", 4))


def test_sweep_is_as_tight_as_scikit_learn_and_never_rises():
    values = make_blobs(2_000, 8, centers=6, cluster_std=2, random_state=0)[0]
    losses = [each.loss for each in sweep(Points(values), 10)]
    best = [KMeans(count, n_init=3, random_state=0).fit(values).inertia_ for count in (6, 10)]
    assert losses == sorted(losses, reverse=True)
    assert losses[5] < 1.001 * best[0]
    assert losses[9] < 1.03 * best[1]


def test_missing_cells_do_not_move_rows_between_clusters():
    values, truth = make_blobs(2_000, 8, centers=4, random_state=0)
    values[500:1_500, :3] = np.nan
    points = Points(values)
    assert adjusted_rand_score(truth, points.nearest(list(sweep(points, 4))[-1].centres)) > 0.99


@given(st.integers(1, 5_000), st.integers(1, 500))
def test_thinning_keeps_the_order_and_repeats_no_row(rows, most):
    picked = thin(np.arange(rows), most)
    assert len(picked) == min(rows, most)
    assert (np.diff(picked) > 0).all()


def test_a_steady_pick_can_be_picked_from_again():
    table = as_table(pd.DataFrame({"x": np.arange(50_000.0)}))
    rows = steady_pick(table, np.arange(50_000), 5_000)
    assert len(np.setxor1d(rows, steady_pick(table, np.arange(49_990), 5_000))) < 5
    assert 490 < len(steady_pick(table, rows, 500)) < 510
