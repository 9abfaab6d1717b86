import io

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.monitoring.tuning import SPACES
from islib_core.progress import Cancelled, Progress

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((400, 3)), columns=list("abc"))
    return frame.assign(y=frame["a"] + 0.1 * rng.standard_normal(400))


def tuned(data, model="ridge", **options):
    target = None if model == "autoencoder" else "y"
    return il.train(data, target, model, **{"tune": True, "tuning_seconds": 1e4, **options})


@pytest.mark.parametrize("model", SPACES)
def test_the_best_trial_becomes_the_settings(data, model):
    monitor = tuned(data, model, tuning_trials=2, trees=5)
    history = monitor.tuning.history

    assert history["trial"].tolist() == [0, 1]
    assert history["best"].iloc[-1] == history["error"].min()
    assert bool(monitor.tuning.best) == (history["error"].idxmin() == 1)
    assert monitor.settings == monitor.settings.changed(**monitor.tuning.best)


def test_tuning_mends_a_bad_setting_repeats_and_is_saved(data, capfd):
    monitor = tuned(data, penalty=100, tuning_trials=8)
    file = io.BytesIO()
    monitor.save(file)

    assert monitor.validation_error < 0.05 * il.train(data, "y", penalty=100).validation_error
    assert tuned(data, penalty=100, tuning_trials=8).tuning.best == monitor.tuning.best
    pd.testing.assert_frame_equal(il.load_monitor(file).tuning.history, monitor.tuning.history)
    assert capfd.readouterr() == ("", "")


def test_without_time_for_a_trial_the_settings_stay(data):
    monitor = tuned(data, tuning_seconds=1e-9)
    assert monitor.tuning.history.empty
    assert monitor.limit == il.train(data, "y").limit


def test_tuning_can_be_cancelled(data):
    progress = Progress(lambda _, message: "trial 3" in message and progress.cancel())
    with pytest.raises(Cancelled):
        tuned(data, tuning_trials=10_000, progress=progress)


def test_a_model_with_nothing_to_tune_says_so(data):
    monitor = il.train(data, tune=True)
    assert monitor.tuning is None
    assert "no settings to tune" in monitor.notes[0]
