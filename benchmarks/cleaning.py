"""Cleaning: its results on real and planted faults, and its speed beside pandas and BibMon."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Figure, public_data, speed_up, timed
from islib_core.data.cleaning.cleaner import clean
from islib_core.data.example import example_plant
from islib_core.data.health.correlation import correlation_of
from islib_core.data.health.reasons import Reason
from islib_core.data.health.report import assess
from islib_core.data.reading.reader import read
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Mask
from islib_core.reporting.figures.health import availability_map, cleaning_trends, correlation_map

_RNG = np.random.default_rng()
_YEAR = (525_600, 112)
_PLANTED = (Reason.CODE, Reason.IMPOSSIBLE, Reason.FROZEN, Reason.SPIKE)


def _plant(rows: int, tags: int) -> TagTable:
    return example_plant(rows, tags, seed=int(_RNG.integers(2**31)), period="1min").table


def _spoiled(table: TagTable) -> tuple[TagTable, dict[str, tuple[Reason, Mask]]]:
    """Plant one kind of fault in each tag but the example's own first fifteen."""
    columns, truth = {}, {}
    for number, tag in enumerate(table.tags[15:]):
        reason, values = _PLANTED[number // 4 % 4], table.column(tag).copy()
        cells = _RNG.random(len(table)) < 0.002
        if reason == Reason.FROZEN:
            start = _RNG.integers(1, len(table) - 200)
            cells = np.isin(np.arange(len(table)), np.arange(start, start + 200))
            values[cells] = values[start - 1]
        elif reason == Reason.SPIKE:
            values[cells] += 10 * values.std() * _RNG.choice([-1, 1], cells.sum())
        else:
            values[cells] = _RNG.choice([-200, -9999]) if reason == Reason.CODE else 6e30
        columns[tag], truth[tag] = values, (reason, cells)
    return table.with_values(columns), truth


def real_files() -> Iterator[Figure]:
    air = clean(read(public_data() / "air-quality/AirQualityUCI.csv")).table.frame["CO(GT)"].mean()
    yield Figure("Air quality: mean CO(GT)", f"{air:.6g}", "2.15275", f"{air:.6g}" == "2.15275")
    solar = clean(read(public_data() / "pi-uiowa-solar/solar_data.csv")).table
    power = solar.frame[solar.tags[0]]
    met = f"{power.mean():.6g}" == "9.75045" and power.max() < 1e4
    measured = f"mean {power.mean():.6g}, highest {power.max():.4g}"
    yield Figure("Solar power", measured, "9.75045, under 1e4", met)
    plant = clean(read(public_data() / "petrobras/real_process_data.csv"))
    lost = plant.dropped.count() + len(plant.left_out)
    yield Figure("Petrobras: rows and tags lost", str(lost), "0", lost == 0)


def planted_faults() -> Iterator[Figure]:
    table, truth = _spoiled(_plant(20_000, 335))
    cleaned = clean(table, drop_dead_rows=False).table
    for kind in _PLANTED:
        cells = [(tag, cells) for tag, (reason, cells) in truth.items() if reason == kind]
        found = np.concatenate([np.isnan(cleaned.column(tag)[rows]) for tag, rows in cells]).mean()
        yield Figure(f"Planted cells removed: {kind}", f"{found:.1%}", "≥ 90%", found >= 0.9)
    lost = np.mean(
        [np.isnan(cleaned.column(tag)[~rows]).mean() for tag, (_, rows) in truth.items()]
    )
    yield Figure("Sound cells removed", f"{lost:.4%}", "≤ 0.01%", lost <= 1e-4)


def _by_hand(frame: pd.DataFrame) -> pd.DataFrame:
    """The same four checks as an engineer would write them, told the codes."""
    frame = frame.mask(frame.isin([-200, -9999]) | (frame.abs() > 1e20))
    frozen = frame.diff().abs().rolling(20).sum().eq(0) & frame.ne(0)
    distance = (frame - frame.rolling(13, center=True).median()).abs()
    return frame.mask(frozen | (distance > 7 * 1.4826 * distance.median()))


def _bibmon(frame: pd.DataFrame) -> pd.DataFrame:
    from bibmon import PreProcess

    steps = PreProcess()
    frame = steps.remove_frozen_variables(steps.remove_empty_variables(frame))
    return steps.process_outliers_iqr(frame, list(frame), method="median")


def speed() -> Iterator[Figure]:
    _bibmon(pd.DataFrame({"warm-up": [1.0, 2.0]}))
    for rows, tags in ((500, 52), (53_309, 15), (100_000, 112)):
        frame = _spoiled(_plant(rows, tags))[0].frame.select_dtypes(float)
        ours, _ = timed(partial(clean, frame))
        peer, _ = timed(partial(_by_hand, frame))
        yield speed_up(f"Clean {rows:,} × {tags}", ours, peer, "the same checks in pandas")
        peer, _ = timed(partial(_bibmon, frame))
        yield speed_up(f"Clean {rows:,} × {tags}", ours, peer, "BibMon's outlier step")
    sample = frame.iloc[:20_000].mask(_RNG.random((20_000, tags)) < 0.01)
    ours, peer = timed(lambda: correlation_of(sample))[0], timed(sample.corr)[0]
    yield speed_up("Correlation with gaps, 20,000 × 112", ours, peer, "pandas")


def scale() -> Iterator[Figure]:
    table, _ = _spoiled(_plant(*_YEAR))
    seconds, cleaned = timed(lambda: clean(table))
    name = "a plant-year with faults in 97 tags"
    yield Figure(f"Clean {name}", f"{seconds:.2f} s")
    tenth = table.take(slice(len(table) // 10))
    growth = seconds / timed(lambda: clean(tenth))[0]
    yield Figure("Time for ten times the rows", f"{growth:.1f}×", "≤ 12×", growth <= 12)
    tracemalloc.start()
    clean(table)
    peak = tracemalloc.get_traced_memory()[1] / (8 * _YEAR[0] * _YEAR[1])
    tracemalloc.stop()
    yield Figure("Memory added at the peak", f"{peak:.2f}× the table", "≤ 1.25×", peak <= 1.25)
    seconds, health = timed(lambda: assess(table, cleaned.findings))
    yield Figure(f"Health of {name}", f"{seconds:.2f} s")
    trends = cleaning_trends(table, cleaned, table.tags[-32::4])
    figures = (availability_map(health), correlation_map(health.related), trends)
    size = max(len(figure.to_json()) for figure in figures) / 1e6
    yield Figure("Largest Health chart", f"{size:.2f} MB", "≤ 2 MB", size <= 2)


def wide() -> Iterator[Figure]:
    table = _plant(20_000, 2_000)
    seconds, cleaned = timed(lambda: clean(table))
    more, _ = timed(lambda: assess(table, cleaned.findings))
    yield Figure("20,000 × 2,000", f"cleaning {seconds:.2f} s, health {more:.2f} s")


CASES = (real_files, planted_faults, speed, scale, wide)
