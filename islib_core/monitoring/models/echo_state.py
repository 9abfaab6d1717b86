"""An echo state network: a fixed random reservoir that remembers inputs, and a ridge readout."""

from dataclasses import dataclass
from math import ceil, log

import numpy as np

from islib_core.monitoring.encoding import Batch
from islib_core.monitoring.models.base import Fit, Model, Training
from islib_core.monitoring.models.linear import readout
from islib_core.numerics.arrays import Floats
from islib_core.numerics.ridge import Ridge

NEURONS = 100

# An echo that has faded to this share of its size is forgotten.
_FORGOTTEN = 1e-12
# Moves neurons off the centre of tanh, where it could not follow a square or a product.
_BIAS = 0.2
_SETTLING_STEPS = 30
_LANE_MEMORIES = 3


@dataclass(frozen=True)
class Reservoir:
    """state ← (1 − leak) state + leak tanh(inputs @ feed + bias + state @ recurrent).

    `recurrent` is an orthogonal matrix times `radius`, so two states draw together by a known
    factor at each row, whatever the inputs. That is what gives the network a finite memory.
    """

    feed: Floats
    bias: Floats
    recurrent: Floats
    radius: float
    leak: float

    @property
    def memory(self) -> int:
        return ceil(log(_FORGOTTEN) / log(1 - self.leak + self.leak * self.radius))

    def states(self, batch: Batch) -> Floats:
        """Rows × neurons. After a gap, it is as if the first row had held for a long time.

        The rows are cut into lanes that advance together. Each lane starts one memory early, which
        turns many small products into a few large ones.
        """
        rows, memory = len(batch.inputs), self.memory
        drive = batch.inputs @ self.feed + self.bias
        starts = batch.history == 0
        if batch.missing is not None:
            starts[1:] |= batch.missing[:-1].all(axis=1)
        states = np.empty_like(drive)
        states[starts] = self._settled(drive[starts])
        length = _LANE_MEMORIES * memory
        firsts = np.arange(0, max(rows - memory, 1), length)
        lanes = np.minimum(firsts + np.arange(min(length + memory, rows))[:, None], rows)
        # The last lane runs past the end, into a spare row.
        drive, states = (np.vstack([part, np.zeros(part.shape[1])]) for part in (drive, states))
        restarts = np.append(starts, False)[lanes]
        state = np.zeros((len(firsts), len(self.bias)))
        for lane_rows, restart, any_restart in zip(
            lanes, restarts, restarts.any(axis=1), strict=True
        ):
            state += self.leak * (np.tanh(state @ self.recurrent + drive[lane_rows]) - state)
            if any_restart:
                state[restart] = states[lane_rows[restart]]
            # A lane's warm-up rows are written over later, by the lane before it.
            states[lane_rows] = state
        return states[:rows]

    def _settled(self, drive: Floats) -> Floats:
        state = np.tanh(drive)
        for _ in range(_SETTLING_STEPS):
            state = np.tanh(state @ self.recurrent + drive)
        return state


@dataclass(frozen=True)
class EchoState(Model):
    """`readout` maps the inputs, then the reservoir's state, to the target."""

    reservoir: Reservoir
    readout: Ridge

    @property
    def memory(self) -> int:
        return self.reservoir.memory

    def predict(self, batch: Batch) -> Floats:
        states = self.reservoir.states(batch)
        direct, echoed = np.vsplit(self.readout.weights, [batch.inputs.shape[1]])
        return batch.inputs @ direct + states @ echoed + self.readout.intercept


def fit_echo_state(training: Training) -> Fit:
    """The target is never fed back, so the network cannot follow a failing sensor."""
    settings, width = training.settings, len(training.encoder.inputs)
    neurons = settings.neurons or NEURONS
    rng = np.random.default_rng(settings.seed)
    reservoir = Reservoir(
        feed=rng.standard_normal((width, neurons)) * settings.input_gain / np.sqrt(width),
        bias=rng.standard_normal(neurons) * _BIAS,
        recurrent=np.linalg.qr(rng.standard_normal((neurons, neurons))).Q
        * settings.spectral_radius,
        radius=settings.spectral_radius,
        leak=settings.leak,
    )

    def features(batch: Batch) -> Floats:
        return np.hstack([batch.inputs, reservoir.states(batch), batch.measured])

    ridge = readout(training.moments(features, reservoir.memory), settings.penalty)
    model, *folds = (EchoState(reservoir, fit) for fit in (ridge.model, *ridge.folds))
    return Fit(model, tuple(folds))
