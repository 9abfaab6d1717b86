"""Simulated plants of any shape, with known modes, for judging row selection."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

TARGET = "y"


def simulate(
    rows: int, tags: int, seed: int, *, stops: bool = True, late: bool = True
) -> tuple[pd.DataFrame, pd.Series]:
    """A plant with nameless tags, and each row's mode: "a" to "c", "stopped" or "late".

    The three running modes recur. The late one fills the last 4% of rows. In a shutdown, half the
    tags fall to zero and the rest to a quiet level of their own.
    """
    rng = np.random.default_rng(seed)
    share = np.arange(rows) / rows
    mode = np.array(["a", "b", "c"], dtype=object)[(share * 12).astype(int) % 3]
    if stops:
        mode[((share > 0.21) & (share < 0.25)) | ((share > 0.6) & (share < 0.62))] = "stopped"
    if late:
        mode[share >= 0.96] = "late"

    inputs = tags - 1
    centres = {name: rng.normal(0, 3, inputs) for name in ("a", "b", "c", "stopped")}
    centres["late"] = rng.choice([-7.0, 7.0], inputs)
    causes = lfilter([0.6], [1, -0.8], rng.standard_normal((rows, 3)), axis=0)
    values = causes @ rng.normal(0, 0.5, (3, inputs)) + rng.normal(0, 0.4, (rows, inputs))
    for name, centre in centres.items():
        values[mode == name] += centre
    target = values[:, :3] @ [1.0, -0.7, 0.4] + np.tanh(values[:, 0]) + rng.normal(0, 1, rows)
    values = np.column_stack([values, target]) + rng.uniform(60, 120, tags)

    stopped = mode == "stopped"
    at_rest = np.where(np.arange(tags) % 2, 20.0, 0.0)
    values[stopped] = at_rest + np.abs(rng.normal(0, 0.05, (stopped.sum(), tags)))
    index = pd.date_range("2024-01-01", periods=rows, freq="5min")
    names = [*(f"x{number}" for number in range(inputs)), TARGET]
    return pd.DataFrame(values, index, names), pd.Series(mode, index)
