import numpy as np
import pandas as pd
import pytest

from islib_core.data.intake import as_table
from islib_core.data.labels import fault_rows
from islib_core.data.periods import Period
from islib_core.errors import DataError


@pytest.mark.parametrize(
    ("values", "faults", "labelled"),
    [
        ([0, 6, 106, np.nan], [0, 1, 1, 0], [1, 1, 1, 0]),
        ([False, True, True], [0, 1, 1], [1, 1, 1]),
        (["break", "no_break", "break"], [1, 0, 1], [1, 1, 1]),
        (["running", "running", "trip"], [0, 0, 1], [1, 1, 1]),
        (["Normal", "Nozzle blocked"], [0, 1], [1, 1]),
        ([None, "leak", None], [0, 1, 0], [1, 1, 1]),
    ],
)
def test_labels_as_people_write_them(values, faults, labelled):
    found = fault_rows(as_table(pd.DataFrame({"label": values})), "label")
    assert [each.astype(int).tolist() for each in found] == [faults, labelled]


def test_a_measurement_is_not_a_label(plant):
    with pytest.raises(DataError, match="not a label"):
        fault_rows(plant.table, plant.target)


@pytest.mark.parametrize("zone", [None, "America/Sao_Paulo"])
def test_a_period_dragged_backwards_is_in_the_plants_own_time(zone):
    index = pd.date_range("2024-05-01", periods=6, freq="h", tz=zone)
    period = Period.between("2024-05-01 03:10:00.1234", "2024-05-01 01:00")
    stored = Period.model_validate_json(period.model_dump_json())
    assert stored.rows(index).tolist() == [False, True, True, True, False, False]


def test_a_time_cannot_be_placed_among_row_numbers():
    with pytest.raises(DataError, match="row numbers"):
        Period.between("2024-05-01", "2024-05-02").rows(pd.RangeIndex(5))
