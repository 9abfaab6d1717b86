import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def frame(rng):
    """Four sound tags, a row a minute. `y` follows `a` and `b`."""
    index = pd.date_range("2024-01-01", periods=1200, freq="min", name="Time")
    a, b, c, noise = rng.standard_normal((4, len(index)))
    columns = {"a": 50 + 2 * a, "b": 10 + b, "c": 700 + 5 * c, "y": 30 + 3 * a - b + 0.2 * noise}
    return pd.DataFrame(columns, index)
