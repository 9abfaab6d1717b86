import numpy as np
import pytest
from sklearn import metrics as reference

from islib_core.monitoring import metrics
from islib_core.monitoring.metrics import Judged
from islib_core.wording import number, percent


def mask(picture):
    return np.array([each == "x" for each in picture])


def test_errors_equal_scikit_learns():
    measured, noise = np.random.default_rng(0).standard_normal((2, 200))
    predicted = measured + 0.3 * noise
    assert metrics.errors(measured, predicted) == pytest.approx(
        {
            "r2": reference.r2_score(measured, predicted),
            "rmse": reference.root_mean_squared_error(measured, predicted),
            "mae": reference.mean_absolute_error(measured, predicted),
        }
    )


def test_a_target_that_never_moves_has_no_r2():
    assert metrics.errors(np.full(5, 0.1), np.full(5, 1.1)) == pytest.approx({"rmse": 1, "mae": 1})


def test_rates_events_and_delay_on_a_drawn_case():
    fault = mask("..xxxx...xx...xx")
    alarm = mask("x...xx..........")
    sight = mask("xxxxxxx.xxxxxx..")
    judged = Judged.of([sight, sight], fault)
    assert metrics.alarm_rates(alarm, judged) == pytest.approx(
        {"false_alarm_rate": 1 / 7, "detection_rate": 2 / 6, "missed_rows": 4}
    )
    caught = metrics.events_caught(alarm, judged, 60.0 * np.arange(16))
    assert caught == {"events_caught": 1, "events": 2, "delay": 120}


def test_a_model_that_is_blind_during_a_fault_is_not_excused():
    judged = Judged.of([mask("xxxx"), mask("x..x")], mask("..xx"))
    assert judged.normal.tolist() == mask("x...").tolist()
    assert judged.faulty.tolist() == mask("..xx").tolist()


def test_detection_at_equal_false_alarms_lies_on_the_roc_curve_whatever_the_limit():
    faults = np.arange(1300) >= 1000
    statistic = np.random.default_rng(1).standard_normal(1300) + 2 * faults
    judged = Judged.of([np.ones(1300, dtype=bool)], faults)
    false, true, _ = reference.roc_curve(faults, statistic, drop_intermediate=False)
    for scale in (1, 50):
        found = metrics.detection_at(0.01, scale * statistic, judged)
        assert found["equal_detection_rate"] == pytest.approx(true[false <= 0.01].max())


def test_rounding_never_claims_none_or_all():
    shares = (0, 0.0002, 0.1234, 0.9999, 1)
    assert list(map(percent, shares)) == ["0%", "under 0.1%", "12.3%", "over 99.9%", "100%"]
    assert list(map(number, (0.012345, 999.9, 123456.7))) == ["0.0123", "1,000", "123,457"]
