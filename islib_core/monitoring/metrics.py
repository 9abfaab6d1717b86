"""How well one model did on the test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from islib_core.numerics.arrays import Floats, Ints, Mask, runs


@dataclass(frozen=True)
class Judged:
    """The test rows that count, the same for every model.

    Attributes:
        normal: Rows outside the faults that every model could score.
        faulty: Rows inside them that any model could score. A model that could not has missed them.
        marked: Every row marked as a fault, or None where nothing is known about faults.
    """

    normal: Mask
    faulty: Mask
    marked: Mask | None

    @classmethod
    def of(cls, scored: list[Mask], marked: Mask | None) -> "Judged":
        """From the rows that each model could score."""
        faults = np.zeros(len(scored[0]), dtype=bool) if marked is None else marked
        return cls(np.all(scored, axis=0) & ~faults, np.any(scored, axis=0) & faults, marked)

    @cached_property
    def events(self) -> list[Ints]:
        """The rows that count in each marked fault. A fault that has none is left out."""
        if self.marked is None:
            return []
        spans = zip(*runs(self.marked), strict=True)
        events = [start + np.flatnonzero(self.faulty[start:stop]) for start, stop in spans]
        return [rows for rows in events if len(rows)]

    @property
    def alarm_name(self) -> str:
        """An alarm can be called false only where the faults are known."""
        return "alarms" if self.marked is None else "false alarms"


def over_limit(scores: pd.DataFrame) -> Floats:
    """The statistic as a multiple of its limit, which puts all models on one scale."""
    return (scores["statistic"] / scores["limit"]).to_numpy()


def errors(measured: Floats, predicted: Floats) -> dict[str, float]:
    """R², RMSE and MAE. R² is left out where the measurement never moves."""
    if not len(measured):
        return {}
    residuals = measured - predicted
    squared = float(np.mean(residuals**2))
    r2 = {"r2": 1 - squared / float(measured.var())} if np.ptp(measured) else {}
    return {**r2, "rmse": squared**0.5, "mae": float(np.abs(residuals).mean())}


def alarm_rates(alarm: Mask, judged: Judged) -> dict[str, float]:
    """The share of normal rows that alarm, and the share of faulty rows that do."""
    rates: dict[str, float] = {}
    if judged.normal.any():
        name = "alarm_rate" if judged.marked is None else "false_alarm_rate"
        rates[name] = float(alarm[judged.normal].mean())
    if judged.faulty.any():
        rates["detection_rate"] = float(alarm[judged.faulty].mean())
        rates["missed_rows"] = int(np.count_nonzero(~alarm[judged.faulty]))
    return rates


def events_caught(alarm: Mask, judged: Judged, clock: Floats) -> dict[str, float]:
    """How many faults raise an alarm, and their mean delay in the units of `clock`."""
    if not judged.events:
        return {}
    delays = [
        clock[rows[alarm[rows].argmax()]] - clock[rows[0]]
        for rows in judged.events
        if alarm[rows].any()
    ]
    delay = float(np.mean(delays)) if delays else np.nan
    return {"events_caught": len(delays), "events": len(judged.events), "delay": delay}


def detection_at(rate: float, statistic: Floats, judged: Judged) -> dict[str, float]:
    """Detection with the limit moved until at most `rate` of the normal test rows are over it.

    A model can buy detection with false alarms; this takes that away. The moved limit serves the
    comparison alone and is never saved.
    """
    if not (judged.normal.any() and judged.faulty.any()):
        return {}
    limit = np.quantile(statistic[judged.normal], 1 - rate, method="inverted_cdf")
    return {"equal_detection_rate": float(np.mean(statistic[judged.faulty] > limit))}
