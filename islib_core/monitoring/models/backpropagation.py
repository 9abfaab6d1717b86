"""Training a small ReLU network and its folds side by side, with Adam.

scikit-learn's `MLPRegressor` validates on shuffled rows, swallows Ctrl-C and trains one network
at a time, which on networks this small is mostly overhead.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from islib_core.monitoring.settings import ModelSettings
from islib_core.numerics.arrays import Floats, Ints, spread
from islib_core.progress import Progress

_BATCH_ROWS = 64
_ROUNDS = 30
_STEPS_PER_ROUND = 50
_PATIENCE = 8
_CHECK_ROWS = 400
_WEIGHT_DECAY = 0.01
# Steps shrink in layers with more inputs than this, whose neurons would be thrown far and die.
_WIDE = 32


def forward(layers: Sequence[Floats], inputs: Floats) -> list[Floats]:
    """The inputs and every layer's outputs. Hidden and linear layers take turns.

    A layer's last row is its bias. Layers may have a leading axis that stacks several networks.
    """
    outputs = [inputs]
    for number, layer in enumerate(layers):
        output = outputs[-1] @ layer[..., :-1, :]
        output += layer[..., -1:, :]
        outputs.append(output if number % 2 else np.maximum(output, 0, out=output))
    return outputs


def gradients(layers: Sequence[Floats], inputs: Floats, wanted: Floats) -> list[Floats]:
    """Of half the squared error, averaged over rows, for each layer."""
    outputs = forward(layers, inputs)
    error = (outputs[-1] - wanted) / inputs.shape[-2]
    slopes = []
    for number in reversed(range(len(layers))):
        if number % 2 == 0:
            error *= outputs[number + 1] > 0
        slope = np.empty_like(layers[number])
        np.matmul(outputs[number].mT, error, out=slope[..., :-1, :])
        slope[..., -1, :] = error.sum(axis=-2)
        slopes.append(slope)
        if number:
            error = error @ layers[number][..., :-1, :].mT
    return slopes[::-1]


def train_networks(
    sizes: Sequence[int],
    inputs: Floats,
    wanted: Floats,
    block: Ints,
    settings: ModelSettings,
    progress: Progress,
) -> list[tuple[Floats, ...]]:
    """The layers of a network of all rows, then of one without each block.

    All are taken from the round in which the folds did best on the blocks they had not seen.
    """
    rng = np.random.default_rng(settings.seed)
    held_out = range(-1, block.max() + 1)
    allowed = [np.flatnonzero(block != out) for out in held_out]
    unseen = [np.flatnonzero(block == out) for out in held_out[1:]]
    checked = np.array(
        [np.resize(rows[spread(len(rows), _CHECK_ROWS)], _CHECK_ROWS) for rows in unseen]
    )
    layers = [_first_guess(rng, *shape, len(allowed)) for shape in pairwise(sizes)]
    optimiser = _Adam(layers)
    errors: list[float] = []
    for done in range(_ROUNDS):
        rate = settings.learning_rate * (1 + np.cos(np.pi * done / _ROUNDS)) / 2
        draws = [rng.choice(rows, (_STEPS_PER_ROUND, _BATCH_ROWS)) for rows in allowed]
        for rows in np.stack(draws, axis=1):
            progress.update(done / _ROUNDS)
            optimiser.step(gradients(layers, inputs[rows], wanted[rows]), float(rate))
        predicted = forward([layer[1:] for layer in layers], inputs[checked])[-1]
        errors.append(float(np.mean((predicted - wanted[checked]) ** 2)))
        if np.argmin(errors) == done:
            best = [layer.astype(np.float64) for layer in layers]
        elif done - np.argmin(errors) >= _PATIENCE:
            break
    return list(zip(*best, strict=True))


def _first_guess(rng: np.random.Generator, inputs: int, outputs: int, copies: int) -> Floats:
    layer = rng.standard_normal((inputs + 1, outputs)) / np.sqrt(2 * (inputs + 1))
    return np.repeat(layer[None], copies, axis=0).astype(np.float32)


class _Adam:
    """Adam with decoupled weight decay. It changes the layers in place."""

    def __init__(self, layers: Sequence[Floats]) -> None:
        self._layers = layers
        self._means = [np.zeros_like(layer) for layer in layers]
        self._squares = [np.zeros_like(layer) for layer in layers]
        self._steps = 0

    def step(self, slopes: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, slope, mean, square in zip(
            self._layers, slopes, self._means, self._squares, strict=True
        ):
            # The tiny terms keep a dead neuron's averages from decaying into slow subnormals.
            mean += 0.1 * (slope - mean) + 1e-20
            square += 0.01 * (slope * slope - square) + 1e-16
            layer *= 1 - rate * _WEIGHT_DECAY
            layer -= size * min(_WIDE / layer.shape[-2], 1) * mean / np.sqrt(square)
