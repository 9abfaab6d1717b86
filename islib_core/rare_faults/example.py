"""A simulated recovery boiler that now and then carries too many particles into its superheater."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Floats
from islib_core.rare_faults.settings import ClassifierSettings

PARTICLES = "Particle count"
LIMIT = 200.0
DRIVERS = ("Liquor flow", "Liquor solids", "Liquor temperature", "Primary air flow")


@dataclass(frozen=True)
class ExampleBoiler:
    """The data, its labelling rule, and the tags that cause the fault."""

    table: TagTable
    settings: ClassifierSettings
    drivers: tuple[str, ...] = DRIVERS


def example_boiler(rows: int = 3_381, seed: int = 0) -> ExampleBoiler:
    """Simulate 11 inputs every two hours. About 6% of the rows have over 200 particles a minute.

    Particles rise with load, thin liquor and primary air, and when the liquor is too hot or cold.
    """
    rng = np.random.default_rng(seed)
    smooth = pd.DataFrame(rng.standard_normal((rows, 12))).ewm(alpha=0.45).mean()
    load, solids, heat, air, *rest = ((smooth - smooth.mean()) / smooth.std()).to_numpy().T
    risk = 0.5 * load - 0.45 * solids + 0.35 * air + 0.22 * heat**2 + 0.3 * rest[7]
    signals: dict[str, tuple[str, Floats]] = {
        "Liquor flow": ("m³/h", 62 + 4 * load),
        "Liquor solids": ("%", 71 + 1.3 * solids),
        "Liquor temperature": ("°C", 128 + 1.8 * heat),
        "Liquor pressure": ("bar", 1.4 + 0.06 * load + 0.07 * rest[0]),
        "Primary air flow": ("t/h", 118 + 3 * load + 6 * air),
        "Secondary air flow": ("t/h", 152 + 6 * load + 7 * rest[1]),
        "Tertiary air flow": ("t/h", 48 + 4 * rest[2]),
        "Primary air pressure": ("mmH₂O", 92 + 5 * air + 5 * rest[3]),
        "Secondary air pressure": ("mmH₂O", 240 + 9 * rest[1] + 11 * rest[4]),
        "Primary air temperature": ("°C", 151 + 3 * rest[5]),
        "Secondary air temperature": ("°C", 163 + 3 * rest[6]),
        PARTICLES: ("1/min", 72 * np.exp(0.63 * risk)),
    }
    index = pd.date_range("2025-01-01", periods=rows, freq="2h", name="Time")
    frame = pd.DataFrame({tag: values.round(2) for tag, (_, values) in signals.items()}, index)
    units = {tag: unit for tag, (unit, _) in signals.items()}
    return ExampleBoiler(TagTable(frame, units), ClassifierSettings(label=PARTICLES, above=LIMIT))
