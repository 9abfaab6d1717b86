"""How two candidates differ on the same test rows, and whether that is more than noise."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from islib_core.monitoring.candidates import Candidate
from islib_core.monitoring.metrics import Judged
from islib_core.monitoring.paired import margin
from islib_core.numerics.arrays import Floats, Mask
from islib_core.wording import number, percent

# Enough rows make any difference significant, and one long episode makes none so. Hence two sizes:
# under the first nobody would act, and over the second everybody wants to be told.
_RMSE_SIZES = (0.02, 0.2)
# Two limits placed for 1% of false alarms easily land half a point to either side of it.
_RATE_SIZES = (0.01, 0.03)


class Outcome(Enum):
    """Each with its wording, in the order in which they are told."""

    WORSE = "is worse on {}"
    MAYBE_WORSE = "looks worse, though within noise, on {}"
    BETTER = "is better on {}"
    MAYBE_BETTER = "looks better, though within noise, on {}"
    UNJUDGED = "differs on {}, which only marked faults can judge"
    SLIGHT = "differs too little to matter on {}"
    NOISE = "is within noise on {}"


@dataclass(frozen=True)
class Entrant:
    """A candidate, its alarms on the test rows, and its residuals on the normal ones."""

    candidate: Candidate
    alarm: Mask
    residuals: Floats | None

    @classmethod
    def of(cls, candidate: Candidate, scores: pd.DataFrame, judged: Judged) -> "Entrant":
        residuals = None
        if candidate.monitor.target is not None and judged.normal.any():
            residuals = (scores["measured"] - scores["prediction"]).to_numpy()[judged.normal]
        return cls(candidate, scores["alarm"].to_numpy(), residuals)


def differences(ours: Entrant, theirs: Entrant, judged: Judged) -> dict[str, Outcome]:
    """How ours stands on each measure, such as "RMSE (3.1 against 5.6)", row against row."""
    found = {}
    if ours.residuals is not None and theirs.residuals is not None:
        a, b = ours.residuals**2, theirs.residuals**2
        low, high = sorted(np.sqrt([a.mean(), b.mean()]))
        words = f"RMSE ({number(a.mean() ** 0.5)} against {number(b.mean() ** 0.5)})"
        found[words] = _outcome(a - b, high - low, *(share * low for share in _RMSE_SIZES))
    rates = ((judged.alarm_name, judged.normal, 1), ("detection", judged.faulty, -1))
    for name, rows, cost in rates:
        if rows.any():
            a, b = ours.alarm[rows].astype(float), theirs.alarm[rows].astype(float)
            outcome = _outcome(cost * (a - b), abs(a.mean() - b.mean()), *_RATE_SIZES)
            if judged.marked is None and outcome not in (Outcome.SLIGHT, Outcome.NOISE):
                outcome = Outcome.UNJUDGED
            found[f"{name} ({percent(a.mean())} against {percent(b.mean())})"] = outcome
    return found


def _outcome(extra_cost: Floats, size: float, slight: float, large: float) -> Outcome:
    mean = extra_cost.mean()
    if abs(mean) > margin(extra_cost):
        return Outcome.SLIGHT if size < slight else Outcome.WORSE if mean > 0 else Outcome.BETTER
    if size > large:
        return Outcome.MAYBE_WORSE if mean > 0 else Outcome.MAYBE_BETTER
    return Outcome.NOISE
