"""Whatever the table, a sound result or a clear message: never NaN, a warning or a traceback."""

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from benchmarks.instances_plants import simulate
from islib_core.data.intake import as_table
from islib_core.errors import DataError
from islib_core.instances.coverage import coverage
from islib_core.instances.decisions import decide
from islib_core.instances.selection import select_rows

pytestmark = pytest.mark.filterwarnings("error")


def noise(rows, tags):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, tags)))


def plant_with(rows, columns, value):
    frame = simulate(800, 5, seed=0)[0]
    frame.iloc[rows, columns] = value
    return frame


TABLES = {
    "twenty rows": lambda: noise(20, 3),
    "more tags than rows": lambda: noise(25, 80),
    "just enough to validate": lambda: noise(260, 2),
    "identical tags": lambda: noise(400, 1)[[0, 0, 0]].set_axis([0, 1, 2], axis=1),
    "on and off": lambda: (noise(400, 3) > 0).astype(float),
    "a region of one row": lambda: plant_with(100, slice(None), 6e30),
    "a tag constant in one region": lambda: plant_with(slice(0, 300), 1, 90.0),
    "half the cells missing": lambda: noise(600, 5).mask(noise(600, 5)[::-1].to_numpy() > 0),
    "a laboratory target": lambda: plant_with(np.arange(800) % 25 > 0, -1, np.nan),
    "a target that starts late": lambda: plant_with(slice(0, 520), -1, np.nan),
    "repeated times": lambda: (frame := plant_with(0, 0, 90)).set_axis(frame.index.floor("6h")),
}


@pytest.mark.parametrize("supervised", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_results_are_finite(name, supervised):
    table = as_table(TABLES[name]())
    target = table.tags[-1] if supervised else None
    regions = il.find_regions(table, target)
    rows = decide(regions).rows
    accepted, labels = table.take(rows), regions.labels.to_numpy()[rows]
    selection = select_rows(accepted, target, labels)
    advice = selection.recommended
    parts = (regions.ranking["mse"], regions.matrix, regions.elbow, regions.shifts, regions.map)
    for part in (
        *parts,
        selection.window.curve,
        advice.curves,
        coverage(accepted, advice.kept).tags,
    ):
        assert np.isfinite(part.to_numpy(float)).all()
    assert advice.kept.sum() >= min(len(accepted), 240)


@pytest.mark.parametrize("step", [il.find_regions, il.enlarge_window, select_rows])
@pytest.mark.parametrize(
    ("frame", "message"), [(noise(5, 3), "Too few rows"), (noise(50, 3) * 0, "constant")]
)
def test_hopeless_tables_get_a_message(step, frame, message):
    with pytest.raises(DataError, match=message):
        step(frame)
