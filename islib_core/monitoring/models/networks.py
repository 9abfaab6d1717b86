"""The multilayer perceptron and the autoencoder."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from islib_core.errors import DataError
from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.models.backpropagation import forward, train_networks
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.monitoring.models.pca import component_count
from islib_core.numerics.arrays import Floats
from islib_core.numerics.components import components_for, principal_axes
from islib_core.numerics.moments import Moments

_SAMPLE_ROWS = 100_000
_SAMPLE_CELLS = 10_000_000
_NEURONS = (16, 128)
_MOST_COMPONENTS = 64


@dataclass(frozen=True)
class Network(Model):
    """Hidden (ReLU) and linear layers in turn, each (inputs + bias) × outputs."""

    layers: tuple[Floats, ...]

    def predict(self, batch: Batch) -> Floats:
        return forward(self.layers, batch.inputs)[-1]


def fit_mlp(training: Training) -> Fit:
    """One hidden layer, with a neuron for each principal component of the inputs, within bounds."""
    settings = training.settings

    def hidden(variances: Floats) -> list[int]:
        return [settings.neurons or _bounded(components_for(variances, settings.variance))]

    return _fit(training, hidden)


def fit_autoencoder(training: Training) -> Fit:
    """A hidden layer on each side of a linear code with as many values as PCA would keep."""
    settings = training.settings
    if len(training.encoder.inputs) < 2:
        raise DataError("An autoencoder needs at least two tags. Use the model 'dynamic'.")

    def hidden(variances: Floats) -> list[int]:
        code = settings.components or _MOST_COMPONENTS
        code = min(component_count(variances, settings), code)
        neurons = settings.neurons or _bounded(2 * code)
        return [neurons, code, neurons]

    return _fit(training, hidden)


def _bounded(neurons: int) -> int:
    return int(np.clip(neurons, *_NEURONS))


def _fit(training: Training, hidden: Callable[[Floats], list[int]]) -> Fit:
    width = len(training.encoder.inputs)
    inputs, measured, block = training.sample(min(_SAMPLE_ROWS, _SAMPLE_CELLS // width))
    variances, _ = principal_axes(Moments.of(inputs).covariance)
    sizes = [width, *hidden(variances), measured.shape[1]]
    trained = train_networks(sizes, inputs, measured, block, training.settings, training.progress)
    model, *folds = map(Network, trained)
    notes = [f"The network's layers have {', '.join(map(str, sizes))} values."]
    if len(inputs) < len(training.rows):
        notes.append(f"It learned from {len(inputs):,} evenly spread training rows.")
    return Fit(model, tuple(folds), tuple(notes))
