"""Reading: real exports with known results, speed beside pandas, memory, and refusals."""

import gzip
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import psutil

from benchmarks.harness import Figure, public_data, speed_up, timed
from islib_core.data.cleaning.cleaner import clean
from islib_core.data.reading.pieces import read_pieces
from islib_core.data.reading.reader import read
from islib_core.errors import ReadError

_STATES = ["Bad", "I/O Timeout", "Shutdown"]
_DAY_FIRST = "%d.%m.%Y %H:%M:%S"


@dataclass(frozen=True)
class Known:
    """A public file and what it holds. `mean` is that of `tag`, after cleaning if `cleaned`."""

    path: str
    rows: int
    start: str | None
    facts: Mapping[str, float]
    tag: str | None = None
    cleaned: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)

    def differences(self, folder: Path) -> dict[str, Any]:
        """What was found instead of what the file holds. Means agree to six digits."""
        table = read(folder / self.path, **self.options)
        frame = clean(table).table.frame if self.cleaned else table.frame
        found = {
            "rows": len(table),
            "start": str(table.index[0]) if table.sampling.timed else None,
            "tags": len(table.tags),
            "missing": table.frame.isna().to_numpy().sum(),
            "mean": float(f"{frame[self.tag].mean():.6g}") if self.tag else None,
        }
        expected = {"rows": self.rows, "start": self.start, **self.facts}
        return {name: found[name] for name in expected if found[name] != expected[name]}


PUBLIC_FILES = (
    Known(
        "petrobras/real_process_data.csv",
        3169,
        "2017-12-24 00:00:00",
        {"tags": 108, "missing": 498},
    ),
    Known("wwtp-dommel/201301.txt", 8640, "2013-01-01 00:05:00", {"mean": 139.583}, "TSS_line3"),
    Known(
        "wincc/lect_test.csv",
        439,
        "2025-11-10 00:00:57",
        {"tags": 47, "mean": 9.24911},
        "TempExt_RCEa",
    ),
    Known(
        "pi-uiowa-solar/solar_data.csv",
        108_326,
        "2011-05-14 00:00:00",
        {"mean": 9.75045},
        "EL_Solar_BusBarn_Total_KW",
        cleaned=True,
    ),
    Known(
        "seeq/SeeqExport.xlsx", 720, "2017-11-05 16:38:00", {"mean": 86.0934}, "Area_A_Temperature"
    ),
    Known(
        "air-quality/AirQualityUCI.csv",
        9357,
        "2004-03-10 18:00:00",
        {"tags": 13, "mean": 2.15275},
        "CO(GT)",
        cleaned=True,
    ),
    Known(
        "wind-scada/T1.csv",
        50_530,
        "2018-01-01 00:00:00",
        {"tags": 4, "mean": 1307.68},
        "LV ActivePower (kW)",
    ),
    Known(
        "pronto/0912Testday4.csv",
        14_401,
        "2017-09-12 10:00:00",
        {"mean": 40.1593},
        "Air In1 FT305/OUT.CV",
        options={"date_order": "month-first"},
    ),
    Known("debutanizer/debutanizer_data.txt", 2394, None, {"mean": 0.267788}, "column_8"),
    Known(
        "flotation-damaged/quoted_decimal_comma.csv",
        1000,
        None,
        {"mean": 1.26424},
        "% Silica Concentrate",
    ),
)


def public_files() -> Iterator[Figure]:
    total = len(PUBLIC_FILES)
    right = sum(not known.differences(public_data()) for known in PUBLIC_FILES)
    yield Figure(
        "Real exports with their known result", f"{right} of {total}", "all", right == total
    )


