import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter


def _process(rows=1_500, seed=0, memory=0.0):
    """`y` follows `a` by 2 rows and `b` by 1. `echo` follows `a` too, and `child` follows `y`."""
    rng = np.random.default_rng(seed)
    a, b, idle, other = lfilter([1], [1, -0.6], rng.standard_normal((4, rows)))
    push = 0.9 * np.roll(a, 2) - 0.6 * np.roll(b, 1) + 0.5 * rng.standard_normal(rows)
    y = lfilter([1], [1, -memory], push)
    echo = np.roll(a, 1) + 0.3 * rng.standard_normal(rows)
    child = np.roll(y, 1) + 0.5 * rng.standard_normal(rows)
    columns = {"echo": echo, "a": a, "idle": idle, "b": b, "child": child, "other": other, "y": y}
    return pd.DataFrame(columns, pd.date_range("2025-01-01", periods=rows, freq="5min"))


@pytest.fixture(scope="session")
def process():
    return _process
