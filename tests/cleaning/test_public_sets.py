"""Default cleaning on real plant data: it removes what is known to be bad, and little else."""

import numpy as np
import pandas as pd
import pytest

from islib_core.data.cleaning.cleaner import clean
from islib_core.data.reading.reader import read


def test_air_quality_loses_its_codes(public_data):
    cleaned = clean(read(public_data / "air-quality/AirQualityUCI.csv")).table.frame
    assert cleaned["CO(GT)"].mean() == pytest.approx(2.15275, abs=1e-5)
    assert cleaned.min().min() == -1.9


def test_solar_loses_its_impossible_values(public_data):
    cleaned = clean(read(public_data / "pi-uiowa-solar/solar_data.csv")).table
    power, daily = (cleaned.frame[tag] for tag in cleaned.tags)
    assert max(power.max(), daily.max()) < 1e4
    assert power.mean() == pytest.approx(9.75045, abs=1e-5)


def test_petrobras_keeps_its_rows_tags_and_fault(public_data):
    table = read(public_data / "petrobras/real_process_data.csv")
    cleaned = clean(table.take(table.index < "2018-01-02"), "tag100")
    assert cleaned.dropped.isna().all()
    assert cleaned.tags["kept"].all()
    assert cleaned.tags["frozen"].sum() < 0.01 * cleaned.table.frame.size
    assert cleaned.preparation.apply(table).frame.equals(table.frame)


# In these runs tags truly stand still: the plant trips, or a valve is stuck.
_HELD = (6, 18, 21)


@pytest.mark.parametrize("name", [f"d{n:02}_te" for n in range(22) if n not in _HELD])
def test_tennessee_eastman_is_untouched(public_data, name):
    frame = pd.DataFrame(np.loadtxt(public_data / f"tep/{name}.dat"))
    assert (clean(frame).tags["what"] == "unchanged").all()


def test_gas_turbine_keeps_its_emission_peaks(public_data):
    files = sorted((public_data / "gas-turbine").glob("*.csv"))
    for paths in (files, *([path] for path in files)):
        frame = pd.concat(map(pd.read_csv, paths), ignore_index=True)
        assert clean(frame).table.frame["CO"].equals(frame["CO"])


def test_wind_turbine_keeps_full_power_and_stops(public_data):
    table = read(public_data / "wind-scada/T1.csv")
    assert not any(clean(table).changes.values())


def test_skab_keeps_its_coarse_tags_and_labels(public_data):
    for path in sorted((public_data / "skab").glob("*/*.csv")):
        frame = pd.read_csv(path, sep=";", index_col=0, parse_dates=True)
        changed = clean(frame).tags[["code", "frozen", "spike"]].sum(axis=1)
        assert not changed.filter(["Pressure", "anomaly", "changepoint"]).any(), path.name
        assert changed.sum() < 0.002 * frame.size, path.name