def _write(path: Path, rows: int, tags: int, european: bool) -> dict[str, Any]:
    """Write an export, and give the options with which pandas reads it right."""
    random = np.random.default_rng()
    levels = 10 ** random.uniform(0, 3, tags)
    times = pd.date_range("2024-01-01", periods=rows, freq="min")
    step = 5_000_000 // tags
    with path.open("wb") as stream:
        for start in range(0, rows, step):
            some = times[start : start + step]
            values = (random.normal(1, 0.05, (len(some), tags)) * levels).round(3)
            values[random.random(values.shape) < 0.005 * european] = np.nan
            frame = pl.DataFrame(values, [f"TAG{n:04}" for n in range(tags)], nan_to_null=True)
            frame.insert_column(0, pl.Series("Time", some.to_numpy())).write_csv(
                stream,
                include_header=start == 0,
                separator=";" if european else ",",
                decimal_comma=european,
                datetime_format=_DAY_FIRST if european else "%Y-%m-%d %H:%M:%S",
                null_value=_STATES[start // step % len(_STATES)],
            )
    told = {"sep": ";", "decimal": ",", "na_values": _STATES, "date_format": _DAY_FIRST}
    return {"index_col": 0, "parse_dates": True, **(told if european else {})}


def _race(name: str, path: Path, told: dict[str, Any], goal: float = 2) -> Figure:
    peer, expected = timed(partial(pd.read_csv, path, **told))
    ours, table = timed(partial(read, path))
    assert np.allclose(table.frame.mean(), expected.mean(), equal_nan=True)
    return speed_up(name, ours, peer, "pandas.read_csv told every option", goal)


def _growth(work: Callable[[Path], object], path: Path) -> int:
    """How many bytes this process grows by at most while it does the work."""
    process, done = psutil.Process(), Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    work(path)
    done.set()
    return max(sizes) - sizes[0]


def _memory(
    name: str, work: Callable[[Path], object], path: Path, cells: int, goal: float
) -> Figure:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        grown = fresh.submit(_growth, work, path).result()
    share = grown / (8 * cells)
    return Figure(
        name, f"{share:.2f}× the table ({grown / 1e6:,.0f} MB)", f"≤ {goal:g}×", share <= goal
    )


def _stream(path: Path) -> int:
    return sum(map(len, read_pieces(path)))


def status_strings() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "year.csv"
        told = _write(path, 525_600, 112, european=True)
        yield _race(
            "A plant-year with semicolons, decimal commas and status strings", path, told, 1.5
        )
        yield _memory("Peak memory of that read", read, path, 525_600 * 112, 3)
        yield _memory("Peak memory when it is read in pieces", _stream, path, 525_600 * 112, 1)


def plain_files() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "plain.csv"
        for rows, tags in ((500, 52), (30_775, 5), (53_309, 9), (525_600, 112), (20_000, 2_000)):
            yield _race(
                f"Plain CSV, {rows:,} × {tags:,}", path, _write(path, rows, tags, european=False)
            )


def real_files() -> Iterator[Figure]:
    dated = {"index_col": 0, "parse_dates": True}
    states = ["Bad", "Inp OutRange", "Scan Timeout"]
    yield _race(
        "Petrobras, 3,169 × 108",
        public_data() / PUBLIC_FILES[0].path,
        {**dated, "na_values": states},
    )
    told = {**dated, "sep": "\t", "na_values": states, "date_format": "%d-%m-%y %H:%M"}
    yield _race(
        "Dommel, 8,640 × 48, over a third of it bad states",
        public_data() / PUBLIC_FILES[1].path,
        told,
    )


def refusals() -> Iterator[Figure]:
    def refused(path: Path) -> bool:
        with suppress(ReadError):
            return not read(path)
        return True

    with TemporaryDirectory() as folder:
        packed, wide = Path(folder) / "packed.csv.gz", Path(folder) / "wide.csv"
        packed.write_bytes(gzip.compress(b"1,2,3,4\n" * 2_500_000) * 1_000)
        wide.write_text(os.linesep.join([",".join(["1.5"] * 200_000)] * 5), encoding="utf-8")
        for name, path in (("20 GB packed in gzip", packed), ("200,000 columns", wide)):
            seconds, was_refused = timed(partial(refused, path))
            yield Figure(
                f"Refusing {name}", f"{seconds:.2g} s", "≤ 1 s", was_refused and seconds <= 1
            )


CASES = (public_files, status_strings, plain_files, real_files, refusals)
