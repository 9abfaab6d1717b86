import numpy as np
import pytest
from sklearn.linear_model import Ridge

from islib_core.numerics.folds import blocks
from islib_core.numerics.moments import Moments
from islib_core.numerics.ridge import PENALTIES, RidgePath, validate_ridge


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((200, 6)) * [1, 10, 100, 0.1, 1, 1] + 1e6
    signal = (inputs - 1e6) @ [1, 0.1, 0, 5, 0, 0]
    return np.column_stack([inputs, signal + rng.standard_normal(200), rng.standard_normal(200)])


def reference(training, scale, penalty, inputs):
    fit = Ridge(penalty * len(training)).fit(training[:, :6] / scale, training[:, 6:])
    return fit.predict(inputs / scale)


def test_fit_equals_scikit_learn(rows):
    ours = RidgePath(Moments.of(rows), outputs=2).fit(0.3).predict(rows[:, :6])
    expected = reference(rows, rows[:, :6].std(axis=0), 0.3, rows[:, :6])
    np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_validation_equals_refitting_without_each_block(rows):
    cuts, scale = blocks(len(rows), 4), rows[:, :6].std(axis=0)
    errors = np.zeros((len(PENALTIES), 2))
    for error, penalty in zip(errors, PENALTIES, strict=True):
        for cut in cuts:
            predicted = reference(np.delete(rows, cut, axis=0), scale, penalty, rows[cut, :6])
            error += np.sum((rows[cut, 6:] - predicted) ** 2, axis=0) / len(rows)

    parts = [Moments.of(rows[cut]) for cut in cuts]
    result = validate_ridge(parts, outputs=2)

    np.testing.assert_allclose(result.error, errors.min(axis=0), rtol=1e-6)
    held_out = sum(map(lambda fold, part: fold.squared_error(part), result.folds, parts))
    np.testing.assert_allclose(held_out / len(rows), result.error, rtol=1e-6)
    assert result.penalty[0] < 0.1 < result.penalty[1]
