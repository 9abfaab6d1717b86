"""A simulated ledger of oil transfers between depots, with typing slips in known cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from islib_core.data.intake import as_table
from islib_core.data.table import TagTable

LABEL = "Known slip"
SLIPS = ("extra digit", "missing digit", "swapped digits")
_DENSITIES = {"Diesel": 838.0, "Petrol": 742.0, "Jet fuel": 797.0}
_DEPOTS = ("North", "Harbour", "Airfield", "Valley", "East")


@dataclass(frozen=True)
class ExampleLedger:
    """The ledger, and by position the `tag`, `true` value and `slip` of each wrong entry."""

    table: TagTable
    slips: pd.DataFrame
    label: str = LABEL


def example_ledger(
    rows: int = 2_000, variation: float = 0.2, share: float = 0.006, seed: int = 0
) -> ExampleLedger:
    """Simulate two years of shipments whose size varies by `variation`, a `share` of them wrong."""
    rng = np.random.default_rng(seed)
    day = np.sort(rng.integers(0, 730, rows))
    product = rng.integers(0, len(_DENSITIES), rows)
    volume = (52_000 * rng.lognormal(0, np.log1p(variation**2) ** 0.5, rows)).round()
    temperature = (16 - 9 * np.cos(2 * np.pi * day / 365) + rng.normal(0, 2.5, rows)).round(1)
    density = (np.array(list(_DENSITIES.values()))[product] + rng.normal(0, 4, rows)).round(1)
    expansion = 614.0 / density**2 * (temperature - 15)
    standard = (volume * np.exp(-expansion * (1 + 0.8 * expansion))).round()
    sent = (standard * density / 1000).round()
    loss = (sent * rng.gamma(6, 0.0003, rows)).round()
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, unit="D")
    frame = pd.DataFrame(
        {
            "Depot": rng.choice(_DEPOTS, rows),
            "Product": np.array(list(_DENSITIES))[product],
            "Volume (L)": volume,
            "Temperature (°C)": temperature,
            "Density (kg/m³)": density,
            "Standard volume (L)": standard,
            "Sent (kg)": sent,
            "Received (kg)": sent - loss,
            "Loss (kg)": loss,
            "Loading time (min)": rng.normal(55, 9, rows).round(),
        },
        dates.rename("Date"),
    )
    frame, slips = plant_slips(frame, list(frame.columns[2:-1]), share, rng)
    frame[LABEL] = np.where(np.isin(np.arange(rows), slips.index), "yes", "no")
    return ExampleLedger(as_table(frame), slips)


def plant_slips(
    frame: pd.DataFrame, tags: Sequence[str], share: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A copy with one slip in a `share` of the rows, and what was planted where."""
    typed, planted = frame.copy(), {}
    for row in np.sort(rng.choice(len(frame), round(share * len(frame)), replace=False)):
        true = wrong = 0.0
        while not abs(wrong - true) > 0:
            tag, slip = tags[int(rng.integers(len(tags)))], SLIPS[rng.integers(len(SLIPS))]
            true = float(frame[tag].iloc[row])
            wrong = _mistyped(true, slip, rng)
        typed.iloc[row, typed.columns.get_loc(tag)] = wrong
        planted[row] = (tag, true, slip)
    return typed, pd.DataFrame.from_dict(planted, "index", columns=["tag", "true", "slip"])


def _mistyped(value: float, slip: str, rng: np.random.Generator) -> float:
    """An extra or missing digit falls before the decimal point; a swap falls anywhere."""
    text = list(np.format_float_positional(abs(value), trim="-"))
    digits = [place for place, character in enumerate(text) if character.isdigit()]
    whole = text.index(".") if "." in text else len(text)
    if len(digits) < 2:
        return value
    if slip == "extra digit":
        text.insert(int(rng.integers(whole + 1)), str(rng.integers(10)))
    elif slip == "missing digit":
        del text[rng.integers(whole)]
    else:
        first = rng.integers(len(digits) - 1)
        left, right = digits[first : first + 2]
        text[left], text[right] = text[right], text[left]
    return float(np.copysign(float("".join(text)), value))
