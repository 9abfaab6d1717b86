"""Tables for the entry check that are built unlike its example, and one real set."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.harness import public_data
from islib_core.data.entries.example import plant_slips


def weighbridge(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Sums and products, with cancelled tickets, rare discounts, blanks and an unrelated column."""
    tare = rng.normal(14_000, 900, rows).round(-1)
    net = rng.uniform(4_000, 28_000, rows).round(-1) * (rng.random(rows) > 0.02)
    moisture = rng.gamma(9, 1.4, rows).round(1)
    dry = (net * (1 - moisture / 100)).round()
    grade = rng.choice(4, rows, p=[0.55, 0.3, 0.13, 0.02])
    price = (np.array([182.5, 204.0, 231.25, 415.0])[grade] + np.arange(rows) * 12 // rows).round(2)
    discount = (rng.exponential(150, rows) * (rng.random(rows) < 0.06)).round(2)
    return pd.DataFrame(
        {
            "ticket": 100_000.0 + np.arange(rows),
            "grade": np.array(["feed", "milling", "malting", "seed"])[grade],
            "gross": tare + net,
            "tare": tare,
            "net": net,
            "moisture": moisture,
            "dry": dry,
            "price": price,
            "discount": discount,
            "amount": (dry * price / 1000 - discount).round(2),
            "wait": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(3, 0.6, rows).round()),
        }
    )


def gas_meters(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """A gas law and a square root, with reverse flow, frost, and a check meter with its noise."""
    pressure = rng.uniform(18, 64, rows).round(2)
    temperature = rng.normal(4, 9, rows).round(1)
    actual = (rng.lognormal(7, 0.6, rows) * np.where(rng.random(rows) < 0.05, -1, 1)).round(1)
    normal = (actual * (pressure + 1.013) / 1.013 * 273.15 / (273.15 + temperature)).round()
    calorific = rng.normal(11.2, 0.25, rows).round(3)
    gravity = rng.normal(0.62, 0.02, rows).round(4)
    check = (normal * (1 + 0.001 * rng.standard_t(5, rows))).round()
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D"),
            "station": rng.choice([f"S{number}" for number in range(9)], rows),
            "pressure": pressure,
            "temperature": temperature,
            "actual": actual,
            "normal": normal,
            "calorific": calorific,
            "gravity": gravity,
            "wobbe": (calorific / np.sqrt(gravity)).round(3),
            "energy": (normal * calorific).round(),
            "check": check,
            "imbalance": check - normal,
        }
    )


def tank_stock(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Additive only: a running balance in which receipts are zero on most days."""
    issued = rng.gamma(4, 900, rows).round()
    received = np.where(np.arange(rows) % 5 == 4, pd.Series(issued).rolling(5).sum(), 0)
    received = (received * rng.normal(1, 0.02, rows)).round()
    adjustment = rng.laplace(0, 14, rows).round()
    closing = 400_000 + np.cumsum(received - issued + adjustment)
    return pd.DataFrame(
        {
            "opening": closing - received + issued - adjustment,
            "received": received,
            "issued": issued,
            "adjustment": adjustment,
            "closing": closing,
        }
    )


def gas_turbine() -> pd.DataFrame:
    """Five years of real hourly readings (Kaya and Tüfekci, UCI 551)."""
    years = sorted((public_data() / "gas-turbine").glob("gt_*.csv"))
    return pd.concat(map(pd.read_csv, years), ignore_index=True)


def with_slips(
    build: Callable[[int, np.random.Generator], pd.DataFrame], rows: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A ledger with slips in 0.6% of its rows, in the columns that are tied to another."""
    rng = np.random.default_rng(seed)
    frame = build(rows, rng)
    tied = frame.select_dtypes("number").columns.difference(["ticket", "wait"])
    return plant_slips(frame, list(tied), 0.006, rng)


LEDGERS = (weighbridge, gas_meters, tank_stock)
