"""Searching for a model's settings with Optuna, on folds that always validate on later rows."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from islib_core.monitoring.calibration import squared_errors
from islib_core.monitoring.models.base import Training
from islib_core.monitoring.models.catalogue import FITTERS
from islib_core.numerics.folds import forward_folds
from islib_core.progress import Progress

if TYPE_CHECKING:
    from optuna import Trial

_NETWORK = {"neurons": (8, 128), "learning_rate": (1e-3, 5e-2)}
SPACES: dict[str, dict[str, tuple[float, float]]] = {
    "ridge": {"penalty": (1e-6, 1e2)},
    "forest": {"leaf_rows": (1, 50), "feature_share": (0.2, 1.0)},
    "mlp": _NETWORK,
    "autoencoder": _NETWORK,
    "esn": {
        "neurons": (20, 300),
        "spectral_radius": (0.3, 0.95),
        "leak": (0.1, 1.0),
        "input_gain": (0.03, 2.0),
    },
}
"""The ranges searched, on a log scale. The number of components is never among them: the error
always falls with more, until nothing is left to monitor."""

_FOLDS = 3
_TRIAL_TREES = 20


@dataclass(frozen=True)
class Tuning:
    """A finished search. Trial 0 has the settings as they were given, and so lists none."""

    seconds: float
    trials: tuple[dict[str, int | float], ...]
    best: dict[str, int | float]

    @property
    def history(self) -> pd.DataFrame:
        """By trial: `seconds` so far, `error`, the `best` error so far, and the settings tried."""
        history = pd.DataFrame(
            list(self.trials) or None, columns=None if self.trials else ["seconds", "error"]
        )
        history.insert(0, "trial", history.index)
        history.insert(3, "best", history["error"].cummin())
        return history

    @property
    def summary(self) -> str:
        spent = f"Tuning finished {len(self.trials)} trials in {self.seconds:.1f} s"
        if not self.best:
            return f"{spent} and kept the settings as they were."
        errors = self.history["error"]
        chosen = ", ".join(f"{name} {value:.3g}" for name, value in self.best.items())
        return f"{spent} and cut the error by {1 - errors.min() / errors[0]:.1%} with {chosen}."


class _OutOfTime(Exception):
    pass


def tune(training: Training, model: str) -> Tuning:
    """Stops at the number of trials, or in mid-trial when the time is up."""
    import optuna

    settings, start = training.settings, perf_counter()
    trials: list[dict[str, int | float]] = []

    def report(_fraction: float, _message: str) -> None:
        spent = (perf_counter() - start) / settings.tuning_seconds
        done = max(spent, len(trials) / settings.tuning_trials)
        training.progress.update(done, f"Tuning, trial {len(trials) + 1}")
        if spent > 1:
            raise _OutOfTime

    def attempt(values: dict[str, Any]) -> float:
        tried = settings.changed(**values, trees=min(settings.trees, _TRIAL_TREES))
        error = _later_error(replace(training, settings=tried, progress=Progress(report)), model)
        trials.append({"seconds": perf_counter() - start, "error": error, **values})
        return error

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=settings.seed, n_startup_trials=5)
        study = optuna.create_study(sampler=sampler)
        attempt({})
        while len(trials) < settings.tuning_trials:
            trial = study.ask()
            study.tell(trial, attempt(_suggest(trial, model)))
    except _OutOfTime:
        pass
    finally:
        optuna.logging.set_verbosity(verbosity)
    winner = min(trials, key=lambda trial: trial["error"], default={})
    best = {name: value for name, value in winner.items() if name in SPACES[model]}
    return Tuning(perf_counter() - start, tuple(trials), best)


def _suggest(trial: "Trial", model: str) -> dict[str, float]:
    return {
        name: trial.suggest_int(name, low, int(high), log=True)
        if isinstance(low, int)
        else trial.suggest_float(name, low, high, log=True)
        for name, (low, high) in SPACES[model].items()
    }


def _later_error(training: Training, model: str) -> float:
    """The mean squared error, in z-scores, on rows later than those that the model learned from."""
    errors = []
    for past, later in forward_folds(len(training.rows), _FOLDS):
        fit = FITTERS[model](replace(training, rows=training.rows[past], block_count=2))
        errors.append(squared_errors(training, fit.model, training.rows[later]))
    return float(np.concatenate(errors).mean())
