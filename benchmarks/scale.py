"""The main job from the papers' sizes to ten plant-years, through Python and the command line."""

import json
import sys
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import plants
from benchmarks.harness import Figure
from benchmarks.pipeline import MAIN_JOB, OTHER_FEATURES
from benchmarks.plants import Export
from benchmarks.processes import ISLIB, run, size
from islib_core.workflow.recipe import Recipe

_MODELLING = ("clean", "regions", "window", "variables", "train")


def small_plants() -> Iterator[Figure]:
    for shape in plants.PAPER_SIZES:
        with plants.simulated(*shape) as export:
            yield from _every_feature(export)


def real_plants() -> Iterator[Figure]:
    for export in plants.real():
        yield from _every_feature(export)


def plant_years() -> Iterator[Figure]:
    with plants.simulated(*plants.YEAR) as export:
        year = yield from _every_feature(export)
    ratio, memory = _modelling(year) / export.read_csv_seconds, year["peak"] / year["table_bytes"]
    measured = f"{ratio:.2f}× `read_csv` ({_modelling(year):.1f} s)"
    yield Figure("Plant-year, cleaning to a trained model", measured, "≤ 10×, aim 3×", ratio <= 10)
    yield Figure("Plant-year, peak memory", f"{memory:.2f}× the table", "≤ 4×", memory <= 4)
    busy = {name: year["cpu"][name] / seconds for name, seconds in year["wall"].items()}
    yield Figure("Plant-year, cores at work", ", ".join(f"{k} {v:.1f}" for k, v in busy.items()))

    with plants.simulated(*plants.TEN_YEARS, yardstick=False) as export:
        decade = _python(export, MAIN_JOB)
        yield _times(export, "Python", decade["wall"], decade["peak"])
        growth = _modelling(decade) / _modelling(year)
        measured = f"{growth:.1f}× the time, {size(decade['peak'])}"
        met = growth <= 12 and decade["peak"] <= 16e9
        yield Figure("Ten times the rows", measured, "≤ 12×, 16 GB", met)
        yield _streamed_score(export)


def wide_table() -> Iterator[Figure]:
    with plants.simulated(*plants.WIDE) as export:
        result = yield from _every_feature(export)
    shown = [note for note in result["notes"] if "screen" in note.lower()]
    yield Figure("Wide table, screening", " ".join(shown), "shown", bool(shown))


def start_up() -> Iterator[Figure]:
    ours = min(run([*ISLIB, "--help"]).seconds for _ in range(5))
    pandas = min(run([sys.executable, "-c", "import pandas"]).seconds for _ in range(5))
    measured = f"{ours / pandas:.2f}× `import pandas` ({ours:.2f} s)"
    yield Figure("`islib --help`", measured, "≤ 1×", ours <= pandas)


def _every_feature(export: Export) -> Generator[Figure, None, dict[str, Any]]:
    """Yields the times through Python and the command line, and returns those of the main job."""
    main, others = _python(export, (*MAIN_JOB, "export")), _python(export, OTHER_FEATURES)
    yield _times(export, "Python", others["wall"] | main["wall"], max(main["peak"], others["peak"]))
    yield _commands(export)
    return main


def _python(export: Export, names: Sequence[str]) -> dict[str, Any]:
    done = run([sys.executable, "-m", "benchmarks.pipeline", export.path, export.target, *names])
    return {**json.loads(done.output), "peak": done.peak_bytes}


def _modelling(result: dict[str, Any]) -> float:
    return float(sum(result["wall"][name] for name in _MODELLING))


def _commands(export: Export) -> Figure:
    with TemporaryDirectory() as scratch:
        out, target = Path(scratch), ("--target", export.target)
        Recipe.of(goal={"target": export.target}).save(out / "recipe.json")
        commands: dict[str, tuple[object, ...]] = {
            "inspect": (export.path,),
            "reduce": (export.path, *target, "--out", out / "reduced.csv"),
            "variables": (export.path, *target),
            "train": (export.path, *target, "--out", out / "model"),
            "score": (out / "model", export.path, "--out", out / "scores.csv"),
            "entries": (export.path,),
            "classify": (export.path, "--label", export.target, f"--above={export.high}"),
            "run": (out / "recipe.json", export.path, "--out", out / "fleet"),
        }
        runs = {name: run([*ISLIB, name, *arguments]) for name, arguments in commands.items()}
    seconds = {name: each.seconds for name, each in runs.items()}
    return _times(export, "command line", seconds, max(each.peak_bytes for each in runs.values()))


def _streamed_score(export: Export) -> Figure:
    with plants.simulated(20_000, plants.YEAR[1], yardstick=False) as month:
        model, scores = month.path.with_name("model"), month.path.with_name("scores.parquet")
        run([*ISLIB, "train", month.path, "--out", model])
        done = run([*ISLIB, "score", model, export.path, "--out", scores])
    file_bytes = export.path.stat().st_size
    measured = f"{done.seconds:.0f} s and {size(done.peak_bytes)} for a {size(file_bytes)} file"
    return Figure(
        "`islib score` streams", measured, "less than the file", done.peak_bytes < file_bytes
    )


def _times(export: Export, front: str, seconds: dict[str, float], peak: int) -> Figure:
    each = ", ".join(f"{name} {value:.2f}" for name, value in seconds.items())
    peer = f"; `read_csv` {export.read_csv_seconds:.2g} s" if export.read_csv_seconds > 0 else ""
    return Figure(f"{export.name}, {front}", f"{each} s; peak {size(peak)}{peer}")


CASES = (start_up, small_plants, real_plants, plant_years, wide_table)
