"""A simulated reactor and column, whose regimes, shutdowns, lags and fault are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import Input, TagTable
from islib_core.numerics.arrays import Floats

TARGET = "AI-401 Product impurity"
FAULT_LABEL = "Fault"
FROZEN_TAG = "VI-111 Pump vibration"
DRIVERS = (
    Input("TI-202 Reactor temperature", 2),
    Input("FI-301 Reflux flow", 1),
    Input("FI-101 Feed flow", 3),
)

# Each spell of operation, with the share of the period at which it ends.
_SCHEDULE = (
    *(("normal", 0.11), ("high", 0.20), ("stopped", 0.24), ("turndown", 0.33), ("normal", 0.44)),
    *(("high", 0.53), ("turndown", 0.60), ("stopped", 0.63), ("normal", 0.73), ("high", 0.84)),
    *(("normal", 0.95), ("turndown", 1.0)),
)
_LOAD = {"stopped": 70.0, "turndown": 70.0, "normal": 100.0, "high": 125.0}
_FROZEN = (0.36, 0.42)
_FAULT = (0.88, 0.91)


@dataclass(frozen=True)
class ExamplePlant:
    """The simulated data, and the truth behind it.

    In the fault the analyser drifts high. `regimes` names each row's spell of operation.
    """

    table: TagTable
    regimes: pd.Series
    target: str = TARGET
    drivers: tuple[Input, ...] = DRIVERS
    frozen_tag: str = FROZEN_TAG
    fault_label: str = FAULT_LABEL


def example_plant(
    rows: int = 8_640, tags: int = 0, seed: int = 0, period: str = "5min"
) -> ExamplePlant:
    """Simulate a month of the plant. Asking for more than its 15 `tags` adds other units' tags."""
    rng = np.random.default_rng(seed)
    share = np.arange(rows) / rows
    names, ends = zip(*_SCHEDULE, strict=True)
    spell = np.searchsorted(ends, share, side="right")
    stopped = (np.array(names) == "stopped")[spell]
    fault = (share >= _FAULT[0]) & (share < _FAULT[1])
    load = np.array([_LOAD[name] for name in names])[spell]
    index = pd.date_range("2025-03-01", periods=rows, freq=period, name="Time")

    signals = _unit(rng, load, np.sin(2 * np.pi * (index.hour + index.minute / 60 - 9) / 24))
    signals |= _other_units(rng, load, tags - len(signals))
    columns = {}
    for tag, (_, at_rest, values) in signals.items():
        if at_rest is not None:
            quiet = 0.002 * values.std() * np.abs(rng.standard_normal(stopped.sum()))
            values[stopped] = at_rest + quiet
        columns[tag] = values
    columns[TARGET][fault] += np.linspace(25, 70, fault.sum())
    first, last = (int(rows * edge) for edge in _FROZEN)
    columns[FROZEN_TAG][first:last] = columns[FROZEN_TAG][first]

    readings = {tag: values.round(3, out=values) for tag, values in columns.items()}
    label = pd.Categorical.from_codes(fault.astype(int), ["normal", "fault"])
    frame = pd.DataFrame({**readings, FAULT_LABEL: label}, index, copy=False)
    units = {tag: unit for tag, (unit, _, _) in signals.items()}
    regimes = pd.Series(pd.Categorical(names)[spell], index, name="regime")
    return ExamplePlant(TagTable(frame, units=units), regimes)


# A tag's unit, its reading in a shutdown (None if a shutdown does not touch it), and its values.
_Signals = dict[str, tuple[str, float | None, Floats]]


def _unit(rng: np.random.Generator, load: Floats, daylight: pd.Index) -> _Signals:
    def wander(size: float, memory: float = 0.8) -> Floats:
        return size * _wander(rng, len(load), memory)

    ambient = 14 + 5 * daylight.to_numpy() + wander(1.5, 0.98)
    feed = load + wander(2.5)
    preheat = 85 + wander(2.0, 0.9)
    steam = 2 + 0.08 * _delayed(feed, 1) + wander(0.3)
    reactor = 120 + 2.2 * _delayed(steam, 1) + 0.4 * _delayed(preheat, 1) + wander(1.2, 0.6)
    reflux = 12 + 0.3 * load + wander(1.8)
    top = 20 + 0.35 * _delayed(reactor, 1) - 0.2 * reflux + wander(0.4, 0.5)
    impurity = (
        1250
        - 5.0 * _delayed(reactor, 2)
        - 6.0 * _delayed(reflux, 1)
        + 3.5 * _delayed(feed, 3)
        + wander(3.0, 0.3)
    )
    return {
        "FI-101 Feed flow": ("t/h", 0, feed),
        "TI-102 Feed temperature": ("°C", 22, preheat),
        "II-110 Pump current": ("A", 0, 18 + 0.42 * feed + wander(0.6, 0.3)),
        FROZEN_TAG: ("mm/s", 0, 1.2 + 0.012 * feed + wander(0.15, 0.5)),
        "FI-201 Steam flow": ("t/h", 0, steam),
        "TI-202 Reactor temperature": ("°C", 35, reactor),
        "PI-203 Reactor pressure": ("bar", 0, 0.09 * reactor - 4 + wander(0.08, 0.5)),
        "FI-301 Reflux flow": ("t/h", 0, reflux),
        "TI-302A Top temperature": ("°C", 24, top),
        "TI-302B Top temperature": ("°C", 24.2, top + 0.2 + wander(0.02, 0)),
        "LI-303 Drum level": ("%", 12, 50 + wander(3.0, 0.9)),
        TARGET: ("ppm", 0, impurity),
        "FI-402 Product flow": ("t/h", 0, 0.93 * _delayed(feed, 2) + wander(1.0, 0.5)),
        "TI-901 Ambient temperature": ("°C", None, ambient),
        "PI-902 Instrument air": ("bar", None, 7 + wander(0.08, 0.7)),
    }


def _other_units(rng: np.random.Generator, load: Floats, count: int) -> _Signals:
    """Sections of eight tags that follow the load, a disturbance of their own and each other."""
    kinds = (("FI", "t/h", 0), ("TI", "°C", 20), ("PI", "bar", 0), ("LI", "%", None))
    signals: _Signals = {}
    for number in range(count):
        if number % 8 == 0:
            upstream = _wander(rng, len(load), 0.95)
        upstream = 0.8 * _delayed(upstream, number % 3) + 0.6 * _wander(rng, len(load), 0.6)
        prefix, unit, at_rest = kinds[number % 4]
        follows = 0 if at_rest is None else rng.uniform(0.05, 0.6)
        values = rng.uniform(30, 80) + follows * (load - 100) + rng.uniform(1, 3) * upstream
        signals[f"{prefix}-{1000 + number}"] = (unit, at_rest, values)
    return signals


def _wander(rng: np.random.Generator, rows: int, memory: float) -> Floats:
    """First-order noise of unit variance."""
    shocks = pd.Series(rng.standard_normal(rows + 500))
    smooth = shocks.ewm(alpha=1 - memory, adjust=False).mean().to_numpy()[500:]
    return smooth * np.sqrt((1 + memory) / (1 - memory))


def _delayed(values: Floats, lag: int) -> Floats:
    return np.concatenate([np.full(lag, values[0]), values[: len(values) - lag]])
