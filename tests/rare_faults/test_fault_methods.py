import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.model_selection import cross_val_score

from islib_core.rare_faults import augmentation
from islib_core.rare_faults.estimator import RbfClassifier
from islib_core.rare_faults.evaluation import Evaluation
from islib_core.rare_faults.labelling import FOLDS, fold_numbers

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("neighbours", [1, 4, 7])
def test_points_are_labelled_by_the_papers_weighted_distance(rng, neighbours):
    real = rng.normal([1e7, 50, 0.8, 300], [2e3, 5, 0.1, 20], (400, 4))
    fault = rng.random(400) < 0.4
    points = augmentation.uniform_points(real, 3_000, rng)
    distances = cdist(points, real, "sqeuclidean", w=1 / real.max(axis=0))
    expected = fault[distances.argsort(axis=1)[:, :neighbours]].mean(axis=1) >= 0.5
    assert (augmentation.label_points(points, real, fault, neighbours) == expected).all()


def test_monte_carlo_points_are_uniform_bounded_and_balanced(rng):
    real = np.column_stack([rng.normal(-5, 1, 500), rng.exponential(3, 500), np.zeros(500)])
    low, width = real[:, 1].min(), np.ptp(real[:, 1])
    drawn = augmentation.uniform_points(real, 5_000, rng)[:, 1]
    assert stats.kstest(drawn, "uniform", (low, width)).pvalue > 0.01
    points, labels = augmentation.monte_carlo(real, real[:, 0] > -3.5, 800, 160_000, 1, rng)
    assert labels.sum() == (~labels).sum() == 800
    assert ((points >= real.min(axis=0)) & (points <= real.max(axis=0))).all()
    assert points[labels, 0].mean() > -3.5 > points[~labels, 0].mean()


def test_points_near_real_faults_stay_in_their_cluster(rng):
    faults = np.vstack([rng.normal(0, 1, (20, 3)), rng.normal(100, 1, (20, 3))])
    points = augmentation.near_real(faults, faults, 1_000, rng)
    nearest = cdist(points, faults).min(axis=1)
    assert nearest.min() > 0
    assert nearest.max() < 3


@pytest.mark.parametrize(("effect", "power"), [(0.092, 0.9), (0.2, 0.8), (0.5, 0.95)])
def test_sample_size_gives_a_t_test_its_power(effect, power):
    def power_of(rows):
        critical = stats.t.ppf(0.975, 2 * rows - 2)
        return stats.nct.sf(critical, 2 * rows - 2, effect * (rows / 2) ** 0.5)

    rows = augmentation.rows_for_power(effect, power)
    assert power_of(rows - 2) < power <= power_of(rows) + 1e-4


def test_the_network_is_a_scikit_learn_classifier_with_p_nearest_widths():
    rows, inner = make_circles(600, noise=0.08, factor=0.5, random_state=0)
    labels = np.array(["outer", "inner"])[inner]
    assert cross_val_score(RbfClassifier(12), rows, labels).min() > 0.97
    fitted = clone(RbfClassifier(12, nearest=3, overlap=1)).fit(rows, labels)
    network = fitted.network_
    gaps = np.sort(cdist(network.centres, network.centres), axis=1)[:, 1:4]
    np.testing.assert_allclose(network.widths, np.sqrt((gaps**2).mean(axis=1)))
    odds = np.exp(-((cdist(rows, network.centres) / network.widths) ** 2)) @ network.weights
    softmax = np.exp(np.outer(odds + network.bias, [0, 1]))
    np.testing.assert_allclose(fitted.predict_proba(rows), softmax / softmax.sum(axis=1)[:, None])


@given(st.integers(0, 1_000), st.floats(0, 1))
def test_evaluation_agrees_with_scikit_learn(seed, threshold):
    rng = np.random.default_rng(seed)
    fault = np.arange(200) < 30
    probability = (0.8 * rng.random(200) + 0.2 * fault).round(2)
    evaluation = Evaluation.of(probability, fault)
    matrix = metrics.confusion_matrix(fault, probability > threshold, labels=[True, False])
    assert list(vars(evaluation.at(threshold)).values()) == matrix.ravel().tolist()
    assert evaluation.auc == pytest.approx(metrics.roc_auc_score(fault, probability))
    assert evaluation.average_precision == pytest.approx(
        metrics.average_precision_score(fault, probability)
    )
    false, caught, _ = metrics.roc_curve(fault, probability)
    best = evaluation.at(evaluation.best_threshold)
    assert best.sensitivity + best.specificity >= 1 + (caught - false).max() - 0.0101


def test_folds_are_contiguous_and_keep_episodes_whole():
    fault = np.arange(2_000) % 170 >= 150
    folds = fold_numbers(fault)
    assert (np.diff(folds) >= 0).all()
    assert not (np.diff(folds) & (fault[1:] & fault[:-1])).any()


@given(st.lists(st.booleans(), max_size=300), st.integers(0, 300))
def test_every_fold_has_both_classes(labels, place):
    fault = np.array(labels[:place] + [True] * 10 + labels[place:] + [False] * 10)
    folds = fold_numbers(fault)
    assert set(folds[fault]) == set(folds[~fault]) == set(range(FOLDS))
