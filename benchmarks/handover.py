"""Writing the reduced data beside pandas, and a fleet on one core and on all."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from secrets import randbits
from tempfile import TemporaryDirectory

from benchmarks import plants
from benchmarks.harness import Figure, speed_up, timed
from benchmarks.processes import ISLIB, run
from islib_core.data.example import TARGET, example_plant
from islib_core.reporting.exports import write_table
from islib_core.workflow.recipe import Recipe

_UNITS = 6


def exports() -> Iterator[Figure]:
    frame = example_plant(50_000, 112, randbits(32)).table.frame
    short = frame.iloc[:3_000]
    races = {
        "csv": (frame, lambda: frame.to_csv(BytesIO())),
        "parquet": (frame, lambda: frame.to_parquet(BytesIO())),
        "xlsx": (short, lambda: short.to_excel(BytesIO(), engine="xlsxwriter")),
    }
    for suffix, (table, peer) in races.items():
        ours, _ = timed(partial(write_table, table, BytesIO(), suffix))
        yield speed_up(f"Export {len(table):,} × 112 as {suffix}", ours, timed(peer)[0], "pandas")


def fleet() -> Iterator[Figure]:
    with ExitStack() as stack:
        out = Path(stack.enter_context(TemporaryDirectory()))
        units = [stack.enter_context(plants.simulated(53_309, 30, False)) for _ in range(_UNITS)]
        Recipe.of(goal={"target": TARGET}).save(out / "recipe.json")
        command = (*ISLIB, "run", out / "recipe.json", *(unit.path for unit in units))
        first, again = (run([*command, "--out", out / "fleet"]).seconds for _ in range(2))
        apart = sum(
            run([*ISLIB, "run", out / "recipe.json", unit.path, "--out", out / str(number)]).seconds
            for number, unit in enumerate(units)
        )
    measured = f"{first:.1f} s, against {apart:.1f} s one at a time; a rerun takes {again:.1f} s"
    yield Figure(f"`islib run` on {_UNITS} units of 53,309 × 30, with reports", measured)


CASES = (exports, fleet)
