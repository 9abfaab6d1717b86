"""The plants that the scale benchmarks run on. Simulated ones get a fresh seed each time."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from warnings import catch_warnings

import pandas as pd

from benchmarks.harness import public_data, timed
from islib_core.data.example import DRIVERS, FAULT_LABEL, TARGET, example_plant
from islib_core.data.reading.reader import read
from islib_core.reporting.exports import write_table

YEAR = (525_600, 112)
TEN_YEARS = (5_256_000, 112)
WIDE = (20_000, 2_000)
PAPER_SIZES = ((500, 52), (30_775, 5), (53_309, 9))


@dataclass(frozen=True)
class Export:
    """A CSV file, with the time that pandas takes to read it: the yardstick for everything else."""

    name: str
    path: Path
    target: str
    read_csv_seconds: float

    @property
    def high(self) -> float:
        """What the target exceeds in one row of twenty: a rare fault for the classifier."""
        return float(read(self.path).frame[self.target].quantile(0.95))


@contextmanager
def simulated(rows: int, tags: int, yardstick: bool = True) -> Iterator[Export]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "plant.csv"
        _write(path, rows, tags)
        seconds = _read_csv(path) if yardstick else float("nan")
        yield Export(f"{rows:,} × {tags:,}", path, TARGET, seconds)


def real() -> list[Export]:
    files = {
        "Petrobras": ("petrobras/real_process_data.csv", "tag100"),
        "Wind turbine": ("wind-scada/T1.csv", "LV ActivePower (kW)"),
    }
    paths = {name: public_data() / path for name, (path, _) in files.items()}
    return [Export(name, path, files[name][1], _read_csv(path)) for name, path in paths.items()]


def _write(path: Path, rows: int, tags: int) -> None:
    table = example_plant(rows, tags, secrets.randbits(32), "1min").table
    wanted = list(dict.fromkeys([TARGET, *(driver.tag for driver in DRIVERS), *table.tags]))[:tags]
    frame = table.select([*wanted, FAULT_LABEL]).frame
    write_table((frame.iloc[first : first + 100_000] for first in range(0, rows, 100_000)), path)


def _read_csv(path: Path) -> float:
    with catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return timed(lambda: pd.read_csv(path).shape)[0]
