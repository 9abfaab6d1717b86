import numpy as np
import pandas as pd
import pytest

from islib_core.data.intake import as_table


@pytest.fixture
def unit():
    """Makes a table in which y follows a and, one row later, b. `idle` explains nothing."""

    def make(rows=600, seed=0, start="2025-01-01"):
        a, b, idle, noise = np.random.default_rng(seed).standard_normal((4, rows))
        columns = {"a": a, "b": b, "idle": idle, "y": 2 * a + np.roll(b, 1) + 0.1 * noise}
        return as_table(pd.DataFrame(columns, pd.date_range(start, periods=rows, freq="min")))

    return make
